plain_medoids <- function(distances, medoids) {
  repeat {
    cluster <- apply(distances[, medoids, drop = FALSE], 1L, which.min)
    cluster[medoids] <- seq_along(medoids)
    moved <- sort(vapply(unname(split(seq_along(cluster), cluster)), function(members) {
      members[which.min(round(colSums(distances[members, members, drop = FALSE]), 10L))]
    }, 1L))
    if (identical(moved, medoids)) return(medoids)
    medoids <- moved
  }
}

test_that("the tables equal plain R, also where different bags are at distance 0", {
  set.seed(1)
  draws <- list(average = rnorm, maximal = rnorm, minimal = function(n) sample(0:2, n, TRUE))
  for (distance in names(draws)) {
    x <- uneven_bags(22L, 3L, draw = draws[[distance]])
    data <- labelled_bags(x)
    spy <- table_spy()
    predict(seeded_fit(
      mi_bartmip(spy$base, 0.3, distance, calibrate = FALSE), data[1:18, ]
    ), data[19:22, ])
    scaled <- plain_scale(x, x[1:18], sd)
    all <- over_pairs(scaled, scaled[1:18], function(a, z) plain_hausdorff(a, z, distance))
    starts <- withr::with_seed(1L, sort(sample.int(18L, 6L)))
    medoids <- plain_medoids(round(all[1:18, ], 12L), starts)
    expect_equal(rbind(spy$train[[1L]], spy$test[[1L]]), all[, medoids])
  }
})

test_that("there is at most one cluster per bag", {
  fit <- fit_bags(label ~ bag, musk1[c(1:3, 90:92), ], mi_bartmip(table_spy()$base, clusters = 50))
  expect_output(print(fit), "Uses 6 of 6 medoids")
  expect_error(mi_bartmip(clusters = 0), "`clusters` must be")
})
