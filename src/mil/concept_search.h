// What every start of a diverse-density learner works on, and where the starts lie.
#pragma once

#include <cstddef>
#include <vector>

#include "core/learner.h"
#include "distance/points.h"
#include "linear/scaling.h"
#include "mil/likelihood.h"

namespace multinst {

// The training bags as distinct, standardised instances. Immutable; `labels` must outlive it.
struct ConceptSearch {
  ConceptSearch(const BagSet& set, const Targets& labels, const Runtime& runtime);

  // At most `count` concepts, the most promising first, each near an instance of a positive bag.
  std::vector<std::vector<double>> starts(std::size_t count, Pool pool,
                                          const Runtime& runtime) const;

  const Table table;
  const Targets& labels;
  const Scaling scaling;
  std::vector<std::size_t> rows;  // of `table`, for each distinct instance
  const Membership bags;
  const Points points;
  const Panels panels;
};

}  // namespace multinst
