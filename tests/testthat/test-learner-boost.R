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
