// Let Z hold the weighted components, with the intercept as a last column of length 1 that has no
// penalty. The fit is H y, with H = Z diag(1 / (values + penalty)) t(Z). If e are a group's
// residuals, its errors when it is left out are solve(I - H[group, group], e).
#include "kernel/leave_out.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <utility>

#include "algebra/cholesky.h"
#include "algebra/products.h"
#include "algebra/vector_ops.h"

namespace multinst {
namespace {

// Whole groups that are worked on together.
struct Block {
  std::vector<std::size_t> rows;
  std::vector<std::size_t> ends;  // of each group, as a position in `rows`
};

std::vector<Block> make_blocks(const Targets& targets) {
  constexpr std::size_t kRows = 256;
  std::vector<std::size_t> rows = weighted_rows(targets.weights);
  const std::vector<int>& groups = targets.groups;
  std::stable_sort(rows.begin(), rows.end(),
                   [&](std::size_t a, std::size_t b) { return groups[a] < groups[b]; });
  const bool singly = groups[rows.front()] == groups[rows.back()];
  std::vector<Block> blocks(1);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    Block& block = blocks.back();
    block.rows.push_back(rows[i]);
    const bool last = i + 1 == rows.size();
    if (!singly && !last && groups[rows[i + 1]] == groups[rows[i]]) continue;
    block.ends.push_back(block.rows.size());
    if (!last && block.rows.size() >= kRows) blocks.emplace_back();
  }
  return blocks;
}

// Overwrites `right` with solve(I - hat, right). Only the lower triangle of `hat` counts.
void solve_complement(Matrix hat, Matrix& right, const Runtime& runtime) {
  for (double& value : hat.values) value = -value;
  for (std::size_t i = 0; i < hat.rows; ++i) hat(i, i) += 1;
  const Cholesky cholesky(std::move(hat), 0, runtime);
  if (cholesky.rank() < right.rows) {
    std::fill(right.values.begin(), right.values.end(), NAN);
    return;
  }
  for (std::size_t k = 0; k < right.cols; ++k) cholesky.solve(right.column(k));
}

class Search {
 public:
  Search(const Spectrum& spectrum, const Matrix& responses, const Targets& targets,
         const std::vector<double>& penalties, const Runtime& runtime)
      : spectrum_(spectrum),
        responses_(responses),
        weights_(targets.weights),
        runtime_(runtime),
        total_(std::accumulate(weights_.begin(), weights_.end(), 0.0)),
        width_(spectrum.values().size() + 1),
        blocks_(make_blocks(targets)),
        gains_(width_, penalties.size(), 1.0),
        slopes_(width_, penalties.size() * responses.cols),
        errors_(responses.rows, slopes_.cols) {
    const Matrix moments = find_moments();
    for (std::size_t p = 0; p < penalties.size(); ++p) {
      for (std::size_t j = 0; j + 1 < width_; ++j) {
        gains_(j, p) = 1 / (spectrum.values()[j] + penalties[p]);
        for (std::size_t k = 0; k < responses.cols; ++k) {
          slopes_(j, p * responses.cols + k) = moments(j, k) * gains_(j, p);
        }
      }
    }
    runtime.parallel_for(blocks_.size(), [&](std::size_t b) { leave_out(blocks_[b]); });
  }

  double loss(std::size_t p) const {
    const double* errors = errors_.column(p * responses_.cols);
    return dot(errors, errors, responses_.values.size(), runtime_.simd());
  }

  RidgeSolution solution(std::size_t p, double penalty) const {
    RidgeSolution result{
        penalty, {width_ - 1, responses_.cols}, {responses_.rows, responses_.cols, NAN}};
    for (std::size_t k = 0; k < responses_.cols; ++k) {
      const std::size_t col = p * responses_.cols + k;
      std::copy_n(slopes_.column(col), width_ - 1, result.slopes.column(k));
      for (const std::size_t row : weighted_rows(weights_)) {
        result.errors(row, k) = errors_(row, col) / std::sqrt(weights_[row]);
      }
    }
    return result;
  }

 private:
  Matrix design(const Block& block) const {
    Matrix z = spectrum_.components(block.rows, runtime_);
    for (const std::size_t row : block.rows) z.values.push_back(std::sqrt(weights_[row] / total_));
    ++z.cols;
    return z;
  }

  Matrix weighted_responses(const Block& block) const {
    Matrix y(block.rows.size(), responses_.cols);
    for (std::size_t i = 0; i < y.rows; ++i) {
      const double root = std::sqrt(weights_[block.rows[i]]);
      for (std::size_t k = 0; k < y.cols; ++k) y(i, k) = root * responses_(block.rows[i], k);
    }
    return y;
  }

  // t(Z) %*% y
  Matrix find_moments() const {
    std::vector<Matrix> parts(blocks_.size(), Matrix(width_, responses_.cols));
    runtime_.parallel_for(blocks_.size(), [&](std::size_t b) {
      const Matrix z = design(blocks_[b]);
      const Matrix y = weighted_responses(blocks_[b]);
      for (std::size_t k = 0; k < y.cols; ++k) {
        column_dots(z.view(), y.column(k), parts[b].column(k), runtime_.simd());
      }
    });
    Matrix sum(width_, responses_.cols);
    for (const Matrix& part : parts) {
      axpy(1.0, part.values.data(), sum.values.data(), sum.values.size(), runtime_.simd());
    }
    return sum;
  }

  void leave_out(const Block& block) {
    const Matrix z = design(block);
    const Matrix y = weighted_responses(block);
    const Matrix fitted = multiply(z.view(), slopes_.view(), runtime_);
    for (std::size_t col = 0; col < fitted.cols; ++col) {
      for (std::size_t i = 0; i < fitted.rows; ++i) {
        errors_(block.rows[i], col) = y(i, col % y.cols) - fitted(i, col);
      }
    }
    std::size_t begin = 0;
    for (const std::size_t end : block.ends) {
      std::vector<const double*> columns(width_);
      for (std::size_t j = 0; j < width_; ++j) columns[j] = z.column(j) + begin;
      const Table group(end - begin, std::move(columns));
      if (group.rows() == 1) {
        leave_out_row(group, block.rows[begin]);
      } else {
        leave_out_group(group, block.rows.data() + begin);
      }
      begin = end;
    }
  }

  void leave_out_row(const Table& z, std::size_t row) {
    std::vector<double> squares(width_);
    for (std::size_t j = 0; j < width_; ++j) squares[j] = z(0, j) * z(0, j);
    for (std::size_t p = 0; p < gains_.cols; ++p) {
      const double rest = 1 - dot(squares.data(), gains_.column(p), width_, runtime_.simd());
      for (std::size_t k = 0; k < responses_.cols; ++k) {
        errors_(row, p * responses_.cols + k) /= rest > 0 ? rest : NAN;
      }
    }
  }

  // Works in the group's rows or in the components, whichever are fewer.
  void leave_out_group(const Table& z, const std::size_t* rows) {
    const bool by_rows = z.rows() <= width_;
    const Matrix scatter = by_rows ? Matrix() : cross_product(z, runtime_);
    Matrix errors(z.rows(), responses_.cols);
    std::vector<double> roots(width_);
    for (std::size_t p = 0; p < gains_.cols; ++p) {
      runtime_.poll();
      for (std::size_t j = 0; j < width_; ++j) roots[j] = std::sqrt(gains_(j, p));
      double* all = errors_.column(p * responses_.cols);
      for (std::size_t k = 0; k < errors.cols; ++k) {
        for (std::size_t i = 0; i < z.rows(); ++i) errors(i, k) = all[k * errors_.rows + rows[i]];
      }
      if (by_rows) {
        Matrix hat(z.rows(), z.rows());
        const auto scaled = [&](std::size_t i, std::size_t j) { return z(i, j) * roots[j]; };
        add_gram(hat.rows, width_, scaled, {hat.values.data(), hat.rows}, runtime_);
        solve_complement(std::move(hat), errors, runtime_);
      } else {
        solve_in_components(z, scatter, roots, errors);
      }
      for (std::size_t k = 0; k < errors.cols; ++k) {
        for (std::size_t i = 0; i < z.rows(); ++i) all[k * errors_.rows + rows[i]] = errors(i, k);
      }
    }
  }

  // With A = Z diag(roots): solve(I - A t(A), e) = e + A solve(I - t(A) A, t(A) e).
  void solve_in_components(const Table& z, Matrix scatter, const std::vector<double>& roots,
                           Matrix& errors) const {
    Matrix inner(width_, errors.cols);
    for (std::size_t k = 0; k < errors.cols; ++k) {
      column_dots(z, errors.column(k), inner.column(k), runtime_.simd());
      for (std::size_t j = 0; j < width_; ++j) inner(j, k) *= roots[j];
    }
    for (std::size_t j = 0; j < width_; ++j) {
      for (std::size_t i = j; i < width_; ++i) scatter(i, j) *= roots[i] * roots[j];
    }
    solve_complement(std::move(scatter), inner, runtime_);
    for (std::size_t k = 0; k < errors.cols; ++k) {
      for (std::size_t j = 0; j < width_; ++j) inner(j, k) *= roots[j];
      add_columns(z, inner.column(k), errors.column(k), runtime_.simd());
    }
  }

  const Spectrum& spectrum_;
  const Matrix& responses_;
  const std::vector<double>& weights_;
  const Runtime& runtime_;
  double total_;
  std::size_t width_;
  std::vector<Block> blocks_;
  Matrix gains_;   // 1 / (value + penalty), for each column of Z and each penalty
  Matrix slopes_;  // a column for each response under the first penalty, then the second...
  Matrix errors_;  // likewise; times the root of the row's weight
};

}  // namespace

RidgeSolution best_ridge(const Spectrum& spectrum, const Matrix& responses, const Targets& targets,
                         const std::vector<double>& penalties, const Runtime& runtime) {
  const Search search(spectrum, responses, targets, penalties, runtime);
  std::size_t best = 0;
  for (std::size_t p = 1; p < penalties.size(); ++p) {
    if (search.loss(p) < search.loss(best) * (1 - 1e-9)) best = p;
  }
  return search.solution(best, penalties[best]);
}

}  // namespace multinst
