#include "linear/sparse_objective.h"

#include <algorithm>
#include <vector>

#include "algebra/vector_ops.h"

namespace multinst {
namespace {

class SparseObjective : public Objective {
 public:
  SparseObjective(const SparseView& x, std::size_t score_count, ScoreLoss& loss, double penalty,
                  bool with_curvature, const Runtime& runtime)
      : x_(x),
        loss_(loss),
        penalty_(penalty),
        with_curvature_(with_curvature),
        runtime_(runtime),
        scores_(x.rows, score_count),
        slopes_(scores_) {}

  double evaluate(const std::vector<double>& point, std::vector<double>& gradient) override {
    const std::size_t width = x_.cols + 1;
    const double cost = (5.0 + static_cast<double>(x_.entries()) / x_.rows) * scores_.cols;
    runtime_.parallel_ranges(x_.rows, cost, [&](std::size_t begin, std::size_t end) {
      for (std::size_t k = 0; k < scores_.cols; ++k) {
        const double* own = point.data() + k * width;
        for (std::size_t i = begin; i < end; ++i) scores_(i, k) = own[0] + x_.dot(i, own + 1);
      }
    });
    double value = loss_.evaluate(scores_, slopes_);
    std::fill(gradient.begin(), gradient.end(), 0.0);
    for (std::size_t k = 0; k < scores_.cols; ++k) {
      const double* weights = point.data() + k * width + 1;
      double* own = gradient.data() + k * width;
      for (std::size_t row = 0; row < x_.rows; ++row) {
        if (slopes_(row, k) == 0) continue;
        own[0] += slopes_(row, k);
        x_.add_to(row, slopes_(row, k), own + 1);
      }
      value += penalty_ * dot(weights, weights, x_.cols, runtime_.simd());
      axpy(2 * penalty_, weights, own + 1, x_.cols, runtime_.simd());
    }
    return value;
  }

  // The Hessian's diagonal evens out common and rare features. It changes slowly.
  int curvature_lifetime() const override { return with_curvature_ ? 40 : 0; }

  // All scores share one diagonal, so that no step adds the same to each of them, which only the
  // penalty would undo.
  void update_curvature() override {
    Matrix curvature(scores_.rows, scores_.cols);
    loss_.curvature(curvature);
    diagonal_.assign(x_.cols + 1, 2 * penalty_);
    for (std::size_t row = 0; row < x_.rows; ++row) {
      double mean = 0;
      for (std::size_t k = 0; k < curvature.cols; ++k) mean += curvature(row, k) / curvature.cols;
      diagonal_[0] += mean;
      for (std::size_t k = x_.begin(row); k < x_.end(row); ++k) {
        diagonal_[x_.columns[k] + 1] += mean * x_.values[k] * x_.values[k];
      }
    }
  }

  void precondition(std::vector<double>& v) const override {
    if (diagonal_.empty()) return;
    for (std::size_t k = 0; k < scores_.cols; ++k) {
      for (std::size_t j = 0; j <= x_.cols; ++j) v[k * diagonal_.size() + j] /= diagonal_[j];
    }
  }

 private:
  SparseView x_;
  ScoreLoss& loss_;
  double penalty_;
  bool with_curvature_;
  const Runtime& runtime_;
  Matrix scores_, slopes_;
  std::vector<double> diagonal_;
};

}  // namespace

std::unique_ptr<Objective> sparse_objective(const SparseView& x, std::size_t score_count,
                                            ScoreLoss& loss, double penalty, bool with_curvature,
                                            const Runtime& runtime) {
  return std::make_unique<SparseObjective>(x, score_count, loss, penalty, with_curvature, runtime);
}

}  // namespace multinst
