// The MILES table: exp(-d^2 / sigma^2), where d is a bag's distance to a prototype.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "core/table.h"
#include "distance/nearest.h"
#include "runtime/runtime.h"

namespace multinst {

// Squared distances from bags to some of their own instances, with duplicates computed once.
class PrototypeSearch {
 public:
  // `chosen` counts instances through the bags, in increasing order.
  PrototypeSearch(const BagSet& bags, const std::vector<std::size_t>& chosen,
                  const Runtime& runtime);

  // The number of columns that fill() writes, and the column of each chosen instance.
  std::size_t width() const { return prototypes_ ? prototypes_->count() : bags_.points.count(); }
  const std::vector<int>& columns() const { return columns_; }

  void fill(double* out, const Runtime& runtime) const;

 private:
  PackedBags bags_;
  std::optional<Points> prototypes_;  // empty if they are all the instances
  std::vector<int> columns_;
};

// The root mean square distance over the given columns of squared distances, or 1 if that is 0.
double typical_distance(const Table& squares, const std::vector<int>& columns,
                        const Runtime& runtime);

// Turns squared distances into similarities, in place: 1 - d / sigma if `linear`, else Gaussian.
void to_similarities(double* squares, std::size_t count, double sigma, bool linear,
                     const Runtime& runtime);

}  // namespace multinst
