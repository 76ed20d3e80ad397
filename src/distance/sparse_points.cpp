#include "distance/sparse_points.h"

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace multinst {
namespace {

// Three numbers for each point of a run then fit the first-level cache.
constexpr std::size_t kRunPoints = 1280;
constexpr std::size_t kRunBags = 512;

void index_run(const SparseView& x, IndexedRun& run) {
  const int first = x.starts[run.point_begin];
  std::vector<int> owners;
  // A feature and then an entry in one number, which sorts quickly.
  std::vector<std::uint64_t> order;
  for (std::size_t point = run.point_begin; point < run.point_end; ++point) {
    for (std::size_t k = x.begin(point); k < x.end(point); ++k) {
      order.push_back(static_cast<std::uint64_t>(x.columns[k]) << 32 | owners.size());
      owners.push_back(static_cast<int>(point - run.point_begin));
    }
  }
  std::sort(order.begin(), order.end());
  run.lists = SparseMatrix(run.points());
  for (std::size_t i = 0; i < order.size(); ++i) {
    const auto entry = static_cast<std::uint32_t>(order[i]);
    run.lists.add(owners[entry], x.values[first + entry]);
    if (i + 1 < order.size() && order[i + 1] >> 32 == order[i] >> 32) continue;
    run.features.push_back(static_cast<int>(order[i] >> 32));
    run.lists.end_row();
  }
}

double term_of(double difference, Term term) {
  return term == Term::absolute ? std::abs(difference) : difference * difference;
}

template <class Overlap>
void add_to_list(const SparseView& lists, std::size_t list, double* __restrict out,
                 Overlap overlap) {
  const std::size_t end = lists.end(list);
#pragma GCC unroll 4
  for (std::size_t k = lists.begin(list); k < end; ++k) {
    out[lists.columns[k]] += overlap(lists.values[k]);
  }
}

}  // namespace

PackedSparseBags::PackedSparseBags(const SparseBags& bags, const Runtime& runtime)
    : points(bags.matrix.cols), offsets(bags.layout.offsets()) {
  for (std::size_t bag = 0; bag < count(); ++bag) {
    points.append(bags.matrix, bags.first_row(bag), bags.end_row(bag));
  }
  for (const Run& run : split_into_runs(offsets, kRunPoints, kRunBags)) {
    runs.push_back({run, {}, SparseMatrix()});
  }
  const double cost = 60.0 * points.values.size() / std::max<std::size_t>(runs.size(), 1);
  runtime.parallel_ranges(runs.size(), cost, [&](std::size_t begin, std::size_t end) {
    for (std::size_t k = begin; k < end; ++k) index_run(points.view(), runs[k]);
  });
}

double exact_sum(const SparseView& x, std::size_t i, const SparseView& y, std::size_t j,
                 Term term) {
  double sum = 0;
  for (std::size_t a = x.begin(i), b = y.begin(j); a < x.end(i) || b < y.end(j);) {
    const bool in_x = a < x.end(i) && (b == y.end(j) || x.columns[a] <= y.columns[b]);
    const bool in_y = b < y.end(j) && (a == x.end(i) || y.columns[b] <= x.columns[a]);
    sum += term_of((in_x ? x.values[a++] : 0) - (in_y ? y.values[b++] : 0), term);
  }
  return sum;
}

std::vector<double> sums_to_origin(const SparseView& x, Term term) {
  std::vector<double> sums(x.rows + kMaxLanes, 0.0);
  for (std::size_t row = 0; row < x.rows; ++row) {
    for (std::size_t k = x.begin(row); k < x.end(row); ++k) sums[row] += term_of(x.values[k], term);
  }
  return sums;
}

void Overlaps::use_run(const IndexedRun& run) {
  if (run_ == &run) return;
  if (run_ != nullptr) {
    for (const int feature : run_->features) list_of_feature_[feature] = -1;
  }
  run_ = &run;
  for (std::size_t k = 0; k < run.features.size(); ++k) {
    list_of_feature_[run.features[k]] = static_cast<int>(k);
  }
}

void Overlaps::add(const SparseView& x, std::size_t row, double* out) const {
  const SparseView lists = run_->lists.view();
  for (std::size_t k = x.begin(row); k < x.end(row); ++k) {
    const int list = list_of_feature_[x.columns[k]];
    if (list < 0) continue;
    const double a = x.values[k];
    if (term_ == Term::absolute) {
      // The smaller size if the signs agree, and otherwise 0.
      const double sign = a < 0 ? -1 : 1;
      add_to_list(lists, list, out, [=](double b) { return std::clamp(sign * b, 0.0, sign * a); });
    } else {
      add_to_list(lists, list, out, [=](double b) { return a * b; });
    }
  }
}

}  // namespace multinst
