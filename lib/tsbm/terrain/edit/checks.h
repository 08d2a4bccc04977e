// What a spec and an edit must satisfy, whether they come from text, from bytes or from a caller.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "tsbm/brush/detail/checks.h"
#include "tsbm/terrain/edit/kinds.h"

namespace tsbm::detail {

/// How far from its heights a spec can convert a length, in ranges and as a level.
inline constexpr std::int64_t kMostRanges = 16384;
inline constexpr std::int64_t kMostLevel = kMostRanges * kPostMax;
/// Between neighbouring points of a path or a curve, along either axis.
inline constexpr std::int64_t kMostGapMm = 1'000'000'000;
/// The largest cell on which a grade, a bank or a warp can be worked out.
inline constexpr std::int64_t kMostSurveyedCell = 1'000'000;

inline Error Meaningless(std::string message) { return {ErrorCode::kBadValue, std::move(message)}; }
inline Error TooMuch(std::string message) { return {ErrorCode::kPastLimit, std::move(message)}; }
inline Error Misworded(std::string message) { return {ErrorCode::kBadText, std::move(message)}; }
inline bool Within(std::int64_t value, std::int64_t least, std::int64_t most) {
  return value >= least && value <= most;
}

Status CheckHeights(std::int64_t low_mm, std::int64_t high_mm);
Status CheckLayerName(std::string_view name);
/// The spec need not have bounds.
Status CheckSpec(const WorldSpec& spec);
/// Whether the spec has that layer, or room for it.
Status CheckRoomFor(std::string_view layer, const WorldSpec& spec);
/// The same, and adds the layer to the spec.
Status NameLayer(std::string_view layer, WorldSpec& spec);
/// Adds all of a brush's layers, or none.
Status NameLayers(const EditBrush& brush, WorldSpec& spec);
/// Takes the next word off the front of a list with spaces.
std::string_view TakeWord(std::string_view& words);

Status CheckAmount(EditAmount amount, const EditBrush& brush, const WorldSpec& spec);
Status CheckEditBrush(const EditBrush& brush, const WorldSpec& spec);
Status NeedHeights(std::string_view what, const WorldSpec& spec);
Status CheckGap(WorldPoint from, WorldPoint to);
/// One point of an edit whose brush is sound. `previous` is the point itself if it is the first.
Status CheckEditPoint(const EditPoint& point, WorldPoint previous, const Edit& edit,
                      const WorldSpec& spec);
/// Everything but whether its masks can be found, and what it costs.
Status CheckEdit(const Edit& edit, const WorldSpec& spec);

}  // namespace tsbm::detail
