// Unreal's landscape import, as Epic's documentation describes it.
#include <algorithm>
#include <optional>

#include "common/io/console.h"
#include "engines/importers.h"
#include "inputs/options.h"
#include "tsbm/base/units.h"

namespace tsbm::cli {
namespace {

struct Components {
  int quads = 0;     // Along a section.
  int sections = 0;  // Along a component.
};

// The largest components that fill the picture exactly, as Epic's table chooses them.
std::optional<Components> UnrealComponents(Size size) {
  constexpr Components kChoices[] = {{63, 2}, {127, 2}, {255, 2}, {63, 1}, {127, 1}, {255, 1},
                                     {31, 2}, {31, 1},  {15, 2},  {15, 1}, {7, 2},   {7, 1}};
  for (const Components choice : kChoices) {
    const int quads = choice.quads * choice.sections;
    const int across = (size.width - 1) / quads;
    const int down = (size.height - 1) / quads;
    const bool fills = across * quads == size.width - 1 && down * quads == size.height - 1;
    if (fills && across * down > 0 && (choice.quads == 255 || across * down <= 1024)) return choice;
  }
  return std::nullopt;
}

// The least size that holds `size`, in whole components of one of the usual kinds.
Size UnrealSizeFrom(Size size) {
  Size padded;
  for (const int quads : {126, 254, 510}) {
    const auto fit = [quads](int posts) {
      return (std::max(posts - 2, 0) / quads + 1) * quads + 1;
    };
    padded = {fit(size.width), fit(size.height)};
    if (UnrealComponents(padded)) break;
  }
  return padded;
}

}  // namespace

void FitToUnreal(Layout& layout) {
  constexpr int kMostPosts = (kMaxImageSide - 1) / 510 * 510 + 1;
  const Size size = layout.FileSize();
  if (UnrealComponents(size)) return;
  const Size padded = UnrealSizeFrom(size);
  if (layout.tile_side != 0) {
    throw UsageFailure(fmt::format(
        "tiles of {} posts fill no whole number of Unreal's components; give --tiles {}",
        layout.tile_side, std::min(padded.width, kMostPosts)));
  }
  if (std::max(padded.width, padded.height) > kMaxImageSide) {
    throw UsageFailure(fmt::format(
        "padded to whole components, {} would be too large for one file; give --tiles 8129, or {}",
        SizeText(size), RegionWithin(layout, kMostPosts)));
  }
  layout.padded = padded;
}

// In centimetres. A height is (unit - 32768) / 128 times the scale.
Dialog UnrealDialog(const WorldSpec& spec, const Layout& layout) {
  const auto [low, high] = MetresOf(spec);
  const double unit = 100 * (high - low) / 65535;
  const auto length = [&](std::int64_t n) { return DialogNumber(100 * CellsInMetres(spec, n)); };
  const Components components = *UnrealComponents(layout.FileSize());
  return {"Unreal, under Landscape > Import from File",
          {{"Scale", {length(1), length(1), DialogNumber(128 * unit)}},
           {"Location",
            {length(layout.window.col0), length(layout.window.row0),
             DialogNumber(100 * low + 32768 * unit)}},
           {"Flip Y Axis", false},
           {"Section Size", fmt::format("{0}x{0} Quads", components.quads)},
           {"Sections Per Component", fmt::format("{0}x{0}", components.sections)}}};
}

}  // namespace tsbm::cli
