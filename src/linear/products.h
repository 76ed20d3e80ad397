// Matrix products on the vectorised kernels. Eigen's own are limited to the instruction set that R
// was built for, which is several times slower.
#pragma once

#include "core/table.h"
#include "runtime/runtime.h"

namespace multinst {

Matrix transpose(const Table& x);

// a %*% b
Matrix multiply(const Table& a, const Table& b, const Runtime& runtime);

// Adds t(x) %*% x to `out`, on and below the diagonal. What lies above it becomes meaningless.
void add_cross_product(const Table& x, Matrix& out, const Runtime& runtime);

// t(x) %*% x
Matrix cross_product(const Table& x, const Runtime& runtime);

}  // namespace multinst
