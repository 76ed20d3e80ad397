// SVMs and set kernels for sparse data. A fit gives a linear model for each of `costs`.
#pragma once

#include <vector>

#include "core/learner.h"
#include "kernel/kernel.h"
#include "sparse/matrix.h"

namespace multinst {

// The linear SVM on the rows of x as they stand. A pass takes time in proportion to the non-zeros.
Record::Records fit_sparse_svm(const SparseView& x, const Targets& targets, const Record& params,
                               const std::vector<double>& costs, const Runtime& runtime);

// The SVM for a kernel matrix. Its inputs are a row's kernel values against the training rows.
Record::Records fit_kernel_matrix_svm(const Table& kernel, const Targets& targets,
                                      const Record& params, const std::vector<double>& costs,
                                      const Runtime& runtime);

// For each bag of x (rows) and of y, the sum of the kernel over all pairs of their instances,
// as a column-major table. The kernel's own scaling is not applied. If x and y are one object, the
// work is halved.
void sum_kernel(const SparseBags& x, const SparseBags& y, const Kernel& kernel,
                const Runtime& runtime, double* out);

}  // namespace multinst
