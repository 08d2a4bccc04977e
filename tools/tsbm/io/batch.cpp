#include "batch.h"

#include <algorithm>
#include <chrono>
#include <system_error>
#include <thread>

#include "common/io/console.h"

namespace tsbm::cli {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::size_t kStagedAtOnce = 192;  // Each holds a file open, and some systems allow 256.

class Batch {
 public:
  Batch(const std::vector<Input>& inputs, const BatchOptions& options, const Job& job)
      : inputs_(inputs),
        json_(options.json),
        group_(options.stages_files ? kStagedAtOnce : 1),
        job_(job),
        printers_(inputs.size()) {}

  void Work() {
    std::unique_lock lock(printing_);
    while (next_to_start_ < inputs_.size()) {
      const std::size_t i = next_to_start_++;
      printed_.wait(lock, [&] { return group_ == 1 || i < next_to_print_ + group_; });
      lock.unlock();
      Printer printer = Run(inputs_[i]);
      lock.lock();
      printers_[i] = std::move(printer);
      const bool is_last = ++finished_ == inputs_.size();
      const bool is_due = Clock::now() > last_print_ + std::chrono::milliseconds(500);
      if (is_last || is_due || finished_ >= next_to_print_ + group_) {
        // Whoever fills the gap at the head of the queue prints all that was waiting behind it.
        for (; next_to_print_ < inputs_.size() && printers_[next_to_print_]; ++next_to_print_) {
          Print(next_to_print_);
        }
        last_print_ = Clock::now();
        printed_.notify_all();
      }
      if (!is_last) progress_.Update(finished_, inputs_.size());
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
  const std::size_t group_;  // So many results gather, if they come quickly, before any is printed.
  const Job& job_;
  MemoryBudget budget_;

  std::mutex printing_;  // Guards all below.
  std::vector<Printer> printers_;
  std::condition_variable printed_;
  Clock::time_point last_print_ = Clock::now();
  std::size_t next_to_start_ = 0;
  std::size_t next_to_print_ = 0;
  std::size_t finished_ = 0;
  Exit highest_ = Exit::kDone;
  Progress progress_{"files"};
};

}  // namespace

Exit RunBatch(const std::vector<Input>& inputs, const BatchOptions& options, const Job& job) {
  Batch batch(inputs, options, job);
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
