// Bindings for building bags and taking them apart.
#include <algorithm>
#include <cmath>
#include <vector>

#include "bind.h"

namespace {

bool is_infinite(double x) { return std::isinf(x); }

// getAttrib() expands automatic row names, but without allocating them.
bool has_rows(SEXP frame, int rows) {
  return Rf_inherits(frame, "data.frame") &&
         Rf_xlength(Rf_getAttrib(frame, R_RowNamesSymbol)) == rows;
}

bool is_finished_bag(SEXP bag, SEXP features) {
  if (TYPEOF(bag) != REALSXP || Rf_isObject(bag) || !Rf_isMatrix(bag)) return false;
  SEXP names = Rf_GetColNames(Rf_getAttrib(bag, R_DimNamesSymbol));
  SEXP annotations = Rf_getAttrib(bag, Rf_install("annotations"));
  return Rf_nrows(bag) > 0 && R_compute_identical(names, features, 0) &&
         (Rf_isNull(annotations) || has_rows(annotations, Rf_nrows(bag))) &&
         std::none_of(REAL(bag), REAL(bag) + Rf_xlength(bag), is_infinite);
}

// One bag's piece of each column, as a data frame with `size` rows.
Rcpp::List frame_of(const Rcpp::List& pieces, R_xlen_t bag, int size, SEXP frame_class) {
  Rcpp::List frame(pieces.size());
  for (R_xlen_t j = 0; j < pieces.size(); ++j) frame[j] = VECTOR_ELT(pieces[j], bag);
  frame.attr("names") = pieces.attr("names");
  frame.attr("class") = frame_class;
  frame.attr("row.names") = Rcpp::IntegerVector::create(NA_INTEGER, -size);
  return frame;
}

}  // namespace

// The positions of the bags that bags() has to convert or may have to refuse.
// [[Rcpp::export(rng = false)]]
std::vector<int> cpp_unfinished_bags(const Rcpp::List& bags, SEXP features) {
  std::vector<int> unfinished;
  for (int b = 0; b < bags.size(); ++b) {
    if (!is_finished_bag(VECTOR_ELT(bags, b), features)) unfinished.push_back(b + 1);
  }
  return unfinished;
}

// The row and column of the first infinite value in a list of double columns, or nothing.
// [[Rcpp::export(rng = false)]]
std::vector<double> cpp_find_infinite(const Rcpp::List& columns) {
  for (R_xlen_t j = 0; j < columns.size(); ++j) {
    const Rcpp::NumericVector column = columns[j];
    const auto* found = std::find_if(column.begin(), column.end(), is_infinite);
    if (found != column.end()) {
      return {static_cast<double>(found - column.begin() + 1), static_cast<double>(j + 1)};
    }
  }
  return {};
}

// One matrix per bag from named double columns. `order` lists the rows bag by bag, from 1.
// `annotations` has named columns too, each as a list of one piece per bag.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_split_bags(const Rcpp::List& columns, const Rcpp::IntegerVector& order,
                          const Rcpp::IntegerVector& sizes, SEXP levels,
                          const Rcpp::List& annotations) {
  std::vector<const double*> sources;
  for (SEXP column : columns) sources.push_back(REAL(column));
  const Rcpp::List names = Rcpp::List::create(R_NilValue, columns.names());
  const Rcpp::CharacterVector frame_class("data.frame");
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
    if (annotations.size() > 0) {
      bag.attr("annotations") = frame_of(annotations, b, sizes[b], frame_class);
    }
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
