// The mask that dabs and edits are timed with, and how OpenCV dabs it.
#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>
#include <vector>

#include "common/cli/failure.h"
#include "tsbm/brush/brush.h"

#ifdef TSBM_HAS_OPENCV
#include <opencv2/imgproc.hpp>
#endif

namespace tsbm::bench {

inline constexpr std::int64_t kCell = 1000;
inline constexpr double kDegrees = 30;

/// Gentle enough that a peer which places samples to 1/32 of a texel can agree with us.
inline BrushMask::Ptr AddRipples(int side, BrushMaskRegistry& masks) {
  std::vector<std::uint16_t> samples;
  for (int row = 0; row < side; ++row) {
    for (int col = 0; col < side; ++col) {
      samples.push_back(
          static_cast<std::uint16_t>(32768 + 32000 * std::sin(col * 0.21) * std::cos(row * 0.13)));
    }
  }
  return cli::Must(masks.Add(cli::Must(BrushMask::FromSamples16(side, samples))));
}

#ifdef TSBM_HAS_OPENCV
/// OpenCV is handed the right level and a falloff made beforehand. We work out both on the clock.
struct Warp {
  /// The brush is turned by kDegrees, and reads level 0.
  Warp(const Brush& brush, WorldPoint centre, const BrushMaskRegistry& masks)
      : rect(cli::Must(PreparedBrush::Make(brush, kCell, masks)).Bounds(centre)) {
    Brush bare = brush;
    bare.MaskHash = 0;
    std::vector<std::uint32_t> weights(rect.Area());
    cli::Must(cli::Must(PreparedBrush::Make(bare, kCell, masks)).Dab(centre, rect, weights));
    cv::Mat(static_cast<int>(rect.rows), static_cast<int>(rect.cols), CV_32S, weights.data())
        .convertTo(falloff, CV_16U);

    const BrushMask::Ptr mask = masks.Find(brush.MaskHash);
    const int side = mask->Side();
    texels = cv::Mat(side, side, CV_16U, const_cast<std::uint16_t*>(mask->LevelTexels(0)));
    const double radians = kDegrees * std::numbers::pi / 180;
    const double per_mm = side / (2.0 * static_cast<double>(brush.HalfSide_mm));
    const double cos = std::cos(radians) * per_mm;
    const double sin = std::sin(radians) * per_mm;
    const auto dx = static_cast<double>(rect.col0 * kCell - centre.x_mm);
    const auto dy = static_cast<double>(rect.row0 * kCell - centre.y_mm);
    const double middle = (side - 1) / 2.0;
    post_to_texel = {cos * kCell,  sin * kCell, middle + dx * cos + dy * sin,
                     -sin * kCell, cos * kCell, middle - dx * sin + dy * cos};
  }

  void Turn(const cv::Mat& from, cv::Mat& to) const {
    cv::warpAffine(from, to, post_to_texel, falloff.size(), cv::INTER_LINEAR | cv::WARP_INVERSE_MAP,
                   cv::BORDER_REPLICATE);
  }

  PostRect rect;
  cv::Mat falloff;
  cv::Mat texels;
  cv::Matx23d post_to_texel;
};
#endif

}  // namespace tsbm::bench
