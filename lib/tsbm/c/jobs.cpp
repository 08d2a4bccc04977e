// A batch is given to the job system as a number, not an address. A job that starts after its batch
// is over then finds nothing to do, rather than memory that has been freed.
#include "tsbm/c/detail/jobs.h"

#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <vector>

#include "tsbm/c/detail/call.h"

namespace tsbm::detail::c {
namespace {

struct JobBatch {
  const Executor::Job& job;
  std::vector<bool> begun;
  int running = 0;
  bool failed = false;
};

struct OpenBatches {
  std::mutex mutex;  // Also guards each batch.
  std::condition_variable job_ended;
  std::map<std::uintptr_t, JobBatch*> by_number;
  std::uintptr_t last_number = 0;
};

OpenBatches& TheOpenBatches() {
  static OpenBatches batches;
  return batches;
}

void RunJobOfBatch(void* number, std::int32_t index) {
  OpenBatches& open = TheOpenBatches();
  std::unique_lock lock(open.mutex);
  const auto found = open.by_number.find(reinterpret_cast<std::uintptr_t>(number));
  if (found == open.by_number.end()) return;
  JobBatch& batch = *found->second;
  if (index == TSBM_JOBS_FAILED) batch.failed = true;
  const auto place = static_cast<std::size_t>(index);
  if (place >= batch.begun.size() || batch.begun[place]) return;
  batch.begun[place] = true;
  ++batch.running;
  lock.unlock();
  batch.job(index);
  lock.lock();
  --batch.running;
  open.job_ended.notify_all();
}

/// While it lives, the batch's jobs may start. Its destructor waits for those that did.
class BatchOpening {
 public:
  explicit BatchOpening(JobBatch& batch) : batch_(batch) {
    const std::scoped_lock lock(open_.mutex);
    number_ = ++open_.last_number;
    open_.by_number[number_] = &batch;
  }
  BatchOpening(const BatchOpening&) = delete;
  BatchOpening& operator=(const BatchOpening&) = delete;
  ~BatchOpening() {
    std::unique_lock lock(open_.mutex);
    open_.by_number.erase(number_);
    open_.job_ended.wait(lock, [&] { return batch_.running == 0; });
  }

  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  void* Number() const { return reinterpret_cast<void*>(number_); }

 private:
  OpenBatches& open_ = TheOpenBatches();
  JobBatch& batch_;
  std::uintptr_t number_ = 0;
};

}  // namespace

void RunJobs(tsbm_run_jobs run_jobs, void* user, int count, const Executor::Job& job,
             [[maybe_unused]] bool may_fail) {
  JobBatch batch{job, std::vector<bool>(static_cast<std::size_t>(count))};
  {
    const BatchOpening opening(batch);
    run_jobs(user, count, RunJobOfBatch, opening.Number());
  }
#ifdef __cpp_exceptions
  if (batch.failed && may_fail) throw CallbackFailure("run_jobs gave TSBM_JOBS_FAILED");
#endif
  for (int index = 0; index < count; ++index) {
    if (!batch.begun[static_cast<std::size_t>(index)]) job(index);
  }
}

}  // namespace tsbm::detail::c
