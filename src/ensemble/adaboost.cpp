// AdaBoost.M1 by reweighting.
#include <algorithm>
#include <cmath>
#include <cstddef>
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
  BoostedModel(Members members, std::vector<double> votes)
      : members_(std::move(members)), votes_(std::move(votes)) {
    if (members_.empty() || members_.size() != votes_.size()) {
      throw std::invalid_argument("A boosted model needs one vote for each member.");
    }
  }

  Prediction predict(const Table& x, const Runtime& runtime) const override {
    if (members_.size() == 1) return members_[0]->predict(x, runtime);
    Matrix sums;
    for (std::size_t i = 0; i < members_.size(); ++i) {
      runtime.poll();
      const Prediction member = members_[i]->predict(x, runtime);
      if (i == 0) sums = Matrix(x.rows(), member.values.cols);
      for (std::size_t row = 0; row < x.rows(); ++row) {
        sums(row, member.best_class(row)) += votes_[i];
      }
    }
    return from_votes(std::move(sums));
  }

  void mark_columns(std::vector<bool>& used) const override {
    for (const auto& member : members_) member->mark_columns(used);
  }

  Record save() const override {
    Record saved;
    saved.set("kind", std::string("adaboost")).set("votes", votes_);
    save_members(members_, saved);
    return saved;
  }

 private:
  Members members_;
  std::vector<double> votes_;
};

class BoostTrainer : public Trainer {
 public:
  BoostTrainer(const Record& params, const Table& x, const Runtime& runtime)
      : x_(x),
        base_(prepare(params.child("base"), x, runtime)),
        rounds_(params.integer("rounds")) {}

  ModelPtr fit(const Sample& sample, Random random, const Runtime& runtime) const override {
    return std::move(fit_path(sample, {static_cast<double>(rounds_)}, random, runtime)[0]);
  }

  std::vector<ModelPtr> fit_path(const Sample& sample, const std::vector<double>& path,
                                 Random random, const Runtime& runtime) const override {
    Members members;
    std::vector<double> votes;
    Sample weighted = sample;
    const auto rounds = static_cast<std::size_t>(*std::max_element(path.begin(), path.end()));
    for (std::size_t round = 0; round < rounds; ++round) {
      runtime.poll();
      ModelPtr member = base_->fit(weighted, random.stream(round), runtime);
      const double vote = reweigh(weighted, member->predict(x_, runtime));
      if (vote > 0 || round == 0) {
        members.push_back(std::move(member));
        votes.push_back(vote);
      }
      if (vote == 0) break;
    }
    std::vector<ModelPtr> models;
    for (const double wanted : path) {
      const std::size_t kept = std::min(members.size(), static_cast<std::size_t>(wanted));
      models.push_back(
          std::make_unique<BoostedModel>(Members(members.data(), members.data() + kept),
                                         std::vector<double>(votes.data(), votes.data() + kept)));
    }
    return models;
  }

  bool is_thread_safe() const override { return base_->is_thread_safe(); }

 private:
  // Gives the wrong rows half of the weight, keeping its total. Returns the member's vote, or 0 if
  // the boosting must stop.
  static double reweigh(Sample& sample, const Prediction& prediction) {
    std::vector<double>& weights = sample.weights;
    std::vector<unsigned char> is_wrong(weights.size());
    double total = 0;
    double wrong = 0;
    for (std::size_t row = 0; row < weights.size(); ++row) {
      is_wrong[row] = prediction.best_class(row) != sample.classes[row] ? 1 : 0;
      total += weights[row];
      wrong += weights[row] * is_wrong[row];
    }
    const double error = wrong / total;
    if (error < kErrorTolerance || error > 0.5 - kErrorTolerance) return 0;
    const double factors[] = {0.5 / (1 - error), 0.5 / error};
    for (std::size_t row = 0; row < weights.size(); ++row) weights[row] *= factors[is_wrong[row]];
    return std::log((1 - error) / error);
  }

  const Table& x_;
  TrainerPtr base_;
  int rounds_;
};

}  // namespace

TrainerPtr prepare_adaboost(const Record& params, const Table& x, const Runtime& runtime) {
  return std::make_unique<BoostTrainer>(params, x, runtime);
}

ModelPtr load_adaboost(const Record& saved) {
  return std::make_unique<BoostedModel>(load_members(saved), saved.doubles("votes"));
}

}  // namespace multinst
