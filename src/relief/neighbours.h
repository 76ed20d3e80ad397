// Finds a bag's neighbours, and how much it differs from one of them in each feature.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include "core/table.h"
#include "distance/hausdorff.h"
#include "distance/match.h"
#include "runtime/runtime.h"

namespace multinst {

struct ReliefSearch {
  std::vector<int> sampled;  // the bags whose neighbours are looked up, in increasing order
  BagDistance method;
  std::size_t neighbors;
};

// A table with a row for each bag and a column for each sampled one. Only the adapted distance
// reads `classes`.
Matrix distances_to_sampled(const BagSet& bags, const PackedBags& packed,
                            const std::vector<int>& classes, const ReliefSearch& search,
                            const Runtime& runtime);

// The `count` members with the least `distances`, among those that are not `excluded`. A heap turns
// most away with one comparison.
template <class Excluded>
std::vector<Match> nearest_members(const std::vector<std::size_t>& members, Excluded excluded,
                                   const double* distances, std::size_t count) {
  std::vector<Match> heap;
  heap.reserve(std::min(count, members.size()));
  for (const std::size_t member : members) {
    const Match match(distances[member], member);
    if ((heap.size() == count && heap.front() < match) || excluded(member)) continue;
    if (heap.size() == count) {
      std::pop_heap(heap.begin(), heap.end());
      heap.pop_back();
    }
    heap.push_back(match);
    std::push_heap(heap.begin(), heap.end());
  }
  return heap;
}

// A pair of bags is filed under the larger, its owner. The search for their instance pairs then
// fills the SIMD lanes better, and mutual neighbours share one search.
inline bool owns_pair(const BagSet& bags, std::size_t bag, std::size_t other) {
  return std::pair(bags.sizes[bag], bag) > std::pair(bags.sizes[other], other);
}

// Finds the instance pairs that make up the distance between two bags, on one thread.
class PairSearch {
 public:
  using PointPair = std::pair<const double*, const double*>;

  PairSearch(const PackedBags& bags, const Runtime& runtime)
      : bags_(bags), runtime_(runtime), matcher_(runtime) {}

  // Rough nanoseconds for match() and add_differences().
  static double cost(const PackedBags& bags);

  // It reuses what it can from the last call, so call it in order of `owner` and then `other`.
  void match(std::size_t owner, std::size_t other);

  // Adds `factor` times the matched bags' diff to each feature's entry of `out`. Among equally
  // short or long pairs, those of the owner's instances come first if `from_owner`.
  void add_differences(BagDistance method, bool from_owner, double factor, double* out);

 private:
  // Two bags of one instance each need no search.
  bool are_single() const { return owner_size_ + other_size_ == 2; }
  void choose_pairs(BagDistance method, bool from_owner);
  // Instances are counted through the owner, then through the other bag.
  Match nearest(std::size_t i) const;
  PointPair pair(std::size_t i) const;

  const PackedBags& bags_;
  const Runtime& runtime_;
  Matcher matcher_;
  std::optional<Panels> panels_;       // of the owner
  std::size_t owner_ = 0, other_ = 0;  // their first instances
  std::size_t owner_size_ = 0, other_size_ = 0;
  std::vector<PointPair> pairs_;
};

}  // namespace multinst
