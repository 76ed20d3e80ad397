// Sums over features for every pair of points: distances and dot products.
#pragma once

#include <cstddef>

#include "core/table.h"
#include "distance/points.h"
#include "runtime/runtime.h"

namespace multinst {

// What is summed: (a - b)^2, |a - b| or a * b. Features are added in order, so a pair's sum has the
// same bits whichever way round, in whatever company and on whichever thread it is computed.
enum class Term { squared, absolute, product };

// Writes the sum for row point `begin + i` and column point j to out[i * stride + j], on the
// calling thread. `stride` must be at least cols.padded_count(); the padding is overwritten.
void pairwise_rows(const Points& rows, std::size_t begin, std::size_t end, const Panels& cols,
                   Term term, double* out, std::size_t stride, Simd simd);

// The whole rows.count() by cols.count() matrix, on all threads. If `rows` and `cols` are one
// object, only a triangle is computed.
Matrix pairwise(const Points& rows, const Points& cols, Term term, const Runtime& runtime);

// out[i] = exp(factor * in[i]), where factor * in[i] <= 0. `out` may be `in`.
void scaled_exp(const double* in, std::size_t count, double factor, double* out, Simd simd);

}  // namespace multinst
