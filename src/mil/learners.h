// Steps of bag learners that fit the base-learner contract, and so have entries in
// base_registry.cpp. Users do not see them as base learners.
#pragma once

#include "core/learner.h"

namespace multinst {

// The table has a row per bag and a column per candidate centre, and holds their distances. The
// model is a stump that says 1 up to the radius and 0 beyond.
TrainerPtr prepare_ball(const Record& params, const Table& x, const Runtime& runtime);

// The table has a row per instance, bag after bag, and `params` has the bags' "sizes". The mean of
// the model's margins over a bag is the bag's score.
TrainerPtr prepare_bag_boost(const Record& params, const Table& x, const Runtime& runtime);

}  // namespace multinst
