#include "svm/smo.h"

#include <algorithm>
#include <limits>

namespace multinst {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

// The first place of the highest value, tracked in every lane.
template <int Lanes>
struct Highest {
  MULTINST_INLINE Highest() {
    for (int lane = 0; lane < Lanes; ++lane) next[lane] = lane;
  }

  MULTINST_INLINE void take(const Vec<Lanes>& values) {
    place = values > best ? next : place;
    keep_max(best, values);
    next += Lanes;
  }

  MULTINST_INLINE double value() const {
    double most = best[0];
    MULTINST_UNROLL
    for (int lane = 1; lane < Lanes; ++lane) keep_max(most, static_cast<double>(best[lane]));
    return most;
  }

  MULTINST_INLINE std::size_t place_of(double most) const {
    const Vec<Lanes> places = best == most ? place : next;
    double first = places[0];
    MULTINST_UNROLL
    for (int lane = 1; lane < Lanes; ++lane) keep_min(first, static_cast<double>(places[lane]));
    return static_cast<std::size_t>(first);
  }

  Vec<Lanes> best = Vec<Lanes>{} - kInfinity;
  Vec<Lanes> place = {};
  Vec<Lanes> next = {};
};

struct Steps {
  // `no_rise` is 0 where a variable can rise and otherwise infinite; likewise `no_fall`.
  template <int Lanes>
  MULTINST_INLINE static std::size_t run(SmoBlock& block, double* no_rise, double* no_fall,
                                         double flat, double tolerance, std::size_t most_steps) {
    using V = Vec<Lanes>;
    const std::size_t size = block.stride();
    double* const slope = block.slope.data();
    double* const beta = block.beta.data();
    const double* const diagonal = block.diagonal.data();
    const double* row_i = block.kernel.data();
    const double* row_j = row_i;
    double move = 0;
    for (std::size_t step = 0;; ++step) {
      // The last step's update of the slopes, fused with the search for the next variable to raise.
      Highest<Lanes> rising, falling;
      V g, a, b;
      for (std::size_t k = 0; k < size; k += Lanes) {
        load(g, slope + k);
        load(a, row_i + k);
        load(b, row_j + k);
        g -= move * (a - b);
        store(slope + k, g);
        load(a, no_rise + k);
        load(b, no_fall + k);
        rising.take(g - a);
        keep_max(falling.best, -g - b);
      }
      const double top = rising.value();
      if (!(top + falling.value() > tolerance) || step == most_steps) return step;
      const std::size_t i = rising.place_of(top);
      row_i = block.kernel.data() + i * size;

      Highest<Lanes> gains;
      const double own = diagonal[i];
      for (std::size_t k = 0; k < size; k += Lanes) {
        load(g, slope + k);
        load(a, no_fall + k);
        g = top - g - a;
        keep_max(g, V{});
        load(a, row_i + k);
        load(b, diagonal + k);
        V curvature = own + b - 2 * a;
        keep_max(curvature, V{} + flat);
        gains.take(g * g / curvature);
      }
      const double gain = gains.value();
      if (!(gain > 0)) return step;
      const std::size_t j = gains.place_of(gain);
      row_j = block.kernel.data() + j * size;

      const double room_i = block.upper[i] - beta[i];
      const double room_j = beta[j] - block.lower[j];
      const double curvature = std::max(own + diagonal[j] - 2 * row_i[j], flat);
      move = std::min(std::min(room_i, room_j), (top - slope[j]) / curvature);
      beta[i] = move == room_i ? block.upper[i] : beta[i] + move;
      beta[j] = move == room_j ? block.lower[j] : beta[j] - move;
      for (const std::size_t k : {i, j}) {
        no_rise[k] = beta[k] < block.upper[k] ? 0 : kInfinity;
        no_fall[k] = beta[k] > block.lower[k] ? 0 : kInfinity;
      }
    }
  }
};

}  // namespace

void SmoBlock::reset(std::size_t count) {
  const std::size_t size = round_up(count, kMaxLanes);
  for (auto* vector : {&diagonal, &beta, &lower, &upper, &slope}) vector->assign(size, 0.0);
}

std::size_t SmoBlock::optimise(double tolerance, std::size_t most_steps, Simd simd) {
  AlignedVector<double> no_rise(stride()), no_fall(stride());
  for (std::size_t k = 0; k < stride(); ++k) {
    no_rise[k] = beta[k] < upper[k] ? 0 : kInfinity;
    no_fall[k] = beta[k] > lower[k] ? 0 : kInfinity;
  }
  // Equal points have no curvature between them.
  const double flat = 1e-15 * *std::max_element(diagonal.begin(), diagonal.end()) + 1e-200;
  return dispatch<Steps>(simd, *this, no_rise.data(), no_fall.data(), flat, tolerance, most_steps);
}

}  // namespace multinst
