#include "linear/lines.h"

#include <algorithm>
#include <cmath>

#include "algebra/vector_ops.h"

namespace multinst {
namespace {

// Columns that share each load of a response, and columns that stay in the cache for all responses.
constexpr std::size_t kGroup = 4;
constexpr std::size_t kBlock = 16;

// The sums of w x, w x^2 and v x.
struct Moments {
  double first, second, product;
};

struct SumMoments {
  template <int Lanes>
  MULTINST_INLINE static void run(const double* const* columns, const double* w, const double* v,
                                  std::size_t rows, Moments* out) {
    Vec<Lanes> first[kGroup] = {}, second[kGroup] = {}, product[kGroup] = {};
    std::size_t row = 0;
    for (; row + Lanes <= rows; row += Lanes) {
      Vec<Lanes> value, weight, response;
      load(weight, w + row);
      load(response, v + row);
      MULTINST_UNROLL
      for (std::size_t c = 0; c < kGroup; ++c) {
        load(value, columns[c] + row);
        first[c] += weight * value;
        second[c] += weight * (value * value);
        product[c] += response * value;
      }
    }
    MULTINST_UNROLL
    for (std::size_t c = 0; c < kGroup; ++c) {
      Moments sums{sum_lanes<Lanes>(first[c]), sum_lanes<Lanes>(second[c]),
                   sum_lanes<Lanes>(product[c])};
      for (std::size_t i = row; i < rows; ++i) {
        const double value = columns[c][i];
        sums.first += w[i] * value;
        sums.second += w[i] * (value * value);
        sums.product += v[i] * value;
      }
      out[c] = sums;
    }
  }
};

// The earlier line wins a tie, also one that rounding has blurred.
void keep_better(Line& best, const Line& line) {
  if (line.gain > best.gain + 1e-11 * std::abs(best.gain)) best = line;
}

class LineFitter {
 public:
  LineFitter(const Response& response, const std::vector<double>& ones, Simd simd)
      : response_(response),
        total_(dot(response.weights, ones.data(), ones.size(), simd)),
        mean_(-dot(response.slopes, ones.data(), ones.size(), simd) / total_) {}

  // Among kBlock columns from `begin` on.
  Line best_in_block(const Matrix& x, std::size_t begin, Simd simd) const {
    Line best;
    const std::size_t end = total_ > 0 ? std::min(x.cols, begin + kBlock) : begin;
    for (std::size_t first = begin; first < end; first += kGroup) {
      const double* columns[kGroup];
      for (std::size_t c = 0; c < kGroup; ++c) columns[c] = x.column(std::min(first + c, end - 1));
      Moments sums[kGroup];
      dispatch<SumMoments>(simd, columns, response_.weights, response_.slopes, x.rows, sums);
      for (std::size_t col = first; col < std::min(end, first + kGroup); ++col) {
        keep_better(best, line(col, sums[col - first]));
      }
    }
    return best;
  }

 private:
  Line line(std::size_t col, const Moments& sums) const {
    const double centre = sums.first / total_;
    const double spread = sums.second - centre * sums.first;
    if (!(spread > 1e-11 * sums.second)) return {};
    const double covariance = -sums.product - mean_ * sums.first;
    const double slope = covariance / spread;
    return {col, mean_ - slope * centre, slope, slope * covariance};
  }

  Response response_;
  double total_;
  double mean_;
};

}  // namespace

std::vector<Line> best_lines(const Matrix& x, const std::vector<Response>& responses,
                             const Runtime& runtime) {
  const std::size_t count = responses.size();
  const std::vector<double> ones(x.rows, 1.0);
  std::vector<LineFitter> fitters;
  fitters.reserve(count);
  for (const Response& response : responses) fitters.emplace_back(response, ones, runtime.simd());
  std::vector<Line> found(round_up(x.cols, kBlock) / kBlock * count);
  const double cost = kBlock * (5 + 0.07 * static_cast<double>(x.rows));
  runtime.parallel_ranges(found.size(), cost, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      found[i] = fitters[i % count].best_in_block(x, i / count * kBlock, runtime.simd());
    }
  });
  std::vector<Line> best(count);
  for (std::size_t i = 0; i < found.size(); ++i) keep_better(best[i % count], found[i]);
  return best;
}

}  // namespace multinst
