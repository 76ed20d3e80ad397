#pragma once

#include "core/table.h"
#include "runtime/runtime.h"
#include "tree/tree.h"

namespace multinst {

// TLC's table, bags by nodes: how many of a bag's instances pass through each node of the trees.
Matrix count_at_nodes(const Trees& trees, const BagSet& bags, const Runtime& runtime);

}  // namespace multinst
