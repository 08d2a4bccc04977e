// Whatever ParseEdits accepts must be written and read back as it is, and replay. What ParseStrokes
// accepts must give the same heights on one thread as on two.
#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "edit_checks.h"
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
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  const MaskLoader load = [&](std::string_view path) { return MakeUpMask(path, masks); };
  const auto edits = ParseEdits(text, load);
  const auto list = ParseStrokes(text, load);
  fuzz::Require(edits || !list);
  if (!edits) return 0;
  fuzz::Require(*ParseEdits(*WriteEdits(*edits)) == *edits);
  fuzz::CheckEdits(*edits, masks);

  if (!list) return 0;
  std::int64_t dabs = 0;
  for (const Edit& edit : edits->edits) dabs += CostOf(edit, edits->spec)->dabs;
  if (dabs > kMostDabs) return 0;

  Heightmap alone = *Heightmap::Make(11, 140);
  Heightmap shared = *Heightmap::Make(11, 140);
  const auto report = alone.Sculpt(*list, masks);
  if (!report && report.error().code == ErrorCode::kUnknownHash) return 0;
  if (!report || !shared.Sculpt(*list, masks, {.threads = 2})) std::abort();
  if (!std::ranges::equal(alone.Exact(), shared.Exact())) std::abort();
  return 0;
}
