// Strokes replayed on a heightmap. Bands of rows are dealt out to the threads, and each thread
// replays every stroke on its own bands: a post meets its dabs in order, and no one waits.
#include <algorithm>
#include <cassert>
#include <vector>

#include "tsbm/base/detail/cpu.h"
#include "tsbm/base/executor.h"
#include "tsbm/brush/detail/checks.h"
#include "tsbm/terrain/detail/sculpt.h"
#include "tsbm/terrain/heightmap.h"

namespace tsbm {
namespace {

constexpr int kBandRows = 128;
constexpr int kPatchCols = detail::kTileSide;
constexpr std::int64_t kWorkBetweenReports = 1 << 22;  // In posts.
constexpr std::int64_t kWorkOfPlacingADab = 64;

// A rectangle of heights in Q16, and its weights, which have no gaps between rows.
struct Patch {
  std::uint32_t* heights;
  std::size_t pitch;
  const std::uint32_t* weights;
  int cols;
  int rows;
};

std::uint32_t BlendLoops(StrokeMode mode, std::uint32_t amount, Patch patch) {
  constexpr std::uint32_t kTop = 0xffff0000;
  std::uint32_t saturated = 0;
  const auto each = [patch](auto blend) {
    for (int row = 0; row < patch.rows; ++row) {
      std::uint32_t* heights = patch.heights + row * patch.pitch;
      const std::uint32_t* weights = patch.weights + row * patch.cols;
      for (int col = 0; col < patch.cols; ++col) heights[col] = blend(heights[col], weights[col]);
    }
  };
  const auto within = [&saturated](std::uint32_t room, std::uint32_t change) {
    saturated += change > room ? 1 : 0;
    return change > room ? room : change;
  };
  switch (mode) {
    case StrokeMode::kRaise:
      each([&](std::uint32_t h, std::uint32_t w) { return h + within(kTop - h, amount * w); });
      break;
    case StrokeMode::kLower:
      each([&](std::uint32_t h, std::uint32_t w) { return h - within(h, amount * w); });
      break;
    case StrokeMode::kSet:
      // The whole part of h and its fraction apart, so that no product needs 64 bits.
      each([&](std::uint32_t h, std::uint32_t w) {
        return h + (amount - (h >> 16)) * w - (((h & 65535) * w + 32767) >> 16);
      });
      break;
    case StrokeMode::kMax:
      each([&](std::uint32_t h, std::uint32_t w) { return h > amount * w ? h : amount * w; });
      break;
  }
  return saturated;
}

// Strokes that have passed every check.
struct Job {
  const StrokeList& strokes;
  std::vector<PreparedBrush> brushes;  // One a pass.
  std::int64_t dabs = 0;
  std::uint32_t* heights = nullptr;
  int width = 0;
  int height = 0;
  int threads = 1;
};

Status Prepare(const BrushPass& pass, const BrushMaskRegistry& masks, Job& job) {
  if (pass.mode > StrokeMode::kMax) {
    return Error{ErrorCode::kBadValue, "the mode is not raise, lower, set or max"};
  }
  auto brush = PreparedBrush::Make(pass.brush, job.strokes.cell_mm, masks);
  if (!brush) return brush.error();
  job.brushes.push_back(std::move(*brush));
  for (const Stroke& stroke : pass.strokes) {
    if (Status sound = detail::CheckStroke(stroke, job.dabs); !sound) return sound;
  }
  return {};
}

// One thread's share. The alignment keeps its counters off its neighbours' cache lines.
class alignas(64) Sculptor {
 public:
  Sculptor(const Job& job, int index) : job_(job), index_(index) {}

  void Run(const decltype(SculptOptions::progress)& progress) {
    for (std::size_t i = 0; i < job_.brushes.size(); ++i) {
      const BrushPass& pass = job_.strokes.passes[i];
      const auto dab = [&](WorldPoint centre) {
        Dab(pass, job_.brushes[i], centre);
        if (work_ < kWorkBetweenReports) return;
        work_ = 0;
        if (progress) progress(report_.dabs, job_.dabs);
      };
      for (const Stroke& stroke : pass.strokes) {
        dab(stroke.path.front());
        if (stroke.path.size() == 1) continue;
        DabSpacer spacer(stroke.path.front(), stroke.spacing_mm);
        for (const WorldPoint point : stroke.path) {
          spacer.LineTo(point);
          while (const auto centre = spacer.Next()) dab(*centre);
        }
      }
    }
  }

  const SculptReport& Report() const { return report_; }

 private:
  void Dab(const BrushPass& pass, const PreparedBrush& brush, WorldPoint centre) {
    const PostRect bounds = brush.Bounds(centre);
    const auto clip = [](std::int64_t first, int count, std::int64_t most) {
      return std::pair(std::max<std::int64_t>(first, 0), std::min(first + count, most));
    };
    const auto [left, right] = clip(bounds.col0, bounds.cols, job_.width);
    const auto [top, bottom] = clip(bounds.row0, bounds.rows, job_.height);
    ++report_.dabs;
    work_ += kWorkOfPlacingADab;
    if (left >= right || top >= bottom) {
      ++report_.dabs_outside;
      return;
    }
    work_ += (right - left) * (bottom - top);
    for (std::int64_t band = top / kBandRows; band * kBandRows < bottom; ++band) {
      if (band % job_.threads != index_) continue;
      const std::int64_t row = std::max(top, band * kBandRows);
      const auto rows = static_cast<int>(std::min(bottom, (band + 1) * kBandRows) - row);
      for (std::int64_t col = left; col < right; col += kPatchCols) {
        const auto cols = static_cast<int>(std::min<std::int64_t>(right - col, kPatchCols));
        Apply(pass, brush, centre, {col, row, cols, rows});
      }
    }
  }

  void Apply(const BrushPass& pass, const PreparedBrush& brush, WorldPoint centre,
             const PostRect& rect) {
    [[maybe_unused]] const Status weighed = brush.Dab(centre, rect, weights_);
    assert(weighed);
    const Patch patch{job_.heights + rect.row0 * job_.width + rect.col0,
                      static_cast<std::size_t>(job_.width), weights_.data(), rect.cols, rect.rows};
    auto& saturated =
        pass.mode == StrokeMode::kLower ? report_.saturated_low : report_.saturated_high;
    detail::Vectorised([&] { saturated += BlendLoops(pass.mode, pass.amount, patch); });
  }

  const Job& job_;
  int index_;
  std::vector<std::uint32_t> weights_ = std::vector<std::uint32_t>(kPatchCols * kBandRows);
  std::int64_t work_ = 0;
  SculptReport report_;
};

}  // namespace

Result<SculptReport> Heightmap::Sculpt(const StrokeList& strokes, const BrushMaskRegistry& masks,
                                       const SculptOptions& options) {
  const int bands = (height_ + kBandRows - 1) / kBandRows;
  const Executor executor = StartThreads(std::min(options.threads, bands));
  Job job{strokes, {}, 0, Exact().data(), width_, height_, executor.workers};
  for (const BrushPass& pass : strokes.passes) {
    if (const Status ready = Prepare(pass, masks, job); !ready) {
      return detail::AtLine(ready.error(), pass.line);
    }
  }

  std::vector<Sculptor> sculptors;
  sculptors.reserve(job.threads);
  for (int i = 0; i < job.threads; ++i) sculptors.emplace_back(job, i);
  const decltype(options.progress) silence;
  executor.Run(job.threads, [&](int i) { sculptors[i].Run(i == 0 ? options.progress : silence); });

  SculptReport report{job.dabs, sculptors.front().Report().dabs_outside};
  for (const Sculptor& sculptor : sculptors) {
    report.saturated_low += sculptor.Report().saturated_low;
    report.saturated_high += sculptor.Report().saturated_high;
  }
  return report;
}

}  // namespace tsbm
