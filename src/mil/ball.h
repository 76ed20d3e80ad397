// The optimal ball of Auer and Ortner, boosted by AdaBoost.
#pragma once

#include "core/learner.h"

namespace multinst {

// `distances` has a row per bag and a column per candidate centre, and must outlive the trainer.
// Each of at most `rounds` balls is a stump that says 1 up to the radius and 0 beyond.
TrainerPtr prepare_balls(const Table& distances, int rounds, const Runtime& runtime);

}  // namespace multinst
