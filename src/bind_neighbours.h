// What the bindings that measure distances between bags share.
#pragma once

#include <string>

#include "distance/hausdorff.h"

namespace multinst {

BagDistance as_bag_distance(const std::string& name);

}  // namespace multinst
