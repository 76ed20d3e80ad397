#include "kernel/expansion.h"

#include <algorithm>
#include <numeric>
#include <stdexcept>
#include <utility>

#include "algebra/vector_ops.h"

namespace multinst {
namespace {

// The same linear score, as a sum over the scaled columns.
WeightedSum over_columns(const Scaling& scaling, const Table& x, const WeightedSum& sum,
                         const Runtime& runtime) {
  WeightedSum result{std::vector<std::size_t>(scaling.size()),
                     scaling.sum_rows(x, sum.terms, sum.weights.data(), runtime), sum.intercept};
  std::iota(result.terms.begin(), result.terms.end(), 0);
  return result;
}

// The same sum, with each term replaced by its place among `rows`.
WeightedSum renumbered(const WeightedSum& sum, const std::vector<std::size_t>& rows) {
  std::vector<std::size_t> order(sum.terms.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(),
            [&](std::size_t a, std::size_t b) { return sum.terms[a] < sum.terms[b]; });
  WeightedSum result{{}, {}, sum.intercept};
  for (const std::size_t i : order) {
    result.terms.push_back(std::lower_bound(rows.begin(), rows.end(), sum.terms[i]) - rows.begin());
    result.weights.push_back(sum.weights[i]);
  }
  return result;
}

}  // namespace

Expansion Expansion::of_rows(const Kernel& kernel, const Table& x,
                             const std::vector<WeightedSum>& sums, const Runtime& runtime) {
  Expansion result;
  if (kernel.is_linear()) {
    for (const WeightedSum& sum : sums) {
      result.sums_.push_back(over_columns(kernel.scaling, x, sum, runtime));
    }
    return of_columns(kernel.scaling, x.cols(), result.sums_);
  }
  std::vector<std::size_t> rows;
  for (const WeightedSum& sum : sums) rows.insert(rows.end(), sum.terms.begin(), sum.terms.end());
  std::sort(rows.begin(), rows.end());
  rows.erase(std::unique(rows.begin(), rows.end()), rows.end());
  result.kernel_ = kernel;
  result.vectors_ = kernel.scaling.apply(x, rows, runtime);
  for (const WeightedSum& sum : sums) result.sums_.push_back(renumbered(sum, rows));
  return result;
}

Expansion Expansion::of_columns(const Scaling& scaling, std::size_t width,
                                const std::vector<WeightedSum>& sums) {
  std::vector<double> centres(width, 0.0);
  for (std::size_t j = 0; j < scaling.size(); ++j) centres[scaling.columns[j]] = scaling.centre[j];
  std::vector<double> intercepts;
  Matrix weights(width, sums.size());
  for (std::size_t k = 0; k < sums.size(); ++k) {
    intercepts.push_back(sums[k].intercept);
    for (std::size_t i = 0; i < sums[k].terms.size(); ++i) {
      const std::size_t j = sums[k].terms[i];
      weights(scaling.columns[j], k) = sums[k].weights[i] * scaling.factor[j];
    }
  }
  Expansion result;
  result.linear_.emplace(Link::identity, std::move(intercepts), centres, weights);
  return result;
}

Expansion Expansion::load(const Record& saved) {
  Expansion result;
  if (saved.has("linear")) {
    result.linear_.emplace(saved.child("linear"));
    return result;
  }
  result.kernel_ = Kernel::load(saved.child("kernel"));
  result.vectors_ = saved.matrix("vectors");
  bool valid = result.vectors_.cols > 0 && result.vectors_.cols == result.kernel_.scaling.size();
  for (const Record& each : saved.records("sums")) {
    const Record::Integers& terms = each.integers("terms");
    WeightedSum sum{
        {terms.begin(), terms.end()}, each.doubles("weights"), each.number("intercept")};
    valid = valid && sum.terms.size() == sum.weights.size();
    for (const std::size_t term : sum.terms) valid = valid && term < result.vectors_.rows;
    result.sums_.push_back(std::move(sum));
  }
  if (!valid) throw std::invalid_argument("The parts of a kernel model differ in size.");
  return result;
}

void Expansion::save(Record& saved) const {
  if (linear_) {
    saved.set("linear", linear_->save());
    return;
  }
  Record::Records sums(sums_.size());
  for (std::size_t k = 0; k < sums.size(); ++k) {
    sums[k]
        .set("terms", Record::Integers(sums_[k].terms.begin(), sums_[k].terms.end()))
        .set("weights", sums_[k].weights)
        .set("intercept", sums_[k].intercept);
  }
  saved.set("kernel", kernel_.save()).set("vectors", vectors_).set("sums", std::move(sums));
}

Matrix Expansion::scores(const Table& x, const Runtime& runtime) const {
  if (linear_) return linear_->scores(x, runtime);
  for (const int col : kernel_.scaling.columns) x.require_column(col);
  constexpr std::size_t kBlock = 16;
  const PanelRuns vectors(Points(vectors_.view(), runtime));
  const std::size_t stride = round_up(vectors_.rows, kMaxLanes);
  Matrix result(x.rows(), sums_.size());
  const double cost = kBlock * (kernel_.cost() * stride + vectors_.cols);
  const std::size_t blocks = round_up(x.rows(), kBlock) / kBlock;
  runtime.parallel_ranges(blocks, cost, [&](std::size_t begin, std::size_t end) {
    AlignedVector<double> values(kBlock * stride);
    for (std::size_t first = begin * kBlock; first < end * kBlock; first += kBlock) {
      std::vector<std::size_t> rows(std::min(kBlock, x.rows() - first));
      std::iota(rows.begin(), rows.end(), first);
      const Points points = kernel_.points(x, rows, runtime);
      for (std::size_t run = 0; run < vectors.runs.size(); ++run) {
        kernel_.fill_rows(points, 0, rows.size(), vectors.runs[run],
                          values.data() + run * PanelRuns::kLength, stride, runtime.simd());
      }
      for (const std::size_t row : rows) {
        add_up(values.data() + (row - first) * stride, row, result, runtime.simd());
      }
    }
  });
  return result;
}

void Expansion::add_up(const double* values, std::size_t row, Matrix& scores, Simd simd) const {
  for (std::size_t k = 0; k < sums_.size(); ++k) {
    const WeightedSum& sum = sums_[k];
    double total = 0;
    if (sum.terms.size() == vectors_.rows) {
      total = dot(values, sum.weights.data(), vectors_.rows, simd);
    } else {
      for (std::size_t i = 0; i < sum.terms.size(); ++i) {
        total += sum.weights[i] * values[sum.terms[i]];
      }
    }
    scores(row, k) = total + sum.intercept;
  }
}

void Expansion::mark_columns(std::vector<bool>& used) const {
  if (linear_) return linear_->mark_columns(used);
  for (const int col : kernel_.scaling.columns) used.at(col) = true;
}

}  // namespace multinst
