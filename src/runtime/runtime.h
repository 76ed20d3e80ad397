// What a computation may use of its surroundings: threads, SIMD, interrupts and warnings.
#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <functional>
#include <mutex>
#include <set>
#include <string>
#include <thread>

#include "runtime/simd.h"

namespace multinst {

class Team;

// One Runtime serves one call from R. Every member function is safe on any thread.
class Runtime {
 public:
  using Task = std::function<void(std::size_t)>;
  using RangeTask = std::function<void(std::size_t, std::size_t)>;

  // `check_interrupt` throws if the user wants to stop. It runs on the constructing thread only.
  Runtime(int threads, Simd simd, std::function<void()> check_interrupt);

  int threads() const { return threads_; }
  Simd simd() const { return simd_; }
  bool is_main_thread() const { return std::this_thread::get_id() == main_thread_; }

  // Calls task(i) for each i below count, in any order and on any thread, and rethrows the first
  // exception. A loop inside another loop's task runs inline.
  void parallel_for(std::size_t count, const Task& task) const;

  // Calls task(begin, end) on consecutive ranges that cover [0, count). `cost` is a rough time per
  // item in nanoseconds: it sizes the ranges, and a short loop runs inline. An item's result
  // must not depend on which range it falls in.
  void parallel_ranges(std::size_t count, double cost, const RangeTask& task) const;

  // Calls body() on this thread while the others stand by, so that its loops can be much shorter
  // and still be shared. For a fit of many quick steps. It costs some 20 microseconds. The body
  // must not call R's C API in a way that could jump out of it.
  void with_threads_ready(const std::function<void()>& body) const;

  // Throws if the user has interrupted or another task has failed. It costs about 30 ns; call it
  // at least every few milliseconds in a long loop.
  void poll() const;

  // Reports an iteration cap that was reached, or the like. R raises each distinct message once,
  // as a warning that the fit records.
  void warn(const std::string& message) const;
  std::set<std::string> warnings() const;

 private:
  using Clock = std::chrono::steady_clock;
  class Loop;

  bool interrupt_check_is_overdue(Clock::duration patience) const;

  int threads_;
  Simd simd_;
  std::function<void()> check_interrupt_;
  std::thread::id main_thread_;
  mutable std::atomic<Clock::time_point> last_check_;
  mutable std::atomic<bool> in_loop_{false};
  mutable std::atomic<bool> cancelled_{false};
  mutable Team* team_ = nullptr;  // changes only outside loops
  mutable std::mutex mutex_;
  mutable std::set<std::string> warnings_;
};

}  // namespace multinst
