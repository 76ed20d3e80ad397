#include "bind.h"
#include "linear/calibration.h"

using namespace multinst;

// list(slope, offsets) for a bags-by-scores matrix of held-out evidence.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_recalibrate(SEXP scores, const Rcpp::List& targets, const Rcpp::List& settings) {
  const Targets bags = as_targets(targets);
  return to_r(with_runtime(settings, [&](const Runtime& runtime) {
    const Calibration found = recalibrate(as_matrix(scores), bags.classes, bags.weights, runtime);
    return Record().set("slope", found.slope).set("offsets", found.offsets);
  }));
}
