test_that("errors from C++ and from optim() have the package's class", {
  expect_error(
    cpp_predict_base(list(kind = "oracle"), diag(2), runtime()), "no model of kind 'oracle'",
    class = "multinst_error_computation"
  )
  huge <- list(a = matrix(c(1e200, -1e200, 0)), b = matrix(c(Inf, 0, 1)))
  expect_error(learn_blend(huge, c(1, 2, 3), rep(1, 3L)), "L-BFGS-B", class = "multinst_error")
})

test_that("C++ running out of memory is a memory error", {
  skip_if(nzchar(Sys.getenv("LD_PRELOAD")), "A sanitizer stops R at such a request.")
  # The result would take 2^54 bytes.
  model <- list(
    kind = "linear", link = "identity", intercepts = numeric(2^20), columns = integer(),
    centres = numeric(), weights = matrix(0, 0L, 2^20)
  )
  expect_error(
    predict_base(model, matrix(0, 2^31 - 1, 0L)), "not enough memory",
    class = "multinst_error_memory"
  )
})

test_that("an error in a user's learner keeps its own class", {
  failing <- base_learner(function(x, y) stop(errorCondition("Mine.", class = "mine")), identity)
  error <- expect_error(fit_bags(label ~ bag, easy_bags(), mi_simple(failing)), "Mine.")
  expect_s3_class(error, "mine")
  expect_s3_class(error, "multinst_error")
})
