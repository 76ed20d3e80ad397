#include "ensemble/boosting.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "ensemble/learners.h"
#include "ensemble/members.h"

namespace multinst {
namespace {

// An error this near to 0 or to a half ends the boosting.
constexpr double kErrorTolerance = 1e-6;

class BoostedModel : public Model {
 public:
  BoostedModel(Members members, std::vector<double> votes, bool always_votes)
      : members_(std::move(members)), votes_(std::move(votes)), always_votes_(always_votes) {
    if (members_.size() != votes_.size()) {
      throw std::invalid_argument("A boosted model needs one vote for each member.");
    }
  }

  Prediction predict(const Table& x, const Runtime& runtime) const override {
    if (members_.size() == 1 && !always_votes_) return members_.mean(x, runtime);
    return from_votes(members_.count_votes(x, votes_, runtime));
  }

  void mark_columns(std::vector<bool>& used) const override { members_.mark_columns(used); }

  Record save() const override {
    Record saved;
    saved.set("kind", std::string("boosted")).set("votes", votes_);
    saved.set("always_votes", always_votes_ ? 1 : 0);
    members_.save(saved);
    return saved;
  }

 private:
  Members members_;
  std::vector<double> votes_;
  bool always_votes_;
};

// AdaBoost.M1: the wrong rows get half of the weight.
class AdaBoostTrainer : public BoostTrainer {
 public:
  using BoostTrainer::BoostTrainer;

 private:
  double reweigh(std::vector<double>& weights, const Flags& is_wrong) const override {
    double total = 0;
    double wrong = 0;
    for (std::size_t row = 0; row < weights.size(); ++row) {
      total += weights[row];
      wrong += weights[row] * is_wrong[row];
    }
    const double error = wrong / total;
    if (error < kErrorTolerance || error > 0.5 - kErrorTolerance) return 0;
    const double factors[] = {0.5 / (1 - error), 0.5 / error};
    for (std::size_t row = 0; row < weights.size(); ++row) weights[row] *= factors[is_wrong[row]];
    return std::log((1 - error) / error);
  }

  bool always_votes() const override { return false; }
};

}  // namespace

BoostTrainer::BoostTrainer(TrainerPtr base, int rounds, const Table& x)
    : x_(x), base_(std::move(base)), rounds_(rounds) {}

ModelPtr BoostTrainer::fit(const Targets& targets, Random random, const Runtime& runtime) const {
  return std::move(fit_path(targets, {static_cast<double>(rounds_)}, random, runtime)[0]);
}

std::vector<ModelPtr> BoostTrainer::fit_path(const Targets& targets,
                                             const std::vector<double>& path, Random random,
                                             const Runtime& runtime) const {
  Members::Models members;
  std::vector<double> votes;
  Targets weighted = targets;
  Flags is_wrong(x_.rows());
  const auto rounds = static_cast<std::size_t>(*std::max_element(path.begin(), path.end()));
  for (std::size_t round = 0; round < rounds; ++round) {
    runtime.poll();
    ModelPtr member = base_->fit(weighted, random.stream(round), runtime);
    const std::vector<int> called = member->classify(x_, runtime);
    std::transform(called.begin(), called.end(), targets.classes.begin(), is_wrong.begin(),
                   std::not_equal_to<>());
    const double vote = reweigh(weighted.weights, is_wrong);
    if (vote > 0 || round == 0) {
      members.push_back(std::move(member));
      votes.push_back(vote > 0 ? vote : 1);
    }
    if (vote == 0) break;
  }
  std::vector<ModelPtr> models;
  for (const double wanted : path) {
    const std::size_t kept = std::min(members.size(), static_cast<std::size_t>(wanted));
    models.push_back(std::make_unique<BoostedModel>(
        Members(Members::Models(members.data(), members.data() + kept)),
        std::vector<double>(votes.data(), votes.data() + kept), always_votes()));
  }
  return models;
}

TrainerPtr with_adaboost(TrainerPtr base, int rounds, const Table& x) {
  return std::make_unique<AdaBoostTrainer>(std::move(base), rounds, x);
}

TrainerPtr prepare_adaboost(const Record& params, const Table& x, const Runtime& runtime) {
  return with_adaboost(prepare(params.child("base"), x, runtime), params.integer("rounds"), x);
}

ModelPtr load_boosted(const Record& saved) {
  return std::make_unique<BoostedModel>(Members(saved), saved.doubles("votes"),
                                        saved.flag("always_votes"));
}

}  // namespace multinst
