#include "runtime/runtime.h"

#include <RcppParallel.h>

#include <algorithm>
#include <exception>
#include <utility>

namespace multinst {
namespace {

constexpr std::chrono::milliseconds kCheckInterval{50};
constexpr std::chrono::milliseconds kLongestUnchecked{400};
// Waking a second thread costs some 15 microseconds, so shorter loops stay on one.
constexpr double kLeastParallelNanoseconds = 6e4;
constexpr double kLeastRangeNanoseconds = 1.5e4;
constexpr double kMostRangeNanoseconds = 2e6;
constexpr double kRangesPerLoop = 64;

struct Cancelled : std::exception {};

}  // namespace

// Each thread pulls indices from one counter. The exception is kept here because RcppParallel's
// tinythread backend would swallow it.
class Runtime::Loop : public RcppParallel::Worker {
 public:
  Loop(const Runtime& runtime, std::size_t count, const Task& task)
      : runtime_(runtime), count_(count), task_(task) {}

  void operator()(std::size_t, std::size_t) override {
    try {
      // When the main thread has no task, nothing checks for interrupts, so the workers return
      // from time to time and are started again.
      do {
        const std::size_t index = next_++;
        if (index >= count_) return;
        runtime_.poll();
        task_(index);
      } while (runtime_.is_main_thread() ||
               !runtime_.interrupt_check_is_overdue(kLongestUnchecked));
    } catch (...) {
      if (!runtime_.cancelled_.exchange(true)) failure_ = std::current_exception();
    }
  }

  bool finished() const { return next_ >= count_; }
  const std::exception_ptr& failure() const { return failure_; }

 private:
  const Runtime& runtime_;
  std::size_t count_;
  const Task& task_;
  std::atomic<std::size_t> next_{0};
  std::exception_ptr failure_;
};

Runtime::Runtime(int threads, Simd simd, std::function<void()> check_interrupt)
    : threads_(threads),
      simd_(simd),
      check_interrupt_(std::move(check_interrupt)),
      main_thread_(std::this_thread::get_id()),
      last_check_(Clock::now()) {}

void Runtime::parallel_for(std::size_t count, const Task& task) const {
  if (threads_ == 1 || count < 2 || in_loop_) {
    for (std::size_t index = 0; index < count; ++index) {
      poll();
      task(index);
    }
    return;
  }
  Loop loop(*this, count, task);
  const std::size_t workers = std::min(count, static_cast<std::size_t>(threads_));
  while (!loop.finished()) {
    poll();
    in_loop_ = true;
    RcppParallel::parallelFor(0, workers, loop, 1, threads_);
    in_loop_ = false;
    cancelled_ = false;
    if (loop.failure()) std::rethrow_exception(loop.failure());
  }
}

void Runtime::parallel_ranges(std::size_t count, double cost, const RangeTask& task) const {
  if (count == 0) return;
  const double total = static_cast<double>(count) * cost;
  if (total < kLeastParallelNanoseconds) {
    task(0, count);
    return;
  }
  const double span =
      std::clamp(total / kRangesPerLoop, kLeastRangeNanoseconds, kMostRangeNanoseconds);
  const auto length = static_cast<std::size_t>(std::max(1.0, span / cost));
  parallel_for((count + length - 1) / length, [&](std::size_t range) {
    task(range * length, std::min(count, (range + 1) * length));
  });
}

bool Runtime::interrupt_check_is_overdue(Clock::duration patience) const {
  return Clock::now() - last_check_.load() > patience;
}

void Runtime::poll() const {
  if (cancelled_) throw Cancelled();
  if (is_main_thread() && interrupt_check_is_overdue(kCheckInterval)) {
    last_check_ = Clock::now();
    check_interrupt_();
  }
}

void Runtime::warn(const std::string& message) const {
  const std::lock_guard<std::mutex> lock(mutex_);
  warnings_.insert(message);
}

std::set<std::string> Runtime::warnings() const {
  const std::lock_guard<std::mutex> lock(mutex_);
  return warnings_;
}

}  // namespace multinst
