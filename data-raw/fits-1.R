# Made tests/testthat/fixtures/fits-1.rds: a fit of every learner in format 1, with its predictions.
# Never run it again for a released format. A new format gets a copy of this script and a new file.
library(multinst)
stopifnot(multinst:::fit_format == 1L)
source("tests/testthat/helper-learners.R")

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
saveRDS(
  list(fits = fits, new = new, predictions = predictions), "tests/testthat/fixtures/fits-1.rds",
  compress = "xz"
)
