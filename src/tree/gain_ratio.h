// C4.5's choice of split and its estimate of a leaf's errors, which PART uses too.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "core/learner.h"
#include "tree/cuts.h"
#include "tree/duplicate_rows.h"
#include "tree/grow.h"
#include "tree/kept_bins.h"

namespace multinst {

// Weights, errors and gains in bits that are this close count as equal. None has the features'
// units.
constexpr double kC45Tolerance = 1e-6;

struct C45Settings {
  explicit C45Settings(const Record& params);

  // A leaf's errors at the upper confidence limit of its error rate.
  double estimated_errors(const Tally& leaf) const;
  // Whether a simpler tree with the estimate `simple` is as good as one with `complex`.
  static bool is_no_worse(double simple, double complex) {
    return simple - (complex + 0.1) < kC45Tolerance;
  }

  double min_gap;
  double min_leaf;
  double confidence;

 private:
  double z_;
};

// The work that depends on the table alone. The table must outlive it. Immutable.
struct C45Table {
  C45Table(const Table& x, double min_gap, const Runtime& runtime);

  RankedTable ranked;
  std::vector<Row> first_equal;
  // By distinct column and rank: the first rank that lies more than `min_gap` higher. Empty for a
  // column where that is always the next.
  std::vector<std::vector<Rank>> first_apart;
};

// Serves one fit. Not thread-safe.
class GainRatioChooser {
 public:
  GainRatioChooser(const C45Table& table, const Targets& targets, const C45Settings& settings,
                   const Runtime& runtime);

  // The targets with duplicate rows merged, from which the nodes must come.
  const Targets& targets() const { return targets_; }

  std::optional<Branch> operator()(const NodeSample& node, int depth);

 private:
  struct Candidate {
    double gain = 0;  // in bits per unit of weight; 0 if the column cannot split
    double left_weight = 0;
    Rank rank = 0;
  };

  struct Scratch {
    explicit Scratch(Simd simd) : scanner(simd) {}

    CutScanner scanner;
    std::vector<Rank> admissible;
  };

  std::size_t list_admissible(const NodeSample& node, std::size_t index, double least_side,
                              Scratch& scratch);
  Candidate evaluate(const NodeSample& node, std::size_t index, double least_side,
                     Scratch& scratch);
  std::optional<std::size_t> highest_ratio(const NodeSample& node) const;
  double lower_to_a_value(std::size_t col, double midpoint) const;

  const C45Table& table_;
  const RankedTable& ranked_;
  const C45Settings& settings_;
  const Runtime& runtime_;
  Targets targets_;
  std::vector<double> copies_;  // how many rows each row stands for
  std::vector<Row> rows_;       // those with weight
  KeptBins kept_;
  Scratch scratch_;
  std::vector<Candidate> candidates_;  // by distinct column
};

}  // namespace multinst
