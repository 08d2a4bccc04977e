#include <algorithm>
#include <array>
#include <limits>
#include <memory>
#include <optional>
#include <random>
#include <ranges>

#include "common/io/console.h"
#include "common/io/files.h"
#include "common/io/system.h"
#include "common/output/names.h"
#include "common/output/output_set.h"
#include "mipfield/commands.h"
#include "mipfield/render/descent.h"
#include "mipfield/simulation.h"
#include "tsbm/base/text.h"
#include "tsbm/base/units.h"

namespace tsbm::cli {
namespace {

struct SimOptions {
  std::uint64_t pages = 0;
  std::string script;
  std::string restore;
  std::string save;
  std::optional<std::int64_t> seed;
  std::optional<int> steps;
  std::optional<AllocatorKind> allocator;
  Slot focus;
  bool explain = false;
  bool each = false;
  bool force = false;
  bool json = false;

  AllocatorKind Kind() const { return allocator.value_or(AllocatorKind::kFirstFit); }
};

constexpr int kDefaultSeed = 208;  // On 32 pages, it soon meets fragmentation.

// Invents operations that keep a heap about two thirds full.
class Demonstration {
 public:
  Demonstration(std::uint64_t seed, AllocatorKind kind)
      : random_(seed), reserves_(Lacks(kind, {.verb = Verb::kReserve}).empty()) {}

  std::string NextLine(const FirstFitHeap& heap, const ScriptReader& reader) {
    const std::uint64_t pages = heap.NumPages();
    const std::uint64_t count = 1 + Below(std::max<std::uint64_t>(pages / 4, 1));
    const std::uint64_t roll = Below(10);
    if (!names_.empty() && (names_.size() > 12 || Below(pages) + pages < 2 * heap.UsedPages())) {
      std::swap(names_[Below(names_.size())], names_.back());
      const std::string line = fmt::format("free {}", names_.back());
      names_.pop_back();
      return line;
    }
    if (!names_.empty() && roll == 0) {
      return fmt::format("resize {} {}", names_[Below(names_.size())], count);
    }
    const std::string& name = names_.emplace_back(NewName(reader));
    if (roll == 1 && reserves_) {
      return fmt::format("reserve {} {} {}", name, Below(pages - count + 1), count);
    }
    return fmt::format("alloc {} {}{}", name, count, roll < 4 ? " align 4" : "");
  }

 private:
  // The engine's output is fixed by the standard; a distribution's is not.
  std::uint64_t Below(std::uint64_t bound) { return random_() % bound; }

  std::string NewName(const ScriptReader& reader) {
    std::string name(1, static_cast<char>('a' + named_++ % 26));
    while (reader.Knows(name)) name += '\'';
    return name;
  }

  std::mt19937_64 random_;
  bool reserves_;
  std::vector<std::string> names_;
  std::uint64_t named_ = 0;
};

std::string MovesText(const Step& step, const Trace& trace) {
  constexpr std::size_t kMostListed = 16;
  std::string text = step.moves.empty() ? "moves nothing" : "moves " + Count(*step.result, "page");
  for (const Move& move : step.moves | std::views::take(kMostListed)) {
    text += fmt::format("\n  {:<18}  from {}, to page {}", Printable(trace.names[move.name]),
                        PagesText(move.from), move.to.begin);
  }
  if (step.moves.size() <= kMostListed) return text;
  return text + fmt::format("\n  {} more, which --json lists", step.moves.size() - kMostListed);
}

std::string StepText(const Operation& operation, const Step& step, const Trace& trace) {
  if (!step.result) return "nothing to do: its allocation had failed";
  if (operation.verb == Verb::kDefrag || !step.moves.empty()) return MovesText(step, trace);
  if (operation.verb == Verb::kPages) return "the heap has " + Count(*step.result, "page");
  if (step.after.Length() == 0) return fmt::format("frees {}", PagesText(step.before));
  if (step.before.Length() == 0) return fmt::format("takes {}", PagesText(step.after));
  const Change change = step.Changed();
  if (change.pages.Length() == 0) return fmt::format("keeps {}", PagesText(step.after));
  return fmt::format("{} {}", change.taken ? "adds" : "gives up", PagesText(change.pages));
}

// Runs operations as they are added to a trace, and tells what each did.
class Narrator {
 public:
  Narrator(const SimOptions& options, const Trace& trace)
      : options_(options),
        trace_(trace),
        simulation_(trace, std::max<std::uint64_t>(options.pages, 1), options.Kind()) {}

  const FirstFitHeap& Heap() const { return simulation_.Heap(); }

  // The allocations are named as a Recorder names those that it starts with.
  void Restore(ScriptReader& reader) {
    const auto new_name = [&] {
      return reader.Introduce(fmt::format("a{}", trace_.names.size() + 1));
    };
    Must(simulation_.Restore(ReadFile(options_.restore).bytes(), new_name), options_.restore);
  }

  // Runs the operations up to `end` that have not run yet.
  Status RunTo(std::size_t end, bool draw_each) {
    while (next_ < end) {
      const Operation& operation = trace_.operations[next_++];
      if (operation.verb == Verb::kShow) {
        Draw({});
        continue;
      }
      std::optional<Descent> descent;
      if (options_.explain && operation.verb == Verb::kAlloc &&
          operation.search == PageSearch::kAny) {
        descent.emplace(Heap(), operation.count, operation.argument);
      }
      const Result<Step> step = simulation_.Apply(operation);
      if (!step) return step.error();
      if (options_.json) {
        Collect(operation, *step, descent);
        continue;
      }
      Print("{}{:<20}  {}\n", drawn_ ? "\n" : "", OperationText(operation, trace_),
            step->no_room ? "no room, " + simulation_.WhyNoRoom(operation)
                          : StepText(operation, *step, trace_));
      drawn_ = false;
      if (descent) Print("{}\n", descent->Draw(options_.focus));
      const bool reshaped =
          !step->moves.empty() || (operation.verb == Verb::kPages && step->result);
      if (draw_each && (reshaped || step->Changed().pages.Length() > 0)) Draw(step->Changed());
    }
    return {};
  }

  void Finish() {
    if (!options_.save.empty()) {
      const std::vector<std::uint8_t> bytes = simulation_.Save();
      WriteOutput(options_.save, {bytes}, {"sim --save", options_.force});
    }
    if (options_.json) {
      Json json = simulation_.View().ToJson(NameOf(options_.Kind()));
      json.update(collected_);
      return PrintJson(std::move(json));
    }
    if (!drawn_) Draw({});
    Write(simulation_.View().Summary());
  }

 private:
  void Collect(const Operation& operation, const Step& step,
               const std::optional<Descent>& descent) {
    collected_["results"].push_back(step.result ? Json(*step.result) : Json());
    if (options_.explain) collected_["visited"].push_back(descent ? descent->ToJson() : Json());
    if (operation.verb != Verb::kDefrag && operation.verb != Verb::kMove) return;
    Json& moves = *collected_.emplace("moves", Json::array()).first;
    for (const Move& move : step.moves) {
      moves.push_back({{"name", trace_.names[move.name]},
                       {"from", move.from.begin},
                       {"to", move.to.begin},
                       {"pages", move.to.Length()}});
    }
  }

  void Draw(Change change) {
    if (!options_.json) Write(simulation_.View().Draw(options_.focus, change));
    drawn_ = true;
  }

  const SimOptions& options_;
  const Trace& trace_;
  Simulation simulation_;
  std::size_t next_ = 0;
  bool drawn_ = false;  // Whether the last thing printed is the tree.
  Json collected_ = {{"results", Json::array()}};
};

// An error in an argument quotes it, having no file to name.
void MustForArgument(const Status& status, const Operands& operands) {
  if (status) return;
  const std::string& argument = operands[status.error().line - 1];
  const bool unquoted =
      operands.size() > 1 && IsOperation(argument) && argument.find(' ') == argument.npos;
  throw InputFailure(
      {status.error().code, fmt::format("{}: {}{}", Quoted(argument), status.error().message,
                                        unquoted ? ", in quotes" : "")});
}

// False at the end of the input.
bool ReadMore(std::string& pending) {
  Flush();
  static const File input = File::Open("-");
  std::array<std::uint8_t, 1 << 16> chunk;
  const std::size_t got = input.ReadSome(chunk);
  pending += AsText({chunk.data(), got});
  return got > 0;
}

// Runs standard input as it arrives. On a terminal, a bad line is reported and the run goes on.
void RunTypedLines(const SimOptions& options, ScriptReader& reader, const Trace& trace,
                   Narrator& narrator) {
  const bool typed = IsTerminal(stdin);
  if (typed) {
    Note(fmt::format("Type operations such as 'alloc a 3' and 'free a'. {} ends.",
                     kOnWindows ? "Ctrl-Z and then Enter" : "Ctrl-D"));
  }
  std::string pending;
  std::int64_t number = 0;
  for (bool more = true; more;) {
    more = ReadMore(pending);
    std::size_t whole = more ? pending.rfind('\n') + 1 : pending.size();
    if (whole == 0 && pending.size() > kMaxLineBytes + 1) {
      const std::size_t last_return = pending.rfind('\r', pending.size() - 2);
      whole = last_return == std::string::npos ? pending.size() : last_return + 1;
    }
    Result<std::string> text = DecodeText(AsBytes(pending).first(whole));
    if (!text || !std::string_view(pending).substr(0, whole).ends_with(*text)) {
      while (more) more = ReadMore(pending);  // What decoding changes cannot be cut at a byte.
      text = DecodeText(AsBytes(pending));
    }
    pending.erase(0, whole);
    const std::string decoded = Must(std::move(text), "-");
    for (LineReader lines(decoded); !lines.AtEnd();) {
      const Result<std::string_view> line = lines.Next();
      ++number;
      if (!line) throw InputFailure({line.error().code, line.error().message, number}, "-");
      Status status = reader.ReadLine(*line, number);
      if (status) status = narrator.RunTo(trace.operations.size(), typed || options.each);
      typed && !status ? Note(status.error().message) : Must(status, "-");
    }
  }
}

void CheckUsage(const SimOptions& options) {
  if ((options.pages == 0) == options.restore.empty()) {
    throw UsageFailure("give either --pages, or --restore with a saved heap");
  }
  if (options.explain && options.Kind() == AllocatorKind::kGap) {
    throw UsageFailure("--explain shows a search that gap does not make; use --allocator plain");
  }
  if (options.Kind() == AllocatorKind::kPlain && !(options.restore + options.save).empty()) {
    throw UsageFailure("plain cannot be saved or restored; first-fit gives the same placements");
  }
  if (options.restore == "-" && options.script == "-") {
    throw UsageFailure("--restore and --script cannot both read standard input");
  }
  if (options.save == "-")
    throw UsageFailure("the report needs standard output; give --save a file");
  RefuseOtherFormat(options.save, "a saved heap", {".heap"});
}

Exit Sim(const SimOptions& options, const Operands& operands) {
  CheckUsage(options);
  Trace trace;
  ScriptReader reader(trace);
  Narrator narrator(options, trace);
  if (!options.restore.empty()) narrator.Restore(reader);
  RequireSlot(narrator.Heap().NumPages(), options.focus, "--focus");
  for (std::size_t i = 0; i < operands.size(); ++i) {
    MustForArgument(reader.ReadLine(operands[i], static_cast<std::int64_t>(i + 1)), operands);
  }
  const std::size_t from_arguments = trace.operations.size();
  if (!options.script.empty() && options.script != "-") {
    Must(reader.Read(ReadTextFile(options.script)), options.script);
  }

  MustForArgument(narrator.RunTo(from_arguments, options.each), operands);
  Must(narrator.RunTo(trace.operations.size(), options.each), options.script);
  if (options.script == "-") RunTypedLines(options, reader, trace, narrator);

  const bool given_work = !operands.empty() || !options.script.empty() || !options.restore.empty();
  if (options.seed || options.steps || !given_work) {
    constexpr int kMostDrawn = 32;
    const int steps = options.steps.value_or(8);
    if (!options.json) Print("{}\n\n", kSlotKey);
    Demonstration demonstration(options.seed.value_or(kDefaultSeed), options.Kind());
    for (int step = 0; step < steps; ++step) {
      Must(reader.ReadLine(demonstration.NextLine(narrator.Heap(), reader), 0));
      Must(narrator.RunTo(trace.operations.size(), options.each || steps <= kMostDrawn));
    }
  }
  narrator.Finish();
  return Exit::kDone;
}

}  // namespace

Command SimCommand() {
  const auto options = std::make_shared<SimOptions>();
  const auto parse_seed = [](std::string_view text) {
    return ParseInteger(text, 0, std::numeric_limits<std::int64_t>::max());
  };
  return {
      .name = "sim",
      .summary = "Run operations on an allocator and draw its tree",
      .operands = "[OP...]",
      .description = fmt::format(
          "Runs the arguments, then the script, then the seeded steps, on --pages free pages or "
          "on a saved heap. Given only --pages, it gives a short demonstration. The operations "
          "are:\n"
          "  alloc NAME COUNT [align N]  take the lowest pages that fit\n"
          "    ... top                   or the highest\n"
          "    ... padded                or from a run of COUNT + N - 1\n"
          "  reserve NAME FIRST COUNT    take exactly these pages\n"
          "  resize NAME COUNT           grow or shrink in place\n"
          "  move NAME FIRST             move to pages that are free\n"
          "  free NAME\n"
          "  pages N                     grow or shrink the heap\n"
          "  defrag [PAGES]              gather the free pages, by moving at most these\n"
          "  show                        draw the tree now\n"
          "{} A ^ marks the pages that a step changed. No room is a result, not an error.",
          kSlotKey),
      .options = {PagesOption(options->pages, "Pages in the heap, 1 to 2^32"),
                  TextOption("--restore", "FILE", options->restore,
                             "Start from a saved heap, in place of --pages"),
                  TextOption("--save", "FILE", options->save, "Save the heap at the end"),
                  TextOption("--script", "FILE", options->script,
                             "Operations, one a line; - answers as you type"),
                  ParsedOption(
                      "--seed", "N", options->seed, parse_seed,
                      fmt::format("Invent operations from this seed (default {})", kDefaultSeed)),
                  ParsedOption("--steps", "N", options->steps, IntegerFrom(0, 10'000'000),
                               "How many to invent (default 8)"),
                  Flag("--each", options->each, "Draw the tree after each change"),
                  Flag("--explain", options->explain, "Draw the slots that each search visits"),
                  AllocatorOption(options->allocator), FocusOption(options->focus),
                  Flag("--force", options->force, "Replace whatever is in the way"),
                  Flag("--json", options->json, "Print the results and the tree as JSON")},
      .examples = {"mipfield sim --pages 32",
                   R"(mipfield sim --pages 8 "alloc a 3" "reserve b 6 2")",
                   "mipfield sim --pages 16 --script fragment.ops --each",
                   R"(mipfield sim --pages 16 --explain "reserve a 1 5" "alloc b 3")",
                   "mipfield sim --pages 4096 --steps 40 --focus 7,0",
                   "mipfield sim --pages 64 --steps 40 --save aged.heap",
                   "mipfield sim --restore aged.heap --allocator gap defrag"},
      .run = [options](const Operands& operands) { return Sim(*options, operands); }};
}

}  // namespace tsbm::cli
