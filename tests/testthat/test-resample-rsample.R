test_that("rsample's splits are the splits that resampling uses", {
  skip_without_package("rsample")
  withr::local_seed(1)
  data <- simulate_bags(30)
  data$patient <- rep(1:10, 3L)
  for (splits in list(
    rsample::vfold_cv(data, 3L, repeats = 2L, strata = "label"),
    rsample::group_vfold_cv(data, "patient", 3L), rsample::bootstraps(data, 2L)
  )) {
    result <- resample_bags(label ~ bag, data, mi_simple(), splits)
    held_out <- lapply(splits$splits, rsample::assessment)
    expect_identical(result$pred$id, unlist(lapply(held_out, `[[`, "id")))
    fit <- fit_bags(label ~ bag, rsample::analysis(splits$splits[[1L]]), mi_simple())
    expected <- predict(fit, held_out[[1L]], "prob")$.pred_1
    expect_equal(head(result$pred$.pred_1, length(expected)), expected)
  }
})

test_that("splits of other data, or that divide a group, are refused", {
  skip_without_package("rsample")
  withr::local_seed(1)
  data <- simulate_bags(30)
  data$patient <- rep(1:3, 10L)
  resample <- function(...) resample_bags(label ~ bag, data, mi_simple(), ...)
  expect_error(resample(rsample::vfold_cv(data[1:20, ], 2L)), "made for 20 rows")
  expect_error(resample(rsample::initial_split(data), group = "patient"), "its group")
})
