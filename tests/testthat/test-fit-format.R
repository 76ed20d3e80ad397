test_that("fits saved in every format predict as they did, and can be inspected", {
  for (format in seq_len(fit_format)) {
    saved <- readRDS(test_path("fixtures", paste0("fits-", format, ".rds")))
    for (i in seq_along(saved$fits)) {
      fit <- saved$fits[[i]]
      type <- if (is.null(fit$classes)) "numeric" else "prob"
      expect_equal(predict(fit, saved$new, type), saved$predictions[[i]], tolerance = 1e-8)
      expect_output(print(summary(fit)), "12 bags")
      expect_identical(unique(key_instances(fit, saved$new)$id), saved$new$id)
    }
  }
})

test_that("fits of sparse bags that were saved in format 2 predict as they did", {
  saved <- readRDS(test_path("fixtures", "fits-2.rds"))$sparse
  for (i in seq_along(saved$fits)) {
    expect_equal(predict(saved$fits[[i]], saved$new, "prob"), saved$predictions[[i]])
  }
})
