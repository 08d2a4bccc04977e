#include "batch.h"

#include <algorithm>
#include <atomic>
#include <system_error>
#include <thread>

#include "common/io/console.h"

namespace tsbm::cli {
namespace {

class Batch {
 public:
  Batch(const std::vector<Input>& inputs, bool json, const Job& job)
      : inputs_(inputs), json_(json), job_(job), printers_(inputs.size()) {}

  void Work() {
    for (std::size_t i = next_to_start_++; i < inputs_.size(); i = next_to_start_++) {
      Printer printer = Run(inputs_[i]);
      // Whoever fills the gap at the head of the queue prints all that was waiting behind it.
      const std::lock_guard lock(printing_);
      printers_[i] = std::move(printer);
      for (; next_to_print_ < inputs_.size() && printers_[next_to_print_]; ++next_to_print_) {
        Print(next_to_print_);
      }
      if (++finished_ < inputs_.size()) progress_.Update(finished_, inputs_.size());
    }
  }

  Exit Highest() const { return highest_; }

 private:
  Printer Run(const Input& input) {
    try {
      if (input.failure) throw Failure(*input.failure);
      Ration ration(budget_);
      return job_(input, ration);
    } catch (...) {
      return [this, failure = CurrentFailure(input.path)] { return ReportFor(failure); };
    }
  }

  void Print(std::size_t index) {
    try {
      highest_ = std::max(highest_, std::exchange(printers_[index], nullptr)());
    } catch (...) {
      highest_ = std::max(highest_, ReportFor(CurrentFailure(inputs_[index].path)));
    }
    NoteExit(highest_);
  }

  // The fault may lie in another file, such as the output. JSON is still keyed by the input.
  Exit ReportFor(const Failure& failure) const {
    const std::string& input = inputs_[next_to_print_].path;
    if (failure.path == input) return Report(failure, json_);
    return Report({failure.exit, failure.code, Describe(failure), input}, json_);
  }

  const std::vector<Input>& inputs_;
  const bool json_;
  const Job& job_;
  MemoryBudget budget_;
  std::atomic<std::size_t> next_to_start_ = 0;

  std::mutex printing_;  // Guards all below.
  std::vector<Printer> printers_;
  std::size_t next_to_print_ = 0;
  std::size_t finished_ = 0;
  Exit highest_ = Exit::kDone;
  Progress progress_{"files"};
};

}  // namespace

Exit RunBatch(const std::vector<Input>& inputs, const BatchOptions& options, const Job& job) {
  Batch batch(inputs, options.json, job);
  std::vector<std::thread> others;
  try {
    while (others.size() + 1 < std::min<std::size_t>(options.jobs, inputs.size())) {
      others.emplace_back([&batch] { batch.Work(); });
    }
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): fewer threads will do.
  }
  batch.Work();
  for (std::thread& thread : others) thread.join();
  return batch.Highest();
}

}  // namespace tsbm::cli
