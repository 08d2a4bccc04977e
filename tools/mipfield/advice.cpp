#include "mipfield/advice.h"

#include <algorithm>
#include <utility>

#include "common/io/console.h"
#include "mipfield/simulation.h"
#include "tsbm/base/units.h"

namespace tsbm::cli {
namespace {

// Differences smaller than these decide nothing.
constexpr double kSmallerHeap = 0.95;
constexpr double kClearlyFaster = 1.25;

}  // namespace

Advice Advise(const Showing& first_fit, const Showing& gap) {
  // Gap has its own ways to pad and to defragment, but none to place where the caller says.
  for (const std::string_view word : {Keyword(Verb::kReserve), Keyword(PageSearch::kTop)}) {
    if (std::ranges::count(gap.lacks, word) == 0) continue;
    return {first_fit.kind, fmt::format("the trace uses '{}', which gap lacks", word)};
  }
  if (first_fit.nanoseconds == 0) return {first_fit.kind, "there are no calls to tell them apart"};

  // The one with less of something, and then the other.
  const auto order = [&](auto Showing::* figure) {
    return gap.*figure < first_fit.*figure ? std::pair(&gap, &first_fit)
                                           : std::pair(&first_fit, &gap);
  };
  if (const auto [best, other] = order(&Showing::failed); best->failed < other->failed) {
    return {best->kind, fmt::format("it refuses {}, where {} refuses {}",
                                    best->failed == 0 ? "nothing" : Count(best->failed, "request"),
                                    NameOf(other->kind), other->failed)};
  }
  const auto [lower, higher] = order(&Showing::peak_end);
  const double share = static_cast<double>(lower->peak_end) / static_cast<double>(higher->peak_end);
  if (share < kSmallerHeap) {
    return {lower->kind, fmt::format("it needs a heap {:.0f}% smaller than {} does",
                                     100 * (1 - share), NameOf(higher->kind))};
  }
  const auto [faster, slower] = order(&Showing::nanoseconds);
  if (slower->nanoseconds > kClearlyFaster * faster->nanoseconds) {
    return {faster->kind,
            fmt::format("it packs about as well as {}, and is {:.1f} times as fast",
                        NameOf(slower->kind), slower->nanoseconds / faster->nanoseconds)};
  }
  const auto [leaner, other] = order(&Showing::metadata_bytes);
  return {leaner->kind,
          fmt::format("it packs and runs about as well as {}, with less metadata ({} against {})",
                      NameOf(other->kind), ByteSizeText(leaner->metadata_bytes),
                      ByteSizeText(other->metadata_bytes))};
}

}  // namespace tsbm::cli
