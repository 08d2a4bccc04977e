// Whatever is accepted must be written and read back as it is, and replay. A heightmap must give
// the heights that a replay does.
#include <algorithm>
#include <numeric>

#include "edit_checks.h"
#include "tsbm/terrain/heightmap.h"

namespace {

using namespace tsbm;

// Any path names a mask, whose side comes from the path's length.
Result<std::uint64_t> MakeUpMask(std::string_view path, BrushMaskRegistry& masks) {
  const int side = 1 << path.size() % 7;
  std::vector<std::uint8_t> samples(side * side);
  std::iota(samples.begin(), samples.end(), std::uint8_t{255});
  return (*masks.Add(*BrushMask::FromSamples8(side, samples)))->Hash();
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  BrushMaskRegistry masks;
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  const MaskLoader load = [&](std::string_view path) { return MakeUpMask(path, masks); };
  auto list = ParseStrokes(text, load);
  if (!list) return 0;
  fuzz::Require(*ParseStrokes(*WriteEdits(*list)) == *list);
  fuzz::CheckEdits(*list, masks);

  const Region bounds = list->spec.bounds = {-3, 5, 11, 140};
  Heightmap map = *Heightmap::Make(11, 140);
  if (list->edits.size() > 12 || !map.Sculpt(*list, masks, {.threads = 2, .most_work = 400'000}))
    return 0;
  std::vector<std::uint32_t> posts(bounds.Area());
  fuzz::Require(
      !!(*Replay::Make(*list, masks)).Window(bounds)->world.Read(kHeightLayer, bounds, posts));
  fuzz::Require(std::ranges::equal(map.Exact(), posts));
  return 0;
}
