// Which samples of each level are needed, which are known, and the jobs that compute the rest.
#include "tsbm/terrain/sculpt/erosion.h"

#include <algorithm>
#include <set>
#include <tuple>
#include <vector>

#include "tsbm/terrain/quantities.h"
#include "tsbm/terrain/sculpt/erosion_patch.h"

namespace tsbm::detail {
namespace erosion {
namespace {

// Covers the blocks of `regions` that are not `known` with patches, none of which overlap.
std::vector<Region> PlanPatches(const Level& level, const std::vector<Region>& regions,
                                const Blocks& known) {
  std::set<BlockKey> missing;
  for (const Region& region : regions) {
    if (!region.Meets(level.bounds)) continue;
    ForEachBlock(region & level.bounds, [&](BlockKey key) {
      if (!known.contains(key)) missing.insert(key);
    });
  }
  constexpr std::int64_t kMostBlocks = kPatchSide / kBlockSide;
  std::vector<Region> patches;
  while (!missing.empty()) {
    const auto [top, left] = *missing.begin();
    const auto width_at = [&missing, x = left](std::int64_t y) {
      std::int64_t width = 0;
      while (width < kMostBlocks && missing.contains({y, x + width})) ++width;
      return width;
    };
    const std::int64_t cols = width_at(top);
    std::int64_t rows = 0;
    for (; rows < kMostBlocks && width_at(top + rows) >= cols; ++rows) {
      for (std::int64_t x = left; x < left + cols; ++x) missing.erase({top + rows, x});
    }
    patches.push_back(level.bounds & Region{left * kBlockSide, top * kBlockSide, cols * kBlockSide,
                                            rows * kBlockSide});
  }
  // Those that run together then end together.
  std::ranges::sort(patches, std::greater(), [](const Region& patch) {
    return std::tuple(patch.Area(), patch.row0, patch.col0);
  });
  return patches;
}

// The ground under each sample is read twice: for its own level, and for the next finer one.
double WorkASample(const Level& level) {
  return 50 + 4 * level.steps + 2 * (1 << level.index) * std::min(1 << level.index, 4);
}

}  // namespace

// From 0 at `low` to `share` / 256 of kPostMax at `high`. It rises fastest at first.
class Ramp {
 public:
  Ramp(int low, int high, int share) : low_(low), gain_((1 << 20) / (high - low)), share_(share) {}

  std::uint32_t operator()(int value) const {
    const int t = std::clamp((value - low_) * gain_ >> 12, 0, 256);
    return static_cast<std::uint32_t>(t * (512 - t) * share_ >> 8) * (kPostMax >> 16);
  }

 private:
  int low_, gain_, share_;
};

}  // namespace erosion

class Erosion::Pyramid {
 public:
  explicit Pyramid(const ErosionSettings& settings)
      : levels_(erosion::LevelsOf(settings)),
        blocks_(levels_.size() + 1),
        flow_(80, static_cast<int>(std::min<std::int64_t>(400 + 12 * settings.size_cells, 1600)),
              levels_[0].share),
        deposit_(48, 560, levels_[0].share) {}

  // Makes `regions` of a level known, after what they need of the coarser levels.
  Status Prepare(std::size_t index, const std::vector<Region>& regions, const Reader& read,
                 const Executor& executor, const Reporter& report) {
    const erosion::Level& level = levels_[index];
    const std::vector<Region> plan = erosion::PlanPatches(level, regions, blocks_[index]);
    if (index + 1 < levels_.size() && !plan.empty()) {
      std::vector<Region> sources(plan.size());
      std::transform(plan.begin(), plan.end(), sources.begin(),
                     [&](const Region& samples) { return level.CoarseSources(samples); });
      if (Status status = Prepare(index + 1, sources, read, executor, report); !status)
        return status;
    }
    const auto workers = static_cast<std::size_t>(std::max(executor.workers, 1));
    for (std::size_t first = 0; first < plan.size(); first += workers) {
      const auto round = std::span(plan).subspan(first, std::min(workers, plan.size() - first));
      if (Status status = RunRound(index, round, read, executor); !status) return status;
      double samples = 0;
      for (const Region& patch : round) samples += static_cast<double>(level.Sources(patch).Area());
      if (Status status = report ? report(samples * erosion::WorkASample(level)) : Status{};
          !status)
        return status;
    }
    return {};
  }

  void Fill(Field field, const Region& box, std::uint32_t* out, std::size_t pitch) const {
    const auto fill = [&](auto value_of) {
      erosion::ForEachRun(blocks_[0], box, [&](std::int64_t col, std::int64_t row, auto run) {
        std::uint32_t* line = out + erosion::Index(row - box.row0) * pitch;
        std::transform(run.begin(), run.end(), line + (col - box.col0), value_of);
      });
    };
    switch (field) {
      case Field::kHeight:
        return fill([](erosion::Sample sample) { return sample.height; });
      case Field::kFlow:
        return fill([ramp = flow_](erosion::Sample sample) { return ramp(sample.water); });
      case Field::kDeposit:
        return fill([ramp = deposit_](erosion::Sample sample) { return ramp(sample.soil); });
    }
  }

 private:
  // One job for each patch. Their blocks join the known ones only once all are done.
  Status RunRound(std::size_t index, std::span<const Region> round, const Reader& read,
                  const Executor& executor) {
    erosion::Blocks fresh;
    for (std::size_t job = 0; job < round.size(); ++job) {
      if (job == patches_.size()) patches_.push_back(std::make_unique<erosion::Patch>());
      if (Status status = patches_[job]->Read(levels_[index], round[job], read); !status) {
        return status;
      }
      erosion::ForEachBlock(round[job], [&](erosion::BlockKey key) { fresh.try_emplace(key); });
    }
    executor.Run(static_cast<int>(round.size()), [&](int job) {
      patches_[static_cast<std::size_t>(job)]->Erode(blocks_[index + 1], fresh);
    });
    blocks_[index].merge(fresh);
    return {};
  }

  std::vector<erosion::Level> levels_;
  std::vector<erosion::Blocks> blocks_;  // For each level, and an empty one above them.
  std::vector<std::unique_ptr<erosion::Patch>> patches_;
  erosion::Ramp flow_, deposit_;
};

std::int64_t Erosion::Reach(std::int64_t size_cells) {
  const auto levels = erosion::LevelsOf({.size_cells = size_cells, .bounds = {0, 0, 1, 1}});
  std::int64_t reach = 0;
  for (const erosion::Level& level : levels) {
    // A level adds the rings that it reads, the warp into it, and the width of its samples.
    const int rings = level.steps + 1 + (level.index > 0 ? erosion::kWarpReach : 0);
    reach += (std::int64_t{rings} << level.index) + (1 << level.index >> 1);
  }
  return reach;
}

Erosion::Cost Erosion::CostOf(const ErosionSettings& settings, double cols, double rows) {
  using erosion::kBlockSide;
  Cost cost = {.work = 3e6, .bytes = erosion::Patch::kBytes};
  for (const erosion::Level& level : erosion::LevelsOf(settings)) {
    const double margin = 2 * (level.steps + 1);
    // Along one axis: the samples that are kept, and those that patches read for them.
    const auto kept = [](double wanted, std::int64_t most) {
      return std::min(wanted + 2 * kBlockSide, static_cast<double>(most));
    };
    const auto read = [&](double samples) {
      return samples + margin * (samples / erosion::kPatchSide + 1);
    };
    cols = kept(cols, level.bounds.cols);
    rows = kept(rows, level.bounds.rows);
    cost.work += read(cols) * read(rows) * erosion::WorkASample(level);
    cost.bytes +=
        (cols + 2 * kBlockSide) * (rows + 2 * kBlockSide) * (sizeof(erosion::Sample) + 0.25);
    cols = (cols + margin) / 2 + 2 * erosion::kWarpReach + 1;
    rows = (rows + margin) / 2 + 2 * erosion::kWarpReach + 1;
  }
  return cost;
}

Erosion::Erosion(const ErosionSettings& settings) : pyramid_(std::make_unique<Pyramid>(settings)) {}
Erosion::Erosion(Erosion&&) noexcept = default;
Erosion& Erosion::operator=(Erosion&&) noexcept = default;
Erosion::~Erosion() = default;

Status Erosion::Prepare(std::span<const Region> boxes, const Reader& read, const Executor& executor,
                        const Reporter& report) {
  return pyramid_->Prepare(0, {boxes.begin(), boxes.end()}, read, executor, report);
}

void Erosion::Fill(Field field, const Region& box, std::uint32_t* out, std::size_t pitch) const {
  pyramid_->Fill(field, box, out, pitch);
}

}  // namespace tsbm::detail
