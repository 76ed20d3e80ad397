#include <cstddef>
#include <vector>

#include "bags/limits.h"
#include "bags/recipe.h"
#include "bags/stack.h"
#include "bags/summary.h"
#include "bind.h"
#include "core/rows.h"
#include "runtime/weka_folds.h"

using namespace multinst;

namespace {

// R keeps one copy of each string, so equal names in one encoding are equal pointers.
bool is_regular(SEXP bag, SEXP features) {
  if (TYPEOF(bag) != REALSXP || !Rf_isMatrix(bag) || Rf_nrows(bag) == 0) return false;
  if (Rf_xlength(Rf_getAttrib(bag, Rf_install("feature_levels"))) > 0) return false;
  SEXP names = Rf_getAttrib(bag, R_DimNamesSymbol);
  if (!Rf_isNull(names)) names = VECTOR_ELT(names, 1);
  if (Rf_xlength(names) != Rf_xlength(features)) return false;
  for (R_xlen_t i = 0; names != features && i < Rf_xlength(names); ++i) {
    if (STRING_ELT(names, i) != STRING_ELT(features, i)) return false;
  }
  return true;
}

}  // namespace

// The bags that are not simply double matrices with these column names.
// [[Rcpp::export(rng = false)]]
std::vector<int> cpp_irregular_bags(const Rcpp::List& bags, SEXP features) {
  std::vector<int> irregular;
  for (int bag = 0; bag < bags.size(); ++bag) {
    if (!is_regular(VECTOR_ELT(bags, bag), features)) irregular.push_back(bag + 1);
  }
  return irregular;
}

// rbind() of double matrices of one width, none of them empty.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_bind_bags(const Rcpp::List& bags, SEXP features, const Rcpp::List& settings) {
  std::vector<BagValues> parts;
  std::vector<int> sizes;
  std::size_t rows = 0;
  for (SEXP bag : bags) {
    const std::size_t size = sizes.emplace_back(Rf_nrows(bag));
    parts.push_back({REAL(bag), size});
    rows += size;
  }
  Rcpp::NumericMatrix values = allocate_matrix(rows, Rf_xlength(features));
  values.attr("dimnames") = Rcpp::List::create(R_NilValue, features);
  const bool is_finite = stack_bags(parts, values.ncol(), as_runtime(settings), values.begin());
  return to_r(
      Record().set("sizes", sizes).set("finite", int{is_finite}).set("values", as_foreign(values)));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_column_moments(const Rcpp::List& stack, bool with_sd,
                              const std::vector<double>& lower, const std::vector<double>& upper,
                              const Rcpp::List& settings) {
  const Moments moments =
      column_moments(as_bag_set(stack), with_sd, {lower, upper}, as_runtime(settings));
  return to_r(Record()
                  .set("mean", moments.mean)
                  .set("sd", moments.sd)
                  .set("min", moments.min)
                  .set("max", moments.max));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_find_limits(const Rcpp::List& stack, SEXP features, const std::vector<double>& least,
                           const std::vector<double>& most, SEXP targets,
                           const Rcpp::List& settings) {
  const Limits limits = find_limits(as_bag_set(stack), as_places(features), least, most,
                                    as_table(targets), as_runtime(settings));
  return to_r(Record().set("lower", limits.lower).set("upper", limits.upper));
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_apply_recipe(const Rcpp::List& stack, const Rcpp::List& recipe,
                                     const Rcpp::List& settings) {
  const BagSet bags = as_bag_set(stack);
  SEXP names = recipe["names"];
  Rcpp::NumericMatrix values = allocate_matrix(bags.offsets().back(), Rf_xlength(names));
  values.attr("dimnames") = Rcpp::List::create(R_NilValue, names);
  apply_recipe(bags, as_record(recipe), values.ncol(), as_runtime(settings), values.begin());
  return values;
}

// The instances of a stack's bags as one matrix. Much quicker than R's indexing by row.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_gather_instances(const Rcpp::List& stack, SEXP columns,
                                         const Rcpp::List& settings) {
  const BagSet bags = as_bag_set(stack);
  const RowChoice rows(bags.rows());
  Rcpp::NumericMatrix values = allocate_matrix(rows.size(), Rf_xlength(columns));
  rows.copy(bags.table.select(as_places(columns)), as_runtime(settings), values.begin());
  return values;
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_summarise_bags(const Rcpp::List& stack,
                                       const std::vector<double>& statistics,
                                       const Rcpp::List& settings) {
  const BagSet bags = as_bag_set(stack);
  Rcpp::NumericMatrix table = allocate_matrix(bags.count(), bags.features() * statistics.size());
  summarise_bags(bags, statistics, as_runtime(settings), table.begin());
  return table;
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_weka_folds(const std::vector<int>& classes, int count, int seed) {
  Record::Records folds;
  for (const Fold& fold : weka_folds(classes, count, seed)) {
    folds.push_back(Record().set("train", fold.train).set("test", fold.test));
  }
  return to_r(Record().set("folds", folds))[0];
}
