#include <cmath>
#include <cstddef>
#include <stdexcept>
#include <vector>

#include "bind.h"
#include "core/duplicates.h"
#include "core/rows.h"
#include "distance/nearest.h"
#include "embed/miles.h"

using namespace multinst;

namespace {

// Turns squared distances into similarities. A `sigma` of 0 leaves them as they are, and NA chooses
// the width from them.
Rcpp::List finish_table(Rcpp::NumericMatrix table, std::vector<int> columns, double sigma,
                        bool linear, const Runtime& runtime) {
  if (std::isnan(sigma)) sigma = typical_distance(as_table(table), columns, runtime);
  if (sigma > 0) to_similarities(table.begin(), Rf_xlength(table), sigma, linear, runtime);
  for (int& col : columns) ++col;
  table.attr("columns") = columns;
  return to_r(Record().set("table", as_foreign(table)).set("sigma", sigma));
}

}  // namespace

// The MILES table of some bags, with their own `chosen` instances as prototypes.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_miles_own(const Rcpp::List& stack, SEXP chosen, double sigma,
                         const Rcpp::List& settings, bool linear = false) {
  const Runtime runtime = as_runtime(settings);
  const BagSet bags = as_bag_set(stack);
  const PrototypeSearch search(bags, as_places(chosen), runtime);
  Rcpp::NumericMatrix table = allocate_matrix(bags.count(), search.width());
  search.fill(table.begin(), runtime);
  return finish_table(table, search.columns(), sigma, linear, runtime);
}

// For each row of a matrix, the first row with the same values.
// [[Rcpp::export(rng = false)]]
std::vector<int> cpp_first_equal_rows(SEXP values, const Rcpp::List& settings) {
  std::vector<int> first;
  for (const std::size_t row : first_equal_rows(as_table(values), as_runtime(settings))) {
    first.push_back(static_cast<int>(row) + 1);
  }
  return first;
}

// The table from its `squares`, which are overwritten. Prototype k is column columns[k].
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_miles_finish(const Rcpp::NumericMatrix& squares, SEXP columns, double sigma,
                            const Rcpp::List& settings, bool linear = false) {
  return finish_table(squares, from_zero(columns), sigma, linear, as_runtime(settings));
}

// The same from the squared distances of a larger set. Prototype k is column stored[columns[k]].
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_miles_slice(const Rcpp::NumericMatrix& squares, SEXP rows, SEXP stored, SEXP columns,
                           double sigma, const Rcpp::List& settings, bool linear = false) {
  const Runtime runtime = as_runtime(settings);
  Rcpp::NumericMatrix table = allocate_matrix(Rf_xlength(rows), Rf_xlength(stored));
  const Table all(squares.begin(), squares.nrow(), squares.ncol());
  RowChoice(as_places(rows)).copy(all.select(as_places(stored)), runtime, table.begin());
  return finish_table(table, from_zero(columns), sigma, linear, runtime);
}

// The table of a stack against given prototypes, with `sigma` as above but never NA.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_miles_new(const Rcpp::List& stack, SEXP prototypes, double sigma,
                                  const Rcpp::List& settings, bool linear = false) {
  const Runtime runtime = as_runtime(settings);
  const BagSet set = as_bag_set(stack);
  const Points points(as_table(prototypes), runtime);
  if (points.features() != set.features()) {
    throw std::invalid_argument("The prototypes and the bags differ in their number of features.");
  }
  if (!(sigma >= 0)) throw std::invalid_argument("'sigma' is negative or missing.");
  const PackedBags bags(set, runtime);
  Rcpp::NumericMatrix table = allocate_matrix(bags.count(), points.count());
  nearest_table(bags, points, Term::squared, runtime, table.begin());
  if (sigma > 0) to_similarities(table.begin(), Rf_xlength(table), sigma, linear, runtime);
  return table;
}
