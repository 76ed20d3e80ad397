#include <algorithm>
#include <cstddef>
#include <memory>
#include <numeric>
#include <optional>
#include <vector>

#include "tree/cuts.h"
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

class StumpTrainer : public Trainer {
 public:
  StumpTrainer(const Table& x, const Runtime& runtime) : x_(x), columns_(varying_columns(x)) {
    // The screen works on a whole panel of columns at a time, however few there are.
    if (x.rows() <= GainScreen::kMostRows && columns_.size() >= GainScreen::kPanel) {
      screen_.emplace(x, columns_, runtime);
    } else {
      ranked_.emplace(x, runtime);
    }
  }

  ModelPtr fit(const Sample& sample, Random, const Runtime& runtime) const override {
    std::vector<Row> rows = rows_with_weight(sample.weights);
    NodeSample node(Impurity::entropy);
    node.assign(sample, sample.weights, all_of(rows));
    std::vector<std::size_t> candidates;
    std::vector<Cut> cuts;
    Search search(*this, node, runtime);
    if (!node.is_pure) {
      candidates = shortlist(sample, node, search, runtime);
      cuts = best_cuts(candidates, node, search, runtime);
    }
    const std::size_t best = first_best(cuts, node);

    Trees stump;
    const int root = stump.add_root();
    if (best == cuts.size()) {
      stump.set_leaf(root, node.tally);
    } else {
      const std::size_t col = columns_[candidates[best]];
      const Split split(node.rows, x_.column(col), search.column(candidates[best]).ranks,
                        cuts[best].rank);
      const int child = stump.split(root, col, split.midpoint());
      stump.set_leaf(child, Tally(sample, sample.weights, split.left));
      stump.set_leaf(child + 1, Tally(sample, sample.weights, split.right));
    }
    return std::make_unique<TreeModel>(std::move(stump));
  }

 private:
  // One thread's exact search. Columns are given by their place in `columns_`.
  class Search {
   public:
    Search(const StumpTrainer& trainer, const NodeSample& node, const Runtime& runtime)
        : trainer_(trainer), node_(node), scanner_(runtime.simd()) {}

    RankedColumn column(std::size_t index) {
      if (trainer_.ranked_) return trainer_.ranked_->column(trainer_.columns_[index]);
      ranks_.resize(trainer_.x_.rows());
      return trainer_.screen_->rank(index, ranks_.data());
    }

    Cut best(std::size_t index) {
      if (index != last_index_) last_cut_ = scanner_.best(node_, column(index));
      last_index_ = index;
      return last_cut_;
    }

   private:
    const StumpTrainer& trainer_;
    const NodeSample& node_;
    CutScanner scanner_;
    std::vector<Rank> ranks_;
    std::optional<std::size_t> last_index_;
    Cut last_cut_;
  };

  // The columns whose bound reaches the true gain of the most promising one.
  std::vector<std::size_t> shortlist(const Sample& sample, const NodeSample& node, Search& search,
                                     const Runtime& runtime) const {
    std::vector<std::size_t> candidates;
    if (!screen_) {
      candidates.resize(columns_.size());
      std::iota(candidates.begin(), candidates.end(), 0);
      return candidates;
    }
    const std::vector<float> bounds = screen_->bounds(sample, node.tally, runtime);
    const std::size_t top = std::max_element(bounds.begin(), bounds.end()) - bounds.begin();
    const double least = search.best(top).gain / node.scale;
    for (std::size_t index = 0; index < bounds.size(); ++index) {
      if (bounds[index] >= least) candidates.push_back(index);
    }
    return candidates;
  }

  std::vector<Cut> best_cuts(const std::vector<std::size_t>& candidates, const NodeSample& node,
                             Search& search, const Runtime& runtime) const {
    std::vector<Cut> cuts(candidates.size());
    const auto search_range = [&](std::size_t begin, std::size_t end) {
      Search own(*this, node, runtime);
      Search& chosen = end - begin == cuts.size() ? search : own;
      for (std::size_t i = begin; i < end; ++i) cuts[i] = chosen.best(candidates[i]);
    };
    runtime.parallel_ranges(cuts.size(), 2.0 * node.rows.size(), search_range);
    return cuts;
  }

  const Table& x_;
  std::vector<std::size_t> columns_;
  std::optional<GainScreen> screen_;
  std::optional<RankedTable> ranked_;
};

}  // namespace

TrainerPtr prepare_stump(const Record&, const Table& x, const Runtime& runtime) {
  return std::make_unique<StumpTrainer>(x, runtime);
}

}  // namespace multinst
