test_that("two-class metrics equal their definitions", {
  withr::local_seed(1L)
  for (n in c(7L, 40L, 200L)) {
    truth <- rep_len(c(FALSE, TRUE, FALSE), n)
    p <- round(stats::plogis(stats::rnorm(n, truth)), 1L) * 0.98 + 0.005
    called <- p > 0.5
    chance <- mean(truth) * mean(called) + mean(!truth) * mean(!called)
    expect_equal(compute_metrics(
      factor(truth), list(values = cbind(1 - p, p, deparse.level = 0L))
    ), c(
      accuracy = mean(called == truth), kappa = (mean(called == truth) - chance) / (1 - chance),
      auc = mean((sign(outer(p[truth], p[!truth], "-")) + 1) / 2),
      balanced_accuracy = (mean(called[truth]) + mean(!called[!truth])) / 2,
      log_loss = -mean(stats::dbinom(truth, 1L, p, log = TRUE)),
      pr_auc = mean(vapply(p[truth], function(cut) mean(truth[p >= cut]), 0)),
      mcc = stats::cor(truth, called)
    ))
  }
})

test_that("many-class metrics average each class against the rest", {
  withr::local_seed(1L)
  truth <- rep(1:3, 10L)
  values <- proportions(matrix(stats::runif(90L), 30L) + diag(3L)[truth, ] / 3, 1L)
  found <- compute_metrics(factor(truth), list(values = values))
  auc <- vapply(1:3, function(k) mean(outer(values[truth == k, k], values[truth != k, k], ">")), 0)
  expect_equal(found[["auc"]], mean(auc))
  covariance <- function(a, b) sum(diag(stats::cov(diag(3L)[a, ], diag(3L)[b, ])))
  called <- max.col(values)
  expect_equal(
    found[["mcc"]],
    covariance(truth, called) / sqrt(covariance(truth, truth) * covariance(called, called))
  )
})

test_that("a metric that a fold cannot define is NA", {
  found <- compute_metrics(factor(c(1, 1), 0:1), list(values = cbind(c(0, 0), 1)))
  expect_identical(names(found)[is.na(found)], c("kappa", "auc", "pr_auc", "mcc"))
})

test_that("numeric metrics equal those of lm()", {
  model <- stats::lm(dist ~ speed, datasets::cars)
  errors <- stats::residuals(model)
  expect_equal(
    compute_metrics(datasets::cars$dist, list(values = as.matrix(stats::fitted(model)))),
    c(rmse = sqrt(mean(errors^2)), mae = mean(abs(errors)), r_squared = summary(model)$r.squared)
  )
})

test_that("the metrics of many folds at once are those of each fold alone", {
  withr::local_seed(1L)
  sizes <- c(1L, 9L, 4L, 16L)
  for (classes in c(0L, 2L, 4L)) {
    label <- if (classes == 0L) stats::rnorm(30L) else factor(sample(classes, 30L, TRUE))
    values <- matrix(round(stats::runif(30L * max(1L, nlevels(label))), 1L) + 0.1, 30L)
    if (is.factor(label)) values <- proportions(values, 1L)
    alone <- lapply(split(1:30, rep(1:4, sizes)), function(rows) {
      compute_metrics(label[rows], list(values = values[rows, , drop = FALSE]))
    })
    together <- metrics_by_fold(label, list(values = values), sizes)
    expect_equal(together, do.call(rbind, unname(alone)))
  }
})
