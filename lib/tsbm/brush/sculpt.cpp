// Strokes replayed on a heightmap. Bands of rows are dealt out to the threads, and each thread
// replays every stroke on its own bands: a post meets its dabs in order, and no one waits.
#include <algorithm>
#include <cassert>
#include <thread>
#include <vector>

#include "tsbm/base/detail/cpu.h"
#include "tsbm/brush/detail/blend.h"
#include "tsbm/brush/detail/checks.h"
#include "tsbm/brush/detail/post_range.h"
#include "tsbm/brush/detail/weigh.h"
#include "tsbm/brush/heightmap.h"

namespace tsbm {
namespace {

using detail::PostRange;

constexpr int kBandRows = 128;
constexpr int kPatchCols = detail::kTileSide;
constexpr std::int64_t kWorkBetweenReports = 1 << 22;  // In posts.
constexpr std::int64_t kWorkOfPlacingADab = 64;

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
    const auto cols = PostRange{0, job_.width}.Overlap(PostRange::From(bounds.col0, bounds.cols));
    const auto rows = PostRange{0, job_.height}.Overlap(PostRange::From(bounds.row0, bounds.rows));
    ++report_.dabs;
    work_ += kWorkOfPlacingADab + std::int64_t{cols.Count()} * rows.Count();
    if (cols.Count() == 0 || rows.Count() == 0) {
      ++report_.dabs_outside;
      return;
    }
    for (std::int64_t band = rows.begin / kBandRows; band * kBandRows < rows.end; ++band) {
      if (band % job_.threads != index_) continue;
      const PostRange mine = rows.Overlap(PostRange::From(band * kBandRows, kBandRows));
      for (PostRange left = cols; left.Count() > 0;) {
        const PostRange piece = left.TakePiece(kPatchCols);
        Apply(pass, brush, centre, {piece.begin, mine.begin, piece.Count(), mine.Count()});
      }
    }
  }

  void Apply(const BrushPass& pass, const PreparedBrush& brush, WorldPoint centre,
             const PostRect& rect) {
    [[maybe_unused]] const Status weighed = brush.Dab(centre, rect, weights_);
    assert(weighed);
    const detail::Patch patch{job_.heights + rect.row0 * job_.width + rect.col0,
                              static_cast<std::size_t>(job_.width), weights_.data(), rect.cols,
                              rect.rows};
    (pass.mode == StrokeMode::kLower ? report_.saturated_low : report_.saturated_high) +=
        TSBM_BEST_TWIN(detail::Blend)(pass.mode, pass.amount, patch);
  }

  const Job& job_;
  int index_;
  std::vector<std::uint32_t> weights_ = std::vector<std::uint32_t>(kPatchCols * kBandRows);
  std::int64_t work_ = 0;
  SculptReport report_;
};

// Joins its threads even if `progress` throws. Not every standard library has std::jthread.
struct Crew {
  std::vector<std::thread> threads;

  ~Crew() {
    for (std::thread& thread : threads) thread.join();
  }
};

}  // namespace

Result<SculptReport> Heightmap::Sculpt(const StrokeList& strokes, const BrushMaskRegistry& masks,
                                       const SculptOptions& options) {
  const int bands = (height_ + kBandRows - 1) / kBandRows;
  Job job{strokes, {}, 0, Exact().data(), width_, height_, std::clamp(options.threads, 1, bands)};
  for (const BrushPass& pass : strokes.passes) {
    if (const Status ready = Prepare(pass, masks, job); !ready) {
      return detail::AtLine(ready.error(), pass.line);
    }
  }

  std::vector<Sculptor> sculptors;
  sculptors.reserve(job.threads);
  for (int i = 0; i < job.threads; ++i) sculptors.emplace_back(job, i);
  {
    Crew crew;
    for (int i = 1; i < job.threads; ++i) {
      crew.threads.emplace_back([&sculptor = sculptors[i]] { sculptor.Run({}); });
    }
    sculptors.front().Run(options.progress);
  }

  SculptReport report{job.dabs, sculptors.front().Report().dabs_outside};
  for (const Sculptor& sculptor : sculptors) {
    report.saturated_low += sculptor.Report().saturated_low;
    report.saturated_high += sculptor.Report().saturated_high;
  }
  return report;
}

}  // namespace tsbm
