# How many folds a call takes from its folder.
reused_folds <- function(code) {
  count <- 0L
  withCallingHandlers(code, multinst_message_resume = function(message) {
    text <- conditionMessage(message)
    if (startsWith(text, "Reusing")) count <<- as.integer(strsplit(text, " ")[[1L]][2L])
    invokeRestart("muffleMessage")
  })
  count
}

test_that("a process that is killed half-way resumes to the result of one left alone", {
  skip_without_package("callr")
  folder <- withr::local_tempdir()
  signal <- withr::local_tempfile()
  study <- function(sets, learners, folder) {
    # In the child, this stops in the last cell, says so, and waits to be killed.
    learners$waits <- multinst::mi_simple(multinst::base_learner(
      function(x, y) {
        if (nzchar(Sys.getenv("MULTINST_TEST_SIGNAL")) && nlevels(y) == 3L) {
          file.create(Sys.getenv("MULTINST_TEST_SIGNAL"))
          Sys.sleep(120)
        }
        stats::runif(nlevels(y))
      },
      function(model, x) matrix(model, nrow(x), length(model), byrow = TRUE)
    ), calibrate = FALSE)
    multinst::benchmark_learners(sets, learners, multinst::resample_control("cv", 3L), folder, 4L)
  }
  environment(study) <- globalenv()
  child <- callr::r_bg(
    study, list(two_sets(), two_learners(), folder),
    env = c(callr::rcmd_safe_env(), MULTINST_TEST_SIGNAL = signal)
  )
  withr::defer(child$kill())
  for (tick in 1:1200) if (!file.exists(signal) && child$is_alive()) Sys.sleep(0.05)
  expect_true(file.exists(signal))
  expect_true(child$kill())
  expect_message(resumed <- study(two_sets(), two_learners(), folder), "Reusing 15 of 18 folds")
  expect_identical(without_times(resumed), without_times(study(two_sets(), two_learners(), NULL)))
})

test_that("an interrupt keeps the folds that were finished", {
  folder <- withr::local_tempdir()
  calls <- 0L
  learner <- mi_simple(base_learner(
    function(x, y) {
      calls <<- calls + 1L
      if (calls == 3L) signalCondition(structure(list(), class = c("interrupt", "condition")))
    },
    function(model, x) rep(0.5, nrow(x))
  ), calibrate = FALSE)
  run <- function() benchmark_learners(two_sets()$two, learner, resample_control(), folder, 1L)
  expect_null(tryCatch(run(), interrupt = function(condition) NULL))
  expect_identical(reused_folds(run()), 2L)
  expect_identical(calls, 11L)
})

test_that("a fold is reused only if its data, learner, bags and seed are the same", {
  folder <- withr::local_tempdir()
  original <- two_sets()$two
  run <- function(data = original, learner = mi_simple(base_adaboost(rounds = 2L)), seed = 1L,
                  control = resample_control("weka", 3L), ...) {
    reused_folds(benchmark_learners(data, learner, control, folder, seed, ...))
  }
  expect_identical(run(), 0L)
  expect_identical(run(), 3L)
  expect_identical(run(list(renamed = original)), 3L)
  expect_identical(run(control = resample_control("weka", 3L, 2L)), 3L)
  nudged <- original
  nudged$bag[[24L]][1L, 2L] <- nudged$bag[[24L]][1L, 2L] + 1e-12
  expect_identical(run(nudged), 0L)
  expect_identical(run(transform(original, label = rev(label))), 0L)
  expect_identical(run(cbind(original, age = 1:24), formula = label ~ bag + age), 0L)
  expect_identical(run(learner = mi_simple(base_adaboost(rounds = 3L))), 0L)
  expect_identical(run(seed = 2L), 0L)
  expect_identical(run(control = resample_control("weka", 4L)), 0L)
  expect_identical(run(control = resample_control("weka", 3L, share = FALSE)), 0L)
  expect_identical(run(weights = 1:24), 0L)
  expect_identical(run(positive = "no"), 0L)
})

test_that("a user's function is known by its code and by what it reads", {
  key <- function(f) cell_key("data", mi_simple(base_learner(f, identity)), TRUE)
  with_degree <- function(degree) function(x, y) stats::lm(y ~ poly(x, degree))
  with_helper <- function(helper) function(x, y) helper(x, y)
  with_dots <- function(...) function(x, y) stats::lm(y ~ x, ...)
  expect_identical(key(with_degree(2L)), key(compiler::cmpfun(with_degree(2))))
  expect_false(key(with_degree(2)) == key(with_degree(3)))
  expect_false(key(with_helper(with_degree(2))) == key(with_helper(with_degree(3))))
  expect_false(key(with_dots(qr = TRUE)) == key(with_dots(qr = FALSE)))
  parsed <- function(text) eval(parse(text = text, keep.source = TRUE))
  expect_identical(key(parsed("function(x, y)   x + 1 # one")), key(parsed("function(x, y) x+1")))
  expect_false(key(parsed("function(x, y) x + 1")) == key(parsed("function(x, y) x + 2")))
  recursive <- function(x, y) if (x > 0) recursive(x - 1, y)
  expect_match(key(recursive), "^[0-9a-f]{16}$")
})

test_that("a call without a seed is told the one that would resume", {
  folder <- withr::local_tempdir()
  run <- function() benchmark_learners(two_sets()$two, two_learners(), folder = folder)
  first <- withr::with_seed(1L, run())
  expect_message(withr::with_seed(2L, run()), paste("seed =", first$seed))
})

test_that("a damaged file is run again, and a newer format is refused", {
  folder <- withr::local_tempdir()
  first <- fixture_benchmark(folder)
  file <- list.files(folder, full.names = TRUE)[1L]
  writeBin(readBin(file, "raw", 60L), file)
  expect_warning(second <- suppressMessages(fixture_benchmark(folder)), "damaged")
  expect_identical(without_times(second), without_times(first))
  saveRDS(modifyList(readRDS(file), list(format = 99L, version = "9.0")), file)
  expect_error(fixture_benchmark(folder), "multinst 9.0", class = "multinst_error_file")
})

test_that("a folder in format 1 opens, and nothing in it is run again", {
  folder <- withr::local_tempdir()
  file.copy(list.files(test_path("fixtures", "benchmark-1"), full.names = TRUE), folder)
  expect_message(runs <- fixture_benchmark(folder), "Reusing 8 of 8 folds")
  saved <- read.csv(test_path("fixtures", "benchmark-1.csv"))
  columns <- c("fold", "accuracy", "log_loss", "elapsed")
  expect_equal(as.data.frame(runs)[columns], saved[columns])
})
