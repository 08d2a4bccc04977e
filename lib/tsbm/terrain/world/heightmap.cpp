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
std::size_t SlackOf(std::int64_t width) {
  return static_cast<std::size_t>(width + 1) * kWorldTileSide;
}

// Tiles that are windows on dense layers.
class DenseCanvas final : public detail::Canvas {
 public:
  DenseCanvas(const WorldSpec& spec, const std::vector<std::uint32_t*>& layers)
      : spec_(spec), bounds_(spec.bounds), tiles_(detail::TilesOf(bounds_)) {
    for (std::uint32_t* posts : layers) layers_.push_back({posts});
  }

  // Starts an edit. If it reads posts as they were before it, each tile is copied when first
  // written.
  void Begin(bool keeps_before) {
    keeps_before_ = keeps_before;
    for (Layer& layer : layers_) layer.kept.assign(keeps_before ? tiles_.Area() : 0, false);
  }

  Result<Target> Write(TileId id, const Region&) override {
    Layer& layer = layers_[id.layer];
    if (keeps_before_ && !layer.kept[IndexOf(id)]) {
      if (layer.before.size() == 0)
        layer.before = ByteBuffer(4 * (SlackOf(bounds_.cols) + bounds_.Area()));
      layer.kept[IndexOf(id)] = true;
      const Region part = id.Posts() & bounds_;
      for (std::int64_t row = part.row0; row < part.Bottom(); ++row) {
        std::copy_n(At(layer.posts, part.col0, row), part.cols, At(Before(layer), part.col0, row));
      }
    }
    return Target{At(layer.posts, id.Posts().col0, id.Posts().row0)};
  }
  Result<const std::uint32_t*> Read(TileId id, bool before) override {
    Layer& layer = layers_[id.layer];
    const bool kept = before && keeps_before_ && layer.kept[IndexOf(id)];
    return At(kept ? Before(layer) : layer.posts, id.Posts().col0, id.Posts().row0);
  }
  int LayerOf(std::string_view name) override {
    const auto named = std::ranges::find(spec_.layers, name);
    return named == spec_.layers.end() ? 0 : static_cast<int>(named - spec_.layers.begin()) + 1;
  }
  std::size_t Pitch() const override { return static_cast<std::size_t>(bounds_.cols); }

 private:
  struct Layer {
    std::uint32_t* posts;
    ByteBuffer before;
    std::vector<bool> kept;  // For each tile, whether `before` has it.
  };

  std::uint32_t* Before(Layer& layer) const {
    return reinterpret_cast<std::uint32_t*>(layer.before.data()) + SlackOf(bounds_.cols);
  }
  std::uint32_t* At(std::uint32_t* posts, std::int64_t col, std::int64_t row) const {
    return posts + ((row - bounds_.row0) * bounds_.cols + (col - bounds_.col0));
  }
  std::size_t IndexOf(TileId id) const {
    return (id.y - tiles_.row0) * tiles_.cols + (id.x - tiles_.col0);
  }

  const WorldSpec& spec_;
  Region bounds_;
  Region tiles_;
  std::vector<Layer> layers_;
  bool keeps_before_ = false;
};

}  // namespace

std::span<std::uint32_t> Heightmap::Exact(std::string_view layer) {
  const auto found = layers_.find(layer);
  if (found == layers_.end()) return {};
  return {reinterpret_cast<std::uint32_t*>(found->second.data()) + SlackOf(width_),
          static_cast<std::size_t>(width_) * height_};
}

// Adds the layer, at `base`, if it is new.
std::uint32_t* Heightmap::Layer(std::string_view name, std::uint32_t base) {
  const std::size_t posts = SlackOf(width_) + static_cast<std::size_t>(width_) * height_;
  if (layers_.try_emplace(std::string(name), 4 * posts).second)
    std::ranges::fill(Exact(name), base);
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
  std::transform(heights.begin(), heights.end(), map.Layer(kHeightLayer, 0),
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
  bool backed_up = false;

  for (const Edit& edit : replay->Edits()) {
    const detail::Estimate estimate = detail::EstimateOf(edit, spec, options.most_work);
    const Status sound =
        shelf.Stock(edit, masks) ? estimate.Check(SIZE_MAX) : shelf.Stock(edit, masks);
    if (!sound) return detail::AtLine(sound.error(), edit.line);
    report.dabs += std::llround(std::min(estimate.dabs - estimate.doubtful_dabs, 0x1p48));
    // Only the ground can tell whether pins on it can be joined, and by then posts have changed.
    if (edit.grade != 0) backed_up = true;
  }

  std::map<std::string, std::vector<std::uint32_t>> backup;
  for (const auto& [name, bytes] : layers_) {
    if (backed_up) backup[name].assign(Exact(name).begin(), Exact(name).end());
  }
  std::vector<std::uint32_t*> layers{Layer(kHeightLayer, 0)};
  for (const std::string& name : spec.layers) layers.push_back(Layer(name, spec.BaseOf(name)));
  DenseCanvas canvas(spec, layers);
  const auto tiles = static_cast<int>(detail::TilesOf(spec.bounds).Area());
  const Executor executor = StartThreads(std::min({options.threads, tiles, 128}));
  const detail::Wanted everything(spec.bounds, spec.bounds);
  detail::Sculptor sculptor(spec, canvas, shelf, executor);
  if (options.progress) {
    sculptor.on_work = [&] {
      options.progress(std::min(sculptor.dabs, report.dabs), report.dabs);
      return Status{};
    };
  }

  if (blank_ && spec.base != 0) std::ranges::fill(Exact(), static_cast<std::uint32_t>(spec.base));
  for (const Edit& edit : replay->Edits()) {
    const bool before = detail::Reads(edit, spec).before;
    if (before) static_cast<void>(sculptor.Flush());
    canvas.Begin(before);
    const Status done = sculptor.Apply(edit, everything);
    if (done) continue;
    std::erase_if(layers_, [&](const auto& layer) { return !backup.contains(layer.first); });
    for (const auto& [name, posts] : backup) std::ranges::copy(posts, Exact(name).begin());
    return detail::AtLine(done.error(), edit.line);
  }
  blank_ = false;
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
  return HeightmapHash(width, height, [heights](const HeightSink& sink) { sink(heights); });
}

std::uint64_t HeightmapHash(int width, int height,
                            const std::function<void(const HeightSink&)>& produce) {
  std::uint8_t header[8];
  detail::StoreLittle<std::uint32_t>(header, width);
  detail::StoreLittle<std::uint32_t>(header + 4, height);
  return detail::ContentHash(header, produce);
}

}  // namespace tsbm
