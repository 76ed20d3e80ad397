plain_citation <- function(train, label, test, references, citers, rank) {
  test <- plain_scale(test, train)
  train <- plain_scale(train)
  from <- function(a, z) round(sort(apply(plain_cross(a, z), 1L, min))[min(rank, nrow(a))], 10L)
  among <- over_pairs(train, train, from)
  reach <- vapply(seq_along(train), function(i) c(-1, sort(among[i, -i]))[citers + 1L], 0)
  t(vapply(test, function(query) {
    away <- vapply(train, function(bag) from(query, bag), 0)
    citing <- which(vapply(train, from, 0, query) <= reach)
    voters <- c(which(away <= sort(away)[references]), citing)
    votes <- tabulate(label[voters], nlevels(label)) + 1 / length(train)
    votes / sum(votes)
  }, numeric(nlevels(label))))
}

citation_prob <- function(train, test, ..., scale = "range") {
  learner <- mi_citation_knn(..., distance = "minimal", scale = scale, calibrate = FALSE)
  probabilities(fit_bags(label ~ bag, train, learner), test)
}

test_that("votes equal plain R, with ties, ranks and three classes", {
  set.seed(1)
  x <- uneven_bags(20L, 5L, 4L, function(n) sample(0:3, n, replace = TRUE))
  data <- labelled_bags(x, gl(3L, 1L, 20L))
  for (case in list(c(1, 1, 1), c(2, 4, 1), c(3, 0, 1), c(2, 3, 2))) {
    expect_equal(
      citation_prob(data[1:14, ], data[15:20, ], case[1L], case[2L], rank = case[3L]),
      plain_citation(x[1:14], data$label[1:14], x[15:20], case[1L], case[2L], case[3L])
    )
  }
})

test_that("asking for more voters than there are bags takes them all", {
  set.seed(2)
  data <- labelled_bags(uneven_bags(8L))
  expect_equal(citation_prob(data[1:5, ], data, 50, 50), citation_prob(data[1:5, ], data, 5, 4))
  expect_error(mi_citation_knn(distance = "average", rank = 2), "`rank` applies")
  expect_error(mi_citation_knn(distance = "adapted"), class = "multinst_error_argument")
})

test_that("with WEKA's divisor it gives WEKA's probabilities inside the training range", {
  skip_without_weka()
  set.seed(3)
  x <- uneven_bags(50L, draw = function(n) runif(n, 5, 6))
  x[[1L]] <- rbind(x[[1L]], c(0, 4, 4.9, -9), c(7, 30, 6.1, 7))
  data <- labelled_bags(x)
  expect_equal(
    citation_prob(data[1:30, ], data[31:50, ], 2, 4, scale = "weka"),
    unname(weka_predict("@mi.CitationKNN -R 2 -C 4 -H 1", data, 1:30, 31:50))
  )
})

test_that("features that are always 0 do not spoil it on elephant", {
  skip_without_data()
  elephant <- benchmark_data("elephant")
  result <- resample_bags(label ~ bag, elephant, mi_citation_knn(
    1, 1, "minimal", scale = "range", calibrate = FALSE
  ), resample_control("weka"))
  expect_equal(mean(result$resample$accuracy), 0.72, tolerance = 0.04)
})

test_that("distances shared between folds give the predictions of refitting", {
  predictions <- function(share) {
    control <- resample_control("weka", 3, share = share)
    resample_bags(label ~ bag, musk1, mi_citation_knn(2, 4, scale = "none"), control)$pred
  }
  expect_identical(predictions(TRUE), predictions(FALSE))
})

test_that("by default it chooses the distance that suits the bags", {
  sets <- withr::with_seed(1L, lapply(c(100L, 200L), simulate_bags))
  fit <- fit_bags(label ~ bag, sets[[1L]], mi_citation_knn())
  expect_gt(test_auc(fit, sets[[2L]]), 0.95)
  expect_output(print(fit), "chose\\s+the\\s+(maximal|average)")
})

test_that("held-out votes are those of a model without the bag", {
  data <- withr::with_seed(1L, noise_bags(20L))
  for (rank in 1:2) {
    learner <- mi_citation_knn(2, 3, "minimal", rank, "none", calibrate = FALSE)
    held_out <- train_learner(learner, new_task(label ~ bag, data), hold_out = TRUE)$held_out
    refitted <- t(vapply(1:20, function(i) {
      probabilities(fit_bags(label ~ bag, data[-i, ], learner), data[i, ])
    }, c(0, 0)))
    # They differ by the smoothing, which is 1 over the number of bags.
    expect_equal(held_out$values, refitted, tolerance = 0.005)
  }
})
