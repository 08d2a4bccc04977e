// Each allocator's slowest single call, in states built to hurt it.
#include <algorithm>
#include <chrono>
#include <numeric>
#include <random>
#include <string>

#include "bench/harness.h"
#include "bench/pages_workloads.h"

namespace tsbm::bench {
namespace {

using Clock = std::chrono::steady_clock;

/// A heap in which `hole` pages are free in every `period`, and what is then asked of it.
struct Trap {
  std::string name;
  std::uint64_t period;
  std::uint64_t hole;
  std::uint64_t alignment = 1;
  std::vector<std::uint64_t> declared{};
  std::size_t calls = 20'000;
  std::uint64_t size_bits = 8;  ///< Requests are of up to 2^size_bits pages.
  bool varied = false;          ///< The holes are of every length up to `hole`.
};

/// A trap as it stands in one allocator.
template <PageAllocator Heap, PageSearch Search>
class SetTrap {
 public:
  // Holes start one page past a multiple of the period, so that they are misaligned.
  explicit SetTrap(const Trap& trap)
      : trap_(trap),
        heap_(HeapPlan{kPages, trap.declared, 2 * kPages / trap.period + trap.calls}.Make<Heap>()) {
    std::vector<std::uint64_t> holes;
    Fill(1, holes);
    for (std::uint64_t index = 0; index + 1 < kPages / trap.period; ++index) {
      const std::uint64_t hole = trap.varied ? 1 + index % trap.hole : trap.hole;
      Fill(hole, holes);
      Fill(trap.period - hole, live_);
    }
    for (const std::uint64_t hole : holes) heap_.Free(Handle{hole});
    live_.reserve(live_.size() + trap.calls);
  }

  // The nanoseconds of each call: frees anywhere, and requests that often fail.
  [[gnu::noinline]] void TimeCalls(std::span<double> times) {
    std::mt19937_64 random(1);
    for (double& time : times) {
      const bool frees = !live_.empty() && random() % 3 == 0;
      const std::uint64_t most = std::uint64_t{1} << random() % (trap_.size_bits + 1);
      const std::uint64_t count = 1 + random() % most;
      if (frees) std::swap(live_[random() % live_.size()], live_.back());
      const Handle handle{frees ? live_.back() : 0};
      PageGrant got;
      const auto start = Clock::now();
      frees ? void(heap_.Free(handle)) : void(got = heap_.Place(count, trap_.alignment, Search));
      time = std::chrono::duration<double, std::nano>(Clock::now() - start).count();
      if (frees) live_.pop_back();
      if (!frees && got) live_.push_back(got.id);
    }
  }

 private:
  using Handle = typename Heap::Handle;
  static constexpr std::uint64_t kPages = 1 << 20;

  void Fill(std::uint64_t pages, std::vector<std::uint64_t>& handles) {
    const std::uint64_t run = std::is_same_v<Heap, LockFreeHeap> ? 1 : pages;
    for (; pages != 0; pages -= run) {
      const PageGrant got = heap_.Place(run, 1, Search);
      RequireAgreement(bool(got), trap_.name);
      handles.push_back(got.id);
    }
  }

  const Trap& trap_;
  Heap heap_;
  std::vector<std::uint64_t> live_;
};

// A few calls on a twin heap come first. Without them, the slowest call is whichever first has to
// fetch its code, whatever the state.
template <typename Heap, PageSearch Search>
std::vector<double> TimeCalls(const Trap& trap) {
  SetTrap<Heap, Search> twin(trap);
  SetTrap<Heap, Search> set(trap);
  std::vector<double> times(trap.calls);
  twin.TimeCalls(std::span(times).first(100));
  set.TimeCalls(times);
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

template <typename Heap, PageSearch Search = kUsualSearch<Heap>>
void RunTraps(const Report& report, const std::string& group, const std::vector<Trap>& traps) {
  for (const Trap& trap : traps) {
    const std::string name = group + "/slowest/" + trap.name;
    if (!report.Wants(name)) continue;
    // The same calls are made each round. The least time of each leaves out interrupts.
    std::vector<double> least = TimeCalls<Heap, Search>(trap);
    for (int round = 0; round < 6; ++round) {
      std::ranges::transform(least, TimeCalls<Heap, Search>(trap), least.begin(), std::ranges::min);
    }
    const double overhead = ClockOverhead();
    const double slowest = std::ranges::max(least) - overhead;
    const double mean =
        std::reduce(least.begin(), least.end()) / static_cast<double>(least.size()) - overhead;
    report.Figure(name, slowest, "ns");
    report.Figure(name + "/ratio", slowest / mean, "times the mean");
  }
}

}  // namespace

void RunSlowestCalls(const Report& report) {
  const std::vector<Trap> holes = {{"checkerboard", 2, 1},
                                   {"crowded-words", 3, 2},
                                   {"almost-fits", 256, 255},
                                   {"huge-holes", 1 << 16, (1 << 16) - 1},
                                   {"misaligned", 16, 15, 16, {16}}};
  RunTraps<FirstFitHeap>(report, "pages", holes);
  RunTraps<FirstFitHeap>(
      report, "pages",
      {{"four-declared", 2, 1, 4, {3, 4, 16, 64}}, {"undeclared", 16, 15, 16, {}, 300}});
  RunTraps<FirstFitHeap, PageSearch::kQuick>(report, "pages", {{"padded", 16, 15, 16}});
  RunTraps<PlainHeap>(report, "plain",
                      {{.name = "checkerboard", .period = 2, .hole = 1, .calls = 100}});
  RunTraps<GapHeap>(report, "gap", holes);
  RunTraps<GapHeap>(
      report, "gap",
      {{.name = "every-class", .period = 1024, .hole = 1023, .alignment = 1024, .varied = true},
       {.name = "odd-alignment", .period = 768, .hole = 767, .alignment = 768, .varied = true}});
  RunTraps<LockFreeHeap>(
      report, "threads",
      {{.name = "checkerboard", .period = 2, .hole = 1, .calls = 300, .size_bits = 5},
       {.name = "nearly-full", .period = 4096, .hole = 1, .size_bits = 0}});
}

}  // namespace tsbm::bench
