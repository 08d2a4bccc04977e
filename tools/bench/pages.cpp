// The allocators beside VMA's virtual block, on identical lists of operations.
#include <fmt/format.h>

#include <array>
#include <functional>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "bench/harness.h"
#include "bench/pages_workloads.h"

namespace tsbm::bench {
namespace {

using MakeWorkload = std::function<PageWorkload()>;

constexpr std::uint64_t kPages = 1 << 20;

PageWorkload Declaring(PageWorkload workload) {
  workload.declared = {4, 16};
  return workload;
}

PageWorkload Single() { return Churn(1 << 14, 0.5, Sizes::kSingle); }
PageWorkload SingleLarge() { return Churn(kPages, 0.9, Sizes::kSingle); }
PageWorkload Mixed() { return Churn(kPages, 0.75, Sizes::kMixed); }
PageWorkload Aligned() { return Churn(kPages, 0.75, Sizes::kNatural); }
PageWorkload Undeclared() { return Churn(kPages, 0.75, Sizes::kMixedAligned); }
PageWorkload MixedAligned() { return Declaring(Undeclared()); }
PageWorkload LongRuns() { return Churn(64 * kPages, 0.75, Sizes::kLarge); }

/// The start of Mixed, for an allocator that would take minutes over the whole.
PageWorkload YoungMixed() {
  PageWorkload workload = Mixed();
  workload.untimed = 80'000;
  workload.ops.resize(100'000);
  return workload;
}

/// Whether a Heap grants every request with a run that is aligned, in bounds and overlaps no other.
template <PageAllocator Heap, PageSearch Search = kUsualSearch<Heap>>
bool PlaysValidly(const PageWorkload& workload) {
  Heap heap = workload.Make<Heap>();
  using Runs = std::map<std::uint64_t, std::uint64_t>;  // From each end to its first page.
  Runs runs{{workload.pages + 1, workload.pages}};
  std::vector<std::pair<std::uint64_t, Runs::iterator>> slots(workload.slots);
  for (const PageOp op : workload.ops) {
    auto& [handle, run] = slots[op.slot];
    if (op.count == 0) {
      if (!heap.Free(typename Heap::Handle{handle})) return false;
      runs.erase(run);
      continue;
    }
    const PageGrant got = heap.Place(op.count, op.alignment, Search);
    handle = got.id;
    if (!got || got.first % op.alignment != 0 || got.first >= workload.pages) return false;
    const auto above = runs.upper_bound(got.first);
    if (above->second < got.first + op.count) return false;
    run = runs.emplace_hint(above, got.first + op.count, got.first);
  }
  return heap.Validate();
}

bool WantsWithPeer(const Report& report, const std::string& name) {
  if (!report.Wants(name)) return false;
  if (!kHasVma) {
    report.Skip(name, "needs VMA: use tools/run bench, or set TSBM_VMA_INCLUDE_DIR in CMake");
  }
  return kHasVma;
}

// The two place runs differently. They agree if both grant everything and end equally full.
void Compare(const Report& report, const std::string& name, std::string_view peer,
             const std::function<PageOutcome()>& play_ours,
             const std::function<PageOutcome()>& play_theirs, int rounds) {
  PageOutcome ours;
  PageOutcome theirs;
  const auto seconds = Race({[&] { return (ours = play_ours()).seconds; },
                             [&] { return (theirs = play_theirs()).seconds; }},
                            rounds);
  RequireAgreement(ours.granted_all && theirs.granted_all && ours.used_pages == theirs.used_pages,
                   name);
  report.Compare(name, peer, seconds[0], seconds[1]);
}

template <typename Heap, PageSearch Search = kUsualSearch<Heap>>
void Speed(const Report& report, const std::string& name, const MakeWorkload& make,
           int rounds = 9) {
  if (!WantsWithPeer(report, name)) return;
  const PageWorkload workload = make();
  if constexpr (!kIsByteHeap<Heap>) RequireAgreement(PlaysValidly<Heap, Search>(workload), name);
  Compare(
      report, name, "VMA", [&] { return Play<Heap, Search>(workload); },
      [&] { return PlayOnVma(workload); }, rounds);
}

void SpeedOnThreads(const Report& report, const std::string& name, std::uint64_t pages,
                    double occupancy, Sizes sizes) {
  if (!WantsWithPeer(report, name)) return;
  const std::array workloads{Churn(pages / 2, occupancy, sizes, 1),
                             Churn(pages / 2, occupancy, sizes, 2)};
  RequireAgreement(PlaysValidly<LockFreeHeap>(workloads[0]), name);
  Compare(
      report, name, "VMA under a mutex", [&] { return PlayOnThreads<LockFreeHeap>(workloads); },
      [&] { return PlayOnLockedVma(workloads); }, 9);
}

void BitsAPage(const Report& report, const std::string& name, std::uint64_t bytes,
               std::uint64_t pages) {
  report.Figure(name, 8 * static_cast<double>(bytes) / static_cast<double>(pages), "bits a page");
}

template <typename Heap>
void Metadata(const Report& report, const std::string& name, const MakeWorkload& make) {
  if (!report.Wants(name)) return;
  const PageWorkload workload = make();
  BitsAPage(report, name, workload.Make<Heap>().MetadataBytes(), workload.pages);
  if (std::is_same_v<Heap, FirstFitHeap> && WantsWithPeer(report, name + "/vma")) {
    BitsAPage(report, name + "/vma", VmaMetadataBytes(workload), workload.pages);
  }
}

template <typename Heap, PageSearch Search = kUsualSearch<Heap>>
void Occupancy(const Report& report, const std::string& name, Sizes sizes) {
  if (!report.Wants(name)) return;
  const PageWorkload workload = RisingChurn(kPages, sizes);
  const auto figure = [&](const std::string& row, const PageOutcome& outcome) {
    report.Figure(row, 100 * static_cast<double>(outcome.used_pages) / kPages,
                  "% at first failure");
  };
  figure(name, Play<Heap, Search>(Declaring(workload)));
  if (std::is_same_v<Heap, FirstFitHeap> && Search == PageSearch::kAny &&
      WantsWithPeer(report, name + "/vma")) {
    figure(name + "/vma", PlayOnVma(workload));
  }
}

/// Plays a workload up to its first refusal, if any, and defragments until nothing moves.
template <template <typename> class Allocator>
void Defragment(const Report& report, const std::string& name, const MakeWorkload& make) {
  if (!report.Wants(name)) return;
  const PageWorkload workload = make();
  auto heap = workload.Make<ByteHeap<Allocator>>();
  std::vector<std::uint64_t> handles(workload.slots);
  Perform(heap, workload.ops, handles.data());
  const auto& pages = heap.Pages();
  const auto percent = [&](const char* row, std::uint64_t part, std::uint64_t whole,
                           std::string_view unit) {
    report.Figure(name + row, 100 * static_cast<double>(part) / static_cast<double>(whole), unit);
  };
  percent("/before", pages.LargestFreeRun(), pages.FreePages(), "% of free pages in one run");
  std::uint64_t moved = 0;
  const double seconds = Seconds([&] {
    while (const auto more = heap.Defragment(4096 * kPageBytes, [](auto&&...) {})) moved += more;
  });
  RequireAgreement(pages.Validate(), name);
  percent("/after", pages.LargestFreeRun(), pages.FreePages(), "% of free pages in one run");
  percent("/moved", moved / kPageBytes, pages.UsedPages(), "% of used pages");
  report.Figure(name + "/time", seconds * 1e3, "ms");
}

/// The rows that the allocators for runs of any length have in common.
template <template <typename> class Allocator>
void RunGeneral(const Report& report, const std::string& group) {
  using Heap = Allocator<HeapStorage>;
  Speed<Heap>(report, group + "/single", Single);
  Speed<Heap>(report, group + "/single-large", SingleLarge);
  Speed<Heap>(report, group + "/mixed", Mixed);
  Speed<Heap>(report, group + "/aligned", Aligned);
  Speed<Heap>(report, group + "/mixed-aligned", MixedAligned);
  Speed<Heap>(report, group + "/frames", [] { return Frames(kPages); });
  Speed<Heap>(report, group + "/checkerboard", [] { return Checkerboard(kPages); });
  Speed<Heap>(report, group + "/long-runs", LongRuns);
  // Half full, but for the smallest heap, which holds only a few mixed runs.
  for (int bits = 10; bits <= 30; bits += 5) {
    const auto make = [bits] {
      return Churn(std::uint64_t{1} << bits, bits == 10 ? 0.1 : 0.5, Sizes::kMixed);
    };
    Speed<Heap>(report, fmt::format("{}/scale/2^{}", group, bits), make, 3);
  }
  Metadata<Heap>(report, group + "/bits/single", Single);
  Metadata<Heap>(report, group + "/bits/single-large", SingleLarge);
  Metadata<Heap>(report, group + "/bits/mixed", Mixed);
  Metadata<Heap>(report, group + "/bits/mixed-aligned", MixedAligned);
  Occupancy<Heap>(report, group + "/occupancy/mixed", Sizes::kMixed);
  Occupancy<Heap>(report, group + "/occupancy/aligned", Sizes::kNatural);
  Occupancy<Heap>(report, group + "/occupancy/mixed-aligned", Sizes::kMixedAligned);
  const auto full = [](Sizes sizes) { return [sizes] { return RisingChurn(kPages, sizes); }; };
  Defragment<Allocator>(report, group + "/defrag/mixed", Mixed);
  Defragment<Allocator>(report, group + "/defrag/mixed-full", full(Sizes::kMixed));
  Defragment<Allocator>(report, group + "/defrag/mixed-aligned", MixedAligned);
  Defragment<Allocator>(report, group + "/defrag/mixed-aligned-full", full(Sizes::kMixedAligned));
}

}  // namespace

void RunPages(const Report& report) {
  RunGeneral<MipFieldAllocator>(report, "pages");
  Speed<FirstFitHeap>(report, "pages/undeclared", Undeclared);
  Speed<FirstFitHeap, PageSearch::kQuick>(report, "pages/padded", Undeclared);
  Occupancy<FirstFitHeap, PageSearch::kQuick>(report, "pages/occupancy/padded",
                                              Sizes::kMixedAligned);

  Speed<PlainHeap>(report, "plain/mixed", YoungMixed, 3);
  Metadata<PlainHeap>(report, "plain/bits/mixed", Mixed);
  Occupancy<PlainHeap>(report, "plain/occupancy/mixed", Sizes::kMixed);

  RunGeneral<GapAllocator>(report, "gap");

  Speed<ByteHeap<GapAllocator>>(report, "heap/mixed", Mixed);
  Speed<ByteHeap<GapAllocator>>(report, "heap/mixed-aligned", Undeclared);
  Speed<ByteHeap<MipFieldAllocator>>(report, "heap/first-fit/mixed", Mixed);

  SpeedOnThreads(report, "threads/single", 1 << 16, 0.5, Sizes::kSingle);
  SpeedOnThreads(report, "threads/small", 1 << 16, 0.5, Sizes::kSmall);
  SpeedOnThreads(report, "threads/nearly-full", kPages, 0.999, Sizes::kSingle);
  Metadata<LockFreeHeap>(report, "threads/bits/single-large", SingleLarge);
  Occupancy<LockFreeHeap>(report, "threads/occupancy/small", Sizes::kSmall);
}

}  // namespace tsbm::bench
