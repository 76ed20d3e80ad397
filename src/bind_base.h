#pragma once

#include <vector>

#include "bind.h"

namespace multinst {

// Fits a trainer that was prepared on `x`. Returns one saved model, or one for each value of `path`
// if that is not empty.
Rcpp::List fit_and_save(const Trainer& trainer, const Table& x, const Targets& targets,
                        const std::vector<double>& path, int seed, const Runtime& runtime);

}  // namespace multinst
