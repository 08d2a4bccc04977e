#include <memory>
#include <optional>

#include "common/diagram/tree_diagram.h"
#include "common/io/console.h"
#include "common/io/json.h"
#include "mipfield/commands.h"

namespace tsbm::cli {
namespace {

struct LayoutOptions {
  std::uint64_t pages = 0;
  int bits = 1;
  std::vector<std::uint64_t> mark;  // Mip, slot and bit; or empty.
  Slot focus;
  bool json = false;
};

struct Mark {
  Slot slot;
  std::uint64_t bit;
  Run pages;
  std::uint64_t element;
  unsigned mask;
};

// A field's shape, which needs none of its storage.
class Layout {
 public:
  explicit Layout(const LayoutOptions& options)
      : shape_{options.pages}, bits_(options.bits), slots_per_element_(8 / bits_) {
    if (!options.mark.empty()) mark_ = Locate({options.mark[0], options.mark[1]}, options.mark[2]);
  }

  Json ToJson() const {
    Json mips = Json::array();
    for (std::uint64_t mip = 0; mip < shape_.Levels(); ++mip) {
      mips.emplace_back(Json{{"mip", mip},
                             {"slots", shape_.Slots(mip)},
                             {"offset", Offset(mip)},
                             {"elements", Offset(mip + 1) - Offset(mip)}});
    }
    Json json = {{"pages", shape_.leaves},
                 {"bits", bits_},
                 {"levels", shape_.Levels()},
                 {"elements", Offset(shape_.Levels())},
                 {"mips", std::move(mips)}};
    if (mark_) {
      json["mark"] = Json{{"first_page", mark_->pages.begin},
                          {"pages", mark_->pages.Length()},
                          {"element", mark_->element},
                          {"mask", mark_->mask}};
    }
    return json;
  }

  void Show(const TreeDiagram& diagram) const {
    Print("{} at {} a slot: {}, {} of one byte\n\n", Count(shape_.leaves, "page"),
          Count(bits_, "bit"), Count(shape_.Levels(), "level"),
          Count(Offset(shape_.Levels()), "element"));
    constexpr std::string_view kRow = "{:>3}{:>12}{:>12}{:>12}{:>12}\n";
    Print(kRow, "Mip", "Slots", "Pages each", "Offset", "Elements");
    for (std::uint64_t mip = 0; mip < shape_.Levels(); ++mip) {
      Print(kRow, mip, shape_.Slots(mip), shape_.PagesOf(mip, 0).Length(), Offset(mip),
            Offset(mip + 1) - Offset(mip));
    }
    const auto marked = [this](Slot slot) {
      return mark_ && slot.mip == mark_->slot.mip && slot.slot == mark_->slot.slot;
    };
    Print("\n{}{}", diagram.Draw([&](Slot slot) { return marked(slot) ? '*' : '1'; }, {}, marked),
          diagram.Hint(mark_ ? mark_->pages.begin : 0));
    if (mark_) {
      Print("* ({}, {}, {}) stands for {}. It is mask {:#04x} of element {}.\n", mark_->slot.mip,
            mark_->slot.slot, mark_->bit, PagesText(mark_->pages), mark_->mask, mark_->element);
    }
  }

 private:
  std::uint64_t Offset(std::uint64_t mip) const { return shape_.Offset(mip, slots_per_element_); }

  Mark Locate(Slot slot, std::uint64_t bit) const {
    RequireSlot(shape_.leaves, slot, "--mark");
    if (bit >= bits_) {
      throw UsageFailure(
          fmt::format("--mark: there is no bit {}; a slot has {}, from 0 (see --bits)", bit,
                      Count(bits_, "bit")));
    }
    return {slot, bit, shape_.PagesOf(slot.mip, slot.slot),
            Offset(slot.mip) + slot.slot / slots_per_element_,
            1U << (slot.slot % slots_per_element_ * bits_ + bit)};
  }

  MipShape shape_;
  std::uint64_t bits_;
  std::uint64_t slots_per_element_;
  std::optional<Mark> mark_;
};

}  // namespace

Command LayoutCommand() {
  const auto options = std::make_shared<LayoutOptions>();
  const auto parse_mark = [](std::string_view text) { return ParseAddress(text, "MIP,SLOT,BIT"); };
  return {.name = "layout",
          .summary = "Show the shape and size of a mip field",
          .description =
              "Lists each mip's slots and the bytes that hold them, and draws the tree. "
              "Mip 0 is the root, and the last mip has a slot for each page.",
          .options = {Required(PagesOption(options->pages, "Slots in the last mip, 1 to 2^32")),
                      ParsedOption("--bits", "N", options->bits, IntegerFrom(1, 8),
                                   "Bits in a slot, 1 to 8 (default 1)"),
                      ParsedOption("--mark", "MIP,SLOT,BIT", options->mark, parse_mark,
                                   "Star this bit, and say which pages it stands for"),
                      FocusOption(options->focus),
                      Flag("--json", options->json, "Print the geometry as JSON")},
          .examples = {"mipfield layout --pages 32 --mark 3,6,0",
                       "mipfield layout --pages 1000 --bits 2 --json"},
          .run = [options](const Operands&) {
            const Layout layout(*options);
            const TreeDiagram diagram(options->pages, options->focus);
            options->json ? PrintJson(layout.ToJson()) : layout.Show(diagram);
            return Exit::kDone;
          }};
}

}  // namespace tsbm::cli
