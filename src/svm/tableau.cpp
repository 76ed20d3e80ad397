#include "svm/tableau.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "algebra/vector_ops.h"
#include "core/table.h"

namespace multinst {
namespace {

// Subtracts from each column a multiple of `pivot`, which it finds in `prices`. The same pass
// gives the new prices and the lengths, so exact steepest-edge pricing is nearly free.
struct Eliminate {
  template <int Lanes>
  MULTINST_INLINE static void run(AlignedVector<double>* columns, std::size_t count,
                                  const double* pivot, const double* slopes, double* prices,
                                  double* lengths) {
    // Columns side by side share the loads, and hide the latency of each other's sums.
    constexpr int kGroup = 3;
    std::size_t j = 0;
    for (; j + kGroup <= count; j += kGroup) {
      update<Lanes, kGroup>(columns + j, pivot, slopes, prices + j, lengths + j);
    }
    for (; j < count; ++j) update<Lanes, 1>(columns + j, pivot, slopes, prices + j, lengths + j);
  }

  template <int Lanes, int Count>
  MULTINST_INLINE static void update(AlignedVector<double>* columns, const double* pivot,
                                     const double* slopes, double* prices, double* lengths) {
    double *data[Count], multiples[Count];
    MULTINST_UNROLL
    for (int c = 0; c < Count; ++c) {
      data[c] = columns[c].data();
      multiples[c] = prices[c];
    }
    Vec<Lanes> price[Count] = {}, length[Count] = {}, x, p, g;
    for (std::size_t i = 0, size = columns->size(); i < size; i += Lanes) {
      load(p, pivot + i);
      load(g, slopes + i);
      MULTINST_UNROLL
      for (int c = 0; c < Count; ++c) {
        load(x, data[c] + i);
        x -= multiples[c] * p;
        store(data[c] + i, x);
        price[c] += x * g;
        length[c] += x * x;
      }
    }
    MULTINST_UNROLL
    for (int c = 0; c < Count; ++c) {
      prices[c] = sum_lanes<Lanes>(price[c]);
      lengths[c] = 1 + sum_lanes<Lanes>(length[c]);
    }
  }
};

}  // namespace

// Where, along an edge, a basic variable reaches its kink.
struct Tableau::Breakpoint {
  bool operator<(const Breakpoint& other) const {
    return distance != other.distance ? distance > other.distance : slot > other.slot;
  }

  double distance;
  std::size_t slot;
};

Tableau::Tableau(std::size_t rows, std::size_t variables, const Runtime& runtime)
    : rows_(rows),
      runtime_(&runtime),
      kinks_(variables),
      slots_(variables, kNowhere),
      places_(variables, kNowhere),
      basic_(rows),
      values_(rows, 0.0),
      sides_(rows, 1.0),
      slopes_(round_up(rows, kMaxLanes), 0.0) {
  std::iota(basic_.begin(), basic_.end(), 0);
  std::copy(basic_.begin(), basic_.end(), slots_.begin());
}

void Tableau::set_side(std::size_t slot, double side) {
  sides_[slot] = side;
  slopes_[slot] = side > 0 ? kinks_[basic_[slot]].above : kinks_[basic_[slot]].below;
}

void Tableau::set_values(std::vector<double> values) {
  values_ = std::move(values);
  for (std::size_t slot = 0; slot < rows_; ++slot) {
    if (values_[slot] * sides_[slot] < 0) set_side(slot, -sides_[slot]);
  }
}

void Tableau::set_costs(std::vector<Kink> kinks) {
  kinks_ = std::move(kinks);
  for (std::size_t slot = 0; slot < rows_; ++slot) set_side(slot, sides_[slot]);
}

void Tableau::add(std::size_t variable, const double* column) {
  const std::vector<double> solved = solve(column);
  columns_.emplace_back(slopes_.size(), 0.0);
  std::copy(solved.begin(), solved.end(), columns_.back().begin());
  places_[variable] = nonbasic_.size();
  nonbasic_.push_back(variable);
}

void Tableau::remove(std::size_t variable) {
  const std::size_t place = places_[variable];
  std::swap(columns_[place], columns_.back());
  nonbasic_[place] = nonbasic_.back();
  places_[nonbasic_[place]] = place;
  places_[variable] = kNowhere;
  columns_.pop_back();
  nonbasic_.pop_back();
}

// Column i of the inverse of B is the tableau's column for variable i: a unit vector if it is
// basic.
std::vector<double> Tableau::solve(const double* v) const {
  std::vector<double> result(rows_), weights;
  std::vector<const double*> inverse;
  for (std::size_t slot = 0; slot < rows_; ++slot) {
    result[slot] = basic_[slot] < rows_ ? v[basic_[slot]] : 0.0;
  }
  for (std::size_t place = 0; place < nonbasic_.size(); ++place) {
    if (nonbasic_[place] >= rows_) continue;
    inverse.push_back(columns_[place].data());
    weights.push_back(v[nonbasic_[place]]);
  }
  add_columns(Table(rows_, std::move(inverse)), weights.data(), result.data(), runtime_->simd());
  return result;
}

std::vector<double> Tableau::slopes() const { return {slopes_.data(), slopes_.data() + rows_}; }

std::vector<double> Tableau::solve_transposed(const std::vector<double>& v) const {
  std::vector<double> result(rows_);
  for (std::size_t row = 0; row < rows_; ++row) {
    result[row] = slots_[row] != kNowhere
                      ? v[slots_[row]]
                      : dot(columns_[places_[row]].data(), v.data(), rows_, runtime_->simd());
  }
  return result;
}

void Tableau::reprice() {
  prices_.resize(columns_.size());
  lengths_.resize(columns_.size());
  for (std::size_t place = 0; place < columns_.size(); ++place) {
    const double* column = columns_[place].data();
    prices_[place] = dot(column, slopes_.data(), rows_, runtime_->simd());
    lengths_[place] = 1 + dot(column, column, rows_, runtime_->simd());
  }
}

std::size_t Tableau::optimise(std::size_t most_pivots) {
  reprice();
  std::vector<Breakpoint> points;
  for (std::size_t pivots = 0; pivots < most_pivots; ++pivots) {
    runtime_->poll();
    // A descent below the rounding of a price is none.
    double steepest = 1e-31 * dot(slopes_.data(), slopes_.data(), rows_, runtime_->simd());
    std::size_t best = kNowhere;
    double best_descent = 0;
    for (std::size_t place = 0; place < nonbasic_.size(); ++place) {
      const Kink& kink = kinks_[nonbasic_[place]];
      const double price = prices_[place];
      const double descent = std::max(price - kink.above, kink.below - price);
      if (descent * std::abs(descent) <= steepest * lengths_[place]) continue;
      if (descent <= 1e-10 * std::abs(price)) continue;
      steepest = descent * descent / lengths_[place];
      best = place;
      best_descent = descent;
    }
    if (best == kNowhere) return pivots;
    step(best, prices_[best] > kinks_[nonbasic_[best]].above ? 1 : -1, best_descent, points);
  }
  return most_pivots;
}

// Follows an edge through as many kinks as lower the cost, which saves a pivot for each.
void Tableau::step(std::size_t place, double direction, double descent,
                   std::vector<Breakpoint>& points) {
  const double* column = columns_[place].data();
  const double least_pivot = 1e-12 * std::sqrt(lengths_[place]);
  points.resize(rows_);
  std::size_t count = 0;
  for (std::size_t slot = 0; slot < rows_; ++slot) {
    const double approach = direction * sides_[slot] * column[slot];
    points[count] = {std::max(0.0, sides_[slot] * values_[slot]) / approach, slot};
    count += approach > least_pivot ? 1 : 0;
  }
  points.resize(count);
  // Most edges end within a few kinks, so only the nearest are put in order at first.
  Breakpoint last{0, kNowhere};
  for (std::size_t batch = 8; !points.empty() && descent > 0; batch *= 8) {
    const std::size_t size = std::min(batch, points.size());
    std::partial_sort(points.rbegin(), points.rbegin() + static_cast<std::ptrdiff_t>(size),
                      points.rend(),
                      [](const Breakpoint& a, const Breakpoint& b) { return b < a; });
    for (std::size_t i = 0; i < size && descent > 0; ++i) {
      last = points.back();
      points.pop_back();
      const Kink& kink = kinks_[basic_[last.slot]];
      descent -= (1 + 1e-12) * (kink.above - kink.below) * std::abs(column[last.slot]);
      set_side(last.slot, -sides_[last.slot]);
    }
  }
  if (last.slot == kNowhere) {
    // The cost cannot fall for ever, so this descent was rounding.
    prices_[place] = 0;
    return;
  }
  axpy(-direction * last.distance, column, values_.data(), rows_, runtime_->simd());
  values_[last.slot] = direction * last.distance;
  sides_[last.slot] = direction;
  pivot(last.slot, place);
}

void Tableau::pivot(std::size_t slot, std::size_t place) {
  std::swap(basic_[slot], nonbasic_[place]);
  slots_[basic_[slot]] = slot;
  places_[basic_[slot]] = kNowhere;
  slots_[nonbasic_[place]] = kNowhere;
  places_[nonbasic_[place]] = place;
  set_side(slot, sides_[slot]);
  // The leaving variable's column starts as a unit vector. With -1 in the pivot's own place, the
  // elimination also writes the new row.
  AlignedVector<double> entering(slopes_.size(), 0.0);
  entering[slot] = 1;
  std::swap(entering, columns_[place]);
  const double scale = 1 / std::exchange(entering[slot], -1.0);
  prices_.resize(columns_.size());
  lengths_.resize(columns_.size());
  runtime_->parallel_ranges(columns_.size(), 0.2 * rows_, [&](std::size_t begin, std::size_t end) {
    // Cleared ahead of the elimination, so that its wide loads do not wait for these narrow stores.
    for (std::size_t j = begin; j < end; ++j) {
      prices_[j] = std::exchange(columns_[j][slot], 0.0) * scale;
    }
    dispatch<Eliminate>(runtime_->simd(), &columns_[begin], end - begin, entering.data(),
                        slopes_.data(), &prices_[begin], &lengths_[begin]);
  });
}

void Tableau::force_in(std::size_t variable, const std::vector<bool>& leaving) {
  const AlignedVector<double>& column = columns_[places_[variable]];
  std::size_t best = kNowhere;
  double largest = 1e-13;
  for (std::size_t slot = 0; slot < rows_; ++slot) {
    if (!leaving[basic_[slot]] || std::abs(column[slot]) <= largest) continue;
    largest = std::abs(column[slot]);
    best = slot;
  }
  if (best != kNowhere) pivot(best, places_[variable]);
}

}  // namespace multinst
