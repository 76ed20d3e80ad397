// An upper bound on the entropy gain of a cut between two classes, without logarithms.
//
// A cut's gain is the mean over its two sides of KL(q + d, q), where q is the node's positive share
// and q + d the side's. That divergence is d^2 (g0 + g1 d + r(d) d^2), where g0 and g1 are Taylor's
// coefficients and the remainder r is convex. Between d = 0 and a pure side, r therefore lies under
// its chord. That gives a polynomial, which is some 3% too high at worst unless the classes are
// very uneven.
#pragma once

#include <cmath>
#include <cstddef>

#include "runtime/simd.h"

namespace multinst {

// For the side that has more than its share `q` of one class.
template <class Number>
struct SideBound {
  explicit SideBound(double q) {
    const double p = 1 - q;
    const double g0 = 1 / (2 * q * p);
    const double g1 = (1 / (p * p) - 1 / (q * q)) / 6;
    const double at_zero = (1 / (p * p * p) + 1 / (q * q * q)) / 12;
    const double at_pure = (-std::log(q) / (p * p) - g0 - g1 * p) / (p * p);
    const double terms[] = {g0, g1, at_zero, (at_pure - at_zero) / p};
    double power = 1;
    for (std::size_t i = 0; i < 4; ++i, power *= p) {
      coefficients[i] = static_cast<Number>(terms[i] / 2);
      size += std::abs(terms[i]) * power;
    }
  }

  template <class V>
  MULTINST_INLINE void add(V& sum, const V& d) const {
    const Number* g = coefficients;
    sum += d * (g[0] + d * (g[1] + d * (g[2] + d * g[3])));
  }

  Number coefficients[4] = {};
  double size = 0;  // of the terms, which rounding errors are in proportion to
};

// In nats per unit of weight, for vectors of cuts.
template <class Number>
struct GainBound {
  explicit GainBound(double q) : positive(q), negative(1 - q) {}

  // The side that has `excess` / 2 of the weight more of class 1 than its share has (1 + h) / 2 of
  // the weight, and `inverse` is 1 / (1 - h^2).
  template <class V>
  MULTINST_INLINE void at(V& gain, const V& excess, const V& h, const V& inverse) const {
    const V t = inverse * excess;
    gain = V{};
    positive.add(gain, t - t * h);
    negative.add(gain, t + t * h);
    gain *= excess;
  }

  double size() const { return positive.size + negative.size; }

  SideBound<Number> positive, negative;
};

}  // namespace multinst
