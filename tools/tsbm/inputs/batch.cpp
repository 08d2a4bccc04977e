#include "batch.h"

#include <algorithm>
#include <chrono>
#include <system_error>
#include <thread>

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

Printer RunJob(const Job& job, const Input& input, MemoryBudget& budget, bool json) try {
  if (input.failure) throw Failure(*input.failure);
  Ration ration(budget);
  return job(input, ration);
} catch (...) {
  return FailurePrinter(input.path, json);
}

Exit RunPrinter(const Printer& printer, const Input& input, bool json) try {
  return printer();
} catch (...) {
  return FailurePrinter(input.path, json)();
}

}  // namespace

Exit RunBatch(const std::vector<Input>& inputs, const BatchOptions& options, const Job& job) {
  using Clock = std::chrono::steady_clock;
  // So many results gather before any is printed. Each may hold a file open, and 256 can be the
  // most.
  const std::size_t group = options.stages_files ? 192 : 1;
  // Tips are read nearly in order, since a set within a zip must keep all that lies between them.
  const std::size_t lead = 4 * static_cast<std::size_t>(options.jobs);
  MemoryBudget budget;
  std::mutex mutex;  // Guards all below.
  std::condition_variable moved;
  std::vector<Printer> printers(inputs.size());
  std::size_t started = 0;
  std::size_t finished = 0;
  std::size_t oldest = 0;  // The first that has not finished.
  std::size_t head = 0;    // The next to print.
  Clock::time_point last_print = Clock::now();
  Exit highest = Exit::kDone;
  Progress progress("files");

  const auto work = [&] {
    for (std::unique_lock lock(mutex); started < inputs.size();) {
      const std::size_t i = started++;
      moved.wait(lock, [&] {
        return (group == 1 || i < head + group) && (!inputs[i].set || i < oldest + lead);
      });
      lock.unlock();
      Printer printer = RunJob(job, inputs[i], budget, options.json);
      lock.lock();
      printers[i] = std::move(printer);
      while (oldest < inputs.size() && printers[oldest]) ++oldest;
      const bool is_last = ++finished == inputs.size();
      if (is_last || finished >= head + group ||
          Clock::now() > last_print + std::chrono::seconds(1)) {
        for (; head < oldest; ++head) {
          const Exit exit =
              RunPrinter(std::exchange(printers[head], {}), inputs[head], options.json);
          NoteExit(highest = std::max(highest, exit));
        }
        last_print = Clock::now();
      }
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
  return highest;
}

}  // namespace tsbm::cli
