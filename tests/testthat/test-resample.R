data <- easy_bags(40L)
stump <- mi_simple(base_stump())
splits_of <- function(data, control, ...) make_splits(new_task(label ~ bag, data, ...), control)
random_controls <- list(
  resample_control("cv", 4), resample_control("repeatedcv", 3, 2), resample_control("LOOCV"),
  resample_control("LGOCV", 3), resample_control("boot", 3)
)

test_that("WEKA's folds are those of a known run", {
  folds <- cpp_weka_folds(rep(1:2, c(8L, 12L)), 3L, 1L)
  expect_equal(
    lapply(folds, `[[`, "test"),
    list(c(3, 1, 2, 13, 10, 14, 19), c(7, 5, 6, 15, 16, 17, 9), c(8, 4, 18, 11, 12, 20))
  )
})

test_that("no method puts a bag or a group on both sides", {
  withr::local_seed(1L)
  for (control in rep(random_controls, 4L)) {
    for (patient in list(1:40, sample(9L, 40L, replace = TRUE))) {
      sound <- vapply(splits_of(data, control, group = patient), function(split) {
        # Leave-one-out drops some training bags, and has tests of its own.
        length(split$test) > 0L && !any(patient[split$test] %in% patient[split$train]) &&
          (control$method == "LOOCV" || setequal(c(split$train, split$test), 1:40))
      }, NA)
      expect_true(all(sound))
    }
  }
})

test_that("splits are stratified, also with groups and numeric labels", {
  withr::local_seed(1L)
  rare <- transform(data, label = factor(rep(0:1, c(32L, 8L))))
  positives <- function(splits, side) vapply(splits, function(s) sum(s[[side]] > 32L), 1L)
  expect_identical(positives(splits_of(rare, resample_control("cv", 4)), "test"), rep(2L, 4L))
  expect_identical(positives(splits_of(rare, resample_control("LGOCV", 5)), "test"), rep(2L, 5L))
  expect_identical(positives(splits_of(rare, resample_control("boot", 5)), "train"), rep(8L, 5L))
  paired <- splits_of(rare, resample_control("cv", 4), group = rep(1:20, each = 2L))
  expect_identical(positives(paired, "test"), rep(2L, 4L))
  numeric <- splits_of(transform(data, label = 1:40 / 7), resample_control("cv", 5))
  for (split in numeric) expect_identical(tabulate((split$test + 9L) %/% 10L), rep(2L, 4L))
})

test_that("every method runs, and a seed fixes its result", {
  for (control in c(random_controls, list(resample_control("weka", 4, 2)))) {
    runs <- replicate(
      2L, withr::with_seed(1L, resample_bags(label ~ bag, data, stump, control)), FALSE
    )
    expect_identical(runs[[1L]]$pred, runs[[2L]]$pred)
    run <- runs[[1L]]
    right <- tapply(run$pred$.pred_class == run$pred$label, run$pred[c("fold", "repetition")], mean)
    expect_equal(run$resample$accuracy, c(right))
    expect_equal(run$results$mean[1L], mean(right))
    expect_gt(run$results$mean[run$results$metric == "auc"], 0.9)
  }
  expect_output(print(run), "4-fold cross-validation on WEKA's folds, repeated 2 times")
})

test_that("the user's own index counts bags and is checked", {
  run <- resample_bags(
    mi(label, id) ~ ., unnest_bags(data), stump, resample_control(index = list(1:37))
  )
  expect_identical(run$pred$id, c("b38", "b39", "b40"))
  given <- function(..., group = NULL) splits_of(data, resample_control(...), group = group)
  expect_error(given(index = list(1:41)), "counts bags")
  expect_error(given(index = list(1:30), index_out = list(30:31)), "'b30' but trains on it too")
  expect_error(given(index = list(1:29), group = rep(1:20, each = 2L)), "another bag of its group")
  expect_error(given("weka", group = rep(1:20, each = 2L)), "cannot keep groups together")
  expect_error(given("cv", 41), "41 folds need at least as many bags")
  expect_error(given("cv", repeats = 3), "applies to the methods")
})

test_that("a class that a training set lacks gets probability 0", {
  three <- easy_bags(12L, 3L)
  run <- resample_bags(
    label ~ bag, three, stump, resample_control(index = list(which(three$label != "0")))
  )
  expect_identical(run$pred$.pred_0, rep(0, 4L))
})

test_that("labels unrelated to the features stay at chance", {
  withr::local_seed(1L)
  noise <- transform(musk1, label = sample(label))
  run <- resample_bags(
    label ~ bag, noise, mi_miles(scale = FALSE), resample_control("repeatedcv", 5, 2)
  )
  expect_lt(run$results$mean[1L], 0.63)
})

test_that("a long run shows progress", {
  withr::local_options(multinst.progress = TRUE)
  step <- new_progress(2L, "folds")
  expect_silent(step())
  environment(step)$started <- cpp_clock()[1L] - 3
  expect_message(step(), "2/2 folds", class = "multinst_message_progress")
})

test_that("socket workers give the results of a sequential run", {
  skip_without_package("future")
  withr::local_envvar(RCPP_PARALLEL_NUM_THREADS = NA)
  run <- function() {
    withr::with_seed(1L, resample_bags(label ~ bag, musk1, mi_miles(prototypes = 50))$pred)
  }
  sequential <- run()
  previous <- future::plan(future::multisession, workers = I(2L))
  withr::defer(future::plan(previous))
  expect_identical(worker_count(), 2L)
  expect_identical(run(), sequential)
  expect_identical(future::value(future::future(multinst:::thread_count())), 1L)
})

test_that("given splits run once, whatever `repeats` says", {
  control <- resample_control("repeatedcv", 2, repeats = 3, index = list(1:20, 11:30))
  run <- resample_bags(label ~ bag, easy_bags(), mi_simple(base_stump()), control)
  expect_identical(run$resample$fold, 1:2)
  expect_identical(summary(run), run$results)
  expect_error(resample_control(index = list(1e10)), class = "multinst_error_argument")
})

test_that("copies of a bag stay on one side, but different bags with one id need not", {
  run <- function(data) {
    withr::with_seed(1L, resample_bags(label ~ bag, data, mi_simple(base_stump()))$pred)
  }
  folds_per_id <- function(pred) lengths(lapply(split(pred$fold, pred$id), unique))
  expect_true(all(folds_per_id(run(easy_bags()[rep(1:30, 2L), ])) == 1L))
  expect_true(any(folds_per_id(run(rbind(easy_bags(), easy_bags(seed = 2L)))) == 2L))
})
