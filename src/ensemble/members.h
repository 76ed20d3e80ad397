// The models that make up an ensemble.
#pragma once

#include <memory>
#include <vector>

#include "core/learner.h"

namespace multinst {

using Members = std::vector<std::shared_ptr<const Model>>;

// Adds the field "trees" if every member is one tree, and otherwise "members". A list of its own
// for each of a hundred stumps would take longer to hand to R than the stumps take to fit.
void save_members(const Members& members, Record& saved);
Members load_members(const Record& saved);

// Replaces each row of summed votes by its softmax. With two classes their difference is the
// margin.
Prediction from_votes(Matrix votes);

}  // namespace multinst
