#include "linear/probabilities.h"

#include <algorithm>
#include <cstdint>

namespace multinst {
namespace {

// Replaces x by log(1 + x), for x above -1 and at most 1.
template <int Lanes>
MULTINST_INLINE void log1p_lanes(Vec<Lanes>& x) {
  using V = Vec<Lanes>;
  // 1 + x = 2^k m with m between sqrt(1/2) and sqrt(2), so that s = (m - 1) / (m + 1) is at most
  // 0.172 in size, where 11 terms of log(m) = 2 (s + s^3 / 3 + ...) are enough.
  constexpr std::uint64_t kOne = 0x3FF0000000000000, kRootHalf = 0x3FE6A09E667F3BCD;
  constexpr std::uint64_t kTwoTo52 = 0x4330000000000000;
  const V sum = x + 1.0;
  typename VectorOf<std::uint64_t, Lanes>::type bits;
  load(bits, &sum);
  const auto exponent = (bits + (kOne - kRootHalf)) >> 52;
  const auto mantissa_bits = bits + kOne - (exponent << 52);
  const auto exponent_bits = exponent | kTwoTo52;
  V m, k;
  load(m, &mantissa_bits);
  load(k, &exponent_bits);
  k -= 0x1p52 + 1023;
  // Where k is 0, x is m - 1 without the rounding of the sum.
  const V excess = k == 0.0 ? x : m - 1.0;
  const V s = excess / (excess + 2.0);
  const V square = s * s;
  V series = V{} + 2.0 / 21;
  MULTINST_UNROLL
  for (int power = 19; power > 0; power -= 2) series = series * square + 2.0 / power;
  x = k * 0.6931471805599453 + s * series;
}

template <Curve Shape>
struct ComputeProbabilities {
  template <int Lanes>
  MULTINST_INLINE static void run(const double* scores, std::size_t begin, std::size_t end,
                                  Probabilities& out) {
    using V = Vec<Lanes>;
    double *positive = out.positive.data(), *negative = out.negative.data(),
           *hazard = out.hazard.data();
    for (std::size_t i = begin; i < end; i += Lanes) {
      V score;
      if (i + Lanes <= end) {
        load(score, scores + i);
      } else {
        double last[Lanes];
        for (int lane = 0; lane < Lanes; ++lane) last[lane] = scores[std::min(i + lane, end - 1)];
        load(score, last);
      }
      V small = Shape == Curve::logistic ? (score > 0.0 ? -score : score) : score;
      exp_lanes<Lanes>(small);
      V logarithm = Shape == Curve::logistic ? small : -small;
      log1p_lanes<Lanes>(logarithm);
      if constexpr (Shape == Curve::logistic) {
        const V more = 1.0 / (1.0 + small);
        const V less = small * more;
        store(positive + i, V(score > 0.0 ? more : less));
        store(negative + i, V(score > 0.0 ? less : more));
        store(hazard + i, V(score > 0.0 ? logarithm + score : logarithm));
      } else {
        store(positive + i, small);
        store(negative + i, V(1.0 - small));
        store(hazard + i, V(-logarithm));
      }
    }
  }
};

// The derivative is q times (1 - q) to the given power: -1, 0 or 1.
struct AddSlopes {
  template <int Lanes>
  MULTINST_INLINE static void run(const double* positive, const double* negative, int power,
                                  const double* factors, std::size_t count, double* out) {
    std::size_t i = 0;
    for (; i + Lanes <= count; i += Lanes) {
      add<Vec<Lanes>>(positive + i, negative + i, power, factors + i, out + i);
    }
    for (; i < count; ++i) add<double>(positive + i, negative + i, power, factors + i, out + i);
  }

  template <class V>
  MULTINST_INLINE static void add(const double* positive, const double* negative, int power,
                                  const double* factors, double* out) {
    V slope, other, factor, sum;
    load(slope, positive);
    load(other, negative);
    load(factor, factors);
    load(sum, out);
    if (power > 0) slope *= other;
    if (power < 0) slope /= other;
    sum += factor * slope;
    store(out, sum);
  }
};

}  // namespace

void Probabilities::compute(Curve curve, const double* scores, std::size_t count,
                            const Runtime& runtime) {
  const std::size_t padded = round_up(count, kMaxLanes);
  for (std::vector<double>* part : {&positive, &negative, &hazard}) part->resize(padded);
  runtime.parallel_ranges(padded / kMaxLanes, 10, [&](std::size_t first, std::size_t last) {
    const std::size_t begin = first * kMaxLanes, end = std::min(count, last * kMaxLanes);
    if (curve == Curve::logistic) {
      dispatch<ComputeProbabilities<Curve::logistic>>(runtime.simd(), scores, begin, end, *this);
    } else {
      dispatch<ComputeProbabilities<Curve::exponential>>(runtime.simd(), scores, begin, end, *this);
    }
  });
}

void Probabilities::add_slopes(Curve curve, bool of_hazard, const double* factors,
                               std::size_t count, double* out, Simd simd) const {
  const int power = (curve == Curve::logistic ? 1 : 0) - (of_hazard ? 1 : 0);
  dispatch<AddSlopes>(simd, positive.data(), negative.data(), power, factors, count, out);
}

}  // namespace multinst
