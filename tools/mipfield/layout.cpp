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

// A field is asked only where its bits would be, so even one of 8 GiB needs no memory for them.
struct UntouchedStorage {
  static std::uint8_t* Acquire(std::size_t /*size*/) {
    static std::uint8_t never_read = 0;
    return &never_read;
  }
  static void Release(std::uint8_t* /*bytes*/, std::size_t /*size*/) {}
};

// What a MipField says of itself.
struct Geometry {
  std::vector<std::uint64_t> slots;    // By mip.
  std::vector<std::uint64_t> offsets;  // By mip, and then the number of elements.
  std::uint64_t element = 0;           // Of the marked bit.
  std::uint8_t mask = 0;
};

template <int Bits = 1>
Geometry AskField(const LayoutOptions& options) {
  if constexpr (Bits < 8) {
    if (options.bits > Bits) return AskField<Bits + 1>(options);
  }
  const MipField<UntouchedStorage, Bits> field(options.pages);
  Geometry geometry;
  for (std::uint64_t mip = 0; mip < field.NumLevels(); ++mip) {
    geometry.slots.push_back(field.NumSlots(mip));
    geometry.offsets.push_back(field.MipLevelOffsets()[mip]);
  }
  geometry.offsets.push_back(field.NumElements());
  if (const auto& mark = options.mark; !mark.empty()) {
    field.AddressSingleMipBit(mark[0], mark[1], mark[2], geometry.element, geometry.mask);
  }
  return geometry;
}

void CheckMark(const LayoutOptions& options) {
  RequireSlot(options.pages, {options.mark[0], options.mark[1]}, "--mark");
  if (options.mark[2] >= static_cast<std::uint64_t>(options.bits)) {
    throw UsageFailure(fmt::format("--mark: there is no bit {}; a slot has {}, from 0 (see --bits)",
                                   options.mark[2], Count(options.bits, "bit")));
  }
}

Exit Layout(const LayoutOptions& options) {
  if (!options.mark.empty()) CheckMark(options);
  const auto [slots, offsets, element, mask] = AskField(options);
  const MipShape shape{options.pages};
  const std::uint64_t bits = options.bits;
  const std::uint64_t elements = offsets.back();
  Json json = {
      {"pages", options.pages}, {"bits", bits}, {"levels", slots.size()}, {"elements", elements}};
  constexpr std::string_view kRow = "{:>3}{:>12}{:>12}{:>12}{:>12}\n";
  std::string table = fmt::format(kRow, "Mip", "Slots", "Pages each", "Offset", "Elements");
  for (std::uint64_t mip = 0; mip < slots.size(); ++mip) {
    const std::uint64_t own = offsets[mip + 1] - offsets[mip];
    json["mips"].push_back(
        {{"mip", mip}, {"slots", slots[mip]}, {"offset", offsets[mip]}, {"elements", own}});
    table += fmt::format(kRow, mip, slots[mip], shape.PagesOf(mip, 0).Length(), offsets[mip], own);
  }

  std::optional<Slot> star;
  Run pages;
  std::string legend;
  if (!options.mark.empty()) {
    star = {options.mark[0], options.mark[1]};
    const std::uint64_t bit = options.mark[2];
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
              Count(bits, "bit"), Count(slots.size(), "level"), Count(elements, "element"), table,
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
