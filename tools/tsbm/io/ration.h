// Keeps the memory of parallel jobs bounded, however many threads meet however large images.
#pragma once

#include <condition_variable>
#include <cstddef>
#include <mutex>

namespace tsbm::cli {

/// What the jobs share. One job at a time may go beyond it, and that job never waits: so there is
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

}  // namespace tsbm::cli
