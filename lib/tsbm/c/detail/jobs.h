// The caller's job system, which may fail or be interrupted while its jobs are running.
#pragma once

#include "tsbm/base/executor.h"
#include "tsbm/tsbm.h"

namespace tsbm::detail::c {

/// Returns once every job has run exactly once, whatever `run_jobs` does. If the job system says
/// that it failed and `may_fail` is set, throws CallbackFailure instead, once no job is running.
void RunJobs(tsbm_run_jobs run_jobs, void* user, int count, const Executor::Job& job,
             bool may_fail);

}  // namespace tsbm::detail::c
