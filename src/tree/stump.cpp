#include <algorithm>
#include <cstddef>
#include <memory>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "tree/cuts.h"
#include "tree/histogram.h"
#include "tree/learners.h"
#include "tree/screen.h"
#include "tree/tree.h"

namespace multinst {
namespace {

std::vector<std::size_t> varying_columns(const Table& x) {
  std::vector<std::size_t> columns;
  for (const std::size_t col : DistinctColumns(x).firsts) {
    const double* values = x.column(col);
    const auto differs = [&](double value) { return value != *values; };
    if (std::any_of(values, values + x.rows(), differs)) columns.push_back(col);
  }
  return columns;
}

ModelPtr new_stump(std::size_t col, double threshold, const Tally& left, const Tally& right) {
  Trees stump;
  const int child = stump.split(stump.add_root(), col, threshold);
  stump.set_leaf(child, left);
  stump.set_leaf(child + 1, right);
  return std::make_unique<TreeModel>(std::move(stump));
}

class StumpTrainer : public Trainer {
 public:
  StumpTrainer(const Table& x, const Runtime& runtime) : x_(x), columns_(varying_columns(x)) {
    // The screen is the quicker on a short table, and on a wide one as quick and half the size.
    if (x.rows() <= std::clamp<std::size_t>(columns_.size(), 256, 4096)) {
      screen_.emplace(x, columns_, runtime);
    } else {
      histograms_.emplace(x, columns_, runtime);
    }
  }

  ModelPtr fit(const Targets& targets, Random, const Runtime& runtime) const override {
    if (histograms_ && targets.class_count == 2) {
      if (const auto found = histograms_->best(targets, runtime)) {
        const std::size_t col = columns_[found->index];
        const double threshold = threshold_between(x_(found->below, col), x_(found->above, col));
        return new_stump(col, threshold, found->left, found->right);
      }
    }
    std::vector<Row> rows = weighted_rows<Row>(targets.weights);
    NodeSample node(Impurity::entropy);
    node.assign(targets, targets.weights, all_of(rows));
    Scratch scratch(runtime.simd());
    std::vector<Cut> cuts;
    const std::vector<std::size_t> searched = search(targets, node, scratch, cuts, runtime);
    const std::size_t best = first_best(cuts, node);
    if (best == cuts.size()) {
      Trees leaf;
      leaf.set_leaf(leaf.add_root(), node.tally);
      return std::make_unique<TreeModel>(std::move(leaf));
    }
    const std::size_t col = columns_[searched[best]];
    const Split split(node.rows, x_.column(col), column(searched[best], scratch).ranks,
                      cuts[best].rank);
    return new_stump(col, split.midpoint(), Tally(targets, targets.weights, split.left),
                     Tally(targets, targets.weights, split.right));
  }

 private:
  struct Scratch {
    explicit Scratch(Simd simd) : scanner(simd) {}

    CutScanner scanner;
    std::vector<Rank> ranks;
  };

  // By its place in `columns_`.
  RankedColumn column(std::size_t index, Scratch& scratch) const {
    grow_to(scratch.ranks, x_.rows());
    Rank* ranks = scratch.ranks.data();
    return screen_ ? screen_->rank(index, ranks) : histograms_->rank(index, ranks);
  }

  // Returns the columns that might win and puts the best cut of each in `cuts`. With a screen they
  // are those whose bound reaches the true gain of the most promising one.
  std::vector<std::size_t> search(const Targets& targets, const NodeSample& node, Scratch& scratch,
                                  std::vector<Cut>& cuts, const Runtime& runtime) const {
    std::vector<std::size_t> searched;
    if (node.is_pure || columns_.empty()) return searched;
    std::size_t top = columns_.size();
    Cut top_cut;
    if (screen_) {
      const GainScreen::Bounds bounds = screen_->bounds(targets, node.tally, runtime);
      top = bounds.highest();
      top_cut = scratch.scanner.best(node, column(top, scratch));
      searched = bounds.reaching(top_cut.gain / node.scale);
    } else {
      searched.resize(columns_.size());
      std::iota(searched.begin(), searched.end(), 0);
    }
    cuts.resize(searched.size());
    search_columns(cuts.size(), node, scratch, runtime, [&](std::size_t i, Scratch& own) {
      cuts[i] = searched[i] == top ? top_cut : own.scanner.best(node, column(searched[i], own));
    });
    return searched;
  }

  const Table& x_;
  std::vector<std::size_t> columns_;
  std::optional<GainScreen> screen_;
  std::optional<HistogramSearch> histograms_;
};

}  // namespace

TrainerPtr prepare_stump(const Record&, const Table& x, const Runtime& runtime) {
  return std::make_unique<StumpTrainer>(x, runtime);
}

}  // namespace multinst
