#include "tsbm/terrain/heightmap.h"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <string>
#include <utility>

#include "tsbm/base/detail/byte_order.h"
#include "tsbm/base/units.h"
#include "tsbm/mask/detail/content_hash.h"
#include "tsbm/terrain/replay.h"
#include "tsbm/terrain/sculpt/sculptor.h"

namespace tsbm {
namespace {

using detail::TileId;

// Room before a layer's first post, since the tile that holds it may start earlier.
std::size_t SlackOf(int width) { return static_cast<std::size_t>(width + 1) * kWorldTileSide; }

// Tiles that are windows on dense layers.
class DenseCanvas final : public detail::Canvas {
 public:
  DenseCanvas(const Region& bounds, std::vector<std::uint32_t*> layers)
      : bounds_(bounds), tiles_(detail::TilesOf(bounds)), layers_(std::move(layers)) {}

  // Starts an edit. If it reads posts as they were before it, each tile is copied when first
  // written.
  void Begin(int layer, bool keeps_before) {
    kept_layer_ = keeps_before ? layer : -1;
    kept_.assign(keeps_before ? tiles_.Area() : 0, false);
  }
  void ReserveBefore() {
    if (before_.size() == 0)
      before_ = ByteBuffer(4 * (SlackOf(static_cast<int>(bounds_.cols)) + bounds_.Area()));
    kept_.reserve(tiles_.Area());
  }

  Result<Target> Write(TileId id, const Region&) override {
    if (id.layer == kept_layer_ && !kept_[IndexOf(id)]) {
      kept_[IndexOf(id)] = true;
      const Region part = id.Posts() & bounds_;
      for (std::int64_t row = part.row0; row < part.Bottom(); ++row) {
        std::copy_n(At(layers_[id.layer], part.col0, row), part.cols, At(Before(), part.col0, row));
      }
    }
    return Target{At(layers_[id.layer], id.Posts().col0, id.Posts().row0)};
  }
  Result<const std::uint32_t*> Read(TileId id, bool before) override {
    const bool kept = before && id.layer == kept_layer_ && kept_[IndexOf(id)];
    return At(kept ? Before() : layers_[id.layer], id.Posts().col0, id.Posts().row0);
  }
  std::size_t Pitch() const override { return static_cast<std::size_t>(bounds_.cols); }

 private:
  std::uint32_t* Before() {
    return reinterpret_cast<std::uint32_t*>(before_.data()) +
           SlackOf(static_cast<int>(bounds_.cols));
  }
  std::uint32_t* At(std::uint32_t* posts, std::int64_t col, std::int64_t row) const {
    return posts + ((row - bounds_.row0) * bounds_.cols + (col - bounds_.col0));
  }
  std::size_t IndexOf(TileId id) const {
    return (id.y - tiles_.row0) * tiles_.cols + (id.x - tiles_.col0);
  }

  Region bounds_;
  Region tiles_;
  std::vector<std::uint32_t*> layers_;
  ByteBuffer before_;
  std::vector<bool> kept_;
  int kept_layer_ = -1;
};

}  // namespace

std::span<std::uint32_t> Heightmap::Exact(std::string_view layer) {
  const auto found = layers_.find(layer);
  if (found == layers_.end()) return {};
  return {reinterpret_cast<std::uint32_t*>(found->second.data()) + SlackOf(width_),
          static_cast<std::size_t>(width_) * height_};
}

// Adds the layer, as zeros, if it is new.
std::uint32_t* Heightmap::Layer(std::string_view name) {
  const std::size_t posts = SlackOf(width_) + static_cast<std::size_t>(width_) * height_;
  if (layers_.try_emplace(std::string(name), 4 * posts).second) std::ranges::fill(Exact(name), 0);
  return Exact(name).data();
}

Result<Heightmap> Heightmap::Make(int width, int height, std::span<const std::uint16_t> heights) {
  const auto refuse = [&](ErrorCode code, const std::string& cause) {
    return Error{code, "a heightmap of " + std::to_string(width) + "x" + std::to_string(height) +
                           " " + cause};
  };
  if (width < 1 || height < 1) return refuse(ErrorCode::kBadValue, "has no posts");
  if (std::max(width, height) > kMaxImageSide) {
    return refuse(ErrorCode::kPastLimit,
                  "is past the limit of " + std::to_string(kMaxImageSide) + " a side");
  }
  const std::size_t count = static_cast<std::size_t>(width) * height;
  if (!heights.empty() && heights.size() != count) {
    return refuse(ErrorCode::kBadValue, "was given " + std::to_string(heights.size()) + " heights");
  }

  Heightmap map(width, height);
  map.blank_ = heights.empty();
  std::transform(heights.begin(), heights.end(), map.Layer(kHeightLayer),
                 [](std::uint32_t whole) { return whole << 16; });
  return map;
}

Result<SculptReport> Heightmap::Sculpt(const EditList& edits, const BrushMaskRegistry& masks,
                                       const SculptOptions& options) {
  EditList list = edits;
  Region& bounds = list.spec.bounds;
  if (bounds.Empty()) bounds = {0, 0, width_, height_};
  if (bounds.cols != width_ || bounds.rows != height_) {
    return Error{ErrorCode::kBadValue, "the edits have 'bounds " + RegionText(bounds) +
                                           "', which is not the heightmap's size"};
  }
  const auto replay = Replay::Make(std::move(list), masks);
  if (!replay) return replay.error();
  const WorldSpec& spec = replay->Spec();
  SculptReport report;
  detail::MaskShelf shelf;
  bool reads_before = false;
  for (const Edit& edit : replay->Edits()) {
    const detail::Estimate estimate = detail::EstimateOf(edit, spec, options.most_work);
    const Status sound =
        shelf.Stock(edit, masks) ? estimate.Check(SIZE_MAX) : shelf.Stock(edit, masks);
    if (!sound) return detail::AtLine(sound.error(), edit.line);
    report.dabs += std::llround(std::min(estimate.dabs - estimate.doubtful_dabs, 0x1p48));
    reads_before = reads_before || estimate.reads.before;
  }

  std::vector<std::uint32_t*> layers{Layer(kHeightLayer)};
  for (const std::string& name : spec.layers) layers.push_back(Layer(name));
  DenseCanvas canvas(spec.bounds, std::move(layers));
  if (reads_before) canvas.ReserveBefore();
  const auto tiles = static_cast<int>(detail::TilesOf(spec.bounds).Area());
  const Executor executor = StartThreads(std::min({options.threads, tiles, 128}));
  const detail::Wanted everything(spec.bounds, spec.bounds);
  detail::Sculptor sculptor(spec, canvas, shelf, executor);
  if (options.progress)
    sculptor.on_batch = [&] {
      options.progress(std::min(sculptor.dabs, report.dabs), report.dabs);
    };
  // A dense canvas has every tile, so nothing from here on is refused.
  if (std::exchange(blank_, false) && spec.base != 0)
    std::ranges::fill(Exact(), static_cast<std::uint32_t>(spec.base));
  for (const Edit& edit : replay->Edits()) {
    const auto named = std::ranges::find(spec.layers, edit.brush.layer);
    const int layer =
        named == spec.layers.end() ? 0 : static_cast<int>(named - spec.layers.begin()) + 1;
    const bool before = detail::Reads(edit, spec).before;
    if (before) static_cast<void>(sculptor.Flush());
    canvas.Begin(layer, before);
    static_cast<void>(sculptor.Apply(edit, layer, everything));
  }
  static_cast<void>(sculptor.Flush());
  report.dabs = std::max(report.dabs, sculptor.dabs);
  return SculptReport{report.dabs, report.dabs - sculptor.dabs, sculptor.saturation.low,
                      sculptor.saturation.high};
}

void Heightmap::Round(std::span<std::uint16_t> heights) const {
  const std::span<const std::uint32_t> exact = Exact();
  assert(heights.size() == exact.size());
  std::transform(exact.begin(), exact.end(), heights.begin(), [](std::uint32_t height) {
    return static_cast<std::uint16_t>((height + 32768) >> 16);
  });
}

std::uint64_t HeightmapHash(int width, int height, std::span<const std::uint16_t> heights) {
  assert(heights.size() == static_cast<std::size_t>(width) * height);
  std::uint8_t header[8];
  detail::StoreLittle<std::uint32_t>(header, width);
  detail::StoreLittle<std::uint32_t>(header + 4, height);
  return detail::ContentHash(header, heights);
}

}  // namespace tsbm
