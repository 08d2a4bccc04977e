#include "geo/ground/resample.h"

#include <set>
#include <utility>

#include "common/io/console.h"
#include "geo/ground/mend.h"
#include "geo/ground/warp.h"

namespace tsbm::geo {
namespace {

constexpr std::uint8_t kWhole = 255;
constexpr std::uint8_t kNearlyWhole = 242;

class Resampler {
 public:
  Resampler(Mosaic& mosaic, const Grid& grid, bool despike, std::string label)
      : mosaic_(mosaic),
        grid_(grid),
        despike_(despike),
        ratio_{grid.cell / mosaic.Spacing().x, grid.cell / mosaic.Spacing().y},
        averages_(std::min(ratio_.x, ratio_.y) > 3.9),
        margin_(std::llround(
                    std::min((averages_ ? 0.5 : 2) * std::max({ratio_.x, ratio_.y, 1.0}), 1e9)) +
                2 * kMendedSamples),
        progress_(std::move(label)),
        result_(grid) {}

  Resampled Run() && {
    Cut(result_.heights.Bounds());
    for (std::size_t at = 0; at < result_.heights.size(); ++at) {
      const bool valid = result_.weights[at] != 0 && !std::isnan(result_.heights[at]);
      result_.cover[at] = valid ? kValid : std::min(result_.cover[at], kVoid);
      if (!valid) result_.heights[at] = NAN, result_.weights[at] = 0;
    }
    result_.spacing = std::max(mosaic_.Spacing().x, mosaic_.Spacing().y);
    result_.spikes = spikes_.size();
    return std::move(result_);
  }

 private:
  // Halves a block until it and the samples under it are few enough to hold.
  void Cut(const Region& block) {
    constexpr double kBlockSamples = 1 << 21;
    constexpr double kMostSamples = 1 << 27;
    const auto corner = [&](std::int64_t col, std::int64_t row) {
      return grid_.ToCrs()(Point{static_cast<double>(col), static_cast<double>(row)});
    };
    const Region window = mosaic_.Under(
        {corner(block.col0, block.Bottom()), corner(block.Right(), block.row0)}, margin_);
    const double samples = static_cast<double>(window.cols) * static_cast<double>(window.rows);
    const auto posts = static_cast<double>(block.Area());
    if (samples > 0 && std::max(samples, posts) > kBlockSamples && posts > 1) {
      Region first = block;
      (block.rows >= block.cols ? first.rows : first.cols) /= 2;
      Cut(first);
      return Cut(block.rows >= block.cols
                     ? Region::Between(block.col0, first.Bottom(), block.Right(), block.Bottom())
                     : Region::Between(first.Right(), block.row0, block.Right(), block.Bottom()));
    }
    if (samples > kMostSamples) {
      throw cli::InputFailure(
          {ErrorCode::kPastLimit,
           "one cell would span too many of the inputs' samples; give a smaller --cell"});
    }
    if (samples > 0) Fill(block, window);
    done_ += block.Area();
    progress_.Update(100 * done_ / result_.heights.size(), 100);
  }

  void Fill(const Region& block, const Region& window) {
    Plane<Cover> cover;
    Heights samples = mosaic_.Read(window, cover);
    if (despike_) Despike(samples, window);
    for (const float sample : samples.values) result_.lowest = std::min(result_.lowest, sample);

    const Affine affine =
        mosaic_.ToCrs().From({static_cast<double>(window.col0), static_cast<double>(window.row0)});
    const auto warp = [&](auto& from, auto& to, std::vector<std::string> words) {
      Warp(AsDataset(from, from.Bounds(), mosaic_.System(), affine),
           AsDataset(to, block, grid_.crs, grid_.ToCrs()), std::move(words));
    };
    // With few samples in a cell, their plain mean leaves ribs on a slope. A cubic that is widened
    // to the cell does not.
    std::vector<std::string> how{"-r",  averages_ ? "average" : "cubic",
                                 "-wo", fmt::format("XSCALE={}", std::min(1 / ratio_.x, 1.0)),
                                 "-wo", fmt::format("YSCALE={}", std::min(1 / ratio_.y, 1.0))};
    const bool whole = std::ranges::count(cover.values, kValid) == std::ssize(cover.values);
    if (!whole) {
      warp(cover, result_.cover, {"-r", "near"});
      BridgeGaps(samples);
      if (!averages_) ExtendEdges(samples);
      how.insert(how.end(), {"-srcnodata", "nan"});
    }
    warp(samples, result_.heights, how);
    if (!averages_) StopOvershoot(samples, affine, block);
    if (averages_ && !whole) {
      Marks weights = MarksWhere(samples, [&](std::size_t at) { return !std::isnan(samples[at]); });
      for (std::uint8_t& weight : weights.values) weight *= kWhole;
      return warp(weights, result_.weights, {"-r", "average"});
    }
    for (std::int64_t row = block.row0; row < block.Bottom(); ++row) {
      for (std::int64_t col = block.col0; col < block.Right(); ++col)
        result_.weights(col, row) = whole || result_.cover(col, row) == kValid ? kWhole : 0;
    }
  }

  // By itself, a cubic digs a trench at the foot of a cliff or a wall, and puts a lip on top.
  void StopOvershoot(const Heights& samples, const Affine& affine, const Region& block) {
    const Affine to_crs =
        grid_.ToCrs().From({static_cast<double>(block.col0), static_cast<double>(block.row0)});
    for (const float sign : {-1.0F, 1.0F}) {
      Heights envelope = Envelope(samples, sign);
      Heights most(block.cols, block.rows, sign * INFINITY);
      Warp(AsDataset(envelope, envelope.Bounds(), mosaic_.System(), affine),
           AsDataset(most, most.Bounds(), grid_.crs, to_crs),
           {"-r", std::max(ratio_.x, ratio_.y) < 1.5 ? "near"
                  : sign > 0                         ? "max"
                                                     : "min"});
      for (std::int64_t row = 0; row < block.rows; ++row) {
        for (std::int64_t col = 0; col < block.cols; ++col) {
          float& height = result_.heights(block.col0 + col, block.row0 + row);
          if (sign * height > sign * most(col, row)) height = most(col, row);
        }
      }
    }
  }

  void Despike(Heights& samples, const Region& window) {
    const double least = std::max(mosaic_.Spacing().y / 4, 1.0);
    for (const std::size_t at : RemoveSpikes(samples, least)) {
      const auto [row, col] = std::div(static_cast<std::int64_t>(at), window.cols);
      spikes_.emplace(window.col0 + col, window.row0 + row);
    }
  }

  Mosaic& mosaic_;
  const Grid& grid_;
  bool despike_;
  Point ratio_;  // Samples in a cell.
  bool averages_;
  std::int64_t margin_;
  cli::Progress progress_;
  std::size_t done_ = 0;
  std::set<std::pair<std::int64_t, std::int64_t>> spikes_;  // Windows overlap.
  Resampled result_;
};

// Two surveys never quite agree. So the coarser is bent to meet the finer, over some distance.
void BendToMeet(Resampled& coarse, const Resampled& fine, double cell) {
  constexpr double kBentSamples = 8;
  const Marks shared = MarksWhere(fine.heights, [&](std::size_t at) {
    return std::min(fine.weights[at], coarse.weights[at]) >= kNearlyWhole;
  });
  if (std::ranges::count(shared.values, 1) == 0) return;
  const Marks near =
      Dilated(shared, std::llround(kBentSamples * std::max(coarse.spacing / cell, 1.0)));
  Heights lift(shared.cols, shared.rows, 0);
  for (std::size_t at = 0; at < lift.size(); ++at) {
    if (near[at] != 0) lift[at] = shared[at] != 0 ? fine.heights[at] - coarse.heights[at] : NAN;
  }
  FillSmoothly(lift);
  for (std::size_t at = 0; at < lift.size(); ++at) coarse.heights[at] += lift[at];
}

// Gives `fine` what it lacks from `coarse`.
void Underlay(Resampled& fine, Resampled coarse, double cell) {
  BendToMeet(coarse, fine, cell);
  for (std::size_t at = 0; at < fine.heights.size(); ++at) {
    fine.cover[at] = std::max(fine.cover[at], coarse.cover[at]);
    if (fine.weights[at] >= kNearlyWhole || coarse.weights[at] == 0) continue;
    // Where two inputs each cover part of a cell, it is their mean.
    const int sum = fine.weights[at] + coarse.weights[at];
    fine.heights[at] =
        fine.weights[at] == 0 || coarse.weights[at] >= kNearlyWhole
            ? coarse.heights[at]
            : std::lerp(fine.heights[at], coarse.heights[at],
                        static_cast<float>(coarse.weights[at]) / static_cast<float>(sum));
    fine.weights[at] = static_cast<std::uint8_t>(std::min<int>(sum, kWhole));
  }
  fine.spacing = coarse.spacing;
  fine.lowest = std::min(fine.lowest, coarse.lowest);
  fine.spikes += coarse.spikes;
}

}  // namespace

std::optional<Resampled> Resample(const std::vector<Tile>& tiles, const Grid& grid, bool despike) {
  std::vector<Mosaic> mosaics = Mosaic::Around(grid, tiles);
  std::optional<Resampled> all;
  for (std::size_t i = 0; i < mosaics.size(); ++i) {
    if (all && std::ranges::min(all->weights.values) >= kNearlyWhole) break;
    Mosaic mosaic = std::move(mosaics[i]);  // So that its files are closed when it is done.
    const std::string label = mosaics.size() == 1
                                  ? "resampling"
                                  : fmt::format("resampling {} of {}", i + 1, mosaics.size());
    Resampled next = Resampler(mosaic, grid, despike, label).Run();
    if (all) {
      Underlay(*all, std::move(next), grid.cell);
    } else {
      all = std::move(next);
    }
  }
  return all;
}

}  // namespace tsbm::geo
