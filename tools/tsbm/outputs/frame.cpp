#include "frame.h"

#include <algorithm>

namespace tsbm::cli {

Frame::Frame(const Layout& layout, std::int64_t tile)
    : posts_(layout.PostsOfTile(tile)),
      size_(layout.FileSize(tile)),
      thinned_(layout.thinned),
      from_bottom_(layout.from_bottom) {}

std::int64_t Frame::PostAt(int at, int file_side, std::int64_t posts) const {
  return std::min<std::int64_t>(at + (thinned_ && at == file_side - 1 ? 1 : 0), posts - 1);
}

std::int64_t Frame::RowAt(int y) const {
  return from_bottom_
             ? posts_.Bottom() - 1 - PostAt(size_.height - 1 - y, size_.height, posts_.rows)
             : posts_.row0 + PostAt(y, size_.height, posts_.rows);
}

std::vector<Frame::Strip> Frame::StripsOf(const PostRegion& band, int most_rows) const {
  const auto first_showing = [this](std::int64_t row) {
    int y = 0;
    while (y < size_.height && RowAt(y) < row) ++y;
    return y;
  };
  const int begin = first_showing(band.row0);
  const int end = first_showing(band.Bottom());
  std::vector<Strip> strips;
  for (int top = begin; top < end; top += most_rows) {
    const int bottom = std::min(top + most_rows, end);
    // A row that thinning leaves out still belongs to a strip.
    const std::int64_t below =
        bottom == end ? band.Bottom() : std::max(RowAt(bottom), RowAt(bottom - 1) + 1);
    strips.push_back(
        {top, bottom - top,
         Region::Between(band.col0, top == begin ? band.row0 : RowAt(top), band.Right(), below)});
  }
  return strips;
}

Pixels Frame::Fit(Pixels pixels, const Strip& strip, bool bottom_up) const {
  const Size from = pixels.Dimensions();
  const Size to{size_.width, strip.rows};
  if (SizeOf(posts_) == size_ && !thinned_ && !bottom_up) return pixels;
  Pixels fitted(to, pixels.Channels(), pixels.Type());
  const std::size_t pixel = pixels.Channels() * SampleBytes(pixels.Type());
  const int straight = std::min(from.width, to.width - 1);
  std::uint8_t* out = fitted.Bytes().data();
  for (int y = 0; y < to.height; ++y) {
    const std::int64_t from_y =
        RowAt(strip.top + (bottom_up ? to.height - 1 - y : y)) - strip.posts.row0;
    const std::uint8_t* row = &pixels.Bytes()[from_y * pixel * from.width];
    out = std::copy_n(row, pixel * straight, out);
    for (int x = straight; x < to.width; ++x)
      out = std::copy_n(row + pixel * PostAt(x, to.width, from.width), pixel, out);
  }
  return fitted;
}

}  // namespace tsbm::cli
