#include "kernel/spectrum.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>
#include <utility>

#include "algebra/cholesky.h"
#include "algebra/products.h"
#include "algebra/symmetric_eigen.h"
#include "algebra/vector_ops.h"

namespace multinst {
namespace {

double trace(const Matrix& x) {
  double sum = 0;
  for (std::size_t i = 0; i < x.rows; ++i) sum += x(i, i);
  return sum;
}

// The eigenvectors whose values stand out from rounding in a matrix whose trace was `size` before
// it was centred. Only its lower triangle counts.
Matrix eigenvectors(Matrix symmetric, double size, std::vector<double>& values,
                    const Runtime& runtime) {
  const auto is_finite = [](double value) { return std::isfinite(value); };
  bool all_finite = is_finite(size);
  for (std::size_t j = 0; all_finite && j < symmetric.cols; ++j) {
    all_finite = std::all_of(symmetric.column(j) + j, symmetric.column(j + 1), is_finite);
  }
  if (!all_finite) throw std::domain_error("Ridge regression overflowed. Scale the features.");
  const Eigensystem all = symmetric_eigen(std::move(symmetric), runtime);
  values.assign(std::upper_bound(all.values.begin(), all.values.end(), 1e-14 * size),
                all.values.end());
  Matrix vectors(all.vectors.rows, values.size());
  std::copy_n(all.vectors.column(all.values.size() - values.size()), vectors.values.size(),
              vectors.values.begin());
  return vectors;
}

// A matrix W for which t(W) %*% gram %*% W is the identity: the inverse of a Cholesky factor.
Matrix inverse_root(Matrix gram, const Runtime& runtime) {
  const Cholesky cholesky(std::move(gram), 0, runtime);
  const Table root = cholesky.root();
  Matrix inverse(root.rows(), root.rows());
  const double cost = 0.05 * root.cols() * root.cols();
  runtime.parallel_ranges(root.cols(), cost, [&](std::size_t begin, std::size_t end) {
    std::vector<double> solution(root.cols());
    for (std::size_t j = begin; j < end; ++j) {
      for (std::size_t i = j + 1; i-- > 0;) {
        const double known =
            dot(root.column(i) + i + 1, solution.data() + i + 1, j - i, runtime.simd());
        inverse(cholesky.order()[i], j) = solution[i] = (i == j ? 1 : -known) / root(i, i);
      }
    }
  });
  return inverse;
}

}  // namespace

Spectrum::Spectrum(const Kernel& kernel, const Table& x, const std::vector<double>& weights,
                   std::size_t budget, Random random, const Runtime& runtime)
    : kernel_(kernel), x_(x), weights_(weights), rows_(weighted_rows(weights)) {
  if (kernel.is_linear() && kernel.scaling.size() <= std::min(budget, rows_.size())) {
    centre_.assign(kernel.scaling.size(), 0.0);
    decompose_inputs(nullptr, runtime);
  } else if (rows_.size() <= budget) {
    decompose_rows(runtime);
  } else {
    const Matrix whitening = choose_landmarks(budget, random, runtime);
    decompose_inputs(&whitening, runtime);
  }
}

void Spectrum::decompose_rows(const Runtime& runtime) {
  basis_ = rows_;
  const std::size_t count = rows_.size();
  const double total = std::accumulate(weights_.begin(), weights_.end(), 0.0);
  std::vector<double> shares(count), roots(count);
  for (std::size_t i = 0; i < count; ++i) {
    shares[i] = weights_[rows_[i]] / total;
    roots[i] = std::sqrt(weights_[rows_[i]]);
  }
  Matrix gram = kernel_.gram(x_, rows_, runtime);
  centre_.resize(count);
  column_dots(gram.view(), shares.data(), centre_.data(), runtime.simd());
  const double middle = dot(centre_.data(), shares.data(), count, runtime.simd());
  double size = 0;
  for (std::size_t j = 0; j < count; ++j) {
    size += roots[j] * roots[j] * gram(j, j);
    for (std::size_t i = 0; i < count; ++i) {
      gram(i, j) = roots[i] * roots[j] * (gram(i, j) - centre_[i] - centre_[j] + middle);
    }
  }
  known_ = eigenvectors(std::move(gram), size, values_, runtime);
  rotation_ = Matrix(count, values_.size());
  for (std::size_t k = 0; k < values_.size(); ++k) {
    const double length = std::sqrt(values_[k]);
    // Zero but for rounding, which a small eigenvalue would magnify.
    const double excess = dot(known_.column(k), roots.data(), count, runtime.simd());
    for (std::size_t i = 0; i < count; ++i) {
      rotation_(i, k) = (roots[i] * known_(i, k) - shares[i] * excess) / length;
      known_(i, k) *= length;
    }
  }
}

// Returns the matrix that turns kernel values against the landmarks into orthonormal coordinates.
Matrix Spectrum::choose_landmarks(std::size_t budget, Random random, const Runtime& runtime) {
  basis_ = rows_;
  random.shuffle(basis_);
  basis_.resize(budget);
  std::sort(basis_.begin(), basis_.end());
  if (budget <= kernel_.scaling.size()) inputs_ = kernel_.between(x_, rows_, basis_, runtime);
  Matrix gram = inputs_.rows > 0 ? look_up(inputs_, basis_) : kernel_.gram(x_, basis_, runtime);
  // Near enough to the true centre that correcting for the difference loses no digits.
  for (std::size_t j = 0; j < budget; ++j) {
    centre_.push_back(std::accumulate(gram.column(j), gram.column(j) + budget, 0.0) / budget);
  }
  // Landmarks may repeat, or lie in the span of others.
  const double jitter = trace(gram) > 0 ? 1e-12 * trace(gram) : 1.0;
  for (std::size_t i = 0; i < budget; ++i) gram(i, i) += jitter;
  return inverse_root(std::move(gram), runtime);
}

// Rows go by in blocks, so memory does not grow with them.
void Spectrum::decompose_inputs(const Matrix* whitening, const Runtime& runtime) {
  constexpr std::size_t kBlock = 1024;
  const std::size_t width = centre_.size();
  const double total = std::accumulate(weights_.begin(), weights_.end(), 0.0);
  Matrix scatter(width, width);
  std::vector<double> shift(width, 0.0);
  for (std::size_t first = 0; first < rows_.size(); first += kBlock) {
    runtime.poll();
    const std::vector<std::size_t> rows(rows_.data() + first,
                                        rows_.data() + std::min(rows_.size(), first + kBlock));
    Matrix block = centred_inputs(rows, runtime);
    for (std::size_t j = 0; j < width; ++j) {
      double sum = 0;
      for (std::size_t i = 0; i < rows.size(); ++i) sum += weights_[rows[i]] * block(i, j);
      shift[j] += sum / total;
    }
    weigh(block, rows);
    if (whitening != nullptr) block = multiply(block.view(), whitening->view(), runtime);
    const auto transposed = [&](std::size_t j, std::size_t i) { return block(i, j); };
    add_gram(width, block.rows, transposed, {scatter.values.data(), width}, runtime);
  }
  std::vector<double> mean = shift;
  if (whitening != nullptr) {
    column_dots(whitening->view(), shift.data(), mean.data(), runtime.simd());
  }
  const double size = trace(scatter);
  for (std::size_t j = 0; j < width; ++j) {
    centre_[j] += shift[j];
    axpy(-total * mean[j], mean.data(), scatter.column(j), width, runtime.simd());
  }
  rotation_ = eigenvectors(std::move(scatter), size, values_, runtime);
  if (whitening != nullptr) rotation_ = multiply(whitening->view(), rotation_.view(), runtime);
}

Matrix Spectrum::centred_inputs(const std::vector<std::size_t>& rows,
                                const Runtime& runtime) const {
  Matrix inputs = basis_.empty()     ? kernel_.scaling.apply(x_, rows, runtime)
                  : inputs_.rows > 0 ? look_up(inputs_, rows)
                                     : kernel_.between(x_, rows, basis_, runtime);
  for (std::size_t j = 0; j < inputs.cols; ++j) {
    const double centre = centre_[j];
    for (std::size_t i = 0; i < inputs.rows; ++i) inputs(i, j) -= centre;
  }
  return inputs;
}

void Spectrum::weigh(Matrix& x, const std::vector<std::size_t>& rows) const {
  std::vector<double> roots(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) roots[i] = std::sqrt(weights_[rows[i]]);
  for (std::size_t j = 0; j < x.cols; ++j) {
    for (std::size_t i = 0; i < x.rows; ++i) x(i, j) *= roots[i];
  }
}

// `stored` has a row for each of rows_.
Matrix Spectrum::look_up(const Matrix& stored, const std::vector<std::size_t>& rows) const {
  std::vector<std::size_t> places(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    places[i] = std::lower_bound(rows_.begin(), rows_.end(), rows[i]) - rows_.begin();
  }
  return copy_rows(stored, places);
}

Matrix Spectrum::components(const std::vector<std::size_t>& rows, const Runtime& runtime) const {
  if (known_.rows > 0) return look_up(known_, rows);
  Matrix inputs = centred_inputs(rows, runtime);
  weigh(inputs, rows);
  return multiply(inputs.view(), rotation_.view(), runtime);
}

Expansion Spectrum::expand(const Matrix& slopes, const std::vector<double>& intercepts,
                           const Runtime& runtime) const {
  std::vector<std::size_t> terms = basis_;
  if (basis_.empty()) {
    terms.resize(centre_.size());
    std::iota(terms.begin(), terms.end(), 0);
  }
  std::vector<WeightedSum> sums;
  for (std::size_t k = 0; k < intercepts.size(); ++k) {
    std::vector<double> weights(terms.size(), 0.0);
    add_columns(rotation_.view(), slopes.column(k), weights.data(), runtime.simd());
    const double shift = dot(centre_.data(), weights.data(), weights.size(), runtime.simd());
    sums.push_back({terms, std::move(weights), intercepts[k] - shift});
  }
  if (basis_.empty()) return Expansion::of_columns(kernel_.scaling, x_.cols(), sums);
  return Expansion::of_rows(kernel_, x_, sums, runtime);
}

}  // namespace multinst
