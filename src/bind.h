// Conversions between R's values and the core's types, shared by the bind_*.cpp files.
#pragma once

#include <Rcpp/Lightest>

#include <cstddef>
#include <type_traits>
#include <vector>

#include "core/learner.h"
#include "core/record.h"
#include "core/table.h"
#include "runtime/runtime.h"

namespace multinst {

// A view of a double matrix. A matrix with the attribute "columns" stands for x[, columns], where
// NA is a column that is not there (see new_table() in R).
Table as_table(SEXP x);

// A view of a block (see R/stack.R).
BagSet as_bag_set(const Rcpp::List& stack);

// R's indices or factor codes, counted from 0.
std::vector<int> from_zero(SEXP indices);
std::vector<std::size_t> as_places(SEXP indices);

// An R matrix whose numbers are not yet set.
Rcpp::NumericMatrix allocate_matrix(std::size_t rows, std::size_t cols);

// From new_targets() in R.
Targets as_targets(const Rcpp::List& targets);

Matrix as_matrix(SEXP x);
Record as_record(SEXP list);
Record::Foreign as_foreign(SEXP value);

Rcpp::List to_r(const Record& record);
SEXP to_r(const Record::Foreign& foreign);
Rcpp::NumericMatrix to_r(const Matrix& matrix);
// list(values, margin), with a NULL margin if there is none.
Rcpp::List to_r(const Prediction& prediction);

// One of the package's own R functions.
Rcpp::Function package_function(const char* name);

// From runtime() in R.
Runtime as_runtime(const Rcpp::List& settings);
void raise_warnings(const Runtime& runtime);

// Returns body(runtime), after raising the warnings that it left.
template <class Body>
std::invoke_result_t<Body, const Runtime&> with_runtime(const Rcpp::List& settings, Body body) {
  const Runtime runtime = as_runtime(settings);
  auto result = body(runtime);
  raise_warnings(runtime);
  return result;
}

// The same for a fit of many short loops, which gets the threads ready. The body must not call R.
template <class Body>
std::invoke_result_t<Body, const Runtime&> with_ready_runtime(const Rcpp::List& settings,
                                                              Body body) {
  return with_runtime(settings, [&](const Runtime& runtime) {
    std::invoke_result_t<Body, const Runtime&> result;
    runtime.with_threads_ready([&] { result = body(runtime); });
    return result;
  });
}

// What a bag learner's binding gets from R.
struct BagProblem {
  BagProblem(const Rcpp::List& stack, const Rcpp::List& targets, SEXP params)
      : bags(as_bag_set(stack)), targets(as_targets(targets)), params(as_record(params)) {}

  BagSet bags;
  Targets targets;
  Record params;
};

}  // namespace multinst
