#include "distance/points.h"

#include <algorithm>
#include <numeric>

namespace multinst {
namespace {

std::vector<std::size_t> all_rows(const Table& table) {
  std::vector<std::size_t> rows(table.rows());
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

}  // namespace

Points::Points(const Table& table, const std::vector<std::size_t>& rows, const Runtime& runtime)
    : count_(rows.size()), features_(table.cols()), values_(count_ * features_) {
  // A strip of rows at a time, so that the lines being written stay in the cache.
  constexpr std::size_t kStrip = 32;
  const double cost = static_cast<double>(kStrip * features_);
  const auto copy_strips = [&](std::size_t begin, std::size_t end) {
    for (std::size_t first = begin * kStrip; first < end * kStrip; first += kStrip) {
      const std::size_t last = std::min(count_, first + kStrip);
      for (std::size_t feature = 0; feature < features_; ++feature) {
        const double* column = table.column(feature);
        for (std::size_t i = first; i < last; ++i) {
          values_[i * features_ + feature] = column[rows[i]];
        }
      }
    }
  };
  runtime.parallel_ranges(round_up(count_, kStrip) / kStrip, cost, copy_strips);
}

Points::Points(const Table& table, const Runtime& runtime)
    : Points(table, all_rows(table), runtime) {}

Panels::Panels(const Points& points, std::size_t begin, std::size_t end)
    : count_(end - begin), features_(points.features()), values_(padded_count() * features_) {
  for (std::size_t i = 0; i < padded_count(); ++i) {
    place(i, points.point(begin + std::min(i, count_ - 1)));
  }
}

Panels::Panels(const Points& points, const std::vector<std::size_t>& chosen)
    : count_(chosen.size()), features_(points.features()), values_(padded_count() * features_) {
  for (std::size_t i = 0; i < padded_count(); ++i) {
    place(i, points.point(chosen[std::min(i, count_ - 1)]));
  }
}

void Panels::place(std::size_t index, const double* point) {
  double* to = values_.data() + panel_position(index, features_);
  for (std::size_t feature = 0; feature < features_; ++feature) {
    to[feature * kMaxLanes] = point[feature];
  }
}

}  // namespace multinst
