// Finds the wild values of each feature: a slip of the finger, or a code such as -999.
#pragma once

#include <cstddef>
#include <vector>

#include "bags/recipe.h"
#include "core/table.h"
#include "runtime/runtime.h"

namespace multinst {

// The bulk of a feature starts as nearly all of its distinct values, and takes in every value that
// lies within a few times its width, until no more do. The values still outside are wild, unless
// they are many or the bags that hold them have other labels than the rest: those are key
// instances. A side with wild values gets a limit just beyond the bulk.
//
// Only `features` are examined. `least` and `most` have the range of every feature, and `targets`
// has the labels as numbers, with a row per bag.
Limits find_limits(const BagSet& bags, const std::vector<std::size_t>& features,
                   const std::vector<double>& least, const std::vector<double>& most,
                   const Table& targets, const Runtime& runtime);

}  // namespace multinst
