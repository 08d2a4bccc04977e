#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "tsbm/base/buffer.h"
#include "tsbm/terrain/stroke.h"

namespace tsbm {

struct SculptOptions {
  int threads = 1;  ///< The caller's among them. The heights do not depend on it.
  /// Called now and then, on the caller's thread, with the dabs it has done and their total.
  std::function<void(std::int64_t done, std::int64_t total)> progress;
};

struct SculptReport {
  std::int64_t dabs = 0;
  std::int64_t dabs_outside = 0;  ///< Those whose bounds hold no post of the heightmap.
  /// How many times a dab would have taken a post below 0, or above 65535.
  std::int64_t saturated_low = 0;
  std::int64_t saturated_high = 0;
};

/// Heights from 0 to 65535 at the posts from (0, 0) to (width - 1, height - 1). Each keeps 16 bits
/// of fraction, so that weak dabs add up.
class Heightmap {
 public:
  /// From width * height heights, row after row, or from none to start at 0. Refuses a side over
  /// 16385 (kPastLimit), and a side under 1 or any other count of heights (kBadValue).
  static Result<Heightmap> Make(int width, int height, std::span<const std::uint16_t> heights = {});

  int Width() const { return width_; }
  int Height() const { return height_; }

  /// Applies every dab in order, or refuses and changes nothing. The strokes may be untrusted.
  /// Refuses what PreparedBrush does, a stroke with no point or no spacing (kBadValue), and more
  /// than kStrokeListMaxDabs (kPastLimit). The error has the line of the pass at fault.
  Result<SculptReport> Sculpt(const StrokeList& strokes, const BrushMaskRegistry& masks,
                              const SculptOptions& options = {});

  /// Width() * Height() heights in Q16, row after row. To undo, or to catch up with another
  /// machine, copy them back in; none may be above 65535 << 16.
  std::span<std::uint32_t> Exact();
  std::span<const std::uint32_t> Exact() const;
  /// Writes the heights rounded half up, to a buffer of just that many.
  void Round(std::span<std::uint16_t> heights) const;

 private:
  Heightmap(int width, int height);

  int width_;
  int height_;
  ByteBuffer posts_;
};

/// The hash that names width * height rounded heights, so that two machines can compare results.
std::uint64_t HeightmapHash(int width, int height, std::span<const std::uint16_t> heights);

}  // namespace tsbm
