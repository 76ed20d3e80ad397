#include "bind_base.h"

#include <cstddef>
#include <vector>

#include "bind.h"

using namespace multinst;

// A fit to a smaller table has no step that is worth a second thread.
constexpr std::size_t kLeastSharedCells = 4096;

Rcpp::List multinst::fit_and_save(const Trainer& trainer, const Table& x, const Targets& targets,
                                  const std::vector<double>& path, int seed,
                                  const Runtime& runtime) {
  std::vector<ModelPtr> models;
  const auto fit = [&] {
    if (path.empty()) {
      models.push_back(trainer.fit(targets, Random(seed), runtime));
    } else {
      models = trainer.fit_path(targets, path, Random(seed), runtime);
    }
  };
  if (trainer.is_thread_safe() && x.rows() * x.cols() >= kLeastSharedCells) {
    runtime.with_threads_ready(fit);
  } else {
    fit();
  }
  Rcpp::List saved(models.size());
  for (R_xlen_t i = 0; i < saved.size(); ++i) saved[i] = to_r(models[i]->save());
  return saved;
}

// One model, or one for each value of `path` if that is not NULL.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_fit_base(const Rcpp::List& learner, SEXP table, const Rcpp::List& targets, SEXP path,
                        int seed, const Rcpp::List& settings) {
  return with_runtime(settings, [&](const Runtime& runtime) {
    const Table x = as_table(table);
    const TrainerPtr trainer = prepare(as_record(learner), x, runtime);
    const auto steps = Rf_isNull(path) ? Record::Doubles() : Rcpp::as<Record::Doubles>(path);
    return fit_and_save(*trainer, x, as_targets(targets), steps, seed, runtime);
  });
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_predict_base(const Rcpp::List& model, SEXP table, const Rcpp::List& settings) {
  return with_runtime(settings, [&](const Runtime& runtime) {
    return to_r(load_model(as_record(model))->predict(as_table(table), runtime));
  });
}

// [[Rcpp::export(rng = false)]]
std::vector<int> cpp_used_columns(const Rcpp::List& model, int width) {
  std::vector<bool> used(width, false);
  load_model(as_record(model))->mark_columns(used);
  std::vector<int> columns;
  for (int col = 0; col < width; ++col) {
    if (used[col]) columns.push_back(col + 1);
  }
  return columns;
}
