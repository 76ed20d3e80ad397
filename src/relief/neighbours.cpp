#include "relief/neighbours.h"

#include <algorithm>
#include <cmath>

#include "distance/sparse_points.h"
#include "distance/tile.h"

namespace multinst {
namespace {

using PointPair = PairSearch::PointPair;

// Adds factor * (the sum over the pairs of |a - b|) to each feature's weight.
struct AddDifferences {
  template <int Lanes>
  MULTINST_INLINE static void run(const std::vector<PointPair>& pairs, std::size_t features,
                                  double factor, double* weights, std::size_t feature) {
    for (; feature + Lanes <= features; feature += Lanes) {
      Vec<Lanes> sum{}, a, b;
      for (const PointPair& pair : pairs) {
        load(a, pair.first + feature);
        load(b, pair.second + feature);
        add_term<Term::absolute>(sum, 0.0, a - b);
      }
      load(a, weights + feature);
      store(weights + feature, a + factor * sum);
    }
    if constexpr (Lanes > 2) {
      run<Lanes / 2>(pairs, features, factor, weights, feature);
    } else if (feature < features) {
      double sum = 0;
      for (const PointPair& pair : pairs)
        sum += std::abs(pair.first[feature] - pair.second[feature]);
      weights[feature] += factor * sum;
    }
  }
};

// Whether the sparse distance kernel will be much the quicker.
bool is_mostly_zero(const Points& points) {
  if (points.features() < 100) return false;
  const std::size_t cells = points.count() * points.features();
  const auto zeros = std::count(points.point(0), points.point(0) + cells, 0.0);
  return static_cast<double>(zeros) >= 0.9 * static_cast<double>(cells);
}

}  // namespace

Matrix distances_to_sampled(const BagSet& bags, const PackedBags& packed,
                            const std::vector<int>& classes, const ReliefSearch& search,
                            const Runtime& runtime) {
  BagMetric metric{search.method, Term::absolute, 1, classes, {}};
  BagSet chosen{bags.table, {}, {}};
  for (const int bag : search.sampled) {
    chosen.starts.push_back(bags.starts[bag]);
    chosen.sizes.push_back(bags.sizes[bag]);
    if (search.method == BagDistance::adapted) metric.y_classes.push_back(classes[bag]);
  }
  Matrix distances(bags.count(), chosen.count());
  const auto fill = [&](const auto& all, const auto& pack_chosen) {
    if (chosen.count() == bags.count()) {
      bag_distance_table(all, all, metric, runtime, distances.values.data());
    } else {
      bag_distance_table(all, pack_chosen(), metric, runtime, distances.values.data());
    }
  };
  if (is_mostly_zero(packed.points)) {
    const SparseMatrix values = to_sparse(bags.table);
    const auto pack = [&](const BagSet& some) {
      const BagSet layout{Table(some.table.rows(), {}), some.starts, some.sizes};
      return PackedSparseBags({values.view(), layout}, runtime);
    };
    fill(pack(bags), [&] { return pack(chosen); });
  } else {
    fill(packed, [&] { return PackedBags(chosen, runtime); });
  }
  return distances;
}

double PairSearch::cost(const PackedBags& bags) {
  const double size = static_cast<double>(bags.points.count()) / bags.count();
  return 50 + size * (size + 16) * bags.points.features() / 30;
}

void PairSearch::match(std::size_t owner, std::size_t other) {
  const bool same_owner = panels_ && owner_ == bags_.offsets[owner];
  if (same_owner && other_ == bags_.offsets[other]) return;
  owner_ = bags_.offsets[owner];
  other_ = bags_.offsets[other];
  owner_size_ = bags_.offsets[owner + 1] - owner_;
  other_size_ = bags_.offsets[other + 1] - other_;
  if (owner_size_ > 100) runtime_.poll();
  if (!same_owner || !panels_) panels_.emplace(bags_.points, owner_, owner_ + owner_size_);
  if (!are_single()) matcher_.match_both(bags_.points, other_, other_ + other_size_, *panels_);
}

void PairSearch::add_differences(BagDistance method, bool from_owner, double factor, double* out) {
  choose_pairs(method, from_owner);
  dispatch<AddDifferences>(runtime_.simd(), pairs_, bags_.points.features(), factor / pairs_.size(),
                           out, std::size_t{0});
}

// Each instance with its nearest; or the first shortest or longest of those pairs.
void PairSearch::choose_pairs(BagDistance method, bool from_owner) {
  const std::size_t count = owner_size_ + other_size_;
  pairs_.clear();
  if (are_single()) {
    pairs_.emplace_back(bags_.points.point(owner_), bags_.points.point(other_));
    return;
  }
  if (method == BagDistance::average) {
    for (std::size_t i = 0; i < count; ++i) pairs_.push_back(pair(i));
    return;
  }
  const double sign = method == BagDistance::minimal ? 1 : -1;
  std::size_t i = from_owner ? 0 : owner_size_;
  std::size_t best = i;
  double least = sign * nearest(i).distance();
  for (std::size_t step = 1; step < count; ++step) {
    i = i + 1 == count ? 0 : i + 1;
    const double next = sign * nearest(i).distance();
    best = next < least ? i : best;
    least = std::min(least, next);
  }
  pairs_.push_back(pair(best));
}

Match PairSearch::nearest(std::size_t i) const {
  return i < owner_size_ ? matcher_.of_column(i) : matcher_.of_row(i - owner_size_);
}

PairSearch::PointPair PairSearch::pair(std::size_t i) const {
  const std::size_t near = nearest(i).index();
  const Points& points = bags_.points;
  if (i < owner_size_) return {points.point(owner_ + i), points.point(other_ + near)};
  return {points.point(owner_ + near), points.point(other_ + i - owner_size_)};
}

}  // namespace multinst
