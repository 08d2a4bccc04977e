// Dabs beside OpenCV, and whole strokes on a large heightmap.
#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <vector>

#include "bench/harness.h"
#include "bench/process.h"
#include "bench/ripples.h"
#include "common/cli/failure.h"
#include "tsbm/brush/detail/dab.h"
#include "tsbm/terrain/heightmap.h"

namespace tsbm::bench {
namespace {

using cli::Must;

#ifdef TSBM_HAS_OPENCV
void CompareDab(const Report& report, const std::string& name, int posts, int side) {
  BrushMaskRegistry masks;
  const BrushMask::Ptr mask = AddRipples(side, masks);
  // Just over `posts` cells across, so that a mask twice as wide is read at level 0.
  Brush brush{mask->Hash(), posts * kCell / 2 + 1, MaskAngleFromDegrees(kDegrees)};
  const WorldPoint centre{370, 610};
  const Warp warp(brush, centre, masks);
  const PostRect rect = warp.rect;
  std::vector<std::uint32_t> ours(rect.Area());
  const cv::Mat our_result(static_cast<int>(rect.rows), static_cast<int>(rect.cols), CV_32S,
                           ours.data());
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
    const detail::Footprint shape = detail::FootprintOf(brush, kCell, mask.get());
    detail::WeighRect(detail::WeighScalar, shape, centre, rect, scalar.data(), rect.cols);
  };
  const auto their_dab = [&] {
    warp.Turn(warp.texels, turned);
    cv::multiply(turned, warp.falloff, theirs, 1.0 / 65535);
  };
  const auto seconds = Race({timed(our_dab), timed(scalar_dab), timed(their_dab)}, 41);

  theirs.convertTo(theirs, CV_32S);
  RequireAgreement(scalar == ours && cv::norm(our_result, theirs, cv::NORM_INF) <= 160, name);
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
  Edit zigzag{.brush = {.shape = brush, .amount = {Height::Units(100)}}, .spacing_mm = width / 4};
  for (std::int64_t y = 0; y <= 4096 * kCell; y += width / 2) {
    zigzag.points.push_back({{zigzag.points.size() % 2 == 0 ? 0 : 4096 * kCell, y}});
  }
  const EditList strokes{{kCell}, {zigzag}};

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
  if (!IsInstalled("time")) return report.Skip(name, "install time");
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
