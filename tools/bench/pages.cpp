// The allocator beside VMA's virtual block, on identical lists of operations.
#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <functional>
#include <numeric>
#include <random>
#include <string>

#include "bench/harness.h"
#include "bench/pages_workloads.h"
#include "tsbm/pages/mip_field_allocator.h"

namespace tsbm::bench {
namespace {

using Allocator = MipFieldAllocator<HeapStorage>;
using Clock = std::chrono::steady_clock;
using MakeWorkload = std::function<PageWorkload()>;

constexpr std::uint64_t kPages = 1 << 20;

class OurHeap {
 public:
  explicit OurHeap(const PageWorkload& workload) : allocator_(workload.pages, workload.declared) {}

  [[gnu::always_inline]] bool Allocate(std::uint64_t count, std::uint64_t alignment,
                                       std::uint64_t& handle) {
    const auto first = allocator_.Allocate(count, alignment);
    handle = first.value_or(0);
    return first.has_value();
  }
  [[gnu::always_inline]] void Free(std::uint64_t handle) { allocator_.Free(handle); }
  std::uint64_t UsedPages() const { return allocator_.UsedPages(); }

 private:
  Allocator allocator_;
};

PageWorkload Declaring(PageWorkload workload) {
  workload.declared = {4, 16};
  return workload;
}

bool WantsWithPeer(const Report& report, const std::string& name) {
  if (!report.Wants(name)) return false;
  if (!kHasVma) {
    report.Skip(name, "needs VMA: use tools/run bench, or set TSBM_VMA_INCLUDE_DIR in CMake");
  }
  return kHasVma;
}

// The two place runs differently. They agree if both grant everything and end equally full.
void Speed(const Report& report, const std::string& name, const MakeWorkload& make,
           int rounds = 9) {
  if (!WantsWithPeer(report, name)) return;
  const PageWorkload workload = make();
  PageOutcome ours;
  PageOutcome theirs;
  const auto seconds = Race({[&] { return (ours = Play<OurHeap>(workload)).seconds; },
                             [&] { return (theirs = PlayOnVma(workload)).seconds; }},
                            rounds);
  RequireAgreement(ours.granted_all && theirs.granted_all && ours.used_pages == theirs.used_pages,
                   name);
  report.Compare(name, "VMA", seconds[0], seconds[1]);
}

void Metadata(const Report& report, const std::string& name, const MakeWorkload& make) {
  if (!WantsWithPeer(report, name)) return;
  const PageWorkload workload = make();
  const auto bits = [&](std::uint64_t bytes) {
    return 8 * static_cast<double>(bytes) / static_cast<double>(workload.pages);
  };
  const std::uint64_t storage = Allocator::StorageBytes(workload.pages, workload.declared.size());
  report.Figure(name, bits(sizeof(Allocator) + storage), "bits a page");
  report.Figure(name + "/vma", bits(VmaMetadataBytes(workload)), "bits a page");
}

void Occupancy(const Report& report, const std::string& name, Sizes sizes) {
  if (!WantsWithPeer(report, name)) return;
  const PageWorkload workload = RisingChurn(kPages, sizes);
  const auto percent = [](const PageOutcome& outcome) {
    return 100 * static_cast<double>(outcome.used_pages) / kPages;
  };
  report.Figure(name, percent(Play<OurHeap>(Declaring(workload))), "% at first failure");
  report.Figure(name + "/vma", percent(PlayOnVma(workload)), "% at first failure");
}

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
  for (std::uint64_t first = 1 + trap.hole; first + trap.period < kPages; first += trap.period) {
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
  Allocator twin(kPages, trap.declared);
  Allocator allocator(kPages, trap.declared);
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

// The slowest single call, in states built to hurt.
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

}  // namespace

void RunPages(const Report& report) {
  const auto single = [] { return Churn(1 << 14, 0.5, Sizes::kSingle); };
  const auto single_large = [] { return Churn(kPages, 0.9, Sizes::kSingle); };
  const auto mixed = [] { return Churn(kPages, 0.75, Sizes::kMixed); };
  const auto undeclared = [] { return Churn(kPages, 0.75, Sizes::kMixedAligned); };
  const auto mixed_aligned = [&] { return Declaring(undeclared()); };

  Speed(report, "pages/single", single);
  Speed(report, "pages/single-large", single_large);
  Speed(report, "pages/mixed", mixed);
  Speed(report, "pages/aligned", [] { return Churn(kPages, 0.75, Sizes::kNatural); });
  Speed(report, "pages/mixed-aligned", mixed_aligned);
  Speed(report, "pages/frames", [] { return Frames(kPages); });
  Speed(report, "pages/checkerboard", [] { return Checkerboard(kPages); });
  Speed(report, "pages/undeclared", undeclared);
  Speed(report, "pages/long-runs", [] { return Churn(64 * kPages, 0.75, Sizes::kLarge); });

  // Half full, but for the smallest heap, which holds only a few mixed runs.
  for (int bits = 10; bits <= 30; bits += 5) {
    const auto make = [bits] {
      return Churn(std::uint64_t{1} << bits, bits == 10 ? 0.1 : 0.5, Sizes::kMixed);
    };
    Speed(report, fmt::format("pages/scale/2^{}", bits), make, 3);
  }

  Metadata(report, "pages/bits/single", single);
  Metadata(report, "pages/bits/single-large", single_large);
  Metadata(report, "pages/bits/mixed", mixed);
  Metadata(report, "pages/bits/mixed-aligned", mixed_aligned);
  Occupancy(report, "pages/occupancy/mixed", Sizes::kMixed);
  Occupancy(report, "pages/occupancy/aligned", Sizes::kNatural);
  Occupancy(report, "pages/occupancy/mixed-aligned", Sizes::kMixedAligned);
  RunSlowestCalls(report);
}

}  // namespace tsbm::bench
