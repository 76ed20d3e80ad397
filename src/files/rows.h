// From columns to lines of comma-separated text.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/runtime.h"

namespace multinst {

// A view of one column: `numbers`, where NaN is missing, or else `codes`, which are positions in
// `texts` from 1, where anything lower is missing. The texts are written as they are.
struct CellColumn {
  const double* numbers = nullptr;
  const int* codes = nullptr;
  std::vector<std::string_view> texts;
};

struct RowLayout {
  std::vector<CellColumn> columns;
  std::string missing;
  // What comes before and after each row's cells, line breaks included. Missing is nothing.
  CellColumn before;
  CellColumn after;
};

// The text of the rows in [begin, end), in consecutive pieces.
std::vector<std::string> format_rows(const RowLayout& layout, std::size_t begin, std::size_t end,
                                     const Runtime& runtime);

}  // namespace multinst
