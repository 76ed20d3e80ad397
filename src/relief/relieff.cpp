#include "relief/relieff.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "distance/match.h"
#include "distance/tile.h"

namespace multinst {
namespace {

// A sampled bag and one of its neighbours, filed under the larger of the two. The search for their
// instance pairs then fills the SIMD lanes better, and mutual neighbours share one search.
struct Link {
  std::size_t other;
  bool from_owner;  // whether the sampled bag is the one that it is filed under
  double factor;    // of their difference in the weights; negative for a hit
};
using Links = std::vector<std::vector<Link>>;

// If so, how far away they are does not matter.
bool all_are_neighbors(const Sample& sample, std::size_t neighbors) {
  std::vector<std::size_t> sizes(sample.class_count, 0);
  for (const int own : sample.classes) ++sizes[own];
  return *std::max_element(sizes.begin(), sizes.end()) <= neighbors;
}

Matrix distances_to_sampled(const BagSet& bags, const PackedBags& packed, const Sample& sample,
                            const std::vector<int>& sampled, BagDistance method,
                            const Runtime& runtime) {
  BagMetric metric{method, Term::absolute, 1, sample.classes, {}};
  BagSet chosen{bags.table, {}, {}};
  for (const int bag : sampled) {
    chosen.starts.push_back(bags.starts[bag]);
    chosen.sizes.push_back(bags.sizes[bag]);
    metric.y_classes.push_back(sample.classes[bag]);
  }
  Matrix distances(bags.count(), sampled.size());
  if (sampled.size() == bags.count()) {
    bag_distance_table(packed, packed, metric, runtime, distances.values.data());
  } else {
    bag_distance_table(packed, {chosen, runtime}, metric, runtime, distances.values.data());
  }
  return distances;
}

// The `count` members nearest to `bag`, which is not its own neighbour. A heap turns most away with
// one comparison.
std::vector<Match> nearest_members(const std::vector<std::size_t>& members, std::size_t bag,
                                   const double* distances, std::size_t count) {
  std::vector<Match> heap;
  heap.reserve(std::min(count, members.size()));
  for (const std::size_t member : members) {
    const Match match(distances[member], member);
    if (member == bag || (heap.size() == count && heap.front() < match)) continue;
    if (heap.size() == count) {
      std::pop_heap(heap.begin(), heap.end());
      heap.pop_back();
    }
    heap.push_back(match);
    std::push_heap(heap.begin(), heap.end());
  }
  return heap;
}

Links find_links(const BagSet& bags, const Sample& sample, const std::vector<int>& sampled,
                 const Matrix& distances, std::size_t neighbors, const Runtime& runtime) {
  const std::size_t classes = sample.class_count;
  std::vector<std::vector<std::size_t>> members(classes);
  std::vector<double> priors(classes, 0.0);
  for (std::size_t bag = 0; bag < bags.count(); ++bag) {
    members[sample.classes[bag]].push_back(bag);
    priors[sample.classes[bag]] += sample.weights[bag];
  }
  std::vector<std::vector<Match>> found(sampled.size() * classes);
  const double cost = 2.0 * bags.count() / classes + 100.0 * neighbors;
  runtime.parallel_ranges(found.size(), cost, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      found[i] = nearest_members(members[i % classes], sampled[i / classes],
                                 distances.column(i / classes), neighbors);
    }
  });

  const double total = std::accumulate(priors.begin(), priors.end(), 0.0);
  double sampled_total = 0;
  for (const int bag : sampled) sampled_total += sample.weights[bag];
  Links links(bags.count());
  for (const int bag : sampled) links[bag].reserve(std::min(neighbors * classes, bags.count()));
  for (std::size_t i = 0; i < found.size(); ++i) {
    const std::size_t bag = sampled[i / classes];
    const std::size_t own = sample.classes[bag];
    const double share = i % classes == own ? -1 : priors[i % classes] / (total - priors[own]);
    for (const Match& match : found[i]) {
      const std::size_t near = match.index();
      const double factor = share * sample.weights[bag] / sampled_total / found[i].size();
      const bool owns = std::pair(bags.sizes[bag], bag) > std::pair(bags.sizes[near], near);
      links[owns ? bag : near].push_back({owns ? near : bag, owns, factor});
    }
  }
  return links;
}

using PointPair = std::pair<const double*, const double*>;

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

// Finds the instance pairs that make up the distance between two bags, on one thread.
class PairSearch {
 public:
  PairSearch(const PackedBags& bags, const Runtime& runtime) : bags_(bags), matcher_(runtime) {}

  void match(std::size_t owner, const Panels& panels, std::size_t other) {
    owner_ = bags_.offsets[owner];
    other_ = bags_.offsets[other];
    owner_size_ = panels.count();
    other_size_ = bags_.offsets[other + 1] - other_;
    matcher_.match_both(bags_.points, other_, other_ + other_size_, panels);
  }

  // Each instance with its nearest, the sampled bag's first; or the first shortest or longest.
  const std::vector<PointPair>& pairs(BagDistance method, bool from_owner) {
    const std::size_t count = owner_size_ + other_size_;
    pairs_.clear();
    if (method == BagDistance::average) {
      for (std::size_t i = 0; i < count; ++i) pairs_.push_back(pair(i));
      return pairs_;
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
    return pairs_;
  }

 private:
  // Instances are counted through the owner, then through the other bag.
  Match nearest(std::size_t i) const {
    return i < owner_size_ ? matcher_.of_column(i) : matcher_.of_row(i - owner_size_);
  }

  PointPair pair(std::size_t i) const {
    const std::size_t near = nearest(i).index();
    const Points& points = bags_.points;
    if (i < owner_size_) return {points.point(owner_ + i), points.point(other_ + near)};
    return {points.point(owner_ + near), points.point(other_ + i - owner_size_)};
  }

  const PackedBags& bags_;
  Matcher matcher_;
  std::size_t owner_ = 0, other_ = 0, owner_size_ = 0, other_size_ = 0;
  std::vector<PointPair> pairs_;
};

}  // namespace

std::vector<double> relieff(const BagSet& bags, const Sample& sample,
                            const std::vector<int>& sampled, BagDistance method,
                            std::size_t neighbors, const Runtime& runtime) {
  check_match_count(bags.count());
  const PackedBags packed(bags, runtime);
  const Matrix distances =
      all_are_neighbors(sample, neighbors)
          ? Matrix(bags.count(), sampled.size())
          : distances_to_sampled(bags, packed, sample, sampled, method, runtime);
  Links links = find_links(bags, sample, sampled, distances, neighbors, runtime);

  // A column for each owner, so that the order of the additions does not depend on the threads.
  const std::size_t features = bags.features();
  Matrix parts(features, bags.count());
  const auto add_links = [&](std::size_t begin, std::size_t end) {
    PairSearch search(packed, runtime);
    for (std::size_t owner = begin; owner < end; ++owner) {
      std::vector<Link>& own = links[owner];
      if (own.empty()) continue;
      std::sort(own.begin(), own.end(), [](const Link& a, const Link& b) {
        return std::pair(a.other, a.from_owner) < std::pair(b.other, b.from_owner);
      });
      const Panels panels(packed.points, packed.offsets[owner], packed.offsets[owner + 1]);
      for (std::size_t i = 0; i < own.size(); ++i) {
        const Link& link = own[i];
        if (bags.sizes[owner] > 100) runtime.poll();
        if (i == 0 || link.other != own[i - 1].other) search.match(owner, panels, link.other);
        const BagDistance used = adapt(method, sample.classes[owner], sample.classes[link.other]);
        const std::vector<PointPair>& pairs = search.pairs(used, link.from_owner);
        dispatch<AddDifferences>(runtime.simd(), pairs, features, link.factor / pairs.size(),
                                 parts.column(owner), std::size_t{0});
      }
    }
  };
  const double size = static_cast<double>(packed.points.count()) / bags.count();
  const double links_each =
      1.0 * std::min(neighbors * sample.class_count, bags.count()) * sampled.size() / bags.count();
  runtime.parallel_ranges(bags.count(), links_each * (50 + size * (size + 16) * features / 30),
                          add_links);

  std::vector<double> weights(features, 0.0);
  for (std::size_t owner = 0; owner < bags.count(); ++owner) {
    for (std::size_t feature = 0; feature < features; ++feature) {
      weights[feature] += parts(feature, owner);
    }
  }
  return weights;
}

}  // namespace multinst
