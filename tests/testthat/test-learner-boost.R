test_that("MIBoost gives WEKA's probabilities", {
  skip_without_weka()
  withr::local_seed(1)
  data <- simulate_bags(80L, instances = c(2L, 9L), features = 4L)
  learners <- list(
    "@mi.MIBoost -R 10 -W @trees.DecisionStump" = mi_boost(base_stump(), calibrate = FALSE),
    "@mi.MIBoost -R 3 -W @trees.J48 -- -M 20" = mi_boost(
      base_c45(1e-5, min_leaf = 20), 3, calibrate = FALSE
    )
  )
  weka <- weka_run(names(learners), data, list(list(train = 1:60, test = 61:80)), warmup = 0)
  for (scheme in names(learners)) {
    fit <- fit_bags(label ~ bag, data[1:60, ], learners[[scheme]])
    expect_gt(length(fit$trained$model$votes), 1)
    expect_equal(
      probabilities(fit, data[61:80, ]), unname(weka[[scheme]]$prob[[1]]), tolerance = 1e-4
    )
  }
})

test_that("a first model that gets every bag right has the vote 1", {
  column <- function(...) matrix(c(...), dimnames = list(NULL, "x"))
  data <- data.frame(bag = bags(list(column(1, 2), column(3, 4))), label = c(FALSE, TRUE))
  fit <- fit_bags(label ~ bag, data, mi_boost(base_stump()))
  mixed <- data.frame(bag = bags(list(column(0, 5, 6, 7))))
  expect_equal(predict(fit, mixed, "score")$.score, 0.5)
})

test_that("a base learner written in R gets its column and class names", {
  withr::local_seed(1)
  data <- simulate_bags(30L, instances = c(2L, 5L), features = 3L)
  data$label <- factor(data$label, labels = c("inactive", "active"))
  features <- colnames(data$bag[[1L]])
  own <- base_learner(
    function(x, y, weights) {
      expect_identical(colnames(x), features)
      expect_identical(levels(y), c("inactive", "active"))
      rowsum(x * weights, y) / c(rowsum(weights, y))
    },
    function(model, x) {
      expect_identical(colnames(x), features)
      rownames(model)[apply(x, 1L, function(row) which.min(colSums((t(model) - row)^2)))]
    }
  )
  fit <- fit_bags(label ~ bag, data, mi_boost(own, rounds = 1, calibrate = FALSE))
  sizes <- vapply(data$bag, nrow, 0L)
  x <- do.call(rbind, lapply(data$bag, identity))
  means <- own$params$fit(x, rep(data$label, sizes), rep(1 / sizes, sizes))
  votes <- ifelse(own$params$predict(means, x) == "active", 1, -1)
  expected <- fit$trained$model$votes * tapply(votes, rep(seq_along(sizes), sizes), mean)
  expect_equal(predict(fit, data, "score")$.score, as.vector(expected))
})
