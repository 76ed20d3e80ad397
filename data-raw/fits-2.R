# Made tests/testthat/fixtures/fits-2.rds: a fit of every learner in format 2, with its predictions.
# Never run it again for a released format. A new format gets a copy of this script and a new file.
library(multinst)
stopifnot(multinst:::fit_format == 2L)
invisible(testthat::source_test_helpers("tests/testthat", globalenv()))
with_seed <- withr::with_seed
easy_bags <- multinst:::easy_bags

with_extras <- function(data) {
  long <- unnest_bags(data)
  long$ring <- factor(rep_len(c("boat", "chair", "twist"), nrow(long)))
  cbind(nest_bags(long), age = seq_len(nrow(data)) %% 5L)
}
two <- with_extras(easy_bags(12L))
three <- with_extras(easy_bags(12L, 3L))
numeric <- transform(two, label = vapply(two$bag, function(x) mean(x[, "a"]), 0))
new <- with_extras(easy_bags(4L, seed = 2L))

learners <- c(
  default_learners("^mi_"), lapply(default_learners("^base_"), mi_miles),
  list(
    mi_simple(base_svm("rbf")), mi_selected(mi_simple(), 2L),
    mi_tuned(mi_wrapper(), list(rounds = 1:2))
  )
)
fit_all <- function(learners, data) lapply(learners, seeded_fit, data, label ~ bag + age)
fits <- c(
  fit_all(learners, two),
  fit_all(list(mi_simple(base_svm()), mi_simple(base_logistic()), mi_ball()), three),
  fit_all(list(mi_simple(base_ridge()), mi_forest(10L)), numeric)
)
predictions <- lapply(fits, function(fit) {
  predict(fit, new, if (is.null(fit$classes)) "numeric" else "prob")
})

words <- both_storages(sparse_problem(12L))$sparse
sparse <- list(new = both_storages(sparse_problem(4L, seed = 2L))$sparse)
sparse$fits <- lapply(
  list(mi_auto(), mi_miles(), mi_logistic(), mi_smo("linear"), mi_wrapper(base_svm())),
  seeded_fit, words
)
sparse$predictions <- lapply(sparse$fits, predict, sparse$new, "prob")
saveRDS(
  list(fits = fits, new = new, predictions = predictions, sparse = sparse),
  "tests/testthat/fixtures/fits-2.rds", compress = "xz"
)
