#include "bind.h"
#include "mil/bag_forest.h"
#include "mil/node_counts.h"

using namespace multinst;

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_fit_bag_forest(const Rcpp::List& stack, const Rcpp::List& sample,
                              const Rcpp::List& params, int seed, const Rcpp::List& settings) {
  return with_runtime(settings, [&](const Runtime& runtime) {
    return to_r(fit_bag_forest(as_bag_set(stack), as_sample(sample), as_record(params),
                               Random(seed), runtime));
  });
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_predict_bag_forest(const Rcpp::List& model, const Rcpp::List& stack,
                                  const Rcpp::List& settings) {
  return with_runtime(settings, [&](const Runtime& runtime) {
    return to_r(predict_bag_forest(as_record(model), as_bag_set(stack), runtime));
  });
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_count_at_nodes(const Rcpp::List& trees, const Rcpp::List& stack,
                                       const Rcpp::List& settings) {
  return with_runtime(settings, [&](const Runtime& runtime) {
    return to_r(count_at_nodes(Trees(as_record(trees)), as_bag_set(stack), runtime));
  });
}
