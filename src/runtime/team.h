// Threads that stand by between short loops. RcppParallel starts each loop afresh, and with TBB a
// worker that is still leaving one loop misses the next, so back-to-back loops of under a
// millisecond would run on one thread.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <functional>
#include <mutex>
#include <thread>

namespace multinst {

// One thread leads, with share() and at last dismiss(). The others serve().
class Team {
 public:
  using Work = std::function<void()>;

  // Calls work() here and on each thread that is ready in time, and waits until all have
  // returned. It must not throw.
  void share(const Work& work) {
    work_ = &work;
    announce();
    work();
    work_ = nullptr;
    const auto is_done = [&] { return working_ == 0; };
    while (!spin_until(is_done)) sleep_until(is_done);
  }

  void dismiss() {
    dismissed_ = true;
    announce();
  }

  void serve() {
    for (std::size_t seen = 0;;) {
      const auto has_news = [&] { return round_ != seen; };
      if (!spin_until(has_news)) {
        while (!has_news()) sleep_until(has_news);
      }
      seen = round_;
      if (dismissed_) return;
      // Counted before looking, so that the leader cannot end the work's life in between.
      ++working_;
      if (const Work* work = work_) (*work)();
      --working_;
      wake_sleepers();
    }
  }

 private:
  static constexpr std::chrono::microseconds kLongestSpin{300};
  static constexpr std::chrono::milliseconds kLongestSleep{20};

  template <class Condition>
  static bool spin_until(const Condition& holds) {
    const auto end = std::chrono::steady_clock::now() + kLongestSpin;
    while (!holds()) {
      if (std::chrono::steady_clock::now() > end) return false;
      // On a busy machine the thread that we wait for may need this core.
      std::this_thread::yield();
    }
    return true;
  }

  template <class Condition>
  void sleep_until(const Condition& holds) {
    std::unique_lock<std::mutex> lock(mutex_);
    ++sleeping_;
    signal_.wait_for(lock, kLongestSleep, holds);
    --sleeping_;
  }

  void announce() {
    ++round_;
    wake_sleepers();
  }

  void wake_sleepers() {
    if (sleeping_ == 0) return;
    const std::lock_guard<std::mutex> lock(mutex_);
    signal_.notify_all();
  }

  std::atomic<const Work*> work_{nullptr};
  std::atomic<std::size_t> round_{0};
  std::atomic<int> working_{0};
  std::atomic<int> sleeping_{0};
  std::atomic<bool> dismissed_{false};
  std::mutex mutex_;
  std::condition_variable signal_;
};

}  // namespace multinst
