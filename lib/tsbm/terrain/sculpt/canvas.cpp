#include "tsbm/terrain/sculpt/canvas.h"

#include <algorithm>

namespace tsbm::detail {

Result<View> View::Of(Canvas& canvas, int layer, bool before, const Region& box,
                      const Region& bounds, std::vector<const std::uint32_t*>& pool) {
  View view;
  view.box_ = box.ClampedTo(bounds);
  view.pitch_ = canvas.Pitch();
  view.pool_ = &pool;
  view.first_ = pool.size();
  Status status;
  ForEachTile(layer, view.box_, [&](TileId id) {
    const auto posts = canvas.Read(id, before);
    if (!posts) status = posts.error();
    if (posts) pool.push_back(*posts);
    return static_cast<bool>(posts);
  });
  if (!status) return status.error();
  return view;
}

void View::CopyRow(std::int64_t y, std::int64_t x0, std::int64_t x1, std::uint32_t* row) const {
  const Region part = Region{x0, y, x1 - x0, 1}.ClampedTo(box_);
  const Region tiles = TilesOf(box_);
  const auto post = [&](std::int64_t x) {
    const auto tile =
        ((part.row0 >> kTileBits) - tiles.row0) * tiles.cols + (x >> kTileBits) - tiles.col0;
    return (*pool_)[first_ + tile] + OffsetInTile(x, part.row0, pitch_);
  };
  std::int64_t x = std::clamp(part.col0, x0, x1);
  row = std::fill_n(row, x - x0, *post(part.col0));
  for (const std::int64_t end = std::min(part.Right(), x1); x < end;) {
    const std::int64_t count = std::min(end, (x | (kWorldTileSide - 1)) + 1) - x;
    row = std::copy_n(post(x), count, row);
    x += count;
  }
  std::fill_n(row, x1 - x, *post(part.Right() - 1));
}

void View::Copy(const Region& posts, std::uint32_t* out, std::size_t pitch) const {
  if (!box_.Contains(posts)) {
    for (std::int64_t row = 0; row < posts.rows; ++row)
      CopyRow(posts.row0 + row, posts.col0, posts.Right(), out + row * pitch);
    return;
  }
  const Region tiles = TilesOf(box_);
  ForEachTile(0, posts, [&](TileId id) {
    const Region part = posts & id.Posts();
    const std::uint32_t* from =
        (*pool_)[first_ + (id.y - tiles.row0) * tiles.cols + id.x - tiles.col0] +
        OffsetInTile(part.col0, part.row0, pitch_);
    std::uint32_t* to = out + (part.row0 - posts.row0) * pitch + (part.col0 - posts.col0);
    for (std::int64_t row = 0; row < part.rows; ++row) {
      if (part.cols == 1) {
        to[row * pitch] = from[row * pitch_];
      } else {
        std::copy_n(from + row * pitch_, part.cols, to + row * pitch);
      }
    }
    return true;
  });
}

}  // namespace tsbm::detail
