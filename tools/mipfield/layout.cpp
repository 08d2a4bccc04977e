#include <memory>
#include <optional>
#include <utility>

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

// A field is asked only where its bits would be, so even one of 8 GiB needs no memory for them.
struct UntouchedStorage {
  static std::uint8_t* Acquire(std::size_t /*size*/) {
    static std::uint8_t never_read = 0;
    return &never_read;
  }
  static void Release(std::uint8_t* /*bytes*/, std::size_t /*size*/) {}
};

// The element and the mask of the marked bit, as a real field gives them.
template <int Bits = 1>
std::pair<std::uint64_t, std::uint8_t> AddressOfMark(const LayoutOptions& options) {
  if constexpr (Bits < 8) {
    if (options.bits > Bits) return AddressOfMark<Bits + 1>(options);
  }
  std::pair<std::uint64_t, std::uint8_t> address;
  MipField<UntouchedStorage, Bits>(options.pages)
      .AddressSingleMipBit(options.mark[0], options.mark[1], options.mark[2], address.first,
                           address.second);
  return address;
}

Exit Layout(const LayoutOptions& options) {
  const MipShape shape{options.pages};
  const std::uint64_t bits = options.bits;
  const std::uint64_t elements = shape.Offset(shape.Levels(), 8 / bits);
  Json json = {
      {"pages", options.pages}, {"bits", bits}, {"levels", shape.Levels()}, {"elements", elements}};
  constexpr std::string_view kRow = "{:>3}{:>12}{:>12}{:>12}{:>12}\n";
  std::string table = fmt::format(kRow, "Mip", "Slots", "Pages each", "Offset", "Elements");
  for (std::uint64_t mip = 0; mip < shape.Levels(); ++mip) {
    const std::uint64_t offset = shape.Offset(mip, 8 / bits);
    const std::uint64_t own = shape.Offset(mip + 1, 8 / bits) - offset;
    json["mips"].push_back(
        {{"mip", mip}, {"slots", shape.Slots(mip)}, {"offset", offset}, {"elements", own}});
    table += fmt::format(kRow, mip, shape.Slots(mip), shape.PagesOf(mip, 0).Length(), offset, own);
  }

  std::optional<Slot> star;
  Run pages;
  std::string legend;
  if (!options.mark.empty()) {
    star = {options.mark[0], options.mark[1]};
    const std::uint64_t bit = options.mark[2];
    RequireSlot(options.pages, *star, "--mark");
    if (bit >= bits) {
      throw UsageFailure(
          fmt::format("--mark: there is no bit {}; a slot has {}, from 0 (see --bits)", bit,
                      Count(bits, "bit")));
    }
    const auto [element, mask] = AddressOfMark(options);
    pages = shape.PagesOf(star->mip, star->slot);
    json["mark"] = {{"first_page", pages.begin},
                    {"pages", pages.Length()},
                    {"element", element},
                    {"mask", mask}};
    legend = fmt::format("* ({}, {}, {}) stands for {}. It is mask {:#04x} of element {}.\n",
                         star->mip, star->slot, bit, PagesText(pages), mask, element);
  }

  const TreeDiagram diagram(options.pages, options.focus);
  const auto marked = [&](Slot slot) { return slot == star; };
  options.json
      ? PrintJson(json)
      : Print("{} at {} a slot: {}, {} of one byte\n\n{}\n{}{}{}", Count(options.pages, "page"),
              Count(bits, "bit"), Count(shape.Levels(), "level"), Count(elements, "element"), table,
              diagram.Draw([&](Slot slot) { return marked(slot) ? '*' : '1'; }, {}, marked),
              diagram.Hint(pages.begin), legend);
  return Exit::kDone;
}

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
          .run = [options](const Operands&) { return Layout(*options); }};
}

}  // namespace tsbm::cli
