#include <algorithm>
#include <cstddef>
#include <memory>
#include <numeric>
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
      screen_ = std::make_unique<GainScreen>(x, columns_, runtime);
    } else {
      ranked_ = std::make_unique<RankedTable>(x, runtime);
    }
  }

  ModelPtr fit(const Sample& sample, Random, const Runtime& runtime) const override {
    std::vector<Row> rows = weighted_rows<Row>(sample.weights);
    NodeSample node(Impurity::entropy);
    node.assign(sample, sample.weights, all_of(rows));
    Scratch scratch(runtime.simd());
    std::vector<Cut> cuts;
    const std::vector<std::size_t> searched = search(sample, node, scratch, cuts, runtime);
    const std::size_t best = first_best(cuts, node);

    Trees stump;
    const int root = stump.add_root();
    if (best == cuts.size()) {
      stump.set_leaf(root, node.tally);
    } else {
      const std::size_t col = columns_[searched[best]];
      const Split split(node.rows, x_.column(col), column(searched[best], scratch).ranks,
                        cuts[best].rank);
      const int child = stump.split(root, col, split.midpoint());
      stump.set_leaf(child, Tally(sample, sample.weights, split.left));
      stump.set_leaf(child + 1, Tally(sample, sample.weights, split.right));
    }
    return std::make_unique<TreeModel>(std::move(stump));
  }

 private:
  struct Scratch {
    explicit Scratch(Simd simd) : scanner(simd) {}

    CutScanner scanner;
    std::vector<Rank> ranks;
  };

  // By its place in `columns_`.
  RankedColumn column(std::size_t index, Scratch& scratch) const {
    if (!screen_) return ranked_->column(columns_[index]);
    grow_to(scratch.ranks, x_.rows());
    return screen_->rank(index, scratch.ranks.data());
  }

  // Returns the columns that might win and puts the best cut of each in `cuts`. With a screen they
  // are those whose bound reaches the true gain of the most promising one.
  std::vector<std::size_t> search(const Sample& sample, const NodeSample& node, Scratch& scratch,
                                  std::vector<Cut>& cuts, const Runtime& runtime) const {
    std::vector<std::size_t> searched;
    if (node.is_pure) return searched;
    std::size_t top = columns_.size();
    Cut top_cut;
    if (screen_) {
      const GainScreen::Bounds bounds = screen_->bounds(sample, node.tally, runtime);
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
  std::unique_ptr<GainScreen> screen_;
  std::unique_ptr<RankedTable> ranked_;
};

}  // namespace

TrainerPtr prepare_stump(const Record&, const Table& x, const Runtime& runtime) {
  return std::make_unique<StumpTrainer>(x, runtime);
}

}  // namespace multinst
