#include "runtime/runtime.h"

#include <RcppParallel.h>
#if RCPP_PARALLEL_USE_TBB
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>
#endif

#include <algorithm>
#include <cstdlib>
#include <exception>
#include <map>
#include <string_view>
#include <utility>

#include "runtime/team.h"

namespace multinst {
namespace {

constexpr std::chrono::milliseconds kCheckInterval{50};
constexpr std::chrono::milliseconds kLongestUnchecked{400};
constexpr std::chrono::milliseconds kLongestBusyWait{3};
constexpr std::chrono::microseconds kNap{200};
constexpr double kRangesPerLoop = 64;
constexpr double kMostRangeNanoseconds = 2e6;
// Waking a thread takes tens of microseconds, and handing work to one that stands by about one.
// A loop is divided only if it makes a few ranges of this length.
constexpr double kLeastRangeNanoseconds = 1.5e4;
constexpr double kLeastTeamRangeNanoseconds = 2.5e3;
constexpr double kLeastRanges = 4;

struct Cancelled : std::exception {};

#if RCPP_PARALLEL_USE_TBB
bool uses_tbb() {
  const char* backend = std::getenv("RCPP_PARALLEL_BACKEND");
  return backend == nullptr || std::string_view(backend) != "tinythread";
}

// RcppParallel makes a TBB arena for every loop, and a worker must visit each before it is freed.
// After many short loops the workers would be busy with those, and long loops would run on one
// thread. So the arenas are kept, and never destroyed, as TBB may be unloaded first.
tbb::task_arena& arena_for(int threads) {
  static auto* const arenas = new std::map<int, tbb::task_arena>();
  return arenas->try_emplace(threads, threads).first->second;
}
#endif

// Calls work(slots) from up to `count` threads, whose slots add up to `count`. It must not throw:
// RcppParallel's tinythread backend would swallow the exception.
template <class Work>
void run_on_threads(std::size_t count, int threads, const Work& work) {
#if RCPP_PARALLEL_USE_TBB
  if (uses_tbb()) {
    const auto take_slot = [&](std::size_t) { work(1); };
    return arena_for(threads).execute([&] { tbb::parallel_for(std::size_t{0}, count, take_slot); });
  }
#endif
  struct Worker : RcppParallel::Worker {
    explicit Worker(const Work& work) : work(work) {}
    void operator()(std::size_t begin, std::size_t end) override { work(end - begin); }
    const Work& work;
  } worker(work);
  RcppParallel::parallelFor(0, count, worker, 1, threads);
}

}  // namespace

// Each thread pulls indices from one counter.
class Runtime::Loop {
 public:
  Loop(const Runtime& runtime, std::size_t count, const Task& task)
      : runtime_(runtime), count_(count), task_(task) {}

  void work() {
    const bool is_main = runtime_.is_main_thread();
    if (is_main) has_main_thread_ = true;
    ++working_;
    guard([&] {
      // Only the main thread can check for interrupts. The tinythread backend leaves it out of the
      // loop, so there the workers return from time to time and are started again.
      do {
        const std::size_t index = next_++;
        if (index >= count_) return;
        runtime_.poll();
        task_(index);
      } while (has_main_thread_ || !runtime_.interrupt_check_is_overdue(kLongestUnchecked));
    });
    --working_;
    if (is_main) wait_for_workers();
  }

  bool finished() const { return next_ >= count_; }
  const std::exception_ptr& failure() const { return failure_; }

 private:
  // Keeps the first exception, and has the other threads stop.
  template <class Step>
  void guard(const Step& step) {
    try {
      step();
    } catch (...) {
      if (!runtime_.cancelled_.exchange(true)) failure_ = std::current_exception();
    }
  }

  // Their last tasks may be long, so the checks for interrupts go on.
  void wait_for_workers() {
    const Clock::time_point started = Clock::now();
    while (working_ > 0) {
      if (Clock::now() - started < kLongestBusyWait) {
        std::this_thread::yield();
      } else {
        guard([&] { runtime_.poll(); });
        std::this_thread::sleep_for(kNap);
      }
    }
  }

  const Runtime& runtime_;
  std::size_t count_;
  const Task& task_;
  std::atomic<std::size_t> next_{0};
  std::atomic<int> working_{0};
  std::atomic<bool> has_main_thread_{false};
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
    if (team_ != nullptr) {
      team_->share([&] { loop.work(); });
    } else {
      run_on_threads(workers, threads_, [&](std::size_t) { loop.work(); });
    }
    in_loop_ = false;
    cancelled_ = false;
    if (loop.failure()) std::rethrow_exception(loop.failure());
  }
}

void Runtime::parallel_ranges(std::size_t count, double cost, const RangeTask& task) const {
  if (count == 0) return;
  const double total = static_cast<double>(count) * cost;
  const bool is_alone = threads_ == 1 || in_loop_;
  const double least =
      team_ != nullptr && !is_alone ? kLeastTeamRangeNanoseconds : kLeastRangeNanoseconds;
  if (total < kLeastRanges * least) {
    task(0, count);
    return;
  }
  // About four ranges for each thread even out the load, and more are worth having once they are
  // long enough to hide their set-up.
  const double few = std::min(total / (kLeastRanges * threads_), kLeastRangeNanoseconds);
  const double span =
      std::clamp(total / kRangesPerLoop, std::max(few, least), kMostRangeNanoseconds);
  const auto length = static_cast<std::size_t>(std::max(1.0, span / cost));
  parallel_for((count + length - 1) / length, [&](std::size_t range) {
    task(range * length, std::min(count, (range + 1) * length));
  });
}

void Runtime::with_threads_ready(const std::function<void()>& body) const {
  if (threads_ == 1 || in_loop_ || team_ != nullptr) return body();
  Team team;
  std::exception_ptr failure;
  bool has_run = false;
  std::atomic<std::size_t> taken{0};
  const auto slots = static_cast<std::size_t>(threads_);
  run_on_threads(slots, threads_, [&](std::size_t own) {
    if (!is_main_thread()) {
      // The tinythread backend leaves the main thread out, and then there is no team.
      if ((taken += own) == slots) team.dismiss();
      team.serve();
    } else if (!std::exchange(has_run, true)) {
      team_ = &team;
      try {
        body();
      } catch (...) {
        failure = std::current_exception();
      }
      team_ = nullptr;
      team.dismiss();
    }
  });
  if (failure) std::rethrow_exception(failure);
  if (!has_run) body();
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
