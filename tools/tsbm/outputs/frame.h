// How a tile's posts fill its files, which may be padded, thinned or turned over.
#pragma once

#include <vector>

#include "outputs/layout.h"

namespace tsbm::cli {

/// Padding repeats the last column, and the row that is farthest from the first tile.
class Frame {
 public:
  /// Some rows of a file, counted as if it were not turned over, and the posts that they show.
  struct Strip {
    int top = 0;
    int rows = 0;
    PostRegion posts;
  };

  Frame(const Layout& layout, std::int64_t tile);

  const PostRegion& Posts() const { return posts_; }
  Size FileSize() const { return size_; }

  /// The rows that show a band of the posts, from the top. Between them they hold all its posts.
  std::vector<Strip> StripsOf(const PostRegion& band, int most_rows) const;
  /// From a pixel for each of a strip's posts to its rows of the file.
  Pixels Fit(Pixels pixels, const Strip& strip, bool bottom_up) const;
  int TopOf(const Strip& strip, bool bottom_up) const {
    return bottom_up ? size_.height - strip.top - strip.rows : strip.top;
  }

 private:
  std::int64_t PostAt(int at, int file_side, std::int64_t posts) const;
  std::int64_t RowAt(int y) const;

  PostRegion posts_;
  Size size_;
  bool thinned_;
  bool from_bottom_;
};

}  // namespace tsbm::cli
