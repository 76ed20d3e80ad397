unnamed_bags <- function(width) {
  withr::with_seed(1L, lapply(1:12, function(i) matrix(rnorm(3L * width) + i %% 2L, 3L)))
}

bag_frame <- function(bag) new_frame(list(id = 1:12, bag = bag, label = factor(1:12 %% 2L)))

expect_too_wide <- function(code) expect_error(code, "128 features, but 64 are")

test_that("unnamed features must match in number", {
  learner <- mi_simple(base_stump())
  for (form in list(identity, bags)) {
    narrow <- form(unnamed_bags(64L))
    wide <- form(unnamed_bags(128L))
    fit <- fit_bags(label ~ bag, bag_frame(narrow), learner)
    expect_too_wide(predict(fit, bag_frame(wide)))
    expect_too_wide(key_instances(fit, bag_frame(wide)))
    expect_too_wide(bag_dist(narrow, wide))
    expect_too_wide(miles_embed(narrow, wide[[1L]]))
  }
  fit <- fit_bags(mi(label, id) ~ ., unnest_bags(bag_frame(narrow)), learner)
  expect_too_wide(predict(fit, unnest_bags(bag_frame(wide))))
  expect_too_wide(predict(fit, wide))
})

test_that("an unnamed matrix in a formula must keep its width", {
  with_matrix <- function(data, width) {
    data$m <- matrix(seq_len(nrow(data) * width) %% 7, nrow(data))
    data
  }
  nested <- bag_frame(bags(unnamed_bags(2L)))
  long <- unnest_bags(nested)
  fit <- fit_bags(label ~ bag + m, with_matrix(nested, 64L), mi_simple(base_stump()))
  expect_too_wide(predict(fit, with_matrix(nested, 128L)))
  for (formula in c(mi(label, id) ~ m, mi(label, id) ~ abs(m))) {
    fit <- fit_bags(formula, with_matrix(long, 64L), mi_simple(base_stump()))
    expect_too_wide(predict(fit, with_matrix(long, 128L)))
  }
})

test_that("a model for caret refuses wider unnamed bags", {
  narrow <- bag_frame(bags(unnamed_bags(64L)))
  wide <- bag_frame(bags(unnamed_bags(128L)))
  model <- as_caret(mi_simple())
  fit <- model$fit(narrow["bag"], narrow$label, NULL, data.frame(rounds = 2L))
  expect_too_wide(model$predict(fit, wide["bag"]))
})

test_that("features that a formula picks by name may come with others", {
  data <- bag_frame(bags(unnamed_bags(3L)))
  for (formula in c(mi(label, id) ~ f1 + f2, mi(label, id) ~ . - f3)) {
    fit <- fit_bags(formula, unnest_bags(data), mi_simple())
    expect_identical(predict(fit, data), predict(fit, unnest_bags(data)))
  }
})

test_that("stacking keeps to the memory limit, and prediction takes smaller blocks", {
  data <- bag_frame(bags(unnamed_bags(64L)))
  fit <- fit_bags(label ~ bag, data, mi_simple())
  expected <- predict(fit, data, "prob")
  withr::local_options(multinst.max_memory = 1e4)
  expect_error(fit_bags(label ~ bag, data, mi_smo()), "36 inst", class = "multinst_error_memory")
  expect_error(bag_dist(data), class = "multinst_error_memory")
  expect_identical(predict(fit, data, "prob"), expected)
})

test_that("bags weigh the same when their number times a size passes the largest integer", {
  sizes <- c(43000L, rep(1L, 49999L))
  x <- list(sizes = sizes, weights = rep(1, 5e4), label = 1:5e4, group = 1:5e4)
  sample <- instance_targets(x)
  expect_equal(c(rowsum(sample$weights, sample$label)), rep(sum(sizes) / 5e4, 5e4))
})
