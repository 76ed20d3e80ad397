#include "assess/batch.h"

#include <atomic>
#include <chrono>

#include "runtime/memory.h"

namespace multinst {
namespace {

// Some rows of a table, as a table that owns its numbers.
struct RowCopy {
  RowCopy(const Table& x, const RowChoice& rows, const Runtime& runtime)
      : values(rows.size() * x.cols()), table(values.data(), rows.size(), x.cols()) {
    rows.copy(x, runtime, values.data());
  }

  AlignedVector<double> values;
  Table table;
};

FoldOutcome run_fold(const Record& learner, const Table& x, const FoldJob& job,
                     const Runtime& runtime) {
  using Clock = std::chrono::steady_clock;
  using Seconds = std::chrono::duration<double>;
  const Clock::time_point started = Clock::now();
  const ModelPtr model = prepare(learner, RowCopy(x, job.train, runtime).table, runtime)
                             ->fit(job.targets, Random(job.seed), runtime);
  const Clock::time_point trained = Clock::now();
  return {model->predict(RowCopy(x, job.test, runtime).table, runtime),
          Seconds(trained - started).count(), Seconds(Clock::now() - trained).count(),
          runtime.warnings()};
}

}  // namespace

std::vector<FoldOutcome> run_batch(const Record& learner, const Table& x,
                                   const std::vector<FoldJob>& jobs, const Runtime& runtime,
                                   const std::function<void(std::size_t)>& report) {
  std::vector<FoldOutcome> outcomes(jobs.size());
  std::atomic<std::size_t> unreported{0};
  // Only a trainer knows whether the learner calls R, so one is made for a table of one cell.
  const bool is_thread_safe = prepare(learner, x.slice(0, 1, 0, 1), runtime)->is_thread_safe();
  const bool side_by_side =
      is_thread_safe && jobs.size() >= 2 * static_cast<std::size_t>(runtime.threads());
  const auto run_job = [&](std::size_t i) {
    // A runtime of its own keeps each fold's warnings apart.
    const Runtime own(side_by_side ? 1 : runtime.threads(), runtime.simd(),
                      [&] { runtime.poll(); });
    const auto run = [&] { outcomes[i] = run_fold(learner, x, jobs[i], own); };
    if (is_thread_safe) {
      own.with_threads_ready(run);
    } else {
      run();
    }
    ++unreported;
    if (runtime.is_main_thread()) report(unreported.exchange(0));
  };
  if (side_by_side) {
    runtime.parallel_for(jobs.size(), run_job);
  } else {
    for (std::size_t i = 0; i < jobs.size(); ++i) run_job(i);
  }
  if (unreported > 0) report(unreported);
  return outcomes;
}

}  // namespace multinst
