// Lloyd's k-means, for several numbers of clusters on one set of points.
#pragma once

#include <cstddef>
#include <vector>

#include "core/table.h"
#include "distance/match.h"
#include "distance/points.h"
#include "runtime/runtime.h"

namespace multinst {

// The distinct rows of a table in lexicographic order, which depends neither on the order of the
// rows nor on the units of the columns.
struct CountedRows {
  CountedRows(const Table& table, const std::vector<std::size_t>& among, const Runtime& runtime);

  std::vector<int> rows;
  std::vector<double> counts;
};

class Clusterer {
 public:
  Clusterer(Points points, const Runtime& runtime);

  // Each point's nearest row of `centres`, the first on ties.
  std::vector<Match> assign(const Table& centres) const;

  // The centres, one per row, reached from the points `starts`. Point i counts counts[i] times. A
  // cluster that loses all its points keeps its centre.
  Matrix kmeans(const std::vector<double>& counts, const std::vector<int>& starts) const;

 private:
  Points points_;
  std::vector<Panels> blocks_;
  const Runtime& runtime_;
};

}  // namespace multinst
