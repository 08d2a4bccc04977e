// Many inputs on many threads, with output that does not depend on how many.
#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <string>
#include <vector>

#include "inputs/operands.h"
#include "inputs/options.h"

namespace tsbm::cli {

/// The memory that jobs share. One at a time may go beyond it, and never waits: so there is
/// always progress, and the peak is the budget plus the largest job.
struct MemoryBudget {
  std::size_t left = std::size_t{512} << 20;
  bool overdrawn = false;
  std::mutex mutex;
  std::condition_variable returned;
};

/// One job's share, given back when the job ends.
class Ration {
 public:
  explicit Ration(MemoryBudget& budget) : budget_(budget) {}
  Ration(const Ration&) = delete;
  Ration& operator=(const Ration&) = delete;

  ~Ration() {
    const std::lock_guard lock(budget_.mutex);
    budget_.left += held_;
    if (overdraws_) budget_.overdrawn = false;
    budget_.returned.notify_all();
  }

  /// Waits until the job may allocate this much more.
  void Take(std::size_t bytes) {
    if (overdraws_) return;
    std::unique_lock lock(budget_.mutex);
    budget_.returned.wait(lock, [&] { return bytes <= budget_.left || !budget_.overdrawn; });
    if (bytes <= budget_.left) {
      budget_.left -= bytes;
      held_ += bytes;
    } else {
      overdraws_ = budget_.overdrawn = true;
    }
  }

 private:
  MemoryBudget& budget_;
  std::size_t held_ = 0;
  bool overdraws_ = false;
};

/// Prints one input's result. These run one at a time and in the order of the inputs, and many may
/// be waiting: with more than one thread, they should not hold a mask.
using Printer = std::function<Exit()>;
/// Does one input's work, on any thread, and prints nothing.
using Job = std::function<Printer(const Input&, Ration&)>;

struct BatchOptions {
  int jobs = 1;
  bool json = false;
};

/// The options that the commands for masks have in common. Each offers those that it uses.
struct MaskOptions : BatchOptions {
  std::string output;
  bool force = false;
  ImportFlags import;
};

/// What a job or its printer throws is reported and stops no other. Returns the highest status.
/// With `finish`, nothing is printed until every job has ended and `finish` has returned. It is
/// told whether any job failed, and what it throws ends the batch.
Exit RunBatch(const std::vector<Input>& inputs, const BatchOptions& options, const Job& job,
              const std::function<void(bool failed)>& finish = {});

}  // namespace tsbm::cli
