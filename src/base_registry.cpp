// Every base learner by the name of its R constructor, and every model by the "kind" that it saves.
#include <map>
#include <stdexcept>
#include <string>

#include "bayes/naive_bayes.h"
#include "bind_svm.h"
#include "bind_user.h"
#include "core/learner.h"
#include "ensemble/learners.h"
#include "kernel/ridge.h"
#include "linear/linear_model.h"
#include "linear/logistic.h"
#include "svm/svm.h"
#include "tree/learners.h"

namespace multinst {

TrainerPtr prepare(const Record& learner, const Table& x, const Runtime& runtime) {
  using Prepare = TrainerPtr (*)(const Record& params, const Table& x, const Runtime& runtime);
  static const std::map<std::string, Prepare> learners = {
      {"base_learner", prepare_user_learner},
      {"base_bagging", prepare_bagging},
      {"base_c45", prepare_c45},
      {"base_forest", prepare_forest},
      {"base_part", prepare_part},
      {"base_reptree", prepare_reptree},
      {"base_ridge", prepare_ridge},
      {"base_svm", prepare_svm},
      {"base_svm_l1", prepare_svm_l1},
      {"base_stump", prepare_stump},
      {"base_adaboost", prepare_adaboost},
      {"base_logistic", prepare_logistic},
      {"base_naive_bayes", prepare_naive_bayes},
      {"base_simple_logistic", prepare_simple_logistic},
  };
  const auto found = learners.find(learner.text("name"));
  if (found == learners.end()) {
    throw std::invalid_argument("There is no base learner '" + learner.text("name") + "'.");
  }
  return found->second(learner.has_child("params") ? learner.child("params") : Record(), x,
                       runtime);
}

ModelPtr load_model(const Record& saved) {
  using Load = ModelPtr (*)(const Record& saved);
  static const std::map<std::string, Load> models = {
      {"linear", load_linear_model}, {"trees", load_trees}, {"naive_bayes", load_naive_bayes},
      {"ridge", load_ridge},         {"svm", load_svm},     {"bagging", load_bagging},
      {"boosted", load_boosted},     {"rules", load_rules}, {"user", load_user_model},
  };
  const auto found = models.find(saved.text("kind"));
  if (found == models.end()) {
    throw std::invalid_argument("There is no model of kind '" + saved.text("kind") + "'.");
  }
  return found->second(saved);
}

}  // namespace multinst
