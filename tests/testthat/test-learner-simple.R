test_that("summaries equal plain R", {
  x <- easy_bags()$bag
  plain <- function(f) unname(t(vapply(x, function(bag) apply(bag, 2L, f), numeric(4L))))
  ours <- function(...) summarise_bags(stack_bags(x), bag_statistics(...))
  expect_equal(ours("mean"), plain(mean))
  expect_equal(ours("midrange"), plain(function(v) mean(range(v))))
  expect_identical(ours("minmax"), cbind(plain(min), plain(max)))
  expect_equal(
    ours(c("median", "quantiles"), 0.3), cbind(plain(median), plain(function(v) quantile(v, 0.3)))
  )
})

test_that("the mean of a constant feature is that constant, whatever the bag's size", {
  x <- stack_bags(lapply(1:40, function(size) matrix(0.1, size)))
  expect_identical(c(summarise_bags(x, bag_statistics("mean"))), rep(0.1, 40L))
})

test_that("covariates become further named columns", {
  data <- transform(easy_bags(), site = c("x", "y", "z"), age = 1:30)
  seen <- NULL
  spy <- base_learner(function(x, y) seen <<- x, function(model, x) rep(0.5, nrow(x)))
  fit_bags(label ~ bag + age + site, data, mi_simple(spy, "minmax", calibrate = FALSE))
  expect_identical(
    colnames(seen)[c(1L, 8:12)], c("min(a)", "max(d)", "age", paste0("site=", data$site[1:3]))
  )
  expect_identical(seen[, "site=y"], as.double(data$site == "y"))
})
