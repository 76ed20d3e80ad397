#include "mil/ball.h"

#include <algorithm>
#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include "ensemble/boosting.h"
#include "tree/cuts.h"
#include "tree/tree.h"

namespace multinst {
namespace {

// The widest of one centre's best balls. Its gain is the weight of the bags that it gets right.
Cut best_radius(const NodeSample& node, RankedColumn column, CutScanner& scanner) {
  const std::size_t cuts = scanner.add_up(node, column);
  if (cuts == 0) return {};
  const double* negative = scanner.left_sums(0);
  const double* positive = scanner.left_sums(1);
  double lead = positive[0] - negative[0];
  for (std::size_t i = 1; i < cuts; ++i) lead = std::max(lead, positive[i] - negative[i]);
  std::size_t cut = cuts - 1;
  while (positive[cut] - negative[cut] < lead - kTieTolerance * node.scale) --cut;
  return {std::max(lead + node.totals[0], 0.0), scanner.ranks()[cut]};
}

class BallTrainer : public Trainer {
 public:
  BallTrainer(const Table& x, const Runtime& runtime) : ranked_(x, runtime) {}

  ModelPtr fit(const Targets& targets, Random, const Runtime& runtime) const override {
    std::vector<Row> rows = weighted_rows<Row>(targets.weights);
    NodeSample node(Impurity::squared_error);
    node.assign(targets, targets.weights, all_of(rows));
    const std::vector<std::size_t>& centres = ranked_.distinct().firsts;
    std::vector<Cut> cuts(node.is_pure ? 0 : centres.size());
    CutScanner scanner(runtime.simd());
    search_columns(cuts.size(), node, scanner, runtime, [&](std::size_t i, CutScanner& own) {
      cuts[i] = best_radius(node, ranked_.column(centres[i]), own);
    });

    Trees ball;
    const int root = ball.add_root();
    std::size_t best = first_best(cuts, node);
    if (best == cuts.size()) {
      ball.set_leaf(root, node.tally);
      return std::make_unique<TreeModel>(std::move(ball));
    }
    const auto split = [&](std::size_t i) {
      return Split(node.rows, ranked_.table().column(centres[i]), ranked_.column(centres[i]).ranks,
                   cuts[i].rank);
    };
    const double least_gain = cuts[best].gain - kTieTolerance * node.scale;
    double radius = split(best).midpoint();
    for (std::size_t i = best + 1; i < cuts.size(); ++i) {
      if (cuts[i].gain < least_gain) continue;
      const double other = split(i).midpoint();
      if (other > radius * (1 + kTieTolerance)) {
        radius = other;
        best = i;
      }
    }
    const double inside = Tally(targets, targets.weights, split(best).left).weight();
    const int child = ball.split(root, centres[best], radius);
    ball.set_leaf(child, {0, 1}, inside);
    ball.set_leaf(child + 1, {1, 0}, node.tally.weight() - inside);
    return std::make_unique<TreeModel>(std::move(ball));
  }

 private:
  RankedTable ranked_;
};

}  // namespace

TrainerPtr prepare_balls(const Table& distances, int rounds, const Runtime& runtime) {
  return with_adaboost(std::make_unique<BallTrainer>(distances, runtime), rounds, distances);
}

}  // namespace multinst
