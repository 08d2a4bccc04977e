// The slowest single call, in states built to hurt.
#include <algorithm>
#include <chrono>
#include <numeric>
#include <optional>
#include <random>
#include <span>
#include <string>
#include <vector>

#include "bench/pages_workloads.h"
#include "tsbm/pages/mip_field_allocator.h"

namespace tsbm::bench {
namespace {

using Allocator = MipFieldAllocator<HeapStorage>;
using Clock = std::chrono::steady_clock;

constexpr std::uint64_t kHeapPages = 1 << 20;
constexpr std::size_t kCalls = 20'000;

/// A heap in which `hole` pages are free in every `period`, and what is then asked of it.
struct Trap {
  std::string name;
  std::uint64_t period;
  std::uint64_t hole;
  std::uint64_t alignment;
  std::vector<std::uint64_t> declared;
  std::size_t calls = kCalls;
};

// Holes start one page past a multiple of the period, so that they are misaligned.
std::vector<std::uint64_t> Build(Allocator& allocator, const Trap& trap) {
  std::vector<std::uint64_t> live;
  for (std::uint64_t first = 1 + trap.hole; first + trap.period < kHeapPages;
       first += trap.period) {
    if (allocator.Reserve(first, trap.period - trap.hole)) live.push_back(first);
  }
  return live;
}

// The nanoseconds of each call: frees anywhere, and requests of 1 to 256 pages that often fail.
[[gnu::noinline]] void TimeCalls(Allocator& allocator, std::vector<std::uint64_t>& live,
                                 std::uint64_t alignment, std::span<double> times) {
  std::mt19937_64 random(1);
  for (double& time : times) {
    const bool frees = !live.empty() && random() % 3 == 0;
    const std::uint64_t most = std::uint64_t{1} << random() % 9;
    const std::uint64_t count = 1 + random() % most;
    if (frees) std::swap(live[random() % live.size()], live.back());
    const std::uint64_t victim = frees ? live.back() : 0;
    std::optional<std::uint64_t> first;
    const auto start = Clock::now();
    if (frees) {
      allocator.Free(victim);
    } else {
      first = allocator.Allocate(count, alignment);
    }
    time = std::chrono::duration<double, std::nano>(Clock::now() - start).count();
    if (frees) live.pop_back();
    if (first) live.push_back(*first);
  }
}

// A few calls on a twin heap come first. Without them, the slowest call is whichever first has to
// fetch its code, whatever the state.
std::vector<double> TimeCalls(const Trap& trap) {
  Allocator twin(kHeapPages, trap.declared);
  Allocator allocator(kHeapPages, trap.declared);
  std::vector<std::uint64_t> twin_live = Build(twin, trap);
  std::vector<std::uint64_t> live = Build(allocator, trap);
  live.reserve(live.size() + trap.calls);
  std::vector<double> times(trap.calls);
  TimeCalls(twin, twin_live, trap.alignment, std::span(times).first(100));
  TimeCalls(allocator, live, trap.alignment, times);
  return times;
}

double ClockOverhead() {
  constexpr int kReadings = 1000;
  const auto once = [] {
    return Seconds([] {
      for (int i = 0; i < kReadings; ++i) Clock::now();
    });
  };
  return Race({once}, 9)[0] * 1e9 / kReadings;
}

}  // namespace

void RunSlowestCalls(const Report& report) {
  const std::vector<Trap> traps = {
      {"checkerboard", 2, 1, 1, {}},      {"crowded-words", 3, 2, 1, {}},
      {"almost-fits", 256, 255, 1, {}},   {"huge-holes", 1 << 16, (1 << 16) - 1, 1, {}},
      {"misaligned", 16, 15, 16, {16}},   {"four-declared", 2, 1, 4, {3, 4, 16, 64}},
      {"undeclared", 16, 15, 16, {}, 300}};
  for (const Trap& trap : traps) {
    const std::string name = "pages/slowest/" + trap.name;
    if (!report.Wants(name)) continue;
    // The same calls are made each round. The least time of each leaves out interrupts.
    std::vector<double> least = TimeCalls(trap);
    for (int round = 0; round < 6; ++round) {
      std::ranges::transform(least, TimeCalls(trap), least.begin(), std::ranges::min);
    }
    const double overhead = ClockOverhead();
    const double slowest = std::ranges::max(least) - overhead;
    const double mean =
        std::reduce(least.begin(), least.end()) / static_cast<double>(least.size()) - overhead;
    report.Figure(name, slowest, "ns");
    report.Figure(name + "/ratio", slowest / mean, "times the mean");
  }
}

}  // namespace tsbm::bench
