#include "tree/ranks.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace multinst {
namespace {

constexpr std::size_t kTile = 4;
constexpr std::size_t kMostInserted = 24;
constexpr int kMostRadixBits = 12;

// For each value, how many are smaller. Both arrays are padded to whole tiles.
struct CountSmaller {
  template <int Lanes>
  MULTINST_INLINE static void run(const double* values, std::size_t count, std::int64_t* smaller) {
    for (std::size_t first = 0; first < count; first += kTile * Lanes) {
      Vec<Lanes> own[kTile];
      IntVec<Lanes> below[kTile] = {};
      MULTINST_UNROLL
      for (std::size_t t = 0; t < kTile; ++t) load(own[t], values + first + t * Lanes);
      for (std::size_t other = 0; other < count; ++other) {
        MULTINST_UNROLL
        for (std::size_t t = 0; t < kTile; ++t) {
          below[t] = own[t] > values[other] ? below[t] + 1 : below[t];
        }
      }
      MULTINST_UNROLL
      for (std::size_t t = 0; t < kTile; ++t) store(smaller + first + t * Lanes, below[t]);
    }
  }
};

// An integer that sorts as the number does. Adding 0 turns -0 into 0.
std::uint64_t sort_key(double value) {
  value += 0.0;
  std::uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof bits);
  constexpr std::uint64_t kSign = std::uint64_t{1} << 63;
  return bits ^ ((0 - (bits >> 63)) | kSign);
}

int bit_width(std::uint64_t positive) { return 64 - __builtin_clzll(positive); }

std::optional<Rank> crowded_rank(RankedColumn column, std::size_t rows) {
  if (column.levels < 2 || 2 * column.levels > rows) return std::nullopt;
  // A rank that most rows have is all but sure to be that of one of a few.
  for (std::size_t part = 0; part < 4; ++part) {
    const Rank rank = column.ranks[part * rows / 4];
    std::size_t seen = 0;
    std::size_t alike = 0;
    for (std::size_t row = 0; row < rows; row += rows / 64 + 1, ++seen) {
      alike += column.ranks[row] == rank ? 1 : 0;
    }
    if (2 * alike > seen) return rank;
  }
  return std::nullopt;
}

}  // namespace

ColumnRanker::ColumnRanker(std::size_t rows, Simd simd) : rows_(rows), simd_(simd) {
  if (rows <= kMostCounted) {
    padded_.resize(round_up(rows, kTile * kMaxLanes));
    std::fill(padded_.begin(), padded_.end(), 0.0);
    smaller_.resize(padded_.size());
    buckets_.resize(rows);
  } else {
    items_.resize(rows);
    spare_.resize(rows);
  }
}

RankedColumn ColumnRanker::rank(const double* values, Rank* ranks) {
  return {ranks,
          rows_ <= kMostCounted ? rank_by_counting(values, ranks) : rank_by_sorting(values, ranks)};
}

std::size_t ColumnRanker::rank_by_counting(const double* values, Rank* ranks) {
  std::copy_n(values, rows_, padded_.begin());
  dispatch<CountSmaller>(simd_, padded_.data(), rows_, smaller_.data());
  // Tied values leave gaps in the counts, which are closed here.
  std::fill(buckets_.begin(), buckets_.end(), 0);
  for (std::size_t row = 0; row < rows_; ++row) buckets_[smaller_[row]] = 1;
  Rank levels = 0;
  for (Row& bucket : buckets_) levels += std::exchange(bucket, levels);
  for (std::size_t row = 0; row < rows_; ++row) ranks[row] = buckets_[smaller_[row]];
  return levels;
}

std::size_t ColumnRanker::rank_by_sorting(const double* values, Rank* ranks) {
  for (Row row = 0; row < rows_; ++row) items_[row] = {sort_key(values[row]), row};
  sort(items_.data(), rows_, 0);
  Rank rank = 0;
  std::uint64_t previous = items_[0].key;
  for (const Item& item : items_) {
    rank += item.key != previous ? 1 : 0;
    previous = item.key;
    ranks[item.row] = rank;
  }
  return rank + std::size_t{1};
}

// A radix sort from the top of the range that the keys span, so a run of ties ends at once.
// `buckets_` is a stack, which this call may use from `first_bucket` on.
void ColumnRanker::sort(Item* items, std::size_t count, std::size_t first_bucket) {
  if (count <= kMostInserted) {
    for (std::size_t i = 1; i < count; ++i) {
      const Item item = items[i];
      std::size_t to = i;
      for (; to > 0 && items[to - 1].key > item.key; --to) items[to] = items[to - 1];
      items[to] = item;
    }
    return;
  }
  std::uint64_t least = items[0].key;
  std::uint64_t most = least;
  for (std::size_t i = 1; i < count; ++i) {
    least = std::min(least, items[i].key);
    most = std::max(most, items[i].key);
  }
  if (least == most) return;
  const int bits = std::min(bit_width(count), kMostRadixBits);
  const int shift = std::max(0, bit_width(most - least) - bits);
  const std::size_t last_bucket = first_bucket + ((most - least) >> shift) + 1;
  if (buckets_.size() < last_bucket) buckets_.resize(last_bucket);
  Row* ends = buckets_.data() + first_bucket;
  std::fill(ends, buckets_.data() + last_bucket, 0);
  for (std::size_t i = 0; i < count; ++i) ++ends[(items[i].key - least) >> shift];
  Row sum = 0;
  for (std::size_t b = first_bucket; b < last_bucket; ++b) sum += std::exchange(buckets_[b], sum);
  for (std::size_t i = 0; i < count; ++i)
    spare_[ends[(items[i].key - least) >> shift]++] = items[i];
  std::copy_n(spare_.begin(), count, items);
  std::size_t begin = 0;
  for (std::size_t b = first_bucket; b < last_bucket; ++b) {
    const std::size_t end = buckets_[b];
    if (end - begin > 1) sort(items + begin, end - begin, last_bucket);
    begin = end;
  }
}

RankedTable::RankedTable(const Table& x, const Runtime& runtime)
    : x_(x), distinct_(x), ranks_(x.rows() * distinct_.count()), columns_(distinct_.count()) {
  const auto rank_columns = [&](std::size_t begin, std::size_t end) {
    ColumnRanker ranker(x.rows(), runtime.simd());
    for (std::size_t i = begin; i < end; ++i) {
      columns_[i] = ranker.rank(x.column(distinct_.firsts[i]), ranks_.data() + i * x.rows());
      columns_[i].crowded = crowded_rank(columns_[i], x.rows());
    }
  };
  runtime.parallel_ranges(distinct_.count(), ColumnRanker::cost(x.rows()), rank_columns);
}

}  // namespace multinst
