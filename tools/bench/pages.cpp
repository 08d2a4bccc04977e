// The allocator beside VMA's virtual block, on identical lists of operations.
#include <fmt/format.h>

#include <functional>
#include <string>

#include "bench/harness.h"
#include "bench/pages_workloads.h"
#include "tsbm/pages/mip_field_allocator.h"

namespace tsbm::bench {
namespace {

using Allocator = MipFieldAllocator<HeapStorage>;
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
