tuned <- function(..., data = musk1, group = NULL) seeded_fit(mi_tuned(...), data, group = group)

# The winner among five scripted learners on easy_bags(), of which number k is right in the
# share right(k, training bags) of its test bags.
scripted_search <- function(right, ...) {
  bases <- lapply(1:5, function(k) {
    base_learner(function(x, y) nrow(x), function(model, x) {
      truth <- x[, "b"] > x[, "a"]
      as.double(truth == (seq_along(truth) <= right(k, model) * length(truth)))
    })
  })
  learner <- mi_simple(calibrate = FALSE)
  results <- tuning_results(tuned(learner, list(base = bases), ..., data = easy_bags(100L)))
  which(results$chosen)
}

test_that("candidates that share work score as they do when resampled alone", {
  control <- resample_control("weka", 3)
  for (learner in as_published(mi_miles(), mi_simple(), mi_wrapper())) {
    grid <- list(rounds = c(12, 1, 4))
    if (learner$name == "mi_miles") {
      grid <- c(grid, list(scale = c(TRUE, FALSE), sigma = c(10, 900)))
    }
    fit <- tuned(learner, grid, control, metric = "log_loss")
    results <- tuning_results(fit)
    candidates <- candidate_learners(learner, all_candidates(grid))
    alone <- vapply(candidates, function(candidate) {
      mean(resample_bags(label ~ bag, musk1, candidate, control)$resample$log_loss)
    }, 0)
    expect_equal(results$log_loss, alone)
    expect_identical(which(results$chosen), which.min(alone))
    winner <- fit_bags(label ~ bag, musk1, candidates[[which.min(alone)]])
    expect_identical(probabilities(fit, musk1), probabilities(winner, musk1))
  }
})

test_that("ties go to the first candidate, but in the paper's first stage to the last", {
  right <- function(k, bags) c(0.6, 0.9, 0.7, 0.9, 0.5)[k]
  expect_identical(scripted_search(right), 2L)
  expect_identical(scripted_search(right, search = "paper_first_stage"), 4L)
})

test_that("the paper's second stage climbs by neighbours and stays put on a tie", {
  by_stage <- function(fine) function(k, bags) if (bags == 50L) (k == 1L) + 0 else fine[k]
  expect_identical(scripted_search(by_stage(c(0.5, 0.6, 0.8, 0.7, 1)), search = "paper"), 3L)
  expect_identical(scripted_search(by_stage(c(0.5, 0.5, 1, 1, 1)), search = "paper"), 1L)
})

test_that("the one-standard-error rule takes the first candidate that is near enough", {
  results <- tuning_results(tuned(mi_miles(), list(rounds = c(1, 10, 30, 100)), rule = "one_se"))
  best <- which.max(results$accuracy)
  expect_identical(
    which(results$chosen), which(results$accuracy >= results$accuracy[best] - results$se[best])[1L]
  )
  expect_equal(results$se, results$sd / sqrt(5))
})

test_that("random search draws from values and from functions, under a metric of the user's", {
  metric <- function(label, predicted) -mean((predicted$.pred_1 - (label == "1"))^2)
  grid <- list(sigma = function(n) stats::runif(n, 5, 6), rounds = c(2, 3))
  results <- tuning_results(
    tuned(mi_miles(), grid, search = "random", candidates = 4, metric = metric)
  )
  expect_true(all(nrow(results) == 4L, results$sigma > 5, results$sigma < 6, results$score < 0))
  expect_identical(which(results$chosen), which.max(results$score))
})

test_that("inner folds keep groups together", {
  # Twins share a random label, which a nearest neighbour finds if the twins are parted.
  twins <- withr::with_seed(1L, transform(easy_bags(40L), label = sample(label))[rep(1:40, 2L), ])
  pairs <- twins$id
  twins$id <- seq_along(pairs)
  neighbour <- base_learner(function(x, y) list(x = x, y = y), function(model, x) {
    model$y[apply(x, 1L, function(row) which.min(colSums((t(model$x) - row)^2)))]
  })
  inner <- function(...) {
    tuning_results(tuned(mi_simple(neighbour), list(summary = "mean"), data = twins, ...))
  }
  expect_gt(inner()$accuracy, 0.85)
  expect_lt(inner(group = pairs)$accuracy, 0.7)
  expect_lt(inner(group = pairs, search = "paper_first_stage")$accuracy, 0.7)
})

test_that("a parameter is found by its name or path, and mistakes show at once", {
  nested <- mi_miles(base_adaboost(base_adaboost(rounds = 2), rounds = 3))
  changed <- set_params(nested, list(rounds = 7, base.base.rounds = 9))$params$base$params
  expect_identical(c(changed$rounds, changed$base$params$rounds), c(7L, 9L))
  expect_error(mi_tuned(mi_miles(), list(round = 1:2)), "no parameter 'round'.*'base.rounds'")
  expect_error(mi_tuned(mi_miles(), list(sigma = c(1, -1))), "`sigma` must be")
  expect_error(mi_tuned(mi_miles(), list(1:2)), "named list")
  expect_error(tuned(mi_miles(), list(rounds = 1:2), metric = "rmse"), "`metric` must be one of")
  expect_error(tuned(mi_simple(), list(rounds = 1:2), metric = function(...) "a"), "one number")
  expect_error(tuning_results(fit_bags(label ~ bag, musk1, mi_simple())), "Only a fit of mi_tuned")
})

test_that("the profile has a point for each candidate", {
  fit <- tuned(mi_simple(), list(rounds = c(1, 5, 25), summary = list("mean", c("min", "max"))))
  expect_identical(ggplot2::layer_data(plot(fit), 3L)$y, tuning_results(fit)$accuracy)
  expect_identical(unique(tuning_results(fit)$summary), c('"mean"', 'c("min", "max")'))
  expect_output(print(fit), "Chose rounds = ")
})

test_that("the order of a grid's entries does not matter when one of them is a learner", {
  values <- list(rounds = 3, base.base = base_c45(), base = base_adaboost())
  expect_identical(set_params(mi_simple(), values), mi_simple(base_adaboost(base_c45(), 3)))
})

test_that("inner folds estimate a formula's terms from their own training bags", {
  long <- unnest_bags(easy_bags())
  centres <- NULL
  spy <- mi_wrapper(base_learner(
    function(x, y, weights) centres <<- c(centres, mean(x[, "scale(a)"])),
    function(model, x) x[, 1L] > 0
  ), calibrate = FALSE)
  tuned <- mi_tuned(spy, list(pool = "mean"), resample_control("cv", 3L))
  resample_bags(mi(label, id) ~ scale(a), long, tuned, resample_control("cv", 2L))
  fit_bags(mi(label, id) ~ scale(a) + scale(c), long, mi_selected(tuned, features = 1))
  expect_equal(centres, rep(0, 12L))
})
