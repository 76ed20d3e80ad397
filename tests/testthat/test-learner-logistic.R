test_that("the gradient of the bags' loss equals finite differences, also where q underflows", {
  sizes <- c(3L, 1L, 6L, 2L, 5L, 4L)
  owners <- rep(1:6, sizes)
  sample <- new_targets(factor(c(0, 1, 1, 0, 1, 0)), c(1, 2, 0.5, 1, 1.5, 3))
  scores <- withr::with_seed(1L, stats::rnorm(21L, sd = 2))
  for (pool in c("noisy_or", "mean")) {
    loss <- function(scores) cpp_bag_loss(matrix(scores), sizes, sample, pool, runtime())
    expect_equal(
      loss(scores)$value,
      plain_bag_loss(plogis(scores), owners, sample$label == "1", sample$weights, pool)
    )
    for (at in list(scores, scores - 1000, scores + 1000)) {
      differences <- central_differences(function(x) loss(x)$value, at, 1e-4)
      expect_equal(loss(at)$gradient, differences, tolerance = 1e-6)
    }
  }
})

test_that("each pool's fit is a minimum of its objective in plain R", {
  data <- repetitive_bags()
  weights <- rep_len(c(0.5, 1.5, 1), nrow(data))
  weights <- weights / mean(weights)
  x <- bag_instances(data)
  owners <- bag_owners(data)
  shares <- (weights / tabulate(owners))[owners]
  sds <- sqrt(colSums(shares * t(t(x) - colSums(shares * x) / nrow(data))^2) / (nrow(data) - 1))
  for (pool in c("noisy_or", "arithmetic", "geometric")) {
    objective <- function(beta) {
      z <- drop(cbind(1, x) %*% beta)
      if (pool == "geometric") z <- stats::ave(z, owners)
      rule <- if (pool == "noisy_or") pool else "mean"
      plain_bag_loss(plogis(z), owners, data$label == "1", weights, rule) +
        0.3 * sum((beta[-1L] * sds)^2)
    }
    fit <- fit_bags(label ~ bag, data, mi_logistic(pool, 0.3, calibrate = FALSE), weights = weights)
    expect_lt(max(abs(central_differences(objective, coef(fit)))), 1e-4)
    p <- probabilities(fit, data)[cbind(seq_len(nrow(data)), as.integer(data$label))]
    expect_equal(-sum(weights * log(p)) + 0.3 * sum((coef(fit)[-1L] * sds)^2), objective(coef(fit)))
  }
})

test_that("key instances are those of high probability", {
  data <- withr::with_seed(1L, simulate_bags(60L))
  fit <- fit_bags(label ~ bag, data, mi_logistic(penalty = 1))
  keys <- key_instances(fit, data)
  expect_equal(keys$contribution, plogis(drop(cbind(1, bag_instances(data)) %*% coef(fit))))
  expect_gt(mean((keys$contribution > 0.5) == keys$key), 0.95)
})

test_that("more features than instances are fitted", {
  data <- withr::with_seed(1L, simulate_bags(12L, 3L, features = 300L))
  fit <- expect_silent(fit_bags(label ~ bag, data, mi_logistic()))
  expect_identical(predict(fit, data)$.pred_class, data$label)
})

test_that("only noisy-or needs the positive class, and the cap warns", {
  expect_true(mi_logistic()$needs_positive)
  expect_false(mi_logistic("arithmetic")$needs_positive)
  expect_error(mi_logistic("max"), "noisy_or", class = "multinst_error_argument")
  expect_warning(
    fit_bags(label ~ bag, easy_bags(), mi_logistic(iterations = 2)),
    class = "multinst_warning_convergence"
  )
})

test_that("MILR equals WEKA's", {
  skip_without_weka()
  data <- repetitive_bags()
  split <- list(train = 1:30, test = 31:41)
  theirs <- weka_run(paste("@mi.MILR -R 1 -A", 0:2), data, list(split), warmup = 0)
  for (rule in 1:3) {
    learner <- mi_logistic(
      c("noisy_or", "arithmetic", "geometric")[rule], penalty = 1, calibrate = FALSE
    )
    ours <- probabilities(fit_bags(label ~ bag, data[split$train, ], learner), data[split$test, ])
    expect_lt(max(abs(ours - theirs[[rule]]$prob[[1L]])), 1e-4)
  }
})

test_that("the default penalty is chosen from the bags, and beats a vanishing one on wide data", {
  sets <- withr::with_seed(1L, lapply(c(60L, 300L), simulate_bags, features = 60L, shift = 2))
  fit <- fit_bags(label ~ bag, sets[[1L]], mi_logistic())
  expect_output(print(summary(fit)), "chosen by cross-validation")
  vanishing <- fit_bags(label ~ bag, sets[[1L]], mi_logistic(penalty = 1e-6))
  expect_gt(test_auc(fit, sets[[2L]]), test_auc(vanishing, sets[[2L]]))
})
