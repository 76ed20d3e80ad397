// k-medoids by alternation, on a table of distances.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include "core/table.h"
#include "distance/match.h"
#include "runtime/runtime.h"

namespace multinst {

// The member with the least summed distance to the others, the lowest on ties.
inline int most_central(const Table& distances, const std::vector<std::size_t>& members) {
  std::vector<Match> totals;
  for (const std::size_t member : members) {
    double total = 0;
    for (const std::size_t other : members) total += distances(other, member);
    totals.emplace_back(total, member);
  }
  return static_cast<int>(std::min_element(totals.begin(), totals.end())->index());
}

// The medoids, in increasing order, reached from the distinct items `medoids`. `distances` is
// symmetric. An item joins its nearest medoid, the lowest on ties.
inline std::vector<int> kmedoids(const Table& distances, std::vector<int> medoids,
                                 const Runtime& runtime) {
  constexpr int kMostRounds = 100;
  check_match_count(distances.rows());
  std::sort(medoids.begin(), medoids.end());
  for (int round = 0; round < kMostRounds; ++round) {
    std::vector<Match> nearest(distances.rows(), Match(HUGE_VAL, 0));
    for (std::size_t cluster = 0; cluster < medoids.size(); ++cluster) {
      runtime.poll();
      const double* column = distances.column(medoids[cluster]);
      for (std::size_t item = 0; item < nearest.size(); ++item) {
        nearest[item] = std::min(nearest[item], Match(column[item], cluster));
      }
    }
    // Two medoids may be at distance 0, and neither may lose its cluster.
    for (std::size_t cluster = 0; cluster < medoids.size(); ++cluster) {
      nearest[medoids[cluster]] = Match(0, cluster);
    }
    std::vector<std::vector<std::size_t>> clusters(medoids.size());
    for (std::size_t item = 0; item < nearest.size(); ++item) {
      clusters[nearest[item].index()].push_back(item);
    }
    std::vector<int> next;
    next.reserve(clusters.size());
    for (const auto& members : clusters) next.push_back(most_central(distances, members));
    std::sort(next.begin(), next.end());
    if (next == medoids) return medoids;
    medoids = next;
  }
  runtime.warn("k-medoids stopped at its cap of 100 rounds.");
  return medoids;
}

}  // namespace multinst
