// The loop and the model that AdaBoost and MIBoost share. They differ in how they reweigh.
#pragma once

#include <vector>

#include "core/learner.h"

namespace multinst {

// Fits `base`, which was prepared on `x`, at most `rounds` times.
class BoostTrainer : public Trainer {
 public:
  BoostTrainer(TrainerPtr base, int rounds, const Table& x);

  ModelPtr fit(const Targets& targets, Random random, const Runtime& runtime) const override;
  std::vector<ModelPtr> fit_path(const Targets& targets, const std::vector<double>& path,
                                 Random random, const Runtime& runtime) const override;
  bool is_thread_safe() const override { return base_->is_thread_safe(); }

 protected:
  using Flags = std::vector<unsigned char>;

  // Moves weight to the rows that a member got wrong, keeping the total. Returns the member's vote,
  // or 0 to stop: that member is dropped, unless it is the first, which then gets the vote 1.
  virtual double reweigh(std::vector<double>& weights, const Flags& is_wrong) const = 0;

  // Whether a lone member votes like any other, in place of giving its own probabilities.
  virtual bool always_votes() const = 0;

 private:
  const Table& x_;
  TrainerPtr base_;
  int rounds_;
};

TrainerPtr with_adaboost(TrainerPtr base, int rounds, const Table& x);

}  // namespace multinst
