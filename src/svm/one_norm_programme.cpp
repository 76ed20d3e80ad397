#include "svm/one_norm_programme.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>

#include "algebra/vector_ops.h"

namespace multinst {

std::vector<double> one_norm_scores(const Table& x, const WeightedSum& sum, Simd simd) {
  std::vector<double> scores(x.rows(), sum.intercept);
  add_columns(x.select(sum.terms), sum.weights.data(), scores.data(), simd);
  return scores;
}

double one_norm_objective(const OneNormProgramme& programme, const WeightedSum& sum, Simd simd) {
  const std::vector<double> scores = one_norm_scores(programme.x, sum, simd);
  double total = 0;
  for (const double weight : sum.weights) total += programme.penalty * std::abs(weight);
  for (std::size_t row = 0; row < scores.size(); ++row) {
    total += programme.costs[row] * std::max(0.0, 1 - programme.signs[row] * scores[row]);
  }
  return total;
}

// The dual maximises sum(|duals|), with each between 0 and sign * cost, a sum of 0, and no column's
// product with them larger than the penalty.
double one_norm_bound(const OneNormProgramme& programme, std::vector<double> duals,
                      const Runtime& runtime) {
  const Table& x = programme.x;
  double totals[2] = {0, 0};
  for (std::size_t row = 0; row < x.rows(); ++row) {
    const double sign = programme.signs[row];
    duals[row] = sign * std::clamp(sign * duals[row], 0.0, programme.costs[row]);
    totals[sign > 0 ? 1 : 0] += std::abs(duals[row]);
  }
  const double least = std::min(totals[0], totals[1]);
  if (!(least > 0)) return 0;
  for (double& dual : duals) dual *= least / totals[dual > 0 ? 1 : 0];
  const std::vector<double> prices = column_prices(x, duals, runtime);
  const double size = dot(duals.data(), duals.data(), x.rows(), runtime.simd());
  double highest = programme.penalty;
  for (std::size_t col = 0; col < x.cols(); ++col) {
    if (std::abs(prices[col]) <= highest) continue;
    const double square = dot(x.column(col), x.column(col), x.rows(), runtime.simd());
    highest = std::max(highest, std::abs(prices[col]) - 1e-14 * std::sqrt(size * square));
  }
  return 2 * least * programme.penalty / highest;
}

std::vector<double> column_prices(const Table& x, const std::vector<double>& v,
                                  const Runtime& runtime) {
  constexpr std::size_t kGroup = 64;
  std::vector<double> prices(x.cols());
  const std::size_t groups = round_up(x.cols(), kGroup) / kGroup;
  runtime.parallel_ranges(groups, 0.2 * kGroup * x.rows(), [&](std::size_t begin, std::size_t end) {
    std::vector<std::size_t> cols(std::min(x.cols(), end * kGroup) - begin * kGroup);
    std::iota(cols.begin(), cols.end(), begin * kGroup);
    column_dots(x.select(cols), v.data(), prices.data() + begin * kGroup, runtime.simd());
  });
  return prices;
}

}  // namespace multinst
