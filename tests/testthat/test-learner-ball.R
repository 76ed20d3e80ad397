test_that("boosted balls equal a plain search that uses the bags' weights", {
  withr::local_seed(1)
  data <- map_bags(easy_bags(40L), function(x) x + stats::rnorm(length(x), sd = 4))
  train <- 1:28
  weights <- stats::runif(28, 0.2, 2)
  ranges <- apply(do.call(rbind, data$bag[train]), 2, function(x) diff(range(x)))
  centres <- do.call(rbind, data$bag[train][data$label[train] == "1"])
  distances <- apply(centres, 1, function(centre) {
    vapply(data$bag, function(bag) sqrt(min(colSums(((t(bag) - centre) / ranges)^2))), 0)
  })
  weak <- function(weights) {
    balls <- do.call(rbind, lapply(seq_len(nrow(centres)), function(centre) {
      sorted <- sort(distances[train, centre])
      radius <- (sorted[-1] + sorted[-28]) / 2
      right <- outer(distances[train, centre], radius, `<=`) == (data$label[train] == "1")
      cbind(centre, radius, weight = round(colSums(right * weights), 9))
    }))
    best <- balls[order(-balls[, "weight"], -balls[, "radius"])[1], ]
    function(x) 1 + (x[, best[["centre"]]] <= best[["radius"]])
  }
  margin <- plain_boosted_margin(weak, distances[train, ], data$label[train], weights, 6, distances)
  fit <- fit_bags(label ~ bag, data[train, ], mi_ball(6, calibrate = FALSE), weights = weights)
  expect_gt(nrow(fit$trained$model$centres$prototypes), 2)
  expect_equal(predict(fit, data, "score")$.score, margin)
})

test_that("one ball gives WEKA's predictions", {
  skip_without_weka()
  train <- which(seq_len(nrow(musk1)) %% 3L != 0L)
  weka <- weka_predict("@mi.MIOptimalBall -N 0", musk1, train, seq_len(nrow(musk1)))
  fit <- fit_bags(label ~ bag, musk1[train, ], mi_ball(calibrate = FALSE))
  expect_equal(probabilities(fit, musk1), unname(weka))
})
