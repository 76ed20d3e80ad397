// The two layouts that the distance kernel reads. Both own their numbers and are immutable.
#pragma once

#include <cstddef>
#include <vector>

#include "algebra/panel.h"
#include "core/table.h"
#include "runtime/runtime.h"
#include "runtime/simd.h"

namespace multinst {

// Points in row-major order.
class Points {
 public:
  // The given rows of a table, in that order.
  Points(const Table& table, const std::vector<std::size_t>& rows, const Runtime& runtime);
  // Every row.
  Points(const Table& table, const Runtime& runtime);

  std::size_t count() const { return count_; }
  std::size_t features() const { return features_; }
  const double* point(std::size_t index) const { return values_.data() + index * features_; }

 private:
  std::size_t count_;
  std::size_t features_;
  AlignedVector<double> values_;
};

// Points in panels (see algebra/panel.h). The last panel is filled up with copies of the last
// point.
class Panels {
 public:
  Panels(const Points& points, std::size_t begin, std::size_t end);
  Panels(const Points& points, const std::vector<std::size_t>& chosen);
  explicit Panels(const Points& points) : Panels(points, 0, points.count()) {}

  std::size_t count() const { return count_; }
  std::size_t padded_count() const { return round_up(count_, kMaxLanes); }
  std::size_t features() const { return features_; }

  // Feature 0 of a point. Each further feature lies kMaxLanes numbers on.
  const double* point(std::size_t index) const {
    return values_.data() + panel_position(index, features_);
  }

 private:
  void place(std::size_t index, const double* point);

  std::size_t count_;
  std::size_t features_;
  AlignedVector<double> values_;
};

}  // namespace multinst
