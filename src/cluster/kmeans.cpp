#include "cluster/kmeans.h"

#include <algorithm>
#include <limits>
#include <numeric>
#include <stdexcept>
#include <utility>

#include "core/duplicates.h"

namespace multinst {
namespace {

constexpr std::size_t kBlock = 64;
constexpr int kMostRounds = 300;
// On large data a few points keep moving for hundreds of rounds, to no effect.
constexpr double kLeastGain = 1e-4;

}  // namespace

CountedRows::CountedRows(const Table& table, const std::vector<std::size_t>& among,
                         const Runtime& runtime) {
  const DistinctRows distinct = DistinctRows::find(table, among, runtime);
  std::vector<double> copies(distinct.rows.size(), 0.0);
  for (const std::size_t point : distinct.points) ++copies[point];
  std::vector<std::size_t> order(copies.size());
  std::iota(order.begin(), order.end(), 0);
  std::size_t comparisons = 0;
  std::sort(order.begin(), order.end(), [&](std::size_t i, std::size_t j) {
    if (++comparisons % 4096 == 0) runtime.poll();
    const std::size_t a = distinct.rows[i], b = distinct.rows[j];
    for (std::size_t col = 0; col < table.cols(); ++col) {
      if (table(a, col) != table(b, col)) return table(a, col) < table(b, col);
    }
    return false;
  });
  for (const std::size_t point : order) {
    rows.push_back(static_cast<int>(distinct.rows[point]));
    counts.push_back(copies[point]);
  }
}

Clusterer::Clusterer(Points points, const Runtime& runtime)
    : points_(std::move(points)), runtime_(runtime) {
  for (std::size_t begin = 0; begin < points_.count(); begin += kBlock) {
    runtime.poll();
    blocks_.emplace_back(points_, begin, std::min(points_.count(), begin + kBlock));
  }
}

std::vector<Match> Clusterer::assign(const Table& centres) const {
  if (centres.rows() == 0 || centres.cols() != points_.features()) {
    throw std::invalid_argument("The clusters' centres do not match the instances.");
  }
  const Points rows(centres, runtime_);
  std::vector<Match> matches(points_.count(), Match(0, 0));
  const double cost = static_cast<double>(kBlock * rows.count() * (rows.features() + 3)) / 50;
  runtime_.parallel_ranges(blocks_.size(), cost, [&](std::size_t begin, std::size_t end) {
    Matcher matcher(runtime_);
    for (std::size_t block = begin; block < end; ++block) {
      matcher.match_columns(rows, blocks_[block]);
      for (std::size_t i = 0; i < blocks_[block].count(); ++i) {
        matches[block * kBlock + i] = matcher.of_column(i);
        if (matcher.of_column(i).index() >= rows.count()) {
          throw std::domain_error("The distance to a cluster's centre is not finite.");
        }
      }
    }
  });
  return matches;
}

Matrix Clusterer::kmeans(const std::vector<double>& counts, const std::vector<int>& starts) const {
  const std::size_t clusters = starts.size();
  const std::size_t features = points_.features();
  Matrix centres(clusters, features);
  for (std::size_t cluster = 0; cluster < clusters; ++cluster) {
    const double* point = points_.point(starts[cluster]);
    for (std::size_t f = 0; f < features; ++f) centres(cluster, f) = point[f];
  }

  // Only the points that move change the sums.
  Matrix sums(features, clusters);
  std::vector<double> sizes(clusters, 0.0);
  const auto add = [&](std::size_t point, std::size_t cluster, double count) {
    const double* values = points_.point(point);
    double* sum = sums.column(cluster);
    for (std::size_t f = 0; f < features; ++f) sum[f] += count * values[f];
    sizes[cluster] += count;
  };
  std::vector<Match> previous;
  double previous_squares = std::numeric_limits<double>::infinity();
  for (int round = 0; round < kMostRounds; ++round) {
    runtime_.poll();
    std::vector<Match> matches = assign(centres.view());
    double squares = 0;
    bool moved = false;
    for (std::size_t i = 0; i < matches.size(); ++i) {
      squares += counts[i] * matches[i].distance();
      if (round > 0 && matches[i].index() == previous[i].index()) continue;
      if (round > 0) add(i, previous[i].index(), -counts[i]);
      add(i, matches[i].index(), counts[i]);
      moved = true;
    }
    for (std::size_t f = 0; f < features; ++f) {
      for (std::size_t cluster = 0; cluster < clusters; ++cluster) {
        if (sizes[cluster] > 0) centres(cluster, f) = sums(f, cluster) / sizes[cluster];
      }
    }
    if (!moved || squares >= (1 - kLeastGain) * previous_squares) return centres;
    previous = std::move(matches);
    previous_squares = squares;
  }
  runtime_.warn("k-means stopped at its cap of 300 rounds.");
  return centres;
}

}  // namespace multinst
