run_shared <- function(share, learner, data, control = list("cv", 6L), ...) {
  control <- do.call(resample_control, c(control, share = share))
  withr::with_seed(1L, resample_bags(label ~ bag, data, learner, control, ...))
}

test_that("folds that run side by side predict as they do one by one", {
  withr::local_options(multinst.threads = 2L)
  data <- withr::with_seed(1L, simulate_bags(36L, c(1L, 5L), features = 4L))
  data$weight <- rep_len(c(1, 0.3, 0, 2.5, 1), nrow(data))
  data$patient <- rep_len(1:17, nrow(data))
  bases <- default_learners("^base_")
  learners <- c(
    lapply(bases, mi_simple, c("mean", "max", "size"), calibrate = FALSE),
    lapply(bases, mi_wrapper, "geometric", calibrate = FALSE)
  )
  for (learner in Filter(function(learner) "two_classes" %in% learner$can, learners)) {
    expect_gt(batch_size(with_cache(new_task(label ~ bag, data)), learner), 6L)
    runs <- lapply(
      c(TRUE, FALSE), run_shared, learner, data, list("boot", 5L), weights = "weight",
      group = "patient"
    )
    expect_identical(runs[[1L]]$pred, runs[[2L]]$pred, label = format(learner))
  }
})

test_that("a batch copes with numeric labels, balanced weights and a class that a fold lacks", {
  data <- easy_bags(25L, 3L)
  data$label <- factor(replace(as.character(data$label), 25L, "rare"))
  numeric <- transform(data, label = seq_len(25L) / 7)
  for (learner in list(
    mi_simple(base_forest(5L), calibrate = FALSE), mi_wrapper(base_forest(5L), calibrate = FALSE)
  )) {
    for (case in list(list(data), list(data[-25L, ], weights = "balanced"), list(numeric))) {
      held_out <- function(share) do.call(run_shared, c(list(share, learner), case))$pred
      expect_identical(held_out(TRUE), held_out(FALSE))
    }
  }
})

test_that("what is learned inside the fold, or in R, is not batched", {
  data <- easy_bags()
  size <- function(data, learner = mi_simple(calibrate = FALSE), formula = label ~ bag) {
    batch_size(with_cache(suppressMessages(new_task(formula, data))), learner)
  }
  expect_identical(size(map_bags(data, function(x) replace(x, 1L, NA))), 1L)
  expect_identical(size(cbind(data, age = 1:30), formula = label ~ bag + age), 1L)
  expect_identical(size(unnest_bags(data), formula = mi(label, id) ~ scale(a)), 1L)
  expect_identical(size(data, mi_simple(base_adaboost(nearest_mean()), calibrate = FALSE)), 1L)
  expect_identical(size(data, mi_miles(calibrate = FALSE)), 1L)
})

test_that("a batch counts every fold, and its folds' times add up", {
  task <- with_cache(new_task(label ~ bag, easy_bags()))
  splits <- withr::with_seed(1L, make_splits(task, resample_control("cv", 7L)))
  counted <- 0L
  folds <- run_batch(
    splits, task, mi_wrapper(calibrate = FALSE), function(steps) counted <<- counted + steps
  )
  expect_identical(counted, 7L)
  seconds <- do.call(rbind, lapply(folds, `[[`, "seconds"))
  expect_equal(seconds[, "elapsed"], seconds[, "train_elapsed"] + seconds[, "predict_elapsed"])
  expect_error(
    run_batch(splits, task, mi_wrapper(calibrate = FALSE), function(steps) stop("halt")), "halt"
  )
})

test_that("a warning in a batch belongs to the folds that gave it", {
  # Alternating labels along one feature make a tree peel off one row at a time.
  x <- cumsum(1.02^(1:1500))
  data <- data.frame(bag = bags(lapply(x, matrix)), label = factor(seq_along(x) %% 2L))
  control <- list(index = list(1:1490, 1:20, 21:40, 41:60))
  for (share in c(TRUE, FALSE)) {
    expect_warning(
      run_shared(share, mi_simple(
        base_reptree(prune = FALSE, min_leaf = 1), calibrate = FALSE
      ), data, control),
      "In 1 of 4 folds: A tree was cut off"
    )
  }
})
