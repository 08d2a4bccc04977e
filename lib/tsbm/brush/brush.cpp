#include "tsbm/brush/brush.h"

#include <cassert>
#include <cmath>

#include "tsbm/base/detail/cpu.h"
#include "tsbm/brush/detail/checks.h"
#include "tsbm/brush/detail/dab.h"

namespace tsbm {
namespace {

bool Holds(std::size_t size, const PostRect& rect, std::size_t pitch) {
  if (rect.cols < 0 || rect.rows < 0) return false;
  if (rect.cols == 0 || rect.rows == 0) return true;
  const auto cols = static_cast<std::size_t>(rect.cols);
  return cols <= pitch && cols <= size &&
         static_cast<std::size_t>(rect.rows - 1) <= (size - cols) / pitch;
}

}  // namespace

std::uint32_t MaskAngleFromDegrees(double degrees) {
  assert(std::isfinite(degrees));
  const double turns = std::fmod(degrees, 360) / 360;
  return static_cast<std::uint32_t>(std::llround(turns * 0x1p32));
}

Result<PreparedBrush> PreparedBrush::Make(const Brush& brush, std::int64_t cell_mm,
                                          const BrushMaskRegistry& masks) {
  if (const Status sound = detail::CheckBrush(brush, cell_mm); !sound) return sound.error();
  PreparedBrush prepared;
  if (brush.MaskHash != 0) {
    prepared.mask_ = masks.Find(brush.MaskHash);
    if (!prepared.mask_) {
      return Error{ErrorCode::kUnknownHash, "no mask has the hash " + HashText(brush.MaskHash)};
    }
  }
  prepared.shape_ = detail::ShapeOf(brush, cell_mm, prepared.mask_.get());
  return prepared;
}

PostRect PreparedBrush::Bounds(WorldPoint centre) const {
  return detail::InWorld(centre) ? detail::BoundsOf(shape_, centre) : PostRect{};
}

Status PreparedBrush::Dab(WorldPoint centre, const PostRect& rect, std::span<std::uint32_t> weights,
                          std::size_t pitch) const {
  if (Status point = detail::CheckPoint(centre); !point) return point;
  if (pitch == 0) pitch = rect.cols;
  if (!Holds(weights.size(), rect, pitch)) {
    return Error{ErrorCode::kBadValue, "the buffer cannot hold a weight for each post asked for"};
  }
  if (rect.Area() > 0) {
    detail::WeighRect(TSBM_BEST_TWIN(detail::Weigh), shape_, centre, rect, weights.data(), pitch);
  }
  return {};
}

}  // namespace tsbm
