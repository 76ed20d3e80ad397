// The kernel matrix of an SVM's training points, in the forms that the solvers ask for.
#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "core/duplicates.h"
#include "core/table.h"
#include "distance/points.h"
#include "kernel/kernel.h"
#include "runtime/runtime.h"

namespace multinst {

// The training points for these rows, with duplicates merged. A table with more columns than rows
// is left as it is: the search would cost more than it saves.
DistinctRows training_points(const Table& x, const std::vector<std::size_t>& rows,
                             const Runtime& runtime);

// A small matrix is stored whole. Otherwise values are computed when they are needed, and the rows
// that are needed often are cached, up to kCacheBytes.
class Gram {
 public:
  static constexpr double kCacheBytes = 256e6;

  explicit Gram(Matrix whole);
  // `kernel` must outlive it.
  Gram(const Kernel& kernel, const Table& x, const std::vector<std::size_t>& rows,
       const Runtime& runtime);

  // The matrix of some of the points, which may repeat. Only if is_computed().
  Gram part(const std::vector<std::size_t>& points, const Runtime& runtime) const;

  // Whether values are computed when needed. Only then is it not thread-safe, and does it use all
  // threads itself.
  bool is_computed() const { return panels_.has_value(); }

  std::size_t count() const { return diagonal_.size(); }
  const std::vector<double>& diagonal() const { return diagonal_; }

  // The values between the given points, which may repeat. `stride` is a multiple of kMaxLanes.
  void fill_block(const std::vector<std::size_t>& points, double* out, std::size_t stride,
                  const Runtime& runtime) const;

  // out += K[, points] %*% weights, for distinct `points`.
  void add_products(const std::vector<std::size_t>& points, const std::vector<double>& weights,
                    double* out, const Runtime& runtime);

  // A rough time in nanoseconds for each value that fill_block() and add_products() use.
  double cost() const { return whole_.rows > 0 ? kCostStored : kernel_->cost(); }
  // The same for a point's whole row, which may be cached.
  double row_cost(std::size_t point) const {
    return (stored_row(point) != nullptr ? kCostStored : cost()) * static_cast<double>(count());
  }

  // Whether root() is exact and free: a linear kernel on few columns.
  bool has_exact_root() const { return exact_root_; }

  // R with R t(R) within `accuracy` of K in every value, if most_root_columns() allow. Failing
  // that, one that is `usable`: within that much on the average of the diagonal. Failing that,
  // nothing.
  std::optional<Table> root(double accuracy, double usable, const Runtime& runtime);
  std::size_t most_root_columns() const;

 private:
  static constexpr double kCostStored = 0.3;

  Gram() = default;

  void compute_from(const Points& points);
  void check_diagonal() const;
  void extend_root(const Runtime& runtime);
  const double* stored_row(std::size_t point) const;
  void add_computed(const std::vector<std::size_t>& points, const std::vector<double>& weights,
                    double* out, const Runtime& runtime);

  std::vector<double> diagonal_;
  Matrix whole_;

  const Kernel* kernel_ = nullptr;
  Matrix scaled_;
  std::optional<PanelRuns> panels_;
  std::vector<AlignedVector<double>> cache_;  // by point; empty if its row is not cached
  std::vector<int> uses_;
  double cache_room_ = kCacheBytes;

  bool exact_root_ = false;
  // A pivoted Cholesky factor, extended on demand.
  struct Root {
    std::mutex mutex;
    std::vector<std::vector<double>> columns;
    std::vector<double> remainder;  // the diagonal of K - R t(R)
    // Its largest value and its sum, with no columns, with one, and so on.
    std::vector<double> highest, totals;
  };
  std::unique_ptr<Root> root_ = std::make_unique<Root>();
};

}  // namespace multinst
