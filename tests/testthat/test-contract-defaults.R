# What every learner promises at its defaults, on data less tidy than the benchmark sets.
learners <- c(
  default_learners("^mi_"),
  lapply(list(base_ridge(), base_svm(), base_svm("rbf"), base_logistic()), mi_simple),
  list(mi_wrapper(base_ridge()), mi_selected(mi_simple(), 2))
)
names(learners) <- vapply(learners, format, "")

# The names of the learners for which measure(learner) is outside the limits, with its value.
expect_all_within <- function(measure, lower = -Inf, upper = Inf) {
  values <- vapply(learners, measure, 0)
  outside <- !(values >= lower & values <= upper)
  expect_identical(sprintf("%s: %.3f", names(values), values)[outside], character())
}

train <- withr::with_seed(1L, shifted_bags(100L))
test <- withr::with_seed(2L, shifted_bags(200L))
clean <- vapply(learners, function(learner) test_auc(quiet_fit(learner, train), test), 0)
auc_lost <- function(learner, train, test) {
  clean[[format(learner)]] - test_auc(quiet_fit(learner, train), test)
}

test_that("one wild instance, in a bag of either class, does no harm", {
  for (bag in 1:2) {
    wild <- train
    wild$bag[[bag]][6L, ] <- c(999, -1e6)[bag]
    expect_all_within(function(learner) auc_lost(learner, wild, test), upper = 0.05)
  }
})

test_that("a code for missing values does little harm", {
  coded <- withr::with_seed(3L, lapply(list(train, test), map_bags, function(x) {
    replace(x, stats::runif(length(x)) < 0.02, -999)
  }))
  expect_all_within(function(learner) auc_lost(learner, coded[[1L]], coded[[2L]]), upper = 0.1)
})

test_that("a noise factor of 50 levels does little harm", {
  sited <- withr::with_seed(4L, lapply(list(train, test), map_bags, function(x) {
    data.frame(x, site = paste0("s", sample(50L, nrow(x), TRUE)))
  }))
  expect_all_within(function(learner) auc_lost(learner, sited[[1L]], sited[[2L]]), upper = 0.1)
})

test_that("a huge value in a new bag gives a probability or an error, never NaN", {
  huge <- test[1:2, ]
  huge$bag[[1L]][1L, 1L] <- 1e155
  expect_all_within(function(learner) {
    fit <- quiet_fit(learner, train[1:20, ])
    tryCatch(sum(probabilities(fit, huge)), multinst_error_fit = function(error) 2)
  }, 2 - 1e-9, 2 + 1e-9)
})

test_that("probabilities are calibrated", {
  weak <- withr::with_seed(5L, lapply(c(300L, 1000L), shifted_bags, shift = 1))
  expect_all_within(function(learner) {
    calibration_slope(quiet_fit(learner, weak[[1L]]), weak[[2L]])
  }, 0.6, 1.6)
})

test_that("on noise the log loss is near that of a coin", {
  noise <- withr::with_seed(6L, lapply(c(80L, 200L), noise_bags))
  expect_all_within(function(learner) {
    p <- probabilities(quiet_fit(learner, noise[[1L]]), noise[[2L]])
    -mean(log(p[cbind(1:200, as.integer(noise[[2L]]$label))]))
  }, upper = log(2) + 0.1)
})

test_that("calibration changes neither the score nor the order of the bags", {
  expect_all_within(function(learner) {
    fit <- quiet_fit(learner, train)
    own <- quiet_fit(set_params(learner, list(calibrate = FALSE)), train)
    score <- predict(fit, test, "score")$.score
    falls <- diff(probabilities(fit, test)[order(score), 2L]) < -1e-12
    sum(falls) + max(abs(score - predict(own, test, "score")$.score))
  }, upper = 1e-9)
})
