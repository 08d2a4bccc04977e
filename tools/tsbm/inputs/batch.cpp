#include "batch.h"

#include <algorithm>
#include <atomic>
#include <system_error>
#include <thread>
#include <utility>

#include "common/io/console.h"

namespace tsbm::cli {
namespace {

// For a catch block. The fault may lie in another file, such as the output, but JSON is still keyed
// by the input.
Printer FailurePrinter(const std::string& input, bool json) {
  Failure failure = CurrentFailure(input);
  if (failure.path != input) failure = {failure.exit, failure.code, Describe(failure), input};
  return [failure, json] { return Report(failure, json); };
}

Printer RunJob(const Job& job, const Input& input, MemoryBudget& budget, bool json,
               std::atomic<bool>& failed) try {
  if (input.failure) throw Failure(*input.failure);
  Ration ration(budget);
  return job(input, ration);
} catch (...) {
  failed = true;
  return FailurePrinter(input.path, json);
}

}  // namespace

Exit RunBatch(const std::vector<Input>& inputs, const BatchOptions& options, const Job& job,
              const std::function<void(bool failed)>& finish) {
  // Tips are read nearly in order, since a set within a zip must keep all that lies between them.
  const std::size_t lead = 4 * static_cast<std::size_t>(options.jobs);
  MemoryBudget budget;
  std::atomic<bool> failed = false;
  std::mutex mutex;  // Guards all below.
  std::condition_variable moved;
  std::vector<Printer> printers(inputs.size());
  std::size_t started = 0;
  std::size_t finished = 0;
  std::size_t oldest = 0;  // The first that has not finished.
  std::size_t head = 0;    // The next to print.
  Exit highest = Exit::kDone;
  Progress progress("files");

  const auto print = [&] {
    for (; head < oldest; ++head) {
      try {
        highest = std::max(highest, std::exchange(printers[head], {})());
      } catch (...) {
        highest = std::max(highest, FailurePrinter(inputs[head].path, options.json)());
      }
      NoteExit(highest);
    }
  };
  const auto work = [&] {
    for (std::unique_lock lock(mutex); started < inputs.size();) {
      const std::size_t i = started++;
      moved.wait(lock, [&] { return !inputs[i].set || i < oldest + lead; });
      lock.unlock();
      Printer printer = RunJob(job, inputs[i], budget, options.json, failed);
      lock.lock();
      printers[i] = std::move(printer);
      while (oldest < inputs.size() && printers[oldest]) ++oldest;
      const bool is_last = ++finished == inputs.size();
      if (!finish) print();
      moved.notify_all();
      if (!is_last) progress.Update(finished, inputs.size());
    }
  };
  std::vector<std::thread> others;
  try {
    while (others.size() + 1 < std::min<std::size_t>(options.jobs, inputs.size())) {
      others.emplace_back(work);
    }
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): fewer threads will do.
  }
  work();
  for (std::thread& thread : others) thread.join();
  if (finish) finish(failed);
  print();
  return highest;
}

}  // namespace tsbm::cli
