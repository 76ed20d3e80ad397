// Random streams that give the same numbers on every platform and thread count.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace multinst {

// SplitMix64. Not thread-safe: give each task its own stream().
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(mix(seed)) {}

  // An independent stream for tree, member or start number `index`. Does not advance this one.
  Random stream(std::uint64_t index) const { return Random(state_ ^ mix(index + kStep)); }

  std::uint64_t next() { return mix(state_ += kStep); }

  // In [0, 1).
  double uniform() { return static_cast<double>(next() >> 11) * 0x1p-53; }

  // In [0, n).
  std::size_t below(std::size_t n) {
    return static_cast<std::size_t>(uniform() * static_cast<double>(n));
  }

  template <class T>
  void shuffle(std::vector<T>& items) {
    for (std::size_t n = items.size(); n > 1; --n) std::swap(items[n - 1], items[below(n)]);
  }

 private:
  static constexpr std::uint64_t kStep = 0x9E3779B97F4A7C15ULL;

  static std::uint64_t mix(std::uint64_t z) {
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9ULL;
    z = (z ^ (z >> 27)) * 0x94D049BB133111EBULL;
    return z ^ (z >> 31);
  }

  std::uint64_t state_;
};

}  // namespace multinst
