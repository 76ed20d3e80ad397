#include "svm/gram.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>
#include <utility>

#include "algebra/products.h"
#include "algebra/vector_ops.h"

namespace multinst {
namespace {

constexpr std::size_t kAlwaysStored = 512;
constexpr std::size_t kMostExactColumns = 1024;
// In nanoseconds per value. Fresh memory costs more than a value of a narrow table does.
constexpr double kCostOfCaching = 10;
constexpr double kLeastCostCached = 1.0;

}  // namespace

DistinctRows training_points(const Table& x, const std::vector<std::size_t>& rows,
                             const Runtime& runtime) {
  if (x.cols() > rows.size()) return DistinctRows::unmerged(rows);
  return DistinctRows::find(x, rows, runtime);
}

Gram::Gram(Matrix whole) : diagonal_(whole.rows), whole_(std::move(whole)) {
  for (std::size_t i = 0; i < count(); ++i) diagonal_[i] = whole_(i, i);
  check_diagonal();
}

Gram::Gram(const Kernel& kernel, const Table& x, const std::vector<std::size_t>& rows,
           const Runtime& runtime) {
  const std::size_t size = rows.size();
  const std::size_t width = kernel.scaling.size();
  const bool narrow = kernel.is_linear() && width <= std::min(kMostExactColumns, size / 4);
  const bool wide = size <= width && 8.0 * size * size <= kCacheBytes;
  if (!narrow && (size <= kAlwaysStored || wide)) {
    *this = Gram(kernel.gram(x, rows, runtime));
    return;
  }
  kernel_ = &kernel;
  exact_root_ = narrow;
  scaled_ = kernel.scaling.apply(x, rows, runtime);
  const Points points(scaled_.view(), runtime);
  diagonal_.resize(size);
  for (std::size_t i = 0; i < size; ++i) {
    diagonal_[i] = kernel.own_value(points.point(i), runtime.simd());
  }
  check_diagonal();
  if (!narrow) compute_from(points);
}

Gram Gram::part(const std::vector<std::size_t>& points, const Runtime& runtime) const {
  Gram result;
  result.kernel_ = kernel_;
  result.cache_room_ = cache_room_;
  result.scaled_ = copy_rows(scaled_, points);
  for (const std::size_t point : points) result.diagonal_.push_back(diagonal_[point]);
  result.compute_from(Points(result.scaled_.view(), runtime));
  return result;
}

void Gram::compute_from(const Points& points) {
  panels_.emplace(points);
  cache_.resize(count());
  uses_.assign(count(), 0);
}

void Gram::check_diagonal() const {
  for (const double value : diagonal_) {
    if (value < 1e150) continue;
    throw std::domain_error("The SVM's kernel overflowed. Scale the features or lower `degree`.");
  }
}

const double* Gram::stored_row(std::size_t point) const {
  if (whole_.rows > 0) return whole_.column(point);
  return cache_.empty() || cache_[point].empty() ? nullptr : cache_[point].data();
}

void Gram::fill_block(const std::vector<std::size_t>& points, double* out, std::size_t stride,
                      const Runtime& runtime) const {
  std::optional<Points> chosen;
  std::optional<Panels> panels;
  if (!std::all_of(points.begin(), points.end(), [&](std::size_t p) { return stored_row(p); })) {
    panels.emplace(chosen.emplace(scaled_.view(), points, runtime));
  }
  // The distance kernel is fastest on several rows at once.
  constexpr std::size_t kStrip = 4;
  const auto fill_strips = [&](std::size_t first, std::size_t last) {
    for (std::size_t strip = first; strip < last; ++strip) {
      std::size_t i = strip * kStrip;
      const std::size_t end = std::min(points.size(), i + kStrip);
      for (; i < end && stored_row(points[i]) != nullptr; ++i) {
        const double* row = stored_row(points[i]);
        for (std::size_t j = 0; j < points.size(); ++j) out[i * stride + j] = row[points[j]];
        std::fill(out + i * stride + points.size(), out + (i + 1) * stride, 0.0);
      }
      if (i == end) continue;
      kernel_->fill_rows(chosen.value(), i, end, panels.value(), out + i * stride, stride,
                         runtime.simd());
    }
  };
  runtime.parallel_ranges(round_up(points.size(), kStrip) / kStrip,
                          cost() * static_cast<double>(kStrip * points.size()), fill_strips);
}

void Gram::add_products(const std::vector<std::size_t>& points, const std::vector<double>& weights,
                        double* out, const Runtime& runtime) {
  if (exact_root_) {
    std::vector<double> dense(count(), 0.0), slopes(scaled_.cols);
    for (std::size_t i = 0; i < points.size(); ++i) dense[points[i]] = weights[i];
    column_dots(scaled_.view(), dense.data(), slopes.data(), runtime.simd());
    add_columns(scaled_.view(), slopes.data(), out, runtime.simd());
    return;
  }
  std::vector<const double*> rows;
  std::vector<std::size_t> others;
  std::vector<double> row_weights, other_weights;
  for (std::size_t i = 0; i < points.size(); ++i) {
    const double* row = stored_row(points[i]);
    (row != nullptr ? row_weights : other_weights).push_back(weights[i]);
    if (row != nullptr) rows.push_back(row);
    if (row == nullptr) others.push_back(points[i]);
  }
  add_columns(Table(count(), std::move(rows)), row_weights.data(), out, runtime.simd());
  if (!others.empty()) add_computed(others, other_weights, out, runtime);
}

// A row is cached once computing it has cost as much as caching it would, and then stays. The
// solver sweeps its rows in cycles, on which evicting the least recently used would always miss.
void Gram::add_computed(const std::vector<std::size_t>& points, const std::vector<double>& weights,
                        double* out, const Runtime& runtime) {
  constexpr std::size_t kStrip = 8;
  constexpr std::size_t kLength = PanelRuns::kLength;
  const double row_bytes = 8.0 * count();
  for (const std::size_t point : points) {
    if (cost() < kLeastCostCached || cache_room_ < row_bytes) break;
    if (++uses_[point] * cost() < kCostOfCaching) continue;
    cache_[point].resize(count());
    cache_room_ -= row_bytes;
  }
  const Points chosen(scaled_.view(), points, runtime);
  const std::vector<Panels>& runs = panels_.value().runs;
  const double run_cost = cost() * static_cast<double>(kLength * points.size());
  runtime.parallel_ranges(runs.size(), run_cost, [&](std::size_t begin, std::size_t end) {
    AlignedVector<double> values(kStrip * kLength);
    std::vector<const double*> lines(kStrip);
    for (std::size_t r = 0; r < kStrip; ++r) lines[r] = values.data() + r * kLength;
    for (std::size_t run = begin; run < end; ++run) {
      const Table strip(runs[run].count(), lines);
      for (std::size_t first = 0; first < points.size(); first += kStrip) {
        const std::size_t size = std::min(kStrip, points.size() - first);
        kernel_->fill_rows(chosen, first, first + size, runs[run], values.data(), kLength,
                           runtime.simd());
        double factors[kStrip] = {};
        std::copy_n(weights.data() + first, size, factors);
        add_columns(strip, factors, out + run * kLength, runtime.simd());
        for (std::size_t r = 0; r < size; ++r) {
          AlignedVector<double>& row = cache_[points[first + r]];
          if (!row.empty()) std::copy_n(lines[r], strip.rows(), row.data() + run * kLength);
        }
      }
    }
  });
}

std::size_t Gram::most_root_columns() const {
  if (exact_root_) return scaled_.cols;
  if (count() <= kAlwaysStored) return count();
  return std::min<std::size_t>(256, static_cast<std::size_t>(kCacheBytes / 8 / count()));
}

std::optional<Table> Gram::root(double accuracy, double usable, const Runtime& runtime) {
  if (exact_root_) return scaled_.view();
  const std::lock_guard<std::mutex> lock(root_->mutex);
  accuracy = std::max(accuracy, 1e-14 * *std::max_element(diagonal_.begin(), diagonal_.end()));
  const std::size_t most = most_root_columns();
  std::vector<const double*> columns;
  // The answer must not depend on how far other threads have taken the factor.
  for (std::size_t k = 0;; ++k) {
    runtime.poll();
    if (k == root_->highest.size()) extend_root(runtime);
    if (k > 0) columns.push_back(root_->columns[k - 1].data());
    if (root_->highest[k] <= accuracy) break;
    // The remainder falls ever more slowly, so once it lags behind a steady fall it will end too
    // high.
    const double whole = root_->totals[0];
    const double goal = whole * std::pow(usable * count() / whole, 1.0 * k / most);
    if (root_->totals[k] > goal && most < count() && k >= most / 8) return std::nullopt;
    if (k == most) break;
  }
  return Table(count(), std::move(columns));
}

// The first call only sets up the remainder.
void Gram::extend_root(const Runtime& runtime) {
  std::vector<double>& remainder = root_->remainder;
  if (remainder.empty()) {
    remainder = diagonal_;
  } else {
    const std::size_t pivot =
        std::max_element(remainder.begin(), remainder.end()) - remainder.begin();
    const double shrink = 1 / std::sqrt(remainder[pivot]);
    std::vector<double> column(count(), 0.0), weights;
    std::vector<const double*> earlier;
    for (const std::vector<double>& each : root_->columns) {
      earlier.push_back(each.data());
      weights.push_back(-shrink * each[pivot]);
    }
    add_products({pivot}, {shrink}, column.data(), runtime);
    add_columns(Table(count(), std::move(earlier)), weights.data(), column.data(), runtime.simd());
    for (std::size_t i = 0; i < count(); ++i) remainder[i] -= column[i] * column[i];
    remainder[pivot] = 0;
    root_->columns.push_back(std::move(column));
  }
  root_->highest.push_back(*std::max_element(remainder.begin(), remainder.end()));
  root_->totals.push_back(std::accumulate(remainder.begin(), remainder.end(), 0.0));
}

}  // namespace multinst
