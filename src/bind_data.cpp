// Bindings for building bags and taking them apart.
#include <algorithm>
#include <cmath>
#include <vector>

#include "bind.h"

// The row and column of the first infinite value in a list of double columns, or nothing.
// [[Rcpp::export(rng = false)]]
std::vector<double> cpp_find_infinite(const Rcpp::List& columns) {
  for (R_xlen_t j = 0; j < columns.size(); ++j) {
    const Rcpp::NumericVector column = columns[j];
    const auto* found =
        std::find_if(column.begin(), column.end(), [](double x) { return std::isinf(x); });
    if (found != column.end()) {
      return {static_cast<double>(found - column.begin() + 1), static_cast<double>(j + 1)};
    }
  }
  return {};
}

// One matrix per bag from named double columns. `order` lists the rows bag by bag, from 1.
// `annotations` is empty or has one data frame per bag.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_split_bags(const Rcpp::List& columns, const Rcpp::IntegerVector& order,
                          const Rcpp::IntegerVector& sizes, SEXP levels,
                          const Rcpp::List& annotations) {
  std::vector<const double*> sources;
  for (SEXP column : columns) sources.push_back(REAL(column));
  const Rcpp::List names = Rcpp::List::create(R_NilValue, columns.names());
  Rcpp::List bags(sizes.size());
  const int* rows = order.begin();
  for (R_xlen_t b = 0; b < sizes.size(); ++b) {
    if (b % 256 == 0) Rcpp::checkUserInterrupt();
    Rcpp::NumericMatrix bag(Rcpp::no_init(sizes[b], static_cast<int>(sources.size())));
    double* target = bag.begin();
    for (const double* source : sources) {
      target = std::transform(rows, rows + sizes[b], target, [=](int i) { return source[i - 1]; });
    }
    rows += sizes[b];
    bag.attr("dimnames") = names;
    bag.attr("feature_levels") = levels;
    if (annotations.size() > 0) bag.attr("annotations") = annotations[b];
    bags[b] = bag;
  }
  return bags;
}

// The columns of one or more double matrices of equal width, end to end.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_join_bags(const Rcpp::List& bags) {
  R_xlen_t instances = 0;
  for (SEXP bag : bags) instances += Rf_nrows(bag);
  Rcpp::List columns(Rf_ncols(bags[0]));
  for (R_xlen_t j = 0; j < columns.size(); ++j) {
    Rcpp::checkUserInterrupt();
    Rcpp::NumericVector column(Rcpp::no_init(instances));
    double* target = column.begin();
    for (SEXP bag : bags) {
      const R_xlen_t size = Rf_nrows(bag);
      target = std::copy_n(REAL(bag) + j * size, size, target);
    }
    columns[j] = column;
  }
  return columns;
}
