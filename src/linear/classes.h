// The classes that have rows in a fit. A resample or a boosting round may lack some.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <stdexcept>
#include <vector>

#include "core/learner.h"

namespace multinst {

struct PresentClasses {
  static PresentClasses find(const Targets& targets) {
    std::vector<bool> seen(targets.class_count, false);
    for (std::size_t row = 0; row < targets.classes.size(); ++row) {
      if (targets.weights[row] > 0) seen[targets.classes[row]] = true;
    }
    PresentClasses result{targets.class_count, {}};
    for (int k = 0; k < targets.class_count; ++k) {
      if (seen[k]) result.present.push_back(k);
    }
    return result;
  }

  static PresentClasses load(const Record& saved) {
    PresentClasses result{saved.integer("class_count"), saved.integers("classes")};
    if (!result.is_sound()) throw std::invalid_argument("A model's classes are damaged.");
    return result;
  }
  void save(Record& saved) const { saved.set("class_count", total).set("classes", present); }

  bool is_sound() const {
    // No model with more classes could have been fitted, and widen() would fill the memory.
    constexpr int kMostClasses = 1 << 17;
    if (present.empty()) return total == 0;
    return total <= kMostClasses && present.front() >= 0 && present.back() < total &&
           std::adjacent_find(present.begin(), present.end(), std::greater_equal<>()) ==
               present.end();
  }

  // Each row's class as a position in `present`. Meaningless for a row of weight 0.
  std::vector<int> renumber(const Targets& targets) const {
    std::vector<int> places = targets.classes;
    for (int& k : places) {
      k = static_cast<int>(std::lower_bound(present.begin(), present.end(), k) - present.begin());
    }
    return places;
  }

  // From probabilities of the present classes to those of all. A lone class gets 1.
  Matrix widen(const Matrix& values) const {
    Matrix all(values.rows, total);
    if (present.size() == 1) {
      std::fill_n(all.column(present[0]), all.rows, 1.0);
      return all;
    }
    for (std::size_t k = 0; k < std::min(present.size(), values.cols); ++k) {
      std::copy_n(values.column(k), all.rows, all.column(present[k]));
    }
    return all;
  }

  int total = 0;
  std::vector<int> present;  // ascending
};

}  // namespace multinst
