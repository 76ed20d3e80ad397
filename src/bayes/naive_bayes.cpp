#include "bayes/naive_bayes.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <memory>
#include <numeric>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "algebra/vector_ops.h"
#include "linear/linear_model.h"
#include "linear/scaling.h"

namespace multinst {
namespace {

// No single column can rule a class out: log(1e-75).
constexpr double kLeastLogMass = -172.69388197455342;
constexpr double kLeastSd = 1.0 / 6;

// The nearest whole number, the even one on ties. std::nearbyint() is a slow library call unless
// the compiler may assume SSE4.
double nearest_whole(double x) {
  constexpr double kRound = 0x1.8p52;
  return std::abs(x) < 0x1p51 ? (x + kRound) - kRound : x;
}

// The log of the probability that a normal variable lies within 1/2 of a given value.
class UnitMass {
 public:
  UnitMass(double mean, double sd)
      : mean_(mean), width_(1 / sd), log_peak_(std::log(0.3989422804014327 * width_)) {}

  double operator()(double value) const {
    const double z = std::abs(value - mean_) * width_;
    if (z - width_ / 2 > 19) return kLeastLogMass;
    if (width_ * std::max(z, 1.0) < 0.1) {
      // The density's expansion about the middle, whose next term is below 1e-10.
      const double square = width_ * width_, z2 = z * z;
      const double correction = square * ((z2 - 1) / 24 - square * (z2 * (z2 + 4) - 2) / 2880);
      return std::max(log_peak_ - z2 / 2 + correction, kLeastLogMass);
    }
    // Mirrored into the upper tail, where erfc() keeps its digits.
    constexpr double kRootHalf = 0.7071067811865476;
    const double mass =
        std::erfc((z - width_ / 2) * kRootHalf) - std::erfc((z + width_ / 2) * kRootHalf);
    return std::max(std::log(mass / 2), kLeastLogMass);
  }

 private:
  double mean_, width_, log_peak_;
};

// Means and sds are classes by columns, in steps of the column's precision.
class NaiveBayes : public Model {
 public:
  explicit NaiveBayes(const Record& saved)
      : priors_(saved.doubles("priors")),
        columns_(saved.integers("columns")),
        precisions_(saved.doubles("precisions")),
        means_(saved.matrix("means")),
        sds_(saved.matrix("sds")) {
    const std::size_t cells = priors_.size() * columns_.size();
    if (priors_.empty() || precisions_.size() != columns_.size() || means_.rows != priors_.size() ||
        sds_.rows != priors_.size() || means_.values.size() != cells ||
        sds_.values.size() != cells) {
      throw std::invalid_argument("The parts of a naive Bayes model differ in size.");
    }
  }

  Prediction predict(const Table& x, const Runtime& runtime) const override {
    for (const int col : columns_) x.require_column(col);
    Matrix scores(x.rows(), priors_.size());
    // Blocks are long enough to pay for the logarithm in each UnitMass.
    constexpr std::size_t kBlock = 128;
    runtime.parallel_ranges(round_up(x.rows(), kBlock) / kBlock, 10.0 * kBlock * sds_.values.size(),
                            [&](std::size_t begin, std::size_t end) {
                              score(x, begin * kBlock, std::min(x.rows(), end * kBlock), scores);
                            });
    if (scores.cols == 2) {
      Matrix margins(x.rows(), 1);
      for (std::size_t i = 0; i < x.rows(); ++i) margins(i, 0) = scores(i, 1) - scores(i, 0);
      scores = std::move(margins);
    }
    return apply_link(Link::logistic, std::move(scores));
  }

  void mark_columns(std::vector<bool>& used) const override {
    for (const int col : columns_) used.at(col) = true;
  }

  Record save() const override {
    return Record()
        .set("kind", std::string("naive_bayes"))
        .set("priors", priors_)
        .set("columns", columns_)
        .set("precisions", precisions_)
        .set("means", means_)
        .set("sds", sds_);
  }

 private:
  void score(const Table& x, std::size_t begin, std::size_t end, Matrix& scores) const {
    for (std::size_t k = 0; k < priors_.size(); ++k) {
      double* out = scores.column(k);
      std::fill(out + begin, out + end, std::log(priors_[k]));
      for (std::size_t j = 0; j < columns_.size(); ++j) {
        const UnitMass log_mass(means_(k, j), sds_(k, j));
        const double* values = x.column(columns_[j]);
        // Sparse columns and indicators mostly repeat the row before.
        double last = std::numeric_limits<double>::quiet_NaN(), term = 0;
        for (std::size_t i = begin; i < end; ++i) {
          if (values[i] != last) term = log_mass(nearest_whole(values[i] / precisions_[j]));
          last = values[i];
          out[i] += term;
        }
      }
    }
  }

  std::vector<double> priors_;
  std::vector<int> columns_;
  std::vector<double> precisions_;
  Matrix means_, sds_;
};

// Estimates one column at a time. The rows are in order of class.
class ColumnFitter {
 public:
  struct Rows {
    std::vector<std::size_t> rows;
    std::vector<double> weights;
    std::vector<std::size_t> starts;  // of each class, and then the end
    std::vector<double> totals;
  };

  ColumnFitter(const Rows& rows, Simd simd)
      : rows_(rows), simd_(simd), values_(rows.rows.size()), squares_(rows.rows.size()) {
    while ((std::size_t{1} << bits_) < 4 * values_.size()) ++bits_;
    seen_.resize(std::size_t{1} << bits_);
  }

  // Returns the precision: the mean gap between distinct values, or 0 for a constant column.
  double fit(const double* column, double* means, double* sds) {
    for (std::size_t i = 0; i < values_.size(); ++i) values_[i] = column[rows_.rows[i]] + 0.0;
    const double precision = mean_gap();
    if (!(precision > 0)) return 0;
    for (double& value : values_) value = nearest_whole(value / precision);
    for (std::size_t k = 0; k < rows_.totals.size(); ++k) {
      const std::size_t begin = rows_.starts[k], count = rows_.starts[k + 1] - begin;
      sds[k] = kLeastSd;
      if (count == 0) continue;
      const double *weights = rows_.weights.data() + begin, *steps = values_.data() + begin;
      const double mean = dot(weights, steps, count, simd_) / rows_.totals[k];
      for (std::size_t i = 0; i < count; ++i) squares_[i] = (steps[i] - mean) * (steps[i] - mean);
      const double variance = dot(weights, squares_.data(), count, simd_) / rows_.totals[k];
      means[k] = mean;
      sds[k] = std::max(std::sqrt(variance), kLeastSd);
    }
    return precision;
  }

 private:
  // Counts distinct values in a hash table, which is several times as fast as sorting them.
  double mean_gap() {
    constexpr std::uint64_t kEmpty = ~std::uint64_t{0};  // a NaN
    std::fill(seen_.begin(), seen_.end(), kEmpty);
    std::size_t distinct = 0;
    double least = values_.at(0), most = least;
    for (const double value : values_) {
      std::uint64_t key = 0;
      std::memcpy(&key, &value, sizeof key);
      std::size_t slot = ((key ^ (key >> 32)) * 0x9E3779B97F4A7C15ULL) >> (64 - bits_);
      while (std::min(seen_[slot] ^ key, ~seen_[slot]) != 0) slot = (slot + 1) & (seen_.size() - 1);
      distinct += seen_[slot] == kEmpty ? 1 : 0;
      seen_[slot] = key;
      least = std::min(least, value);
      most = std::max(most, value);
    }
    return distinct > 1 ? (most - least) / static_cast<double>(distinct - 1) : 0;
  }

  const Rows& rows_;
  Simd simd_;
  std::vector<double> values_, squares_;
  int bits_ = 1;
  std::vector<std::uint64_t> seen_;
};

ColumnFitter::Rows rows_by_class(const Targets& targets) {
  ColumnFitter::Rows sorted{weighted_rows(targets.weights),
                            {},
                            std::vector<std::size_t>(targets.class_count + 1, 0),
                            std::vector<double>(targets.class_count, 0.0)};
  std::stable_sort(sorted.rows.begin(), sorted.rows.end(), [&](std::size_t a, std::size_t b) {
    return targets.classes[a] < targets.classes[b];
  });
  for (const std::size_t row : sorted.rows) {
    sorted.weights.push_back(targets.weights[row]);
    sorted.totals[targets.classes[row]] += targets.weights[row];
    ++sorted.starts[targets.classes[row] + 1];
  }
  std::partial_sum(sorted.starts.begin(), sorted.starts.end(), sorted.starts.begin());
  return sorted;
}

// Laplace's rule, except that a class without rows has no distribution and is never predicted.
std::vector<double> class_priors(std::vector<double> totals) {
  for (double& total : totals) total += total > 0 ? 1 : 0;
  const double sum = std::accumulate(totals.begin(), totals.end(), 0.0);
  for (double& total : totals) total /= sum;
  return totals;
}

class NaiveBayesTrainer : public Trainer {
 public:
  explicit NaiveBayesTrainer(const Table& x) : x_(x), first_copies_(x.first_copies()) {}

  ModelPtr fit(const Targets& targets, Random, const Runtime& runtime) const override {
    const ColumnFitter::Rows rows = rows_by_class(targets);
    std::vector<double> precisions(x_.cols(), 0.0);
    Matrix means(targets.class_count, x_.cols()), sds = means;
    runtime.parallel_ranges(x_.cols(), 4.0 * x_.rows(), [&](std::size_t begin, std::size_t end) {
      ColumnFitter fitter(rows, runtime.simd());
      for (std::size_t col = begin; col < end; ++col) {
        if (first_copies_[col] != col) continue;
        precisions[col] = fitter.fit(x_.column(col), means.column(col), sds.column(col));
      }
    });

    std::vector<int> columns;
    for (std::size_t col = 0; col < x_.cols(); ++col) {
      if (precisions[first_copies_[col]] > 0) columns.push_back(static_cast<int>(col));
    }
    std::vector<double> kept_precisions;
    Matrix kept_means(means.rows, columns.size()), kept_sds = kept_means;
    for (std::size_t j = 0; j < columns.size(); ++j) {
      const std::size_t source = first_copies_[columns[j]];
      kept_precisions.push_back(precisions[source]);
      std::copy_n(means.column(source), means.rows, kept_means.column(j));
      std::copy_n(sds.column(source), sds.rows, kept_sds.column(j));
    }
    return load_naive_bayes(Record()
                                .set("priors", class_priors(rows.totals))
                                .set("columns", std::move(columns))
                                .set("precisions", std::move(kept_precisions))
                                .set("means", std::move(kept_means))
                                .set("sds", std::move(kept_sds)));
  }

 private:
  const Table& x_;
  std::vector<std::size_t> first_copies_;
};

}  // namespace

TrainerPtr prepare_naive_bayes(const Record&, const Table& x, const Runtime&) {
  return std::make_unique<NaiveBayesTrainer>(x);
}

ModelPtr load_naive_bayes(const Record& saved) { return std::make_unique<NaiveBayes>(saved); }

}  // namespace multinst
