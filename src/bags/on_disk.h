// Bags whose instances are the rows of matrices in files. Each thread reads a piece that fits its
// cache and uses it at once, so some threads compute while others wait for the disk. An infinite
// value is an error that names its file.
#pragma once

#include <cstddef>
#include <vector>

#include "bags/recipe.h"
#include "files/array_reader.h"
#include "runtime/runtime.h"

namespace multinst {

// The files of one bag. There are several if it was merged from other bags.
using DiskBag = std::vector<MatrixFile>;

// Fills the column-major table `out`, which has `rows` rows, with the given rows of each file in
// turn, or with all of them if `chosen` is empty. NaN becomes `missing`. Returns true if no value
// is missing.
bool read_files(const std::vector<MatrixFile>& files,
                const std::vector<std::vector<std::size_t>>& chosen, std::size_t rows,
                double missing, const Runtime& runtime, double* out);

// column_moments() of each bag by itself, in one pass that never holds a whole bag.
std::vector<Moments> moments_of_bags(const std::vector<DiskBag>& bags, const Limits& limits,
                                     const Runtime& runtime);

}  // namespace multinst
