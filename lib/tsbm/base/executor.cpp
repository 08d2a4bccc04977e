#include "tsbm/base/executor.h"

#include <condition_variable>
#include <cstdint>
#include <memory>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

namespace tsbm {
namespace {

class Crew {
 public:
  ~Crew() {
    Post(0, nullptr);
    for (std::thread& thread : threads_) thread.join();
  }

  int Workers() const { return static_cast<int>(threads_.size()) + 1; }

  bool Hire() {
#ifdef __cpp_exceptions
    try {
#endif
      threads_.emplace_back([this, index = Workers()] { Work(index); });
#ifdef __cpp_exceptions
    } catch (const std::system_error&) {
      return false;
    }
#endif
    return true;
  }

  void Run(int count, const Executor::Job& job) {
    const std::lock_guard one_caller(turn_);
    Post(count, &job);
    // The others are waited for even if job 0 throws.
    const auto wait = [](Crew* crew) {
      std::unique_lock lock(crew->mutex_);
      crew->finished_.wait(lock, [crew] { return crew->busy_ == 0; });
    };
    const std::unique_ptr<Crew, decltype(wait)> at_exit(this, wait);
    job(0);
  }

 private:
  // No job sends everyone home.
  void Post(int count, const Executor::Job* job) {
    {
      const std::lock_guard lock(mutex_);
      job_ = job;
      count_ = count;
      busy_ = count - 1;
      ++round_;
    }
    posted_.notify_all();
  }

  void Work(int index) {
    std::unique_lock lock(mutex_);
    for (std::uint64_t seen = 0;;) {
      posted_.wait(lock, [&] { return round_ != seen; });
      seen = round_;
      const Executor::Job* job = job_;
      if (job == nullptr) return;
      if (index >= count_) continue;
      lock.unlock();
      (*job)(index);
      lock.lock();
      if (--busy_ == 0) finished_.notify_one();
    }
  }

  std::mutex turn_;
  std::mutex mutex_;
  std::condition_variable posted_;
  std::condition_variable finished_;
  const Executor::Job* job_ = nullptr;
  int count_ = 0;
  int busy_ = 0;
  std::uint64_t round_ = 0;
  std::vector<std::thread> threads_;
};

}  // namespace

Executor StartThreads(int workers) {
  if (workers <= 1) return {};
  const auto crew = std::make_shared<Crew>();
  while (crew->Workers() < workers && crew->Hire()) continue;
  return {crew->Workers(), [crew](int count, const Executor::Job& job) { crew->Run(count, job); }};
}

}  // namespace tsbm
