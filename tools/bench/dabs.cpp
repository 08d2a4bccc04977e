// Dabs beside OpenCV, and whole strokes on a large heightmap.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <vector>

#include "bench/harness.h"
#include "bench/process.h"
#include "common/cli/failure.h"
#include "tsbm/brush/detail/dab.h"
#include "tsbm/brush/heightmap.h"

#ifdef TSBM_HAS_OPENCV
#include <opencv2/imgproc.hpp>
#endif

namespace tsbm::bench {
namespace {

using cli::Must;

constexpr std::int64_t kCell = 1000;
constexpr double kDegrees = 30;

// Ripples, gentle enough that a peer which places samples to 1/32 of a texel can agree with us.
BrushMask::Ptr AddRipples(int side, BrushMaskRegistry& masks) {
  std::vector<std::uint16_t> samples;
  for (int row = 0; row < side; ++row) {
    for (int col = 0; col < side; ++col) {
      samples.push_back(
          static_cast<std::uint16_t>(32768 + 32000 * std::sin(col * 0.21) * std::cos(row * 0.13)));
    }
  }
  return Must(masks.Add(Must(BrushMask::FromSamples16(side, samples))));
}

#ifdef TSBM_HAS_OPENCV
// From a post of `rect` to a place among the texels.
cv::Matx23d PostToTexel(const Brush& brush, WorldPoint centre, const PostRect& rect, int side) {
  const double radians = kDegrees * std::numbers::pi / 180;
  const double per_mm = side / (2.0 * static_cast<double>(brush.HalfSide_mm));
  const double cos = std::cos(radians) * per_mm;
  const double sin = std::sin(radians) * per_mm;
  const auto dx = static_cast<double>(rect.col0 * kCell - centre.x_mm);
  const auto dy = static_cast<double>(rect.row0 * kCell - centre.y_mm);
  const double middle = (side - 1) / 2.0;
  return {cos * kCell,  sin * kCell, middle + dx * cos + dy * sin,
          -sin * kCell, cos * kCell, middle - dx * sin + dy * cos};
}

// OpenCV is handed the right level and a falloff made beforehand. We work out both on the clock.
void CompareDab(const Report& report, const std::string& name, int posts, int side) {
  BrushMaskRegistry masks;
  const BrushMask::Ptr mask = AddRipples(side, masks);
  // Just over `posts` cells across, so that a mask twice as wide is read at level 0.
  Brush brush{mask->Hash(), posts * kCell / 2 + 1, MaskAngleFromDegrees(kDegrees)};
  const WorldPoint centre{370, 610};
  const PreparedBrush prepared = Must(PreparedBrush::Make(brush, kCell, masks));
  const PostRect rect = prepared.Bounds(centre);
  std::vector<std::uint32_t> ours(rect.Area());
  const auto our_result = [&] { return cv::Mat(rect.rows, rect.cols, CV_32S, ours.data()); };

  Brush bare = brush;
  bare.MaskHash = 0;
  Must(Must(PreparedBrush::Make(bare, kCell, masks)).Dab(centre, rect, ours));
  cv::Mat falloff;
  our_result().convertTo(falloff, CV_16U);
  const cv::Mat texels(side, side, CV_16U, const_cast<std::uint16_t*>(mask->LevelTexels(0)));
  const cv::Matx23d transform = PostToTexel(brush, centre, rect, side);
  cv::Mat turned;
  cv::Mat theirs;
  cv::setNumThreads(1);

  const int repeats = std::max(1, (1 << 20) / (posts * posts));
  const auto timed = [repeats](auto dab) {
    return [=] {
      return Seconds([&] {
               for (int i = 0; i < repeats; ++i) dab();
             }) /
             repeats;
    };
  };
  const auto our_dab = [&] {
    Must(Must(PreparedBrush::Make(brush, kCell, masks)).Dab(centre, rect, ours));
  };
  std::vector<std::uint32_t> scalar(rect.Area());
  const auto scalar_dab = [&] {
    const detail::Shape shape = detail::ShapeOf(brush, kCell, mask.get());
    detail::WeighRect(detail::WeighScalar, shape, centre, rect, scalar.data(), rect.cols);
  };
  const auto their_dab = [&] {
    cv::warpAffine(texels, turned, transform, falloff.size(),
                   cv::INTER_LINEAR | cv::WARP_INVERSE_MAP, cv::BORDER_REPLICATE);
    cv::multiply(turned, falloff, theirs, 1.0 / 65535);
  };
  const auto seconds = Race({timed(our_dab), timed(scalar_dab), timed(their_dab)}, 41);

  theirs.convertTo(theirs, CV_32S);
  RequireAgreement(scalar == ours && cv::norm(our_result(), theirs, cv::NORM_INF) <= 160, name);
  const std::string_view peer = "OpenCV warpAffine and multiply";
  report.Compare(name, peer, seconds[0], seconds[2]);
  report.Compare(name + "/scalar", peer, seconds[1], seconds[2]);
}
#else
void CompareDab(const Report& report, const std::string& name, int, int) {
  report.Skip(name, "install libopencv-imgproc-dev");
}
#endif

// Strokes to and fro over a 4097 x 4097 heightmap, with a dab every quarter of the brush's width.
void MeasureSculpt(const Report& report, int posts, int threads) {
  const std::string name = fmt::format("sculpt/{}-j{}", posts, threads);
  if (!report.Wants(name)) return;
  BrushMaskRegistry masks;
  const std::int64_t width = posts * kCell;
  const Brush brush{AddRipples(2 * posts, masks)->Hash(), width / 2 + 1,
                    MaskAngleFromDegrees(kDegrees)};
  Stroke zigzag{{}, width / 4};
  for (std::int64_t y = 0; y <= 4096 * kCell; y += width / 2) {
    zigzag.path.push_back({zigzag.path.size() % 2 == 0 ? 0 : 4096 * kCell, y});
  }
  const StrokeList strokes{kCell, {{brush, StrokeMode::kRaise, 100, {zigzag}}}};

  Heightmap map = Must(Heightmap::Make(4097, 4097));
  std::int64_t dabs = 0;
  const auto sculpt = [&] { dabs = Must(map.Sculpt(strokes, masks, {threads})).dabs; };
  const double seconds = Race({[&] { return Seconds(sculpt); }}, 5).front();
  report.Figure(name, static_cast<double>(dabs) / seconds, "dabs/s");
}

// The whole command, from the stroke file to a PNG.
void MeasureSculptMemory(const Report& report, const std::string& name) {
  if (!report.Wants(name)) return;
#ifdef TSBM_TOOL
  const CommandLine sculpt = {TSBM_TOOL,   "sculpt", TSBM_ISLAND, "--size",
                              "4097x4097", "-o",     "/dev/null"};
  report.Figure(name, PeakMebibytes(sculpt), "MiB at peak, for 4097x4097");
#else
  report.Skip(name, "install libpng-dev, and build the tsbm command");
#endif
}

}  // namespace

void RunDabs(const Report& report) {
  for (const int posts : {64, 256, 1024}) {
    const std::string name = fmt::format("dab/{}", posts);
    if (report.Wants(name)) CompareDab(report, name, posts, posts == 1024 ? 2048 : posts);
  }
  for (const int posts : {64, 256}) {
    for (const int threads : {1, 2}) MeasureSculpt(report, posts, threads);
  }
  MeasureSculptMemory(report, "sculpt/memory");
}

}  // namespace tsbm::bench
