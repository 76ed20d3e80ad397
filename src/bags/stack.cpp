#include "bags/stack.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstring>
#include <limits>
#include <numeric>

namespace multinst {
namespace {

// Small bags are copied several at a time, so that each column gets whole cache lines.
constexpr std::size_t kLeastRunRows = 64;
constexpr int kMissingInteger = std::numeric_limits<int>::min();
constexpr double kInfinity = std::numeric_limits<double>::infinity();

struct IsFinite {
  template <int Lanes>
  MULTINST_INLINE static bool run(const double* values, std::size_t count) {
    // Anything finite times 0 is 0, and anything else NaN.
    Vec<Lanes> x, sums = {};
    std::size_t i = 0;
    for (; i + Lanes <= count; i += Lanes) {
      load(x, values + i);
      sums += x * 0.0;
    }
    double sum = sum_lanes<Lanes>(sums);
    for (; i < count; ++i) sum += values[i] * 0.0;
    return sum == 0;
  }
};

std::size_t start_of(const BagValues& bag, std::size_t feature) {
  return (bag.columns[feature] - 1) * bag.size;
}

// Neighbouring columns are checked in one go.
bool is_finite(const BagValues& bag, std::size_t features, Simd simd) {
  for (std::size_t first = 0, end = 1; first < features; first = end++) {
    while (end < features && bag.columns[end] == bag.columns[end - 1] + 1) ++end;
    const std::size_t start = start_of(bag, first);
    const std::size_t count = (end - first) * bag.size;
    const bool finite =
        bag.doubles != nullptr
            ? dispatch<IsFinite>(simd, bag.doubles + start, count)
            : std::count(bag.integers + start, bag.integers + start + count, kMissingInteger) == 0;
    if (!finite) return false;
  }
  return true;
}

void copy_feature(const BagValues& bag, std::size_t feature, double missing, double* to) {
  if (bag.doubles == nullptr) {
    const int* from = bag.integers + start_of(bag, feature);
    std::transform(from, from + bag.size, to,
                   [=](int value) { return value == kMissingInteger ? missing : value; });
    return;
  }
  const double* from = bag.doubles + start_of(bag, feature);
  // A call of memmove() costs more than a few numbers do.
  if (bag.size <= 2) {
    to[0] = from[0];
    to[bag.size - 1] = from[bag.size - 1];
  } else {
    std::copy_n(from, bag.size, to);
  }
}

// A missing value fails every comparison, so it is never an extreme.
void thin_feature(const double* from, std::size_t size, std::size_t count, double* to) {
  if (count == size) {
    std::copy_n(from, size, to);
    return;
  }
  double least = kInfinity;
  double most = -kInfinity;
  for (std::size_t i = 0; i < size; ++i) {
    least = from[i] < least ? from[i] : least;
    most = from[i] > most ? from[i] : most;
  }
  for (std::size_t i = 0; i < count; ++i) to[i] = from[i * size / count];
  place_extremes(least, most, count, to);
}

}  // namespace

void place_extremes(double least, double most, std::size_t count, double* sample) {
  if (least > most) return;
  std::size_t low = 0;
  std::size_t high = 0;
  for (std::size_t i = 0; i < count; ++i) {
    if (sample[i] < sample[low] || std::isnan(sample[low])) low = i;
    if (sample[i] > sample[high] || std::isnan(sample[high])) high = i;
  }
  sample[low] = least;
  if (high == low) high = low == 0 ? 1 : 0;
  sample[high] = most;
}

bool are_finite(const std::vector<BagValues>& bags, std::size_t features, const Runtime& runtime) {
  double rows = 0;
  for (const BagValues& bag : bags) rows += static_cast<double>(bag.size);
  std::atomic<bool> finite{true};
  const double cost = 0.5 * rows * features / std::max<std::size_t>(bags.size(), 1);
  runtime.parallel_ranges(bags.size(), cost, [&](std::size_t begin, std::size_t end) {
    for (std::size_t bag = begin; bag < end && finite; ++bag) {
      if (!is_finite(bags[bag], features, runtime.simd())) finite = false;
    }
  });
  return finite;
}

void stack_bags(const std::vector<BagValues>& bags, std::size_t features, double missing,
                const Runtime& runtime, double* out) {
  std::vector<std::size_t> first_bags = {0}, first_rows = {0};  // of each run, and then the ends
  std::size_t rows = 0;
  for (std::size_t bag = 1; bag <= bags.size(); ++bag) {
    rows += bags[bag - 1].size;
    if (rows - first_rows.back() < kLeastRunRows && bag < bags.size()) continue;
    first_bags.push_back(bag);
    first_rows.push_back(rows);
  }
  const std::size_t runs = first_bags.size() - 1;
  const auto copy_run = [&](std::size_t run) {
    const BagValues* first = bags.data() + first_bags[run];
    const BagValues* last = bags.data() + first_bags[run + 1];
    for (std::size_t feature = 0; feature < features; ++feature) {
      double* to = out + feature * rows + first_rows[run];
      for (const BagValues* bag = first; bag < last; ++bag) {
        copy_feature(*bag, feature, missing, to);
        to += bag->size;
      }
    }
  };
  const double cost = 1.0 * rows * features / std::max<std::size_t>(runs, 1);
  runtime.parallel_ranges(runs, cost, [&](std::size_t begin, std::size_t end) {
    for (std::size_t run = begin; run < end; ++run) copy_run(run);
  });
}

std::uint64_t hash_value(double value, std::uint64_t place) {
  std::uint64_t bits = 1;
  // Adding zero makes -0 into 0.
  value += 0.0;
  if (!std::isnan(value)) std::memcpy(&bits, &value, sizeof bits);
  bits = ((bits ^ (bits >> 32)) + place * 0x9E3779B97F4A7C15ULL) * 0xBF58476D1CE4E5B9ULL;
  bits = (bits ^ (bits >> 29)) * 0x94D049BB133111EBULL;
  return bits ^ (bits >> 32);
}

std::vector<std::uint64_t> hash_bags(const BagSet& bags, const Runtime& runtime) {
  std::vector<std::uint64_t> hashes(bags.count(), 0);
  const double cost =
      1.0 * bags.offsets().back() * bags.features() / std::max<std::size_t>(bags.count(), 1);
  runtime.parallel_ranges(bags.count(), cost, [&](std::size_t begin, std::size_t end) {
    for (std::size_t feature = 0; feature < bags.features(); ++feature) {
      for (std::size_t bag = begin; bag < end; ++bag) {
        const double* values = bags.table.column(feature) + bags.starts[bag];
        const std::size_t size = bags.sizes[bag];
        std::uint64_t sum = 0;
        for (std::size_t i = 0; i < size; ++i) sum += hash_value(values[i], feature * size + i + 1);
        hashes[bag] += sum;
      }
    }
  });
  return hashes;
}

void thin_bags(const BagSet& bags, const std::vector<int>& sizes, const Runtime& runtime,
               double* out) {
  const std::size_t rows = std::accumulate(sizes.begin(), sizes.end(), std::size_t{0});
  const auto thin_features = [&](std::size_t begin, std::size_t end) {
    for (std::size_t feature = begin; feature < end; ++feature) {
      double* to = out + feature * rows;
      for (std::size_t bag = 0; bag < bags.count(); to += sizes[bag++]) {
        thin_feature(bags.table.column(feature) + bags.starts[bag], bags.sizes[bag], sizes[bag],
                     to);
      }
    }
  };
  runtime.parallel_ranges(bags.features(), 2.0 * bags.offsets().back(), thin_features);
}

}  // namespace multinst
