test_that("tables and votes equal plain R on stats::kmeans(), on every SIMD path", {
  set.seed(1)
  x <- uneven_bags(30L, 3L, 5L)
  x[[2L]] <- rbind(x[[2L]], x[[1L]], x[[1L]])
  data <- labelled_bags(x)
  scaled <- plain_scale(x, x[1:22], sd)
  instances <- do.call(rbind, scaled[1:22])
  distinct <- unique(instances[do.call(order, as.data.frame(instances)), ])
  clusters <- c(3, 6, 11)
  tables <- withr::with_seed(4, lapply(clusters, function(count) {
    starts <- distinct[sample.int(nrow(distinct), count), ]
    centres <- kmeans(instances, starts, 100L, algorithm = "Lloyd")$centers
    t(vapply(scaled, function(bag) {
      as.double(seq_len(count) %in% apply(plain_cross(bag, centres), 1L, which.min))
    }, numeric(count)))
  }))
  for (simd in cpp_simd_paths()) {
    withr::local_options(multinst.simd = simd)
    spy <- table_spy()
    fit <- withr::with_seed(
      4, fit_bags(label ~ bag, data[1:22, ], mi_cce(spy$base, clusters, calibrate = FALSE))
    )
    prob <- predict(fit, data[23:30, ], "prob")
    expect_equal(Map(rbind, spy$train, spy$test), tables)
    # The spy votes by its first column.
    expect_equal(prob$.pred_1, rowMeans(vapply(tables, function(x) x[23:30, 1L], numeric(8L))))
  }
})

test_that("there are no more clusters than distinct instances", {
  data <- labelled_bags(rep(list(cbind(a = c(1, 2)), cbind(a = c(1, 3))), 5L))
  fit <- fit_bags(label ~ bag, data, mi_cce(base_stump(), c(2, 50)))
  expect_output(print(fit), "on 2, 3 clusters")
  expect_error(mi_cce(clusters = c(5, 0.5)), "`clusters` must be")
})
