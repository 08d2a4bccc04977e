// How the library uses more than one thread. It starts none unless asked.
#pragma once

#include <functional>

namespace tsbm {

/// The caller's job system. The default one does everything on the calling thread.
struct Executor {
  using Job = std::function<void(int index)>;

  /// The most jobs that are worth running at once.
  int workers = 1;
  /// Calls `job` once with each index from 0 to count - 1, on any threads and in any order, and
  /// returns when all are done. `count` is at most `workers`. No job waits for another.
  std::function<void(int count, const Job& job)> run = {};

  void Run(int count, const Job& job) const {
    if (run && count > 1) return run(count, job);
    for (int index = 0; index < count; ++index) job(index);
  }
};

/// An executor with up to `workers` - 1 threads of its own, which live as long as its copies. The
/// caller runs job 0. Where the system has fewer threads to give, there are fewer workers; built
/// without exceptions, std::thread ends the program then.
Executor StartThreads(int workers);

}  // namespace tsbm
