#include <cstddef>
#include <memory>
#include <string>
#include <utility>

#include "ensemble/bootstrap.h"
#include "ensemble/learners.h"
#include "ensemble/members.h"

namespace multinst {
namespace {

class BaggedModel : public Model {
 public:
  explicit BaggedModel(Members members) : members_(std::move(members)) {}

  Prediction predict(const Table& x, const Runtime& runtime) const override {
    return {members_.mean(x, runtime).values, {}};
  }

  void mark_columns(std::vector<bool>& used) const override { members_.mark_columns(used); }

  Record save() const override {
    Record saved;
    saved.set("kind", std::string("bagging"));
    members_.save(saved);
    return saved;
  }

 private:
  Members members_;
};

class BaggingTrainer : public Trainer {
 public:
  BaggingTrainer(const Record& params, const Table& x, const Runtime& runtime)
      : base_(prepare(params.child("base"), x, runtime)), members_(params.integer("members")) {}

  ModelPtr fit(const Targets& targets, Random random, const Runtime& runtime) const override {
    const Bootstrap bootstrap(targets, Resampling::rows);
    Members::Models members(members_);
    const auto fit_member = [&](std::size_t i) {
      Random own = random.stream(i);
      Targets drawn = targets;
      drawn.weights = bootstrap.draw(own);
      members[i] = base_->fit(drawn, own, runtime);
    };
    if (base_->is_thread_safe()) {
      runtime.parallel_for(members_, fit_member);
    } else {
      for (std::size_t i = 0; i < members_; ++i) fit_member(i);
    }
    return std::make_unique<BaggedModel>(Members(std::move(members)));
  }

  bool is_thread_safe() const override { return base_->is_thread_safe(); }

 private:
  TrainerPtr base_;
  std::size_t members_;
};

}  // namespace

TrainerPtr prepare_bagging(const Record& params, const Table& x, const Runtime& runtime) {
  return std::make_unique<BaggingTrainer>(params, x, runtime);
}

ModelPtr load_bagging(const Record& saved) { return std::make_unique<BaggedModel>(Members(saved)); }

}  // namespace multinst
