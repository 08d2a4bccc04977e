#include <bit>
#include <limits>
#include <new>

#include "commands.h"
#include "common/diagram/heap_view.h"
#include "common/io/system.h"
#include "tsbm/pages/page_resource.h"

namespace tsbm::cli {
namespace {

struct TreeOptions : MaskOptions {
  std::uint64_t pages = 0;
  std::uint64_t page_size = 0;
  Slot focus;
};

using Masks = std::vector<LoadedMask>;

constexpr std::uint64_t kLeastPageSize = 64;
constexpr std::uint64_t kPagesOnScreen = 32;

// Two bytes for each sample of each level.
std::uint64_t PagesFor(const MaskFacts& facts, std::uint64_t page_size) {
  const auto side = static_cast<std::uint64_t>(facts.side);
  return DivideUp((4 * side * side - 1) / 3 * 2, page_size);
}

std::uint64_t PagesFor(const Masks& masks, std::uint64_t page_size) {
  std::uint64_t pages = 0;
  for (const LoadedMask& mask : masks) pages += PagesFor(mask.facts, page_size);
  return pages;
}

// The smallest that fits the masks into `pages`, or else gives each a single page.
std::uint64_t FittingPageSize(const Masks& masks, std::uint64_t pages) {
  std::uint64_t size = kLeastPageSize;
  while (PagesFor(masks, size) > std::max<std::uint64_t>(pages, masks.size())) size *= 2;
  return size;
}

// Addresses for exactly so many aligned pages. Only those that get written take memory.
Mapping Arena(std::uint64_t pages, std::uint64_t page_size) try {
  if (pages >= std::numeric_limits<std::size_t>::max() / page_size) throw std::bad_alloc();
  return Mapping((pages + 1) * page_size - 1);
} catch (const std::bad_alloc&) {
  throw Failure{Exit::kSystem, "out-of-memory",
                fmt::format("out of memory for {} of {}; lower --pages or --page-size",
                            Count(pages, "page"), ByteSizeText(page_size))};
}

Exit PlaceAndDraw(Masks& masks, std::uint64_t pages, std::uint64_t page_size,
                  const TreeOptions& options) {
  const Mapping arena = Arena(pages, page_size);
  PageResource resource(std::as_writable_bytes(arena.Bytes()), page_size);
  std::vector<BrushMask::Ptr> held;
  Owners owners;
  Exit exit = Exit::kDone;
  for (auto& [facts, plane] : masks) {
    const std::uint64_t count = PagesFor(facts, page_size);
    const std::uint64_t free = resource.Inspect([](const auto& heap) { return heap.FreePages(); });
    if (count > free) {
      const std::string why =
          fmt::format("no room: it needs {}, with {} free; raise --pages or --page-size",
                      Count(count, "page"), free);
      exit = Report({Exit::kSystem, "out-of-memory", why, facts.path}, options.json);
      continue;
    }
    held.push_back(Must(MakeMask(std::exchange(plane, {}), &resource), facts.path));
    const std::uint64_t first = resource.PageOf(held.back()->LevelTexels(0));
    owners[first] = {facts.path, {first, first + count}, held.size()};
  }
  resource.Inspect([&](const PageResource::Allocator& heap) {
    const HeapView view(heap, owners);
    if (options.json) {
      Json json = view.ToJson();
      json["page_size"] = page_size;
      return PrintJson(json);
    }
    Print("{} with their mips, in pages of {}\n{}{}", Count(held.size(), "mask"),
          ByteSizeText(page_size), view.Draw(options.focus), view.Summary());
  });
  return exit;
}

Exit Tree(const TreeOptions& options, const Operands& operands) {
  if (operands.empty()) throw UsageFailure("give the masks to load, or a folder of them");
  Masks masks;
  const Exit loaded = RunBatch(MaskInputs(operands), options, [&](const Input& input, Ration&) {
    return [&masks, mask = std::make_shared<LoadedMask>(LoadMask(input, options.import))] {
      Announce(mask->facts);
      masks.push_back(std::move(*mask));
      return Exit::kDone;
    };
  });
  if (masks.empty()) return loaded;
  const std::uint64_t page_size =
      options.page_size != 0
          ? options.page_size
          : FittingPageSize(masks, options.pages != 0 ? options.pages : kPagesOnScreen);
  const std::uint64_t pages =
      options.pages != 0
          ? options.pages
          : std::clamp(std::bit_ceil(PagesFor(masks, page_size)), kPagesOnScreen, kMaxPages);
  RequireSlot(pages, options.focus, "--focus");
  return std::max(loaded, PlaceAndDraw(masks, pages, page_size, options));
}

Result<std::int64_t> ParsePageSize(std::string_view text) {
  Result<std::int64_t> size = ParseByteSize(text);
  const auto bytes = static_cast<std::uint64_t>(size ? *size : 0);
  if (!size || (std::has_single_bit(bytes) && bytes >= kLeastPageSize)) return size;
  return Error{ErrorCode::kBadValue,
               Quoted(text) + " is not a power of two from 64 up, such as 4K or 64K"};
}

}  // namespace

Command TreeCommand() {
  const auto options = std::make_shared<TreeOptions>();
  return {
      .name = "tree",
      .summary = "Load masks into pages, and draw who owns which",
      .operands = "MASK|DIR...",
      .description =
          "Loads each mask, with its mips, into a PageResource, and draws the allocator's tree. " +
          std::string(kSlotKey),
      .options = options->import.After(
          {PagesOption(options->pages, "Pages in the heap (default: 32, or as needed)"),
           ParsedOption("--page-size", "SIZE", options->page_size, ParsePageSize,
                        "A power of two (default: the least that fits)"),
           FocusOption(options->focus), JsonFlag(options->json)}),
      .examples = {"tsbm tree mask.tsbm brushes/", "tsbm tree brushes/ --page-size 4K --focus 4,5"},
      .run = [options](const Operands& operands) { return Tree(*options, operands); },
  };
}

}  // namespace tsbm::cli
