#include <algorithm>
#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <type_traits>
#include <variant>
#include <vector>

#include "common/io/console.h"
#include "common/io/files.h"
#include "common/output/names.h"
#include "common/output/output_set.h"
#include "mipfield/advice.h"
#include "mipfield/commands.h"
#include "mipfield/render/timeline.h"
#include "mipfield/simulation.h"
#include "tsbm/base/units.h"

namespace tsbm::cli {
namespace {

struct ReplayOptions {
  std::int64_t page_size = 4096;
  std::uint64_t pages = 0;
  std::optional<AllocatorKind> allocator;
  std::string svg;
  bool compare = false;
  bool force = false;
  bool json = false;
};

// The share of the pages reached that perfect packing would not have needed.
double Fragmentation(const Simulation& run) {
  const auto end = static_cast<double>(run.Peak().end);
  return end == 0 ? 0 : (end - static_cast<double>(run.Peak().live)) / end;
}

struct Outcome {
  std::uint64_t operations = 0;
  std::uint64_t failed = 0;
  std::uint64_t moved = 0;
  Json first_failure;
  std::string first_failure_text;
};

Outcome Play(const Trace& trace, Simulation& run, std::optional<Timeline>& timeline) {
  Outcome outcome;
  for (const Operation& operation : trace.operations) {
    if (operation.verb == Verb::kShow) continue;
    const Step step = Must(run.Apply(operation));
    ++outcome.operations;
    if (timeline) timeline->Record(operation, step, run.Heap().UsedPages());
    for (const Move& move : step.moves) outcome.moved += move.to.Length();
    if (!step.no_room || outcome.failed++ > 0) continue;
    outcome.first_failure = {
        {"line", operation.line},
        {"name", operation.verb == Verb::kPages ? "" : trace.names[operation.name]},
        {"pages", operation.count},
        {"free", run.Heap().FreePages()},
        {"largest_free", run.Heap().LargestFreeRun()},
        {"reason", run.WhyNoRoom(operation)}};
    outcome.first_failure_text =
        fmt::format("first failure  line {}{}: {}\n               {}\n", operation.line,
                    trace.timed ? fmt::format(", at time {}", operation.time) : "",
                    OperationText(operation, trace), run.WhyNoRoom(operation));
  }
  return outcome;
}

void Show(const Outcome& outcome, const Simulation& run, const Trace& trace,
          const ReplayOptions& options) {
  const auto size = [&](std::uint64_t pages) {
    const bool overflows = pages > ~std::uint64_t{0} / options.page_size;
    return fmt::format("{} ({})", Count(pages, "page"),
                       overflows ? "16 EiB or more" : ByteSizeText(pages * options.page_size));
  };
  Print("operations     {}\n", outcome.operations);
  if (trace.skipped_rows > 0) {
    Print("skipped        {} with no size or no duration\n", Count(trace.skipped_rows, "row"));
  }
  Print("heap           {}\n", run.Grows()
                                   ? "room for all, in pages of " + ByteSizeText(options.page_size)
                                   : size(run.Heap().NumPages()));
  Print("peak live      {}\npeak end       {}\n", size(run.Peak().live), size(run.Peak().end));
  Print("fragmentation  {:.1f}% of the peak end\n", 100 * Fragmentation(run));
  if (outcome.moved > 0) Print("moved          {}\n", size(outcome.moved));
  Print("failed         {}\n{}", outcome.failed, outcome.first_failure_text);
}

Json Record(const std::string& path, AllocatorKind kind, const Outcome& outcome,
            const Simulation& run, const Trace& trace, const ReplayOptions& options) {
  return {{"path", path},
          {"allocator", NameOf(kind)},
          {"page_size", options.page_size},
          {"operations", outcome.operations},
          {"skipped", trace.skipped_rows},
          {"peak_live", run.Peak().live},
          {"peak_end", run.Peak().end},
          {"fragmentation", Fragmentation(run)},
          {"moved", outcome.moved},
          {"failed", outcome.failed},
          {"first_failure", outcome.first_failure}};
}

// A trace and the size of its heap, with a stand-in for whatever one allocator lacks.
struct Adapted {
  Trace trace;
  std::uint64_t pages;
  std::vector<std::string_view> lacks;  // As Lacks gives them, each once.
};

struct Cost {
  std::uint64_t metadata_bytes = 0;
  double nanoseconds = 0;       // For a call, in the best of a few runs.
  std::size_t calls_timed = 0;  // Not all, if that would take over a second.
};

using Clock = std::chrono::steady_clock;

// What an engine would declare: the commonest alignments that a request's own size does not imply.
std::vector<std::uint64_t> WorthDeclaring(std::span<const Call> calls) {
  std::map<std::uint64_t, std::uint64_t> uses;
  for (const Call& call : calls) {
    if (call.alignment > 1 && call.alignment != call.count && call.search != PageSearch::kQuick) {
      ++uses[call.alignment];
    }
  }
  std::vector<std::uint64_t> declared;
  while (!uses.empty() && declared.size() < kMaxDeclaredAlignments) {
    const auto commonest = std::ranges::max_element(uses, {}, [](auto use) { return use.second; });
    declared.push_back(uses.extract(commonest).key());
  }
  return declared;
}

// Only plain can be so slow that it has to be stopped, and then reading the clock costs it little.
template <typename Heap>
Cost TimeOnce(Heap& heap, const CallLog& log) {
  Cost cost;
  Clock::time_point start = Clock::now();
  for (const Call& call : log.calls) {
    if constexpr (std::is_same_v<Heap, PlainHeap>) {
      if (heap.NumPages() > kMostPlainPages) break;
      if (cost.calls_timed % 8 == 7 && Clock::now() - start > std::chrono::seconds(1)) break;
    }
    if constexpr (std::is_same_v<Heap, GapHeap>) {
      if (call.verb == Verb::kDefrag) {  // Choosing the moves is not timed for first-fit either.
        const Clock::time_point stopped = Clock::now();
        const auto alignment_of = [&](auto, GapHandle handle) { return log.alignments.at(handle); };
        DefragmentWithin(heap, call.count, alignment_of, [](auto...) {});
        start += Clock::now() - stopped;
      }
    }
    Perform(heap, call);
    ++cost.calls_timed;
  }
  const std::chrono::duration<double, std::nano> elapsed = Clock::now() - start;
  cost.nanoseconds =
      elapsed.count() / static_cast<double>(std::max<std::size_t>(cost.calls_timed, 1));
  cost.metadata_bytes = heap.MetadataBytes();
  return cost;
}

Adapted Adapt(const Trace& trace, std::uint64_t pages, AllocatorKind kind) {
  Adapted adapted{trace, pages, {}};
  if (kind == AllocatorKind::kFirstFit) return adapted;
  std::vector<Operation>& operations = adapted.trace.operations;
  operations.clear();
  std::vector<bool> asked(trace.names.size());
  for (Operation operation : trace.operations) {
    if (const std::string_view word = Lacks(kind, operation); !word.empty()) {
      if (std::ranges::count(adapted.lacks, word) == 0) adapted.lacks.push_back(word);
      if (operation.verb == Verb::kPages && operation.count <= kMaxPages) {
        adapted.pages = std::max(adapted.pages, operation.count);
      }
      if (operation.verb != Verb::kAlloc && operation.verb != Verb::kReserve) continue;
      if (operation.verb == Verb::kReserve) operation.argument = 1;
      operation.verb = Verb::kAlloc;
      operation.search = PageSearch::kAny;
    }
    if (operation.verb == Verb::kAlloc || operation.verb == Verb::kReserve) {
      // A script may ask again for what first-fit refused, and this allocator granted.
      if (asked[operation.name]) operations.push_back({Verb::kFree, operation.name});
      asked[operation.name] = true;
    }
    operations.push_back(operation);
  }
  return adapted;
}

// What Adapt does about an operation that the allocator lacks, as a remark for the table.
std::string_view StandIn(std::string_view word) {
  if (word == Keyword(Verb::kPages)) return "it had the largest heap throughout";
  const bool moves = word == Keyword(Verb::kDefrag) || word == Keyword(Verb::kMove);
  return moves ? "it was left out" : "it ran as an ordinary alloc";
}

// Times the calls that a finished simulation logged, on a bare allocator that is no larger than
// they need. `pages` is the size that the simulation began with.
Cost Measure(AllocatorKind kind, std::uint64_t pages, const Simulation& run, const CallLog& log) {
  if (pages == 0) pages = kind == AllocatorKind::kGap ? kMaxPages : run.Peak().reach;
  const std::vector<std::uint64_t> declared = WorthDeclaring(log.calls);

  const Clock::time_point start = Clock::now();
  Cost best;
  for (int round = 0; round == 0 || Clock::now() - start < std::chrono::milliseconds(30); ++round) {
    AnyAllocator heap =
        MakeHeap(kind, {pages, declared, std::max<std::uint64_t>(run.Peak().allocations, 1)});
    const Cost cost = std::visit([&](auto& made) { return TimeOnce(made, log); }, heap);
    if (round == 0 || cost.nanoseconds < best.nanoseconds) best = cost;
  }
  return best;
}

void Compare(const std::string& path, const Trace& trace, const ReplayOptions& options) {
  constexpr std::string_view kRow = "{:<10}{:>12}{:>15}{:>9}{:>12}{:>14}\n";
  std::string table = fmt::format(kRow, "Allocator", "Peak end", "Fragmentation", "Failed",
                                  "Metadata", "Time a call");
  std::string remarks;
  std::vector<Json> records;
  std::vector<Showing> showings;
  for (const auto kind : {AllocatorKind::kFirstFit, AllocatorKind::kPlain, AllocatorKind::kGap}) {
    const Adapted adapted = Adapt(trace, options.pages, kind);
    // Plain has first-fit's placements, but could take hours to find those of a long trace.
    Simulation run(adapted.trace, adapted.pages,
                   kind == AllocatorKind::kPlain ? AllocatorKind::kFirstFit : kind);
    CallLog log;
    run.LogCalls(log);
    std::optional<Timeline> no_timeline;
    const Outcome outcome = Play(adapted.trace, run, no_timeline);
    const Cost cost = Measure(kind, adapted.pages, run, log);
    showings.push_back({kind, adapted.lacks, outcome.failed, run.Peak().end, cost.metadata_bytes,
                        cost.calls_timed > 0 ? cost.nanoseconds : 0});

    Json& record = records.emplace_back(Record(path, kind, outcome, run, trace, options));
    record["metadata_bytes"] = cost.metadata_bytes;
    record["ns_per_call"] = cost.calls_timed > 0 ? Json(cost.nanoseconds) : Json();
    record["lacks"] = adapted.lacks;
    table += fmt::format(kRow, NameOf(kind), run.Peak().end,
                         fmt::format("{:.1f}%", 100 * Fragmentation(run)), outcome.failed,
                         ByteSizeText(cost.metadata_bytes),
                         cost.calls_timed > 0 ? fmt::format("{:.0f} ns", cost.nanoseconds) : "-");
    for (const std::string_view word : adapted.lacks) {
      remarks += fmt::format("{} has no '{}': {}.\n", NameOf(kind), word, StandIn(word));
    }
    if (cost.calls_timed < log.calls.size()) {
      Note(fmt::format("mipfield: {} was timed on only the first {} of {}", NameOf(kind),
                       cost.calls_timed, Count(log.calls.size(), "call")));
    }
  }
  const Advice advice = Advise(showings.front(), showings.back());
  if (!options.json) {
    return Print("{}Peak end is in pages of {}.\n{}\n{} suits this trace: {}.\n", table,
                 ByteSizeText(options.page_size), remarks, NameOf(advice.kind), advice.why);
  }
  for (Json& record : records) {
    record["suits"] = record["allocator"] == NameOf(advice.kind) ? Json(advice.why) : Json();
    PrintJson(std::move(record));
  }
}

Exit Replay(const ReplayOptions& options, const Operands& operands) {
  if (operands.size() != 1) throw UsageFailure("give one trace, or - for standard input");
  if (options.svg == "-" && options.json) {
    throw UsageFailure("--svg - and --json both need standard output; give --svg a file");
  }
  if (options.compare && (options.allocator || !options.svg.empty())) {
    throw UsageFailure("--compare runs every allocator, and takes no --allocator or --svg");
  }
  const std::string& path = operands[0];
  RefuseOtherFormat(options.svg, "an SVG", {".svg"});
  if (!options.force) RefuseToOverwrite(path, options.svg);
  try {
    const Trace trace = Must(ParseTrace(ReadTextFile(path), options.page_size));
    for (const std::string& note : trace.notes) NoteAbout(path, note);
    if (trace.operations.empty()) Note("mipfield: the trace has no operations");
    if (options.compare) return Compare(path, trace, options), Exit::kDone;
    const AllocatorKind kind = options.allocator.value_or(AllocatorKind::kFirstFit);
    std::optional<Timeline> timeline;
    if (!options.svg.empty()) timeline.emplace(trace);
    Simulation run(trace, options.pages, kind);
    const Outcome outcome = Play(trace, run, timeline);
    if (timeline) {
      const std::string subtitle =
          fmt::format("Pages of {}: peak live {}, peak end {}, fragmentation {:.1f}%, failed {}",
                      ByteSizeText(options.page_size), run.Peak().live, run.Peak().end,
                      100 * Fragmentation(run), outcome.failed);
      // The whole heap, unless it is mostly untouched.
      const std::uint64_t top = std::clamp(options.pages, run.Peak().end, 2 * run.Peak().end);
      WriteOutput(options.svg,
                  {AsBytes(timeline->Svg(path == "-" ? "standard input" : path, subtitle, top))},
                  {"replay --svg", options.force});
    }
    if (options.json) PrintJson(Record(path, kind, outcome, run, trace, options));
    if (!options.json && options.svg != "-") Show(outcome, run, trace, options);
  } catch (...) {
    throw CurrentFailure(path);
  }
  return Exit::kDone;
}

}  // namespace

Command ReplayCommand() {
  const auto options = std::make_shared<ReplayOptions>();
  return {
      .name = "replay",
      .summary = "Replay a trace: peaks, fragmentation, failures and a picture",
      .operands = "TRACE",
      .description =
          "A trace is a script, as for sim, or a CSV with the columns id, lower, upper and size: "
          "so many bytes, live from time lower until time upper.\n"
          "Peak live is the most pages in use at once. Peak end is the highest page reached plus "
          "one, which is the heap that the trace needs. Fragmentation is the gap between them.",
      .options = {ParsedOption("--page-size", "SIZE", options->page_size, ParseByteSize,
                               "Bytes in a page (default 4K)"),
                  PagesOption(options->pages, "Pages in the heap (default: room for all)"),
                  AllocatorOption(options->allocator),
                  Flag("--compare", options->compare,
                       "Report each allocator, and say which suits the trace"),
                  TextOption("--svg", "FILE", options->svg, "Draw pages against time"),
                  Flag("--force", options->force, "Replace whatever is in the way"),
                  Flag("--json", options->json, "Print the report as JSON")},
      .examples = {"mipfield replay streaming.csv --svg streaming.svg",
                   "mipfield replay streaming.csv --page-size 64K --pages 900",
                   "mipfield replay streaming.csv --compare",
                   "mipfield replay fragment.ops --pages 16 --json"},
      .run = [options](const Operands& operands) { return Replay(*options, operands); }};
}

}  // namespace tsbm::cli
