#include "linear/scaling.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>
#include <utility>

namespace multinst {
namespace {

// The rows that count, and the statistics of a column over them.
class Rows {
 public:
  explicit Rows(const std::vector<double>& weights)
      : weights_(weights),
        rows_(weighted_rows(weights)),
        total_(std::accumulate(weights.begin(), weights.end(), 0.0)) {}

  std::size_t count() const { return rows_.size(); }

  std::pair<double, double> range(const double* x) const {
    double least = x[rows_.at(0)];
    double most = least;
    for (const std::size_t row : rows_) {
      least = std::min(least, x[row]);
      most = std::max(most, x[row]);
    }
    return {least, most};
  }

  bool varies(const double* x) const {
    return std::any_of(rows_.begin(), rows_.end(),
                       [&](std::size_t row) { return x[row] != x[rows_[0]]; });
  }

  // Summed about one of the values, so that a large offset costs no digits.
  double mean(const double* x) const {
    const double origin = x[rows_.at(0)];
    double sum = 0;
    for (const std::size_t row : rows_) sum += weights_[row] * (x[row] - origin);
    return origin + sum / total_;
  }

  // Summed in units of `size`, so that the squares neither overflow nor vanish.
  double sd(const double* x, double mean, double size) const {
    const double unit = 1 / size;
    double sum = 0;
    for (const std::size_t row : rows_) {
      const double deviation = (x[row] - mean) * unit;
      sum += weights_[row] * deviation * deviation;
    }
    // Weights that are meant to add up to 1 may do so only to within rounding.
    return size * std::sqrt(sum / (total_ > 1 + 1e-6 ? total_ - 1 : total_));
  }

 private:
  const std::vector<double>& weights_;
  std::vector<std::size_t> rows_;
  double total_;
};

// A range so small that its inverse overflows counts as none.
void drop_unscalable(Scaling& scaling) {
  std::size_t kept = 0;
  for (std::size_t j = 0; j < scaling.size(); ++j) {
    if (scaling.factor[j] == 0 || !std::isfinite(scaling.factor[j])) continue;
    scaling.columns[kept] = scaling.columns[j];
    scaling.centre[kept] = scaling.centre[j];
    scaling.factor[kept++] = scaling.factor[j];
  }
  scaling.columns.resize(kept);
  scaling.centre.resize(kept);
  scaling.factor.resize(kept);
}

}  // namespace

Scaling Scaling::learn(const Table& x, const std::vector<double>& weights, const std::string& kind,
                       const Runtime& runtime) {
  Scaling scaling{std::vector<int>(x.cols()), std::vector<double>(x.cols(), 0.0),
                  std::vector<double>(x.cols(), 1.0)};
  std::iota(scaling.columns.begin(), scaling.columns.end(), 0);
  if (kind == "none") return scaling;
  const bool by_sd = kind == "sd";
  const Rows rows(weights);
  runtime.parallel_ranges(x.cols(), 2.0 * rows.count(), [&](std::size_t begin, std::size_t end) {
    for (std::size_t col = begin; col < end; ++col) {
      const auto [least, most] = rows.range(x.column(col));
      double spread = most - least;
      scaling.centre[col] = least;
      if (by_sd && spread > 0) {
        scaling.centre[col] = rows.mean(x.column(col));
        spread = rows.sd(x.column(col), scaling.centre[col], spread);
      }
      scaling.factor[col] = spread > 0 ? 1 / spread : 0;
    }
  });
  drop_unscalable(scaling);
  return scaling;
}

Scaling Scaling::load(const Record& saved) {
  Scaling result{saved.integers("columns"), saved.doubles("centre"), saved.doubles("factor")};
  if (result.centre.size() != result.size() || result.factor.size() != result.size()) {
    throw std::invalid_argument("The parts of a model's scaling differ in size.");
  }
  return result;
}

Record Scaling::save() const {
  return Record().set("columns", columns).set("centre", centre).set("factor", factor);
}

void Scaling::centre_on_means(const Table& x, const std::vector<double>& weights,
                              const Runtime& runtime) {
  const Rows rows(weights);
  runtime.parallel_ranges(size(), 2.0 * rows.count(), [&](std::size_t begin, std::size_t end) {
    for (std::size_t j = begin; j < end; ++j) {
      centre[j] = rows.mean(x.column(columns[j]));
      if (!rows.varies(x.column(columns[j]))) factor[j] = 0;
    }
  });
  drop_unscalable(*this);
}

std::vector<std::size_t> Scaling::merge_copies(const Table& x) {
  const std::vector<std::size_t> first = x.first_copies();
  std::vector<std::size_t> counts(x.cols(), 0);
  for (std::size_t j = 0; j < size(); ++j) {
    if (counts[first[columns[j]]]++ > 0) factor[j] = 0;
  }
  drop_unscalable(*this);
  std::vector<std::size_t> copies(size());
  for (std::size_t j = 0; j < size(); ++j) copies[j] = counts[first[columns[j]]];
  return copies;
}

std::vector<double> Scaling::sum_rows(const Table& x, const std::vector<std::size_t>& rows,
                                      const double* weights, const Runtime& runtime) const {
  std::vector<double> sums(size());
  runtime.parallel_ranges(size(), 1.0 + rows.size(), [&](std::size_t begin, std::size_t end) {
    for (std::size_t j = begin; j < end; ++j) {
      const double* column = x.column(columns[j]);
      double sum = 0;
      for (std::size_t i = 0; i < rows.size(); ++i)
        sum += weights[i] * (column[rows[i]] - centre[j]);
      sums[j] = sum * factor[j];
    }
  });
  return sums;
}

Matrix Scaling::apply(const Table& x, const Runtime& runtime) const {
  std::vector<std::size_t> rows(x.rows());
  std::iota(rows.begin(), rows.end(), 0);
  return apply(x, rows, runtime);
}

Matrix Scaling::apply(const Table& x, const std::vector<std::size_t>& rows,
                      const Runtime& runtime) const {
  Matrix scaled(rows.size(), size());
  runtime.parallel_ranges(size(), 1.0 + rows.size(), [&](std::size_t begin, std::size_t end) {
    for (std::size_t j = begin; j < end; ++j) {
      const double* from = x.column(columns[j]);
      double* to = scaled.column(j);
      const double shift = centre[j];
      const double stretch = factor[j];
      for (std::size_t i = 0; i < rows.size(); ++i) to[i] = (from[rows[i]] - shift) * stretch;
    }
  });
  return scaled;
}

}  // namespace multinst
