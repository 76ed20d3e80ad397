// The bag learners that boost. Each returns a list of one model, which cpp_predict_base() reads.
#include <vector>

#include "bind.h"
#include "bind_base.h"
#include "mil/bag_boost.h"
#include "mil/ball.h"

using namespace multinst;

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_fit_balls(SEXP distances, const Rcpp::List& targets, int rounds, int seed,
                         const Rcpp::List& settings) {
  return with_runtime(settings, [&](const Runtime& runtime) {
    const Table x = as_table(distances);
    const TrainerPtr trainer = prepare_balls(x, rounds, runtime);
    return fit_and_save(*trainer, x, as_targets(targets), {}, seed, runtime);
  });
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_fit_bag_boost(const Rcpp::List& base, SEXP instances, const std::vector<int>& sizes,
                             const Rcpp::List& targets, int rounds, int seed,
                             const Rcpp::List& settings) {
  return with_runtime(settings, [&](const Runtime& runtime) {
    const Table x = as_table(instances);
    const TrainerPtr trainer =
        prepare_bag_boost(prepare(as_record(base), x, runtime), rounds, x, sizes);
    return fit_and_save(*trainer, x, as_targets(targets), {}, seed, runtime);
  });
}
