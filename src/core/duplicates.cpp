#include "core/duplicates.h"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <numeric>

namespace multinst {
namespace {

using Indices = std::vector<std::size_t>;

constexpr std::size_t kNone = SIZE_MAX;
// Rows are hashed this many at a time, so that their hashes stay in the cache across the columns.
constexpr std::size_t kStrip = 1024;

Indices indices_below(std::size_t count) {
  Indices indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

// The high bits of the result are the well mixed ones.
std::uint64_t extend_hash(std::uint64_t hash, double value) {
  value += 0.0;  // makes -0 into 0
  std::uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof bits);
  hash += bits;
  return (hash ^ (hash >> 32)) * 0x9E3779B97F4A7C15ULL;
}

std::vector<std::uint64_t> hash_rows(const Table& x, const Indices& rows, const Runtime& runtime) {
  std::vector<std::uint64_t> hashes(rows.size());
  const auto hash_strips = [&](std::size_t begin, std::size_t end) {
    for (std::size_t first = begin * kStrip; first < end * kStrip; first += kStrip) {
      const std::size_t last = std::min(rows.size(), first + kStrip);
      for (std::size_t col = 0; col < x.cols(); ++col) {
        const double* column = x.column(col);
        for (std::size_t i = first; i < last; ++i)
          hashes[i] = extend_hash(hashes[i], column[rows[i]]);
      }
    }
  };
  runtime.parallel_ranges((rows.size() + kStrip - 1) / kStrip, 1.0 * kStrip * x.cols(),
                          hash_strips);
  return hashes;
}

// Sets first[i], for each i of `among`, to the first of them with the same hash. Returns those that
// are not the first themselves.
Indices match_hashes(const std::vector<std::uint64_t>& hashes, const Indices& among,
                     Indices& first) {
  // Open addressing on the high bits, at most half full.
  int shift = 63;
  while (std::uint64_t{1} << (64 - shift) < 2 * among.size()) --shift;
  Indices slots(std::size_t{1} << (64 - shift), kNone);
  Indices repeats;
  for (const std::size_t i : among) {
    std::size_t slot = hashes[i] >> shift;
    while (slots[slot] != kNone && hashes[slots[slot]] != hashes[i]) {
      slot = (slot + 1) & (slots.size() - 1);
    }
    first[i] = slots[slot] = std::min(slots[slot], i);
    if (first[i] != i) repeats.push_back(i);
  }
  return repeats;
}

}  // namespace

Indices first_equal_rows(const Table& x, const Indices& rows, const Runtime& runtime) {
  const std::vector<std::uint64_t> hashes = hash_rows(x, rows, runtime);
  Indices first(rows.size());
  // A row that shares only its hash with its match is matched again, among the other such rows.
  for (Indices unmatched = indices_below(rows.size()); !unmatched.empty();) {
    const Indices repeats = match_hashes(hashes, unmatched, first);
    for (std::size_t col = 0; col < x.cols() && !repeats.empty(); ++col) {
      runtime.poll();
      const double* column = x.column(col);
      for (const std::size_t i : repeats) {
        if (column[rows[i]] != column[rows[first[i]]]) first[i] = i;
      }
    }
    unmatched.clear();
    for (const std::size_t i : repeats) {
      if (first[i] == i) unmatched.push_back(i);
    }
  }
  return first;
}

Indices first_equal_rows(const Table& x, const Runtime& runtime) {
  return first_equal_rows(x, indices_below(x.rows()), runtime);
}

DistinctRows DistinctRows::find(const Table& x, const Indices& rows, const Runtime& runtime) {
  DistinctRows result{{}, first_equal_rows(x, rows, runtime)};
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const std::size_t first = result.points[i];
    result.points[i] = first == i ? result.rows.size() : result.points[first];
    if (first == i) result.rows.push_back(rows[i]);
  }
  return result;
}

DistinctRows DistinctRows::unmerged(const Indices& rows) {
  return {rows, indices_below(rows.size())};
}

}  // namespace multinst
