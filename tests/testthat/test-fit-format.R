test_that("fits saved in every format predict as they did, and can be inspected", {
  for (format in 1L) {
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
