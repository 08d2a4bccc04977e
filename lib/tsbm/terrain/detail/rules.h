// What a spec and an edit must satisfy, whether they come from text, from bytes or from a caller.
#pragma once

#include <cstdint>
#include <string_view>

#include "tsbm/brush/detail/checks.h"
#include "tsbm/terrain/detail/course.h"
#include "tsbm/terrain/stroke.h"

namespace tsbm::detail {

Status CheckHeights(std::int64_t low_mm, std::int64_t high_mm);
Status CheckRegion(const PostRegion& region);
Status CheckLayerName(std::string_view name);
/// It need not have bounds.
Status CheckSpec(const WorldSpec& spec);
/// Whether the spec has that layer, or room for it.
Status CheckRoomFor(std::string_view layer, const WorldSpec& spec);
/// The same, and gives it the layer.
Status NameLayer(std::string_view layer, WorldSpec& spec);

Status CheckAmount(EditAmount amount, const EditBrush& brush, const WorldSpec& spec);
Status CheckEditBrush(const EditBrush& brush, const WorldSpec& spec);
/// One point of an edit whose brush is sound. `previous` is the point itself if it is the first.
Status CheckEditPoint(const EditPoint& point, WorldPoint previous, const Edit& edit,
                      const WorldSpec& spec);
/// All but whether its masks can be found, and what it costs.
Status CheckEdit(const Edit& edit, const WorldSpec& spec);

/// Of a sound edit. It stops adding up once the work is past `most_work`.
Estimate EstimateOf(const Edit& edit, const WorldSpec& spec, std::int64_t most_work,
                    Course& course);
Status CheckWork(const Estimate& estimate, std::int64_t most_work);
Error TooManyDabs();

/// A field of any type, from its integer.
template <typename Field>
Field FromExact(std::int64_t exact) {
  if constexpr (std::is_class_v<Field>) {
    return Field::Exact(exact);
  } else {
    return static_cast<Field>(exact);
  }
}

inline bool IsStep(const Edit& edit) {
  return edit.kind == EditKind::kUndo || edit.kind == EditKind::kRedo;
}

// A StrokeList in the terms of edits. `edit` is overwritten, and keeps its memory.
EditBrush BrushOf(const BrushPass& pass);
void SetStroke(const Stroke& stroke, Edit& edit);
/// Adds all of a sound stroke's dabs to `dabs`, and refuses more than a StrokeList may have.
Status CountDabs(const Edit& edit, const WorldSpec& spec, Course& course, std::int64_t& dabs);

}  // namespace tsbm::detail
