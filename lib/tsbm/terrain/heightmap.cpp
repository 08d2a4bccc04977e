#include "tsbm/terrain/heightmap.h"

#include <algorithm>
#include <cassert>
#include <string>

#include "tsbm/base/detail/byte_order.h"
#include "tsbm/base/units.h"
#include "tsbm/mask/detail/content_hash.h"
#include "tsbm/terrain/detail/rules.h"
#include "tsbm/terrain/detail/sculptor.h"

namespace tsbm {
namespace {

// Tiles that are windows on one buffer. A StrokeList never asks for posts as they were before.
class DenseCanvas final : public detail::Canvas {
 public:
  DenseCanvas(std::uint32_t* posts, std::size_t width) : posts_(posts), width_(width) {}

  Result<Target> Write(detail::TileId id, const detail::Box&) override { return Target{At(id)}; }
  Result<const std::uint32_t*> Read(detail::TileId id, bool) override { return At(id); }
  std::size_t Pitch() const override { return width_; }

 private:
  std::uint32_t* At(detail::TileId id) const {
    return posts_ + id.Posts().y0 * width_ + id.Posts().x0;
  }

  std::uint32_t* posts_;
  std::size_t width_;
};

}  // namespace

Heightmap::Heightmap(int width, int height)
    : width_(width), height_(height), posts_(sizeof(std::uint32_t) * width * height) {}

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
  if (heights.empty()) std::fill_n(map.Exact().begin(), count, 0);
  std::transform(heights.begin(), heights.end(), map.Exact().begin(),
                 [](std::uint32_t whole) { return whole << 16; });
  return map;
}

Result<SculptReport> Heightmap::Sculpt(const StrokeList& strokes, const BrushMaskRegistry& masks,
                                       const SculptOptions& options) {
  const WorldSpec spec{strokes.cell_mm, {0, 0, width_, height_}};
  SculptReport report;
  detail::MaskShelf shelf;
  detail::Course course;
  Edit edit;
  for (const BrushPass& pass : strokes.passes) {
    edit.brush = detail::BrushOf(pass);
    Status sound = detail::CheckBrush(pass.brush, spec.cell_mm);
    if (pass.mode > StrokeMode::kMax) {
      sound = Error{ErrorCode::kBadValue, "the mode is not raise, lower, set or max"};
    }
    if (sound) sound = shelf.Stock(edit, masks);
    for (auto stroke = pass.strokes.begin(); sound && stroke != pass.strokes.end(); ++stroke) {
      detail::SetStroke(*stroke, edit);
      sound = detail::CheckEdit(edit, spec);
      if (sound) sound = detail::CountDabs(edit, spec, course, report.dabs);
    }
    if (!sound) return detail::AtLine(sound.error(), pass.line);
  }

  const detail::Box bounds = detail::Box::Of(spec.bounds);
  const auto tiles = static_cast<int>(bounds.Tiles().Cols() * bounds.Tiles().Rows());
  const Executor executor = StartThreads(std::min({options.threads, tiles, 128}));
  const detail::Wanted everything(bounds, bounds);
  DenseCanvas canvas(Exact().data(), width_);
  detail::Sculptor sculptor(spec, canvas, shelf, executor);
  if (options.progress) sculptor.on_batch = [&] { options.progress(sculptor.dabs, report.dabs); };
  // Nothing from here on allocates or fails.
  for (const BrushPass& pass : strokes.passes) {
    edit.brush = detail::BrushOf(pass);
    for (const Stroke& stroke : pass.strokes) {
      detail::SetStroke(stroke, edit);
      static_cast<void>(sculptor.Apply(edit, 0, everything));
    }
  }
  static_cast<void>(sculptor.Flush());
  return SculptReport{report.dabs, report.dabs - sculptor.dabs, sculptor.saturation.low,
                      sculptor.saturation.high};
}

std::span<std::uint32_t> Heightmap::Exact() {
  return {reinterpret_cast<std::uint32_t*>(posts_.data()), posts_.size() / sizeof(std::uint32_t)};
}

std::span<const std::uint32_t> Heightmap::Exact() const {
  return {reinterpret_cast<const std::uint32_t*>(posts_.data()),
          posts_.size() / sizeof(std::uint32_t)};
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
