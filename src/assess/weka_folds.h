// The stratified folds that WEKA's Experimenter makes, for reproducing published tables.
#pragma once

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "core/folds.h"

namespace multinst {

// The linear congruential generator that the Java specification prescribes.
class JavaRandom {
 public:
  explicit JavaRandom(std::uint64_t seed) : state_((seed ^ kMultiplier) & kMask) {}

  std::uint64_t below(std::uint64_t n) {
    if ((n & (n - 1)) == 0) return n * next() >> 31;
    std::uint64_t draw = next();
    while (draw - draw % n + n - 1 >= (1ULL << 31)) draw = next();
    return draw % n;
  }

  void shuffle(std::vector<int>& items) {
    for (std::size_t n = items.size(); n > 1; --n) std::swap(items[n - 1], items[below(n)]);
  }

 private:
  static constexpr std::uint64_t kMultiplier = 0x5DEECE66DULL;
  static constexpr std::uint64_t kMask = (1ULL << 48) - 1;

  std::uint64_t next() {
    state_ = (state_ * kMultiplier + 11) & kMask;
    return state_ >> 17;
  }

  std::uint64_t state_;
};

// Rows count from 1.
struct Fold {
  std::vector<int> train, test;
};

inline std::vector<Fold> weka_folds(const std::vector<int>& classes, std::size_t count, int seed) {
  JavaRandom random(seed);
  std::vector<int> rows(classes.size());
  std::iota(rows.begin(), rows.end(), 1);
  random.shuffle(rows);
  gather_classes(rows, [&](int row) { return classes[row - 1]; });
  std::vector<Fold> folds(count);
  for (std::size_t i = 0; i < rows.size(); ++i) folds[i % count].test.push_back(rows[i]);
  for (Fold& fold : folds) {
    for (const Fold& other : folds) {
      if (&other != &fold)
        fold.train.insert(fold.train.end(), other.test.begin(), other.test.end());
    }
    random.shuffle(fold.train);
  }
  return folds;
}

}  // namespace multinst
