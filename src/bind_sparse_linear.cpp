// Bindings for linear models and kernels on sparse rows, which R has already scaled.
#include <algorithm>
#include <cstddef>
#include <stdexcept>
#include <utility>
#include <vector>

#include "algebra/cholesky.h"
#include "algebra/products.h"
#include "bind_sparse.h"
#include "core/rows.h"
#include "linear/logistic.h"
#include "mil/bag_logistic.h"
#include "svm/sparse.h"

using namespace multinst;

namespace {

Rcpp::List models_to_r(const Record::Records& models) {
  return to_r(Record().set("models", models))[0];
}

}  // namespace

// x %*% weights
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_sparse_product(const Rcpp::List& x, SEXP weights) {
  const SparseView rows = as_sparse(x);
  const Table table = as_table(weights);
  if (table.rows() != rows.cols) throw std::invalid_argument("The weights do not fit the table.");
  Rcpp::NumericMatrix result = allocate_matrix(rows.rows, table.cols());
  double* out = result.begin();
  for (std::size_t k = 0; k < table.cols(); ++k) {
    for (std::size_t row = 0; row < rows.rows; ++row) *out++ = rows.dot(row, table.column(k));
  }
  return result;
}

// From the `products` of all rows with some `chosen` ones: an orthonormal basis of those, as
// `combinations` of them, and every row's `coordinates` in it.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_row_basis(SEXP products, SEXP chosen, const Rcpp::List& settings) {
  const Runtime runtime = as_runtime(settings);
  const Table all = as_table(products);
  Matrix gram(all.cols(), all.cols());
  RowChoice(as_places(chosen)).copy(all, runtime, gram.values.data());
  const Cholesky factors(std::move(gram), 1e-12, runtime);
  Matrix combinations(all.cols(), std::max<std::size_t>(factors.rank(), 1));
  for (std::size_t k = 0; k < factors.rank(); ++k) {
    runtime.poll();
    std::vector<double> unit(factors.rank(), 0.0);
    unit[k] = 1;
    factors.solve_transposed(std::move(unit), combinations.column(k));
  }
  return to_r(Record()
                  .set("coordinates", multiply(all, combinations.view(), runtime))
                  .set("combinations", combinations));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_sparse_logistic(const Rcpp::List& x, const Rcpp::List& targets,
                               const Rcpp::List& params, const Rcpp::List& settings) {
  const SparseView rows = as_sparse(x);
  const Targets labels = as_targets(targets);
  const Record options = as_record(params);
  return to_r(with_ready_runtime(settings, [&](const Runtime& runtime) {
    return fit_sparse_logistic(rows, labels, options, runtime)->save();
  }));
}

// The rows of x are the instances of bags of these `sizes`.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_sparse_bag_logistic(const Rcpp::List& x, const std::vector<int>& sizes,
                                   const Rcpp::List& targets, const Rcpp::List& params,
                                   const Rcpp::List& settings) {
  const SparseView rows = as_sparse(x);
  const Targets labels = as_targets(targets);
  const Record options = as_record(params);
  return to_r(with_ready_runtime(settings, [&](const Runtime& runtime) {
    return fit_bag_logistic(rows, {sizes.begin(), sizes.end()}, labels, options, runtime).save();
  }));
}

// A model for each of `costs`. `x` is sparse rows, or a kernel matrix.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_sparse_svm(SEXP x, const Rcpp::List& targets, const Rcpp::List& params,
                          const std::vector<double>& costs, const Rcpp::List& settings) {
  const Targets labels = as_targets(targets);
  const Record options = as_record(params);
  if (Rf_isMatrix(x)) {
    const Table kernel = as_table(x);
    return models_to_r(with_ready_runtime(settings, [&](const Runtime& runtime) {
      return fit_kernel_matrix_svm(kernel, labels, options, costs, runtime);
    }));
  }
  const SparseView rows = as_sparse(x);
  return models_to_r(with_ready_runtime(settings, [&](const Runtime& runtime) {
    return fit_sparse_svm(rows, labels, options, costs, runtime);
  }));
}

// The sums of a kernel between the bags of the stack x (rows) and those of y, or of x if y is NULL.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_sparse_kernel(const Rcpp::List& x, SEXP y, const Rcpp::List& kernel,
                                      const Rcpp::List& settings) {
  const SparseBags rows = as_sparse_bags(x);
  const SparseBags others = as_sparse_bags(Rf_isNull(y) ? x : Rcpp::List(y));
  if (rows.matrix.cols != others.matrix.cols) {
    throw std::invalid_argument("The two sets of bags differ in their number of features.");
  }
  Rcpp::NumericMatrix sums = allocate_matrix(rows.count(), others.count());
  sum_kernel(rows, Rf_isNull(y) ? rows : others, Kernel::load(as_record(kernel)),
             as_runtime(settings), sums.begin());
  return sums;
}
