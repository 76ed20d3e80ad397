#include "bind_svm.h"

#include <algorithm>
#include <cstddef>
#include <vector>

#include "bind.h"
#include "mil/bag_svm.h"
#include "svm/one_norm.h"

using namespace multinst;

namespace {

OneNormSolution solve_with_lpsolve(const OneNormProgramme& programme) {
  const Table& x = programme.x;
  Rcpp::NumericMatrix copy = allocate_matrix(x.rows(), x.cols());
  for (std::size_t col = 0; col < x.cols(); ++col) {
    std::copy_n(x.column(col), x.rows(), copy.begin() + col * x.rows());
  }
  const Rcpp::RObject answer = package_function("solve_one_norm_lp")(
      copy, programme.signs, programme.costs, programme.penalty);
  const Record found = as_record(answer);
  const Record::Integers& terms = found.integers("terms");
  return {{{terms.begin(), terms.end()}, found.doubles("weights"), found.number("intercept")},
          found.doubles("duals")};
}

}  // namespace

TrainerPtr multinst::prepare_svm_l1(const Record& params, const Table& x, const Runtime&) {
  const bool native = params.text("solver") == "native";
  return prepare_one_norm(params, x, native ? nullptr : solve_with_lpsolve);
}

// Here a stack's `values` must be its instances, bag after bag.

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_fit_set_svm(const Rcpp::List& stack, const Rcpp::List& targets,
                           const Rcpp::List& params, const std::vector<double>& costs,
                           const Rcpp::List& settings) {
  const BagProblem problem(stack, targets, params);
  const Record::Records models = with_ready_runtime(settings, [&](const Runtime& runtime) {
    return fit_set_svm(problem.bags, problem.targets, problem.params, costs, runtime);
  });
  Rcpp::List saved(models.size());
  for (R_xlen_t i = 0; i < saved.size(); ++i) saved[i] = to_r(models[i]);
  return saved;
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_fit_max_svm(const Rcpp::List& stack, const Rcpp::List& targets,
                           const Rcpp::List& params, const Rcpp::List& settings) {
  const BagProblem problem(stack, targets, params);
  return to_r(with_ready_runtime(settings, [&](const Runtime& runtime) {
    return fit_max_svm(problem.bags, problem.targets, problem.params, runtime);
  }));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_predict_bag_svm(const Rcpp::List& model, const Rcpp::List& stack,
                               const Rcpp::List& settings) {
  return with_runtime(settings, [&](const Runtime& runtime) {
    return to_r(predict_bag_svm(as_record(model), as_bag_set(stack), runtime));
  });
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_instance_scores(const Rcpp::List& model, SEXP instances,
                                        const Rcpp::List& settings) {
  return with_runtime(settings, [&](const Runtime& runtime) {
    return to_r(instance_scores(as_record(model), as_table(instances), runtime));
  });
}
