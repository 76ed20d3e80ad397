// MIBoost: a bag's error is the share of its instances that a member gets wrong.
#pragma once

#include <vector>

#include "core/learner.h"

namespace multinst {

// `instances` has the bags of these `sizes` one after another, and `base` was prepared on it. The
// mean of the model's margins over a bag is the bag's score.
TrainerPtr prepare_bag_boost(TrainerPtr base, int rounds, const Table& instances,
                             std::vector<int> sizes);

}  // namespace multinst
