// Bindings for ranking features.
#include <string>
#include <vector>

#include "bind.h"
#include "bind_neighbours.h"
#include "relief/relieff.h"
#include "relief/significance.h"

using namespace multinst;

namespace {

// From relief_search() in R.
ReliefSearch as_search(const Rcpp::List& search) {
  return {from_zero(search["sampled"]), as_bag_distance(Rcpp::as<std::string>(search["distance"])),
          static_cast<std::size_t>(Rcpp::as<int>(search["neighbors"]))};
}

}  // namespace

// [[Rcpp::export(rng = false)]]
std::vector<double> cpp_relieff(const Rcpp::List& x, const Rcpp::List& targets,
                                const Rcpp::List& search, const Rcpp::List& settings) {
  return relieff(as_bag_set(x), as_targets(targets), as_search(search), as_runtime(settings));
}

// `features` numbers the feature that each column of x belongs to.
// [[Rcpp::export(rng = false)]]
std::vector<double> cpp_relief_log_p(const Rcpp::List& x, SEXP features, const Rcpp::List& targets,
                                     const Rcpp::List& search, const Rcpp::List& settings) {
  return log_p_values(as_bag_set(x), from_zero(features), as_targets(targets), as_search(search),
                      as_runtime(settings));
}
