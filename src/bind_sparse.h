// Conversions between R's sparse matrices (R/sparse-matrix.R) and the core's.
#pragma once

#include "bind.h"
#include "sparse/matrix.h"

namespace multinst {

// A checked view.
SparseView as_sparse(const Rcpp::List& x);

// A view of a sparse block (see R/stack.R), in which the bags' rows are checked.
SparseBags as_sparse_bags(const Rcpp::List& stack);

Rcpp::List to_r(const SparseMatrix& x);

}  // namespace multinst
