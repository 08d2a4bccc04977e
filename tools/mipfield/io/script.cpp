// Scripts: an operation to a line.
#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include "common/cli/command.h"
#include "common/io/console.h"
#include "mipfield/io/trace.h"
#include "tsbm/base/text.h"
#include "tsbm/base/units.h"

namespace tsbm::cli {
namespace {

struct Form {
  Verb verb;
  std::string_view keyword;
  std::string_view arguments;
  std::size_t words;  // With no optional one.
  bool named;
};

constexpr std::array<Form, 8> kForms{
    {{Verb::kAlloc, "alloc", " NAME COUNT [align N] [top|padded]", 3, true},
     {Verb::kReserve, "reserve", " NAME FIRST COUNT", 4, true},
     {Verb::kResize, "resize", " NAME COUNT", 3, true},
     {Verb::kMove, "move", " NAME FIRST", 3, true},
     {Verb::kFree, "free", " NAME", 2, true},
     {Verb::kShow, "show", "", 1, false},
     {Verb::kPages, "pages", " N", 2, false},
     {Verb::kDefrag, "defrag", " [PAGES]", 1, false}}};

const Form& FormOf(Verb verb) { return *std::ranges::find(kForms, verb, &Form::verb); }

const Form* FindForm(std::string_view word) {
  const auto form = std::ranges::find(kForms, Lower(word), &Form::keyword);
  return form == kForms.end() ? nullptr : &*form;
}

Error UnknownVerb(const std::string& word) {
  std::vector<std::string> keywords;
  keywords.reserve(kForms.size());
  for (const Form& form : kForms) keywords.emplace_back(form.keyword);
  std::string advice = DidYouMean(Lower(word), keywords);
  if (advice.empty()) advice = "; use alloc, reserve, resize, move, free, pages, defrag or show";
  return {ErrorCode::kBadText, "there is no operation " + Quoted(word) + advice};
}

Status TakeNumber(std::string_view word, std::string_view role, std::int64_t least,
                  std::uint64_t& target) {
  const auto number = ParseInteger(word, least, std::numeric_limits<std::int64_t>::max());
  if (!number) {
    return Error{ErrorCode::kBadValue,
                 fmt::format("the {} must be a whole number from {} to 2^63 - 1, not {}", role,
                             least, Quoted(word))};
  }
  target = *number;
  return {};
}

}  // namespace

Result<Operation> ScriptReader::Parse() {
  const Form* const form = FindForm(words_[0]);
  if (form == nullptr) return UnknownVerb(words_[0]);
  const Verb verb = form->verb;
  Operation operation{.verb = verb, .count = verb == Verb::kDefrag ? kNoBudget : 0};
  Status status;
  std::size_t next = form->words;
  for (bool aligned = false; verb == Verb::kAlloc && next < words_.size(); ++next) {
    const std::string word = Lower(words_[next]);
    if (word == "align" && next + 1 < words_.size() && !std::exchange(aligned, true)) {
      status = TakeNumber(words_[++next], "alignment", 1, operation.argument);
    } else if ((word == "top" || word == "padded") && operation.search == PageSearch::kAny) {
      operation.search = word == "top" ? PageSearch::kTop : PageSearch::kQuick;
    } else {
      break;
    }
  }
  if (verb == Verb::kDefrag && next < words_.size()) {
    status = TakeNumber(words_[next++], "budget", 0, operation.count);
  }
  if (next != words_.size()) {
    return Error{ErrorCode::kBadText,
                 fmt::format("write this as '{}{}'", form->keyword, form->arguments)};
  }
  if (verb == Verb::kReserve || verb == Verb::kMove) {
    status = TakeNumber(words_[2], "first page", 0, operation.argument);
  }
  if (status && verb != Verb::kMove && (form->words >= 3 || verb == Verb::kPages)) {
    status = TakeNumber(words_[form->words - 1], "count", 1, operation.count);
  }
  if (status && form->named) status = ResolveName(operation);
  if (!status) return status.error();
  return operation;
}

std::size_t ScriptReader::Introduce(const std::string& name) {
  const auto [entry, is_new] = known_.try_emplace(name, trace_.names.size());
  if (is_new) trace_.names.push_back(name);
  return entry->second;
}

Status ScriptReader::ResolveName(Operation& operation) {
  const std::string& name = words_[1];
  if (operation.verb == Verb::kAlloc || operation.verb == Verb::kReserve) {
    operation.name = Introduce(name);
    return {};
  }
  const auto entry = known_.find(name);
  if (entry == known_.end()) {
    return Error{
        ErrorCode::kBadText,
        fmt::format("unknown name {}: it was never allocated, or is already freed", Quoted(name))};
  }
  operation.name = entry->second;
  if (operation.verb == Verb::kFree) known_.erase(entry);
  return {};
}

Status ScriptReader::ReadLine(std::string_view line, std::int64_t number) {
  const Status split = SplitWords(line, words_);
  if (split && words_.empty()) return {};
  Result<Operation> operation = split ? Parse() : split.error();
  if (!operation) return Error{operation.error().code, operation.error().message, number};
  operation->line = number;
  operation->time = static_cast<std::int64_t>(trace_.operations.size());
  trace_.operations.push_back(*operation);
  return {};
}

Status ScriptReader::Read(std::string_view text) {
  for (LineReader lines(text); !lines.AtEnd();) {
    const Result<std::string_view> line = lines.Next();
    if (!line) return line.error();
    if (Status status = ReadLine(*line, lines.Number()); !status) return status;
  }
  return {};
}

std::string_view Keyword(Verb verb) { return FormOf(verb).keyword; }

std::string_view Keyword(PageSearch search) {
  return search == PageSearch::kTop ? "top" : search == PageSearch::kQuick ? "padded" : "";
}

bool IsOperation(std::string_view line) {
  std::vector<std::string> words;
  return SplitWords(line, words) && !words.empty() && FindForm(words[0]) != nullptr;
}

std::string OperationText(const Operation& operation, const Trace& trace) {
  const Form& form = FormOf(operation.verb);
  std::string text(form.keyword);
  if (form.named) text += fmt::format(" {}", Printable(trace.names[operation.name]));
  if (form.verb == Verb::kMove) return text + fmt::format(" {}", operation.argument);
  if (form.verb == Verb::kReserve) text += fmt::format(" {}", operation.argument);
  if (form.verb != Verb::kFree && form.verb != Verb::kShow && operation.count != kNoBudget) {
    text += fmt::format(" {}", operation.count);
  }
  if (form.verb == Verb::kAlloc && operation.argument > 1) {
    text += fmt::format(" align {}", operation.argument);
  }
  if (operation.search != PageSearch::kAny) text += fmt::format(" {}", Keyword(operation.search));
  return text;
}

}  // namespace tsbm::cli
