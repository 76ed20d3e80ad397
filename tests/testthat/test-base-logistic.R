# The gradient of the penalised loss by the intercepts and the standardised weights.
logistic_gradient <- function(rows, penalty) {
  model <- fit_rows(base_logistic(penalty), rows)
  weights <- as.matrix(linear_coef(model, ncol(rows$x)))[-1L, , drop = FALSE]
  centred <- t(t(rows$x) - colSums(rows$x * rows$weights) / sum(rows$weights))
  sds <- sqrt(colSums(centred^2 * rows$weights) / (sum(rows$weights) - 1))
  truth <- outer(rows$label, levels(rows$label), "==")
  residuals <- rows$weights * (predict_base(model, rows$x)$values - truth)
  if (ncol(weights) == 1L) residuals <- residuals[, 2L, drop = FALSE]
  rbind(colSums(residuals), crossprod(centred, residuals) / sds + 2 * penalty * weights * sds)
}

test_that("logistic regression equals glm() on every SIMD path", {
  rows <- overlapping_rows(301L)
  plain <- stats::glm(rows$label ~ rows$x, stats::quasibinomial(), weights = rows$weights)
  for (path in state$simd_paths) {
    withr::local_options(multinst.simd = path)
    model <- fit_rows(base_logistic(1e-8), rows)
    expect_equal(linear_coef(model, 5L), unname(coef(plain)), tolerance = 1e-6)
    expect_equal(predict_base(model, rows$x)$margin, unname(predict(plain)), tolerance = 1e-6)
  }
})

test_that("the fit is the minimum for tall and wide tables and any number of classes", {
  for (shape in list(c(300L, 9L), c(40L, 40L), c(30L, 600L))) {
    for (classes in c(2L, 4L)) {
      rows <- overlapping_rows(shape[1L], shape[2L], classes, seed = classes)
      expect_lt(max(abs(logistic_gradient(rows, 0.5))), 1e-3)
    }
  }
})

test_that("tables of several blocks reach the minimum, at full or low rank, on every SIMD path", {
  wide <- overlapping_rows(301L, 530L)
  low_rank <- replace(wide, "x", list(wide$x[, rep_len(1:150, 530L)]))
  for (path in state$simd_paths) for (rows in list(wide, low_rank, overlapping_rows(601L, 139L))) {
    withr::local_options(multinst.simd = path)
    expect_lt(max(abs(logistic_gradient(rows, 0.5))), 1e-3)
    # Only exact Hessians get there in so few steps.
    expect_silent(fit_rows(base_logistic(1e-4, iterations = 80), rows))
  }
})

test_that("separable, collinear and repeated rows converge under WEKA's penalty", {
  rows <- overlapping_rows(30L, 200L)
  rows$x[2L, ] <- rows$x[1L, ]
  rows$x[, 7L] <- rows$x[, 5L] - rows$x[, 6L]
  rows$label[1:2] <- c("a", "b")
  p <- expect_silent(row_probabilities(base_logistic(1e-8), rows))
  expect_equal(p[1L, ], rows$weights[1:2] / sum(rows$weights[1:2]), tolerance = 1e-4)
  expect_gt(min(p[cbind(3:30, as.integer(rows$label[3:30]))]), 1 - 1e-6)
})

test_that("nearly constant columns lose no accuracy", {
  rows <- overlapping_rows()
  shrunk <- replace(rows, "x", list(1 - rows$x * 1e-9))
  for (base in list(base_logistic(), base_simple_logistic(10))) {
    expect_equal(row_probabilities(base, shrunk), row_probabilities(base, rows), tolerance = 1e-4)
  }
})

test_that("columns that share memory get the weights of separate copies", {
  rows <- overlapping_rows()
  columns <- c(1L, 2L, 1L, 3L, 1L, 2L)
  tables <- list(new_table(rows$x, columns), rows$x[, columns])
  for (base in list(base_logistic(3), base_simple_logistic(10))) {
    models <- lapply(tables, function(x) fit_rows(base, replace(rows, "x", list(x))))
    weights <- lapply(models, linear_coef, 6L)
    expect_equal(weights[[1L]], weights[[2L]], tolerance = 1e-5)
  }
})

test_that("rows of weight 0 and constant columns have no effect", {
  rows <- overlapping_rows()
  for (base in list(base_logistic(), base_simple_logistic())) {
    expect_ignores_weightless_rows(base)
    padded <- replace(rows, "x", list(cbind(0.1, rows$x)))
    expect_false(1L %in% used_columns(fit_rows(base, padded), 6L))
  }
})

test_that("a class without rows gets probability 0", {
  rows <- overlapping_rows()
  gappy <- replace(rows, "label", list(factor(rows$label, c("none", "a", "b"))))
  expect_equal(
    row_probabilities(base_logistic(), gappy), cbind(0, row_probabilities(base_logistic(), rows))
  )
  for (only in 1:2) {
    rows$label[] <- levels(rows$label)[only]
    expect_true(all(row_probabilities(base_logistic(), rows)[, only] == 1))
  }
})

test_that("coef() gives the scores, with a column for each of many classes", {
  data <- easy_bags(36L, 3L)
  means <- t(vapply(data$bag, colMeans, numeric(4L)))
  for (base in list(base_logistic(1), base_simple_logistic(5))) {
    fit <- fit_bags(label ~ bag, data, mi_simple(base, calibrate = FALSE))
    expect_identical(dimnames(coef(fit)), list(c("(Intercept)", letters[1:4]), c("0", "1", "2")))
    odds <- unname(exp(cbind(1, means) %*% coef(fit)))
    expect_equal(probabilities(fit, data), odds / rowSums(odds))
  }
})

test_that("reaching a cap is a warning", {
  rows <- overlapping_rows()
  expect_warning(
    fit_rows(base_logistic(iterations = 1), rows), "iterations = 1",
    class = "multinst_warning_convergence"
  )
  expect_warning(fit_rows(base_simple_logistic(max_rounds = 2), rows), "max_rounds")
})

test_that("bad settings are refused", {
  expect_error(base_logistic(0), "penalty", class = "multinst_error_argument")
  expect_error(base_simple_logistic(1.5), "rounds", class = "multinst_error_argument")
})

test_that("SimpleLogistic equals LogitBoost in plain R", {
  for (classes in 2:3) {
    rows <- overlapping_rows(cols = 19L, classes = classes)
    truth <- outer(rows$label, levels(rows$label), "==")
    scores <- 0 * truth
    softmax <- function() exp(scores) / rowSums(exp(scores))
    for (round in 1:8) {
      p <- softmax()
      lines <- vapply(seq_len(classes), function(k) {
        z <- pmax(pmin(ifelse(truth[, k], 1 / p[, k], -1 / (1 - p[, k])), 3), -3)
        w <- rows$weights * (truth[, k] - p[, k]) / z
        fits <- apply(rows$x, 2L, function(x) stats::lm.wfit(cbind(1, x), z, w)$fitted.values)
        fits[, which.min(colSums(w * (z - fits)^2))]
      }, rows$weights)
      scores <- scores + (classes - 1) / classes * (lines - rowMeans(lines))
    }
    expect_equal(row_probabilities(base_simple_logistic(8), rows), softmax())
  }
})

test_that("SimpleLogistic's inner folds keep groups together", {
  # Labels are noise, but a row's copies would give its label away to a model of many rounds.
  rows <- overlapping_rows(40L, 60L)
  rows$label <- factor(rep(c("a", "b"), 20L))
  copies <- rep(1:40, each = 5L)
  size <- function(group) {
    sample <- new_targets(rows$label[copies], group = group)
    length(fit_base(base_simple_logistic(), rows$x[copies, -(1:2)], sample)$columns)
  }
  expect_lt(size(copies), size(seq_along(copies)))
})

test_that("both learners equal WEKA's", {
  skip_without_weka()
  rows <- overlapping_rows(80L, 8L)
  expect_weka_probabilities(base_logistic(1), "@functions.Logistic -R 1", rows, 1e-4)
  rows <- overlapping_rows(90L, 8L, 3L)
  expect_weka_probabilities(base_simple_logistic(), "@functions.SimpleLogistic", rows, 1e-8)
})

test_that("the chosen penalty is near the best for new rows, and is then fitted as if given", {
  withr::local_seed(1L)
  draw <- function(n, width, signal) {
    x <- matrix(stats::rnorm(n * width), n)
    list(x = x, label = factor(stats::runif(n) < stats::plogis(signal * rowSums(x[, 1:4]))))
  }
  for (shape in list(c(100L, 300L, 1), c(150L, 40L, 0.5), c(600L, 4L, 2))) {
    train <- draw(shape[1L], shape[2L], shape[3L])
    test <- draw(2000L, shape[2L], shape[3L])
    fit <- function(penalty) fit_base(base_logistic(penalty), train$x, new_targets(train$label))
    loss <- function(model) compute_metrics(test$label, predict_base(model, test$x))[["log_loss"]]
    chosen <- fit(NULL)
    expect_lt(loss(chosen), 1.05 * min(vapply(lapply(10^(-2:4), fit), loss, 0)))
    expect_identical(chosen$weights, fit(chosen$penalty)$weights)
  }
})
