// A draft is the same edits on a larger cell. Only what is too fine for that cell is changed.
#include <algorithm>

#include "tsbm/brush/detail/exact_math.h"
#include "tsbm/terrain/replay.h"
#include "tsbm/terrain/shapes/shape.h"

namespace tsbm {
namespace {

bool ShowsOnCell(const EditBrush& brush, std::int64_t cell_mm) {
  if (brush.mode == EditMode::kSmooth) return 2 * brush.radius_mm > cell_mm;
  return brush.mode != EditMode::kErode || brush.size_mm >= cell_mm;
}

// Most dabs of a fine scatter would miss every post. Fewer and larger ones cover the same share of
// the ground.
void EnlargeScatter(Edit& edit, std::int64_t cell_mm) {
  std::int64_t& half_side = edit.brush.shape.HalfSide_mm;
  const std::int64_t size = std::max(edit.spacing_mm, half_side);
  if (size >= cell_mm) return;
  for (std::int64_t* length : {&edit.spacing_mm, &half_side})
    *length = detail::RoundRatio(*length, cell_mm, size);
}

}  // namespace

Region DraftRegion(const Region& posts, int every) {
  const auto next = [every](std::int64_t at) { return detail::FloorDivide(at - 1, every) + 1; };
  return Region::Between(std::min(next(posts.col0), next(posts.Right()) - 1),
                         std::min(next(posts.row0), next(posts.Bottom()) - 1), next(posts.Right()),
                         next(posts.Bottom()));
}

Result<Replay> Replay::Draft(int every) const {
  if (every < 1 || Spec().cell_mm > kMaxLengthMm / every) {
    return Error{ErrorCode::kBadValue, "a draft takes every Nth post, for an N from 1 to " +
                                           std::to_string(kMaxLengthMm / Spec().cell_mm)};
  }
  if (every == 1) return *this;
  EditList draft{Spec()};
  const std::int64_t cell_mm = draft.spec.cell_mm *= every;
  draft.spec.bounds = DraftRegion(Spec().bounds, every);
  for (const Edit& exact : Edits()) {
    if (!ShowsOnCell(exact.brush, cell_mm)) continue;
    Edit& edit = draft.edits.emplace_back(exact);
    if (edit.kind == EditKind::kScatter) EnlargeScatter(edit, cell_mm);
    if (cell_mm <= detail::kMostSurveyedCell) continue;
    edit.grade = 0;
    edit.brush.bank = {};
    edit.brush.warp_mm = 0;
  }
  return Make(std::move(draft), Masks());
}

}  // namespace tsbm
