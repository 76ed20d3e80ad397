#include "bind_user.h"

#include <algorithm>
#include <cstddef>
#include <limits>
#include <memory>
#include <utility>
#include <vector>

#include "bind.h"

namespace multinst {
namespace {

Rcpp::NumericMatrix copy_to_r(const Table& x) {
  Rcpp::NumericMatrix copy = allocate_matrix(x.rows(), x.cols());
  for (std::size_t col = 0; col < x.cols(); ++col) {
    std::copy_n(x.column(col), x.rows(), copy.begin() + col * x.rows());
  }
  return copy;
}

class UserModel : public Model {
 public:
  explicit UserModel(Record::Foreign user) : user_(std::move(user)) {}

  Prediction predict(const Table& x, const Runtime&) const override {
    const Rcpp::RObject values =
        package_function("predict_user_learner")(to_r(user_), copy_to_r(x));
    return {as_matrix(values), {}};
  }

  void mark_columns(std::vector<bool>& used) const override { used.assign(used.size(), true); }

  Record save() const override {
    return Record().set("kind", std::string("user")).set("user_model", user_);
  }

 private:
  Record::Foreign user_;
};

class UserTrainer : public Trainer {
 public:
  UserTrainer(Record::Foreign user, const Table& x) : user_(std::move(user)), x_(copy_to_r(x)) {}

  ModelPtr fit(const Targets& targets, Random random, const Runtime&) const override {
    // First, because it refuses any thread but the main one.
    const Rcpp::Function fit_in_r = package_function("fit_user_learner");
    const Rcpp::RObject y(targets.is_regression() ? Rcpp::wrap(targets.values)
                                                  : Rcpp::wrap(targets.classes));
    const auto seed = static_cast<int>(random.below(std::numeric_limits<int>::max()));
    const Rcpp::RObject fitted = fit_in_r(to_r(user_), x_, y, targets.weights, seed);
    return std::make_unique<UserModel>(as_foreign(fitted));
  }

  bool is_thread_safe() const override { return false; }

 private:
  Record::Foreign user_;
  Rcpp::NumericMatrix x_;
};

}  // namespace

TrainerPtr prepare_user_learner(const Record& params, const Table& x, const Runtime&) {
  return std::make_unique<UserTrainer>(params.foreign("user_model"), x);
}

ModelPtr load_user_model(const Record& saved) {
  return std::make_unique<UserModel>(saved.foreign("user_model"));
}

}  // namespace multinst
