// Text with one instance per line: its name, its bag, its label, then its features.
//
//   Andrews:  name:bag:label 1:0.5 4:2
//   MILL:     name,bag,label,1:0.5,4:2   or   name,bag,label,0.5,0,0,2
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "files/text.h"
#include "runtime/runtime.h"
#include "sparse/matrix.h"

namespace multinst {

struct SparseFile {
  std::vector<std::string> instances;
  std::vector<std::string> bags;
  std::vector<double> labels;
  SparseMatrix values;
  std::size_t width = 0;    // the largest index
  bool is_indexed = false;  // whether every value came with its index
};

// Throws ParseError. `check_memory` is told the size of what is kept for each feature.
SparseFile parse_sparse(std::string_view text, const MemoryCheck& check_memory,
                        const Runtime& runtime);

}  // namespace multinst
