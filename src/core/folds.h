// Inner folds of a base learner.
#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "core/learner.h"

namespace multinst {

// Brings each class together by swaps. The order that they leave decides the folds.
template <class ClassOf>
void gather_classes(std::vector<int>& items, ClassOf class_of) {
  for (std::size_t cursor = 1; cursor < items.size(); ++cursor) {
    const int wanted = class_of(items[cursor - 1]);
    for (std::size_t i = cursor; i < items.size(); ++i) {
      if (class_of(items[i]) == wanted) std::swap(items[i], items[cursor++]);
    }
  }
}

// Each row's fold, from 0. Whole groups are dealt out class by class, and nothing is random. A
// group counts under the class of its first row.
inline std::vector<int> deal_folds(const Targets& targets, int count) {
  std::vector<int> groups, classes;
  for (std::size_t row = 0; row < targets.groups.size(); ++row) {
    const auto group = static_cast<std::size_t>(targets.groups[row]);
    if (group >= classes.size()) classes.resize(group + 1, -1);
    if (classes[group] >= 0) continue;
    classes[group] = targets.classes[row];
    groups.push_back(targets.groups[row]);
  }
  gather_classes(groups, [&](int group) { return classes[group]; });
  std::vector<int> by_group(classes.size()), folds;
  for (std::size_t i = 0; i < groups.size(); ++i) by_group[groups[i]] = static_cast<int>(i % count);
  folds.reserve(targets.groups.size());
  for (const int group : targets.groups) folds.push_back(by_group[group]);
  return folds;
}

}  // namespace multinst
