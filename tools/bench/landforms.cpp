// Areas and rules beside OpenCV, noise beside libnoise, and erosion beside Landlab.
#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstdio>
#include <fstream>
#include <memory>
#include <numbers>
#include <optional>

#include "bench/harness.h"
#include "bench/process.h"
#include "common/cli/failure.h"
#include "tsbm/terrain/edit_formats.h"
#include "tsbm/terrain/world.h"

#ifdef TSBM_HAS_OPENCV
#include <opencv2/imgproc.hpp>
#endif
#ifdef TSBM_HAS_LIBNOISE
#include <libnoise/noise.h>
#endif

namespace tsbm::bench {
namespace {

// A world with every edit of a stroke file applied but the last, which is the one that is timed.
class Landform {
 public:
  explicit Landform(const std::string& text)
      : list_(cli::Must(ParseEdits(text))),
        world_(cli::Must(World::Make(list_.spec, masks_, {.undo_bytes = SIZE_MAX}))) {
    cli::Must(world_.Apply(std::span(list_.edits).first(list_.edits.size() - 1)));
  }

  // Leaves the edit applied, and on the next call takes it back off the clock.
  double Time() {
    if (std::exchange(applied_, true)) cli::Must(world_.Undo());
    return Seconds([&] { cli::Must(world_.Apply(list_.edits.back())); });
  }

  std::vector<float> Metres(std::string_view layer = kHeightLayer) {
    std::vector<float> metres(list_.spec.bounds.Area());
    cli::Must(world_.Read(layer, list_.spec.bounds, metres));
    return metres;
  }

 private:
  BrushMaskRegistry masks_;
  EditList list_;
  World world_;
  bool applied_ = false;
};

double RootMeanSquare(const std::vector<float>& a, const std::vector<float>& b) {
  double squares = 0;
  for (std::size_t i = 0; i < a.size(); ++i) squares += (a[i] - b[i]) * (a[i] - b[i]);
  return std::sqrt(squares / static_cast<double>(a.size()));
}

// A ragged outline of 2,000 corners. OpenCV edits floats in place, with no undo and no hash.
void CompareCoast(const Report& report, std::string_view name) {
#ifdef TSBM_HAS_OPENCV
  std::vector<cv::Point> coast;
  std::string text =
      "cell 1m\nheights 0m 400m\nbounds 0,0,4097x4097\nbrush amount=20m\narea all\n"
      "brush half-side=200m hardness=0 falloff=linear mode=set amount=300m\narea";
  for (int i = 0; i < 2000; ++i) {
    const double turn = 2 * std::numbers::pi * i / 2000;
    double radius = 1500;
    for (int k = 1; k <= 243; k *= 3) radius += 200.0 / k * std::sin(3 * k * turn + k);
    const auto x = static_cast<int>(2048 + radius * std::cos(turn));
    const auto y = static_cast<int>(2048 + radius * std::sin(turn));
    coast.emplace_back(x, y);
    text += fmt::format(" {}m,{}m", x, y);
  }
  Landform ours(text);
  cv::setNumThreads(1);
  std::vector<float> metres(std::size_t{4097} * 4097);
  cv::Mat heights(4097, 4097, CV_32F, metres.data());
  cv::Mat drawn(heights.size(), CV_8U);
  cv::Mat weights;
  cv::Mat gaps;
  const auto theirs = [&] {
    heights = 20;
    return Seconds([&] {
      drawn = 1;
      cv::fillPoly(drawn, std::vector<std::vector<cv::Point>>{coast}, 0);
      cv::distanceTransform(drawn, weights, cv::DIST_L2, cv::DIST_MASK_5);
      weights.convertTo(weights, CV_32F, -1.0 / 200, 1);
      cv::threshold(weights, weights, 0, 0, cv::THRESH_TOZERO);
      heights.convertTo(gaps, CV_32F, -1, 300);
      cv::accumulateProduct(gaps, weights, heights);
    });
  };
  const auto seconds = Race({[&] { return ours.Time(); }, theirs}, 7);
  RequireAgreement(RootMeanSquare(ours.Metres(), metres) < 1.5, name);
  report.Compare(name, "OpenCV fillPoly, distanceTransform and a blend", seconds[0], seconds[1]);
#else
  report.Skip(name, "install libopencv-imgproc-dev");
#endif
}

// Rock above 150 m and steeper than 30 degrees, on rough hills. Its edge is hard, or feathered by
// 60 m and 10 degrees. OpenCV has no undo and no hash.
void CompareRule(const Report& report, std::string_view name, bool feathered) {
#ifdef TSBM_HAS_OPENCV
  Landform ours(fmt::format(
      "cell 1m\nheights 0m 400m\nbounds 0,0,4097x4097\nbrush amount=400m noise=1500m\narea all\n"
      "brush layer=rock mode=set amount=100% height=150m: slope=30: {}\narea all",
      feathered ? "height-feather=60m slope-feather=10" : ""));
  std::vector<float> metres = ours.Metres();
  std::vector<float> shares(metres.size());
  cv::setNumThreads(1);
  const cv::Mat heights(4097, 4097, CV_32F, metres.data());
  cv::Mat rock(4097, 4097, CV_32F, shares.data());
  const cv::Mat run = cv::Mat::ones(heights.size(), CV_32F);
  cv::Mat across;
  cv::Mat down;
  const auto ramp = [](const cv::Mat& from, cv::Mat& to, double zero, double one) {
    from.convertTo(to, CV_32F, 1 / (one - zero), -zero / (one - zero));
    cv::threshold(to, to, 0, 0, cv::THRESH_TOZERO);
    cv::threshold(to, to, 1, 0, cv::THRESH_TRUNC);
  };
  const auto theirs = [&] {
    rock = 0;
    return Seconds([&] {
      cv::Sobel(heights, across, CV_32F, 1, 0, 1, 0.5, 0, cv::BORDER_REPLICATE);
      cv::Sobel(heights, down, CV_32F, 0, 1, 1, 0.5, 0, cv::BORDER_REPLICATE);
      cv::magnitude(across, down, across);
      if (feathered) {
        cv::phase(run, across, across, /*angleInDegrees=*/true);
        ramp(across, across, 20, 30);
        ramp(heights, down, 90, 150);
      } else {
        cv::threshold(across, across, std::tan(std::numbers::pi / 6), 1, cv::THRESH_BINARY);
        cv::threshold(heights, down, 150, 1, cv::THRESH_BINARY);
      }
      cv::multiply(across, down, across);
      rock.convertTo(down, CV_32F, -1, 1);
      cv::accumulateProduct(down, across, rock);
    });
  };
  const auto seconds = Race({[&] { return ours.Time(); }, theirs}, 7);
  RequireAgreement(RootMeanSquare(ours.Metres("rock"), shares) < 0.01 && cv::mean(rock)[0] > 0.1,
                   name);
  report.Compare(name, "OpenCV Sobel, magnitude and a blend", seconds[0], seconds[1]);
#else
  report.Skip(name, "install libopencv-imgproc-dev");
#endif
}

// The two noises differ, so they are compared only in that both vary.
void CompareNoise(const Report& report, std::string_view name) {
#ifdef TSBM_HAS_LIBNOISE
  Landform ours(
      "cell 1m\nheights 0m 400m\nbounds 0,0,2049x2049\nbrush amount=100m noise=256m "
      "octaves=8\narea all");
  noise::module::Perlin perlin;
  perlin.SetOctaveCount(8);
  std::vector<float> metres(std::size_t{2049} * 2049);
  const auto theirs = [&] {
    for (int row = 0, at = 0; row < 2049; ++row) {
      for (int col = 0; col < 2049; ++col)
        metres[at++] = static_cast<float>(50 + 50 * perlin.GetValue(col / 256.0, row / 256.0, 0.5));
    }
  };
  const auto seconds = Race({[&] { return ours.Time(); }, [&] { return Seconds(theirs); }}, 3);
  const std::vector<float> level(metres.size(), 50);
  RequireAgreement(
      std::min(RootMeanSquare(ours.Metres(), level), RootMeanSquare(metres, level)) > 10, name);
  report.Compare(name, "libnoise's Perlin", seconds[0], seconds[1]);
#else
  report.Skip(name, "install libnoise-dev");
#endif
}

std::optional<std::string> PythonWithLandlab() {
  for (const char* python : {TSBM_PEERS_DIR "/landlab/bin/python", "python3", "python"}) {
    try {
      TimeProcess({python, "-c", "import landlab"});
      return python;
    } catch (const cli::Failure&) {
      continue;
    }
  }
  return std::nullopt;
}

// A cone 900 m high. Landlab does other work to the same end, so the two are compared only in that
// both move the ground by metres. It takes most of a minute, so it runs once.
void CompareErosion(const Report& report, std::string_view name) {
  const std::optional<std::string> python = PythonWithLandlab();
  if (!python)
    return report.Skip(name, "micromamba create -p build/peers/landlab -c conda-forge landlab");
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::tmpfile(), std::fclose);
  if (!file) throw cli::SystemFailure("make", "a temporary file", errno);
  const std::string path = "/dev/fd/" + std::to_string(fileno(file.get()));
  TimeProcess({*python, TSBM_LANDLAB_SCRIPT}, path);
  double their_seconds = 0;
  double their_change = 0;
  std::ifstream(path) >> their_seconds >> their_change;

  Landform ours(
      "cell 4m\nheights 0m 1000m\nbounds 0,0,1025x1025\n"
      "brush half-side=1900m hardness=0 falloff=linear amount=900m\ndab 2048m,2048m\n"
      "brush mode=erode size=250m\narea all");
  const std::vector<float> cone = ours.Metres();
  const double seconds = Race({[&] { return ours.Time(); }}, 7).front();
  for (const double change : {their_change, RootMeanSquare(ours.Metres(), cone)})
    RequireAgreement(change > 2 && change < 50, name);
  report.Compare(name, "Landlab", seconds, their_seconds);
}

}  // namespace

void RunLandforms(const Report& report) {
  if (report.Wants("area/coast")) CompareCoast(report, "area/coast");
  if (report.Wants("map/rule")) CompareRule(report, "map/rule", true);
  if (report.Wants("map/hard-rule")) CompareRule(report, "map/hard-rule", false);
  if (report.Wants("noise/fractal")) CompareNoise(report, "noise/fractal");
  if (report.Wants("erode/cone")) CompareErosion(report, "erode/cone");
}

}  // namespace tsbm::bench
