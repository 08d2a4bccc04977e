// Whatever ParseStrokes accepts must replay, to the same heights on one thread as on two.
#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "tsbm/terrain/detail/sculpt.h"
#include "tsbm/brush/heightmap.h"
#include "tsbm/brush/stroke_file.h"

namespace {

using namespace tsbm;

constexpr std::int64_t kMostDabs = 200;  // More would only slow the search.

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
  const auto list = ParseStrokes({reinterpret_cast<const char*>(data), size},
                                 [&](std::string_view path) { return MakeUpMask(path, masks); });
  if (!list) return 0;
  std::int64_t dabs = 0;
  for (const BrushPass& pass : list->passes) {
    for (const Stroke& stroke : pass.strokes) {
      if (!detail::CheckStroke(stroke, dabs)) std::abort();
    }
  }
  if (dabs > kMostDabs) return 0;

  Heightmap alone = *Heightmap::Make(11, 140);
  Heightmap shared = *Heightmap::Make(11, 140);
  const auto report = alone.Sculpt(*list, masks);
  if (!report && report.error().code == ErrorCode::kUnknownHash) return 0;
  if (!report || !shared.Sculpt(*list, masks, {.threads = 2})) std::abort();
  if (!std::ranges::equal(alone.Exact(), shared.Exact())) std::abort();
  return 0;
}
