// Extremely randomised trees on whole bags. A node asks whether the share of a bag's instances with
// a feature above some level exceeds some ratio.
//
// Each feature gets kShareLevels random levels, for all the trees, and every bag's share above each
// level is counted once. The trees then grow on that table and never touch an instance.
#pragma once

#include <cstddef>
#include <functional>

#include "core/learner.h"

namespace multinst {

// Column feature * kShareLevels + i of the saved "trees" is the share above levels(i, feature), as
// a byte: 0 for no instance, 255 for all, and the shares between in 254 equal steps.
constexpr std::size_t kShareLevels = 32;

// Bags that come a block at a time. for_each(visit) calls visit() with each block in turn, on the
// calling thread. A block is valid during its visit only.
struct BagBlocks {
  using Visitor = std::function<void(const BagSet&)>;

  std::size_t bags;
  std::size_t features;
  std::function<void(const Visitor&)> for_each;
};

// `targets` has a row per bag. The model has "trees", "levels" and, if asked for, "out_of_bag".
Record fit_bag_forest(const BagBlocks& bags, const Targets& targets, const Record& params,
                      Random random, const Runtime& runtime);

Prediction predict_bag_forest(const Record& model, const BagBlocks& bags, const Runtime& runtime);

}  // namespace multinst
