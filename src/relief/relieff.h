// ReliefF-MI: how much more a feature differs between near bags of different classes than between
// near bags of one class.
#pragma once

#include <cstddef>
#include <vector>

#include "core/learner.h"
#include "core/table.h"
#include "distance/hausdorff.h"
#include "runtime/runtime.h"

namespace multinst {

// A weight for each column of `bags`, which must be scaled so that an absolute difference is
// Relief's diff. `sample` has a class and a weight for each bag. `sampled` are the bags whose
// neighbours are looked up, in increasing order. It stores a bags-by-sampled table of distances.
std::vector<double> relieff(const BagSet& bags, const Sample& sample,
                            const std::vector<int>& sampled, BagDistance method,
                            std::size_t neighbors, const Runtime& runtime);

}  // namespace multinst
