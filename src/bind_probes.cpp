// Bindings through which the tests reach parts of the core that no learner shows on their own.
#include <atomic>
#include <chrono>
#include <cstddef>
#include <thread>
#include <utility>
#include <vector>

#include "algebra/symmetric_eigen.h"
#include "bind.h"

using namespace multinst;

// Runs a loop whose tasks sleep, and says of each whether a worker took it.
// [[Rcpp::export(rng = false)]]
std::vector<int> cpp_tasks_on_workers(const std::vector<int>& milliseconds, bool ready,
                                      const Rcpp::List& settings) {
  const Runtime runtime = as_runtime(settings);
  std::vector<int> on_worker(milliseconds.size());
  const auto loop = [&] {
    runtime.parallel_for(milliseconds.size(), [&](std::size_t task) {
      std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds[task]));
      on_worker[task] = runtime.is_main_thread() ? 0 : 1;
    });
  };
  if (ready) {
    runtime.with_threads_ready(loop);
  } else {
    loop();
  }
  return on_worker;
}

// Runs a loop in which the main thread has nothing left to do while a worker's task never ends.
// [[Rcpp::export(rng = false)]]
void cpp_wait_for_worker(const Rcpp::List& settings) {
  const Runtime runtime = as_runtime(settings);
  std::atomic<bool> has_started{false};
  runtime.parallel_for(2, [&](std::size_t) {
    if (!runtime.is_main_thread()) has_started = true;
    while (!runtime.is_main_thread() || !has_started) {
      runtime.poll();
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
  });
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_symmetric_eigen(const Rcpp::NumericMatrix& x, const Rcpp::List& settings) {
  Eigensystem found = symmetric_eigen(as_matrix(x), as_runtime(settings));
  return to_r(Record().set("values", found.values).set("vectors", std::move(found.vectors)));
}
