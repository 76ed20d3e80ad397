// Sums over features for every pair of points: distances and dot products.
#pragma once

#include <cstddef>

#include "algebra/panel.h"
#include "core/table.h"
#include "distance/points.h"
#include "runtime/runtime.h"

namespace multinst {

// Writes the sum for row point `begin + i` and column point j to out[i * stride + j], on the
// calling thread. `stride` must be at least cols.padded_count(); the padding is overwritten.
void pairwise_rows(const Points& rows, std::size_t begin, std::size_t end, const Panels& cols,
                   Term term, double* out, std::size_t stride, Simd simd);

// The whole rows.count() by cols.count() matrix, on all threads. If `rows` and `cols` are one
// object, only a triangle is computed.
Matrix pairwise(const Points& rows, const Points& cols, Term term, const Runtime& runtime);

}  // namespace multinst
