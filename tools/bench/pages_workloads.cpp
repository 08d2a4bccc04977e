#include "bench/pages_workloads.h"

#include <cmath>
#include <deque>
#include <random>
#include <utility>

namespace tsbm::bench {
namespace {

constexpr std::size_t kTimedOps = 500'000;

/// Writes a workload. An allocation is known by the position of its operation.
class Writer {
 public:
  explicit Writer(std::uint64_t pages, std::uint64_t seed = 1) : workload_{pages}, random_(seed) {}

  std::size_t Ops() const { return workload_.ops.size(); }
  double Occupancy() const {
    return static_cast<double>(used_) / static_cast<double>(workload_.pages);
  }
  void StartTiming() { workload_.untimed = Ops(); }
  bool TimedEnough() const { return Ops() - workload_.untimed >= kTimedOps; }

  std::size_t Allocate(std::uint32_t count, std::uint32_t alignment = 1) {
    workload_.ops.push_back({count, alignment, 0});
    used_ += count;
    workload_.most_live = std::max(workload_.most_live, Ops() - 2 * std::size_t{frees_});
    return Ops() - 1;
  }

  std::size_t Allocate(Sizes sizes) {
    if (sizes == Sizes::kSingle) return Allocate(1);
    if (sizes == Sizes::kSmall) return Allocate(static_cast<std::uint32_t>(1 + random_() % 8));
    if (sizes == Sizes::kLarge) return Allocate(LogUniform(256, 65536));
    if (sizes == Sizes::kNatural) {
      const std::uint32_t count = 1U << random_() % 9;
      return Allocate(count, count);
    }
    const std::uint32_t count = LogUniform(1, 256);
    return Allocate(count, sizes == Sizes::kMixed ? 1 : 1U << 2 * (random_() % 3));
  }

  /// Slot 0 takes the handles that are never freed.
  void Free(std::size_t allocation) {
    used_ -= workload_.ops[allocation].count;
    workload_.ops[allocation].slot = ++frees_;
    workload_.ops.push_back({0, 0, frees_});
  }

  void ChurnOnce(double occupancy, Sizes sizes) {
    for (std::uint64_t frees = 1 + random_() % 16; frees > 0 && !live_.empty(); --frees) {
      std::swap(live_[random_() % live_.size()], live_.back());
      Free(live_.back());
      live_.pop_back();
    }
    while (Occupancy() < occupancy) live_.push_back(Allocate(sizes));
  }

  PageWorkload Finish() {
    workload_.slots = frees_ + 1;
    return std::move(workload_);
  }

 private:
  std::uint32_t LogUniform(double least, double most) {
    const double unit = static_cast<double>(random_() >> 11) * 0x1p-53;
    return static_cast<std::uint32_t>(least * std::pow((most + 1) / least, unit));
  }

  PageWorkload workload_;
  std::mt19937_64 random_;
  std::vector<std::size_t> live_;
  std::uint64_t used_ = 0;
  std::uint32_t frees_ = 0;
};

}  // namespace

PageWorkload Churn(std::uint64_t pages, double occupancy, Sizes sizes, std::uint64_t seed) {
  Writer writer(pages, seed);
  writer.ChurnOnce(occupancy, sizes);
  const std::size_t aged = writer.Ops() + kTimedOps;
  while (writer.Ops() < aged) writer.ChurnOnce(occupancy, sizes);
  writer.StartTiming();
  while (!writer.TimedEnough()) writer.ChurnOnce(occupancy, sizes);
  return writer.Finish();
}

PageWorkload RisingChurn(std::uint64_t pages, Sizes sizes) {
  constexpr int kRounds = 50'000;
  Writer writer(pages);
  for (int round = 0; round <= kRounds; ++round) {
    writer.ChurnOnce(0.75 + 0.25 * round / kRounds, sizes);
  }
  return writer.Finish();
}

PageWorkload Frames(std::uint64_t pages) {
  Writer writer(pages);
  std::deque<std::size_t> live;
  for (int frame = 0; frame < 50 || !writer.TimedEnough(); ++frame) {
    if (frame == 49) writer.StartTiming();
    for (; live.size() > 2000; live.pop_front()) writer.Free(live.front());
    for (int run = 0; run < 1000; ++run) live.push_back(writer.Allocate(Sizes::kMixed));
  }
  return writer.Finish();
}

PageWorkload Checkerboard(std::uint64_t pages) {
  Writer writer(pages);
  for (std::uint64_t page = 0; page < pages - 2; ++page) writer.Allocate(1);
  for (std::uint64_t page = 0; page < pages - 2; page += 2) writer.Free(page);
  writer.StartTiming();
  while (!writer.TimedEnough()) writer.Free(writer.Allocate(2));
  return writer.Finish();
}

}  // namespace tsbm::bench
