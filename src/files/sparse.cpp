#include "files/sparse.h"

#include <algorithm>
#include <climits>
#include <cmath>
#include <stdexcept>

namespace multinst {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;
constexpr std::string_view kGaps = " \t,";
// Beyond this a double no longer holds every whole number.
constexpr double kLargestIndex = 0x1p53;
// A column's name and bookkeeping in R, which outweigh its values in a short, wide table.
constexpr double kBytesPerColumn = 500;

// Removes and returns the text before the first of `ends`.
std::string_view take(std::string_view& text, std::string_view ends) {
  skip_blanks(text);
  const std::size_t length = std::min(text.find_first_of(ends), text.size());
  const std::string_view field = text.substr(0, length);
  text.remove_prefix(std::min(length + 1, text.size()));
  return trim(field);
}

void read_names(std::string_view& text, const Lines& lines, SparseFile& file) {
  const std::string_view first = text.substr(0, text.find_first_of(kGaps));
  const std::string_view separator = std::count(first.begin(), first.end(), ':') == 2 ? ":" : ",";
  file.instances.emplace_back(take(text, separator));
  file.bags.emplace_back(take(text, separator));
  const auto label = parse_number(take(text, kGaps));
  if (file.bags.back().empty() || !label || !std::isfinite(*label)) {
    lines.fail("does not start with an instance's name, a bag's name and a numeric label");
  }
  file.labels.push_back(*label);
}

// Returns how many values the line gave without an index.
std::size_t read_features(std::string_view text, const Lines& lines, SparseFile& file) {
  std::size_t previous = 0;
  std::size_t plain = 0;
  while (!text.empty()) {
    const std::string_view field = take(text, kGaps);
    const std::size_t colon = field.find(':');
    const auto value = parse_number(colon == kNowhere ? field : field.substr(colon + 1));
    if (!value) lines.fail("has " + excerpt(field) + " where a feature's value should be");
    const double index = colon == kNowhere ? static_cast<double>(++plain)
                                           : parse_number(field.substr(0, colon)).value_or(0);
    if (!(index > previous && index < kLargestIndex && index == std::floor(index))) {
      lines.fail("has " + excerpt(field) + ", but indices must be whole numbers that rise from 1");
    }
    previous = static_cast<std::size_t>(index);
    file.values.add(previous - 1, *value);
  }
  file.values.end_row();
  file.width = std::max(file.width, previous);
  return plain;
}

}  // namespace

SparseFile parse_sparse(std::string_view text, const MemoryCheck& check_memory,
                        const Runtime& runtime) {
  SparseFile file;
  std::size_t expected = 0;
  for (Lines lines(text, '#'); lines.advance();) {
    runtime.poll();
    std::string_view rest = lines.text();
    read_names(rest, lines, file);
    const std::size_t plain = read_features(rest, lines, file);
    if (file.labels.size() == 1) expected = plain;
    if (plain != expected) {
      lines.fail("has " + std::to_string(plain) + " values without an index, but the first has " +
                 std::to_string(expected));
    }
  }
  file.is_indexed = expected == 0;
  check_memory(kBytesPerColumn * static_cast<double>(file.width));
  if (file.width > INT_MAX) throw std::length_error("It has more than 2,147,483,647 features.");
  file.values.cols = file.width;
  return file;
}

}  // namespace multinst
