# Predictions at `at` from the bordered linear system of kernel ridge regression.
plain_ridge <- function(x, y, weights, at, kernel, penalty, gamma = 0.1) {
  gram <- plain_kernel(x, x, kernel, gamma)
  system <- rbind(cbind(gram + diag(penalty / weights), 1), c(rep(1, nrow(x)), 0))
  drop(cbind(plain_kernel(at, x, kernel, gamma), 1) %*% solve(system, c(y, 0)))
}

plain_held_out <- function(toy, group, kernel, penalty) {
  held_out <- numeric(length(group))
  for (out in split(seq_along(group), group)) {
    at <- toy$x[out, , drop = FALSE]
    held_out[out] <-
      plain_ridge(toy$x[-out, ], toy$signal[-out], toy$weights[-out], at, kernel, penalty)
  }
  held_out
}

test_that("ridge and its held-out predictions equal refitting in plain R", {
  shapes <- list(c(40L, 3L), c(20L, 50L))
  for (shape in shapes) for (kernel in c("linear", "rbf")) for (size in c(1L, 3L, 9L)) {
    toy <- toy_table(shape[1L], shape[2L])
    group <- rep_len(seq_len(ceiling(shape[1L] / size)), shape[1L])
    base <- base_ridge(kernel, 0.3, "none", gamma = 0.1)
    model <- fit_base(base, toy$x, new_targets(toy$signal, toy$weights, group))
    at <- toy$x + 0.2
    expected <- plain_ridge(toy$x, toy$signal, toy$weights, at, kernel, 0.3)
    expect_equal(drop(predict_base(model, at)$values), expected, tolerance = 1e-8)
    expect_equal(drop(model$held_out), plain_held_out(toy, group, kernel, 0.3), tolerance = 1e-8)
  }
})

test_that("the chosen penalty has a lower held-out error than its neighbours", {
  toy <- toy_table(40L, 12L)
  group <- rep(1:20, 2L)
  model <- fit_base(base_ridge(scale = "none"), toy$x, new_targets(toy$signal, toy$weights, group))
  errors <- vapply(model$penalty * 10^c(-0.5, 0, 0.5), function(penalty) {
    sum(toy$weights * (toy$signal - plain_held_out(toy, group, "linear", penalty))^2)
  }, 0)
  expect_identical(which.min(errors), 2L)
})

test_that("landmarks that span the kernel's space give the exact model", {
  toy <- toy_table(300L, 2L)
  sample <- new_targets(toy$signal, toy$weights, rep(1:60, 5L))
  exact <- fit_base(base_ridge("rbf", 0.5, gamma = 0.05), toy$x, sample)
  sketch <- fit_base(base_ridge("rbf", 0.5, gamma = 0.05, landmarks = 80L), toy$x, sample)
  expect_identical(c(exact$landmarks, sketch$landmarks), c(0L, 80L))
  expect_equal(predict_base(sketch, toy$x), predict_base(exact, toy$x), tolerance = 1e-4)
  expect_equal(sketch$held_out, exact$held_out, tolerance = 1e-4)
})

test_that("landmarks give the exact model on a wide table of low rank", {
  toy <- toy_table(300L, 7L)
  x <- toy$x[, rep_len(1:7, 530L)]
  sample <- new_targets(toy$signal, replace(toy$weights, 1:9, 0), rep(1:60, 5L))
  exact <- fit_base(base_ridge(penalty = 50), x, sample)
  sketch <- fit_base(base_ridge(penalty = 50, landmarks = 20L), x, sample)
  expect_identical(c(exact$landmarks, sketch$landmarks), c(0L, 20L))
  expect_equal(predict_base(sketch, x), predict_base(exact, x), tolerance = 1e-6)
  expect_equal(sketch$held_out, exact$held_out, tolerance = 1e-6)
})

test_that("probabilities of two and of many classes are calibrated on new rows", {
  for (classes in c(2L, 4L)) {
    # One sample of 300 rows can be several points off by chance.
    results <- rowMeans(vapply(1:8, function(seed) {
      toy <- toy_table(1300L, 3L, classes, seed)
      train <- 1:300
      model <- fit_base(base_ridge("rbf"), toy$x[train, ], new_targets(toy$label[train]))
      values <- predict_base(model, toy$x[-train, ])$values
      right <- max.col(values, "first") == as.integer(toy$label[-train])
      c(accuracy = mean(right), confidence = mean(apply(values, 1L, max)))
    }, numeric(2L)))
    expect_gt(results[["accuracy"]], 1 / classes + 0.25)
    expect_lt(abs(diff(results)), 0.03)
  }
})

test_that("ridge stays unsure about noise, though leave-one-out scores then point the wrong way", {
  x <- toy_table(60L, 5L)$x
  model <- fit_base(base_ridge(penalty = 1e6), x, new_targets(gl(2L, 30L)))
  expect_lt(max(abs(model$held_out - 0.5)), 0.01)
  expect_gt(model$slope, 0)
})

test_that("ridge ignores weightless rows, absent classes and a table's units", {
  toy <- toy_table(60L, 4L, 3L)
  kept <- toy$label != "b"
  model <- fit_base(base_ridge("rbf"), toy$x * 1e6 + 1e9, new_targets(toy$label, as.double(kept)))
  alone <- fit_base(base_ridge("rbf"), toy$x[kept, ], new_targets(droplevels(toy$label[kept])))
  values <- predict_base(model, toy$x * 1e6 + 1e9)$values
  expect_equal(values[, -2L], predict_base(alone, toy$x)$values, tolerance = 1e-6)
  expect_identical(values[, 2L], numeric(60L))
})

test_that("ridge on constant columns predicts the mean", {
  x <- matrix(3, 6L, 2L)
  for (kernel in c("linear", "rbf")) {
    model <- fit_base(base_ridge(kernel), x, new_targets(as.double(1:6)))
    expect_equal(drop(predict_base(model, x + 1)$values), rep(3.5, 6L))
  }
})

test_that("linear ridge's coefficients are in the table's units", {
  toy <- toy_table(50L, 3L)
  x <- toy$x * rep(c(1, 100, 0.01), each = 50L) + 5
  base <- base_ridge(penalty = 1e-9)
  weights <- coef_base(base, fit_base(base, x, new_targets(toy$signal)), colnames(x))
  expect_equal(unname(weights), unname(coef(lm(toy$signal ~ x))), tolerance = 1e-6)
})

test_that("a fit names its kernel", {
  shapes <- c(rbf = "RBF kernel", laplacian = "Laplacian kernel")
  for (kernel in names(shapes)) {
    fit <- fit_bags(label ~ bag, easy_bags(), mi_simple(base_ridge(kernel)))
    expect_output(print(summary(fit)), shapes[[kernel]])
  }
})
