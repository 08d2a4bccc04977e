#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>

#include "tsbm/base/buffer.h"
#include "tsbm/terrain/edit_formats.h"

namespace tsbm {

struct SculptOptions {
  int threads = 1;  ///< The caller's among them. The heights do not depend on it.
  /// Called now and then, on the caller's thread, with the dabs it has done and their total.
  std::function<void(std::int64_t done, std::int64_t total)> progress = {};
  std::int64_t most_work = kDefaultMostWork;  ///< Of one edit, as CostOf counts it.
};

struct SculptReport {
  std::int64_t dabs = 0;
  std::int64_t dabs_outside = 0;  ///< Those whose bounds hold no post of the heightmap.
  /// How many times a dab would have taken a post below 0, or above 65535.
  std::int64_t saturated_low = 0;
  std::int64_t saturated_high = 0;
};

/// One dense map, with no history. Each post is from 0 to 65535, and keeps 16 bits of fraction so
/// that weak dabs add up.
class Heightmap {
 public:
  /// From width * height heights, row after row, or from none to start at the `base` of the first
  /// edits. Refuses a side over 16385 (kPastLimit), and a side under 1 or any other count of
  /// heights (kBadValue).
  static Result<Heightmap> Make(int width, int height, std::span<const std::uint16_t> heights = {});

  int Width() const { return width_; }
  int Height() const { return height_; }

  /// Applies the edits in order, or refuses and changes nothing. They may be untrusted. Refuses
  /// what Replay does, and bounds of another size than the map. With no bounds, it starts at post
  /// (0, 0).
  Result<SculptReport> Sculpt(const EditList& edits, const BrushMaskRegistry& masks,
                              const SculptOptions& options = {});

  /// Width() * Height() posts in Q16, row after row, or none for a layer that no edit has named. To
  /// undo, or to catch up with another machine, copy them back in; none may be above kPostMax.
  std::span<std::uint32_t> Exact(std::string_view layer = kHeightLayer);
  std::span<const std::uint32_t> Exact(std::string_view layer = kHeightLayer) const {
    return const_cast<Heightmap*>(this)->Exact(layer);
  }
  /// Writes the heights rounded half up, to a buffer of just that many.
  void Round(std::span<std::uint16_t> heights) const;

 private:
  Heightmap(int width, int height) : width_(width), height_(height) {}
  std::uint32_t* Layer(std::string_view name, std::uint32_t base);

  int width_;
  int height_;
  bool blank_ = false;  // It was given no heights, and has not been sculpted.
  std::map<std::string, ByteBuffer, std::less<>> layers_;
};

/// The hash that names width * height rounded heights, so that two machines can compare results.
std::uint64_t HeightmapHash(int width, int height, std::span<const std::uint16_t> heights);
/// The same, for heights that `produce` hands to a sink in order, some at a time.
using HeightSink = std::function<void(std::span<const std::uint16_t>)>;
std::uint64_t HeightmapHash(int width, int height,
                            const std::function<void(const HeightSink&)>& produce);

}  // namespace tsbm
