// Vectorised products of vectors and tables, on the calling thread. Memory needs no alignment or
// padding, and a result does not depend on where its operands lie.
#pragma once

#include <cstddef>

#include "core/table.h"
#include "runtime/simd.h"

namespace multinst {

double dot(const double* a, const double* b, std::size_t count, Simd simd);

// y += factor * x
void axpy(double factor, const double* x, double* y, std::size_t count, Simd simd);

// out = t(x) %*% v, with one entry per column.
void column_dots(const Table& x, const double* v, double* out, Simd simd);

// out += x %*% weights. A column of weight 0 is not read.
void add_columns(const Table& x, const double* weights, double* out, Simd simd);

// out[i] = exp(factor * in[i]), where factor * in[i] <= 0. `out` may be `in`.
void scaled_exp(const double* in, std::size_t count, double factor, double* out, Simd simd);

}  // namespace multinst
