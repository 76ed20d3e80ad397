#include "bags/stack.h"

#include <algorithm>
#include <atomic>

namespace multinst {
namespace {

// Small bags are copied several at a time, so that each column gets whole cache lines.
constexpr std::size_t kLeastRunRows = 64;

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

}  // namespace

bool stack_bags(const std::vector<BagValues>& bags, std::size_t features, const Runtime& runtime,
                double* out) {
  std::vector<std::size_t> first_bags = {0}, first_rows = {0};  // of each run, and then the ends
  std::size_t rows = 0;
  for (std::size_t bag = 1; bag <= bags.size(); ++bag) {
    rows += bags[bag - 1].size;
    if (rows - first_rows.back() < kLeastRunRows && bag < bags.size()) continue;
    first_bags.push_back(bag);
    first_rows.push_back(rows);
  }
  const std::size_t runs = first_bags.size() - 1;
  std::atomic<bool> is_finite{true};
  const auto copy_run = [&](std::size_t run) {
    const BagValues* first = bags.data() + first_bags[run];
    const BagValues* last = bags.data() + first_bags[run + 1];
    for (const BagValues* bag = first; bag < last; ++bag) {
      if (!dispatch<IsFinite>(runtime.simd(), bag->values, bag->size * features)) is_finite = false;
    }
    for (std::size_t feature = 0; feature < features; ++feature) {
      double* to = out + feature * rows + first_rows[run];
      for (const BagValues* bag = first; bag < last; ++bag) {
        const double* from = bag->values + feature * bag->size;
        // A call of memmove() costs more than a few numbers do.
        if (bag->size <= 2) {
          to[0] = from[0];
          to[bag->size - 1] = from[bag->size - 1];
        } else {
          std::copy_n(from, bag->size, to);
        }
        to += bag->size;
      }
    }
  };
  const double cost = 1.0 * rows * features / std::max<std::size_t>(runs, 1);
  runtime.parallel_ranges(runs, cost, [&](std::size_t begin, std::size_t end) {
    for (std::size_t run = begin; run < end; ++run) copy_run(run);
  });
  return is_finite;
}

}  // namespace multinst
