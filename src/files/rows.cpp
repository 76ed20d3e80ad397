#include "files/rows.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "files/text.h"

namespace multinst {
namespace {

// A few milliseconds of work.
constexpr std::size_t kCellsPerPiece = 20000;

void append_cell(std::string& text, const CellColumn& column, std::size_t row,
                 std::string_view missing) {
  if (column.numbers == nullptr) {
    text += column.codes[row] < 1 ? missing : column.texts[column.codes[row] - 1];
  } else if (std::isnan(column.numbers[row])) {
    text += missing;
  } else {
    append_number(text, column.numbers[row]);
  }
}

void append_row(std::string& text, const RowLayout& layout, std::size_t row) {
  append_cell(text, layout.before, row, "");
  for (const CellColumn& column : layout.columns) {
    if (&column != layout.columns.data()) text += ',';
    append_cell(text, column, row, layout.missing);
  }
  append_cell(text, layout.after, row, "");
}

}  // namespace

std::vector<std::string> format_rows(const RowLayout& layout, std::size_t begin, std::size_t end,
                                     const Runtime& runtime) {
  const std::size_t step = kCellsPerPiece / (layout.columns.size() + 1) + 1;
  std::vector<std::string> pieces((end - begin + step - 1) / step);
  runtime.parallel_for(pieces.size(), [&](std::size_t piece) {
    runtime.poll();
    // Neighbours in `pieces` share a cache line, so the text grows elsewhere.
    std::string text;
    const std::size_t first = begin + piece * step;
    for (std::size_t row = first; row < std::min(first + step, end); ++row) {
      append_row(text, layout, row);
    }
    pieces[piece] = std::move(text);
  });
  return pieces;
}

}  // namespace multinst
