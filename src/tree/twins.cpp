#include "tree/twins.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace multinst {
namespace {

constexpr Row kNone = ~Row{0};
constexpr std::uint64_t kOdd = 0x9E3779B97F4A7C15ULL;

}  // namespace

std::vector<Row> Twins::first_alike(const RankedTable& ranked, const Runtime& runtime) {
  const std::size_t rows = ranked.table().rows();
  const std::vector<std::size_t>& columns = ranked.distinct().firsts;
  if (rows < columns.size()) return {};
  std::vector<std::uint64_t> hashes(rows);
  for (const std::size_t col : columns) {
    const RankedColumn column = ranked.column(col);
    if (column.levels == rows) return {};
    if (column.levels == 1) continue;
    runtime.poll();
    for (Row row = 0; row < rows; ++row) hashes[row] = (hashes[row] + column.ranks[row]) * kOdd;
  }
  // Open addressing on the top bits, at most half full.
  int shift = 63;
  while (std::uint64_t{1} << (64 - shift) < 2 * rows) --shift;
  std::vector<Row> slots(std::size_t{1} << (64 - shift), kNone);
  std::vector<Row> first(rows);
  for (Row row = 0; row < rows; ++row) {
    std::size_t slot = hashes[row] >> shift;
    while (slots[slot] != kNone && hashes[slots[slot]] != hashes[row]) {
      slot = (slot + 1) & (slots.size() - 1);
    }
    first[row] = slots[slot] = std::min(slots[slot], row);
  }
  // Equal hashes are no proof.
  std::vector<Row> repeats;
  for (Row row = 0; row < rows; ++row) {
    if (first[row] != row) repeats.push_back(row);
  }
  for (const std::size_t col : columns) {
    const Rank* ranks = ranked.column(col).ranks;
    for (const Row row : repeats) {
      if (ranks[row] != ranks[first[row]]) first[row] = row;
    }
  }
  return first;
}

Twins::Twins(const std::vector<Row>& first_alike, const Sample& sample) {
  // Rows that are alike form a chain with one link for each of their labels. Numeric labels could
  // make it long, so it is followed only so far; an unmerged twin costs only time.
  constexpr int kMostLinks = 8;
  const auto same_label = [&](Row a, Row b) {
    return sample.is_regression() ? sample.values[a] == sample.values[b]
                                  : sample.classes[a] == sample.classes[b];
  };
  std::vector<Row> next(first_alike.size(), kNone);
  for (Row row = 0; row < first_alike.size(); ++row) {
    Row other = first_alike[row];
    for (int link = 0; other != row && link < kMostLinks; ++link) {
      if (same_label(row, other)) {
        moves_.emplace_back(row, other);
        break;
      }
      if (next[other] == kNone) next[other] = row;
      other = next[other];
    }
  }
}

std::vector<double> Twins::merge(std::vector<double> amounts) const {
  for (const auto& [from, to] : moves_) amounts[to] += std::exchange(amounts[from], 0.0);
  return amounts;
}

}  // namespace multinst
