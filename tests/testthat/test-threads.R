test_that("workers go on taking tasks after a long one", {
  withr::local_options(multinst.threads = 2L)
  # The first tasks last until an interrupt check is long overdue. All of them only sleep.
  milliseconds <- c(900L, 600L, rep(5L, 60L))
  for (ready in c(FALSE, TRUE)) {
    expect_gt(sum(cpp_tasks_on_workers(milliseconds, ready, runtime())[-(1:2)]), 0L)
  }
})

test_that("workers still come after thousands of short loops", {
  withr::local_options(multinst.threads = 2L)
  settings <- runtime()
  for (i in 1:5000) cpp_tasks_on_workers(integer(8L), FALSE, settings)
  expect_gt(sum(cpp_tasks_on_workers(rep(10L, 50L), FALSE, settings)), 0L)
})

test_that("a batch of folds keeps a learner that is written in R on the main thread", {
  withr::local_options(multinst.threads = 2L)
  x <- matrix(as.double(1:40))
  y <- as.double(1:40)^2
  base <- base_learner(function(x, y) mean(y), function(model, x) rep(model, nrow(x)))
  rows <- function(rows) subset_bags(new_stack(x, rep(1L, 40L)), rows)
  folds <- lapply(1:40, function(i) {
    list(train = rows((1:40)[-i]), test = rows(i), targets = new_targets(y[-i]))
  })
  done <- cpp_run_batch(with_labels(base, "x", NULL), x, folds, 1:40, identity, runtime())
  expect_equal(vapply(done$predictions, `[[`, 0, "values"), (sum(y) - y) / 39)
})

# Interrupts work() in another session once it is under way, and expects it to stop.
expect_interruptible <- function(work, after) {
  session <- callr::r_session$new(wait_timeout = 60000L)
  withr::defer(session$close())
  started <- withr::local_tempfile()
  environment(work) <- globalenv()
  session$call(function(work, started) {
    options(multinst.threads = 2L)
    environment(work) <- asNamespace("multinst")
    tryCatch({
      file.create(started)
      work()
    }, interrupt = function(condition) "interrupted")
  }, list(work, started))
  while (!file.exists(started) && session$poll_process(50L) == "timeout") next
  Sys.sleep(after)
  session$interrupt()
  testthat::expect_identical(session$poll_process(20000L), "ready")
  testthat::expect_identical(session$read()$result, "interrupted")
}

test_that("an interrupt is seen while the main thread waits for a worker", {
  skip_on_os("windows")
  withr::local_envvar(RCPP_PARALLEL_BACKEND = "tbb")
  skip_if(nzchar(Sys.getenv("TSAN_OPTIONS")), "ThreadSanitizer cannot follow TBB.")
  expect_interruptible(function() cpp_wait_for_worker(runtime()), after = 0.3)
})

test_that("an interrupt stops the decomposition of a large ridge model", {
  skip_on_os("windows")
  skip_on_cran()
  expect_interruptible(after = 2, function() {
    data <- data.frame(bag = bags(lapply(1:5000, function(i) matrix(stats::runif(2L), 1L))))
    data$label <- stats::runif(5000L)
    fit_bags(label ~ bag, data, mi_simple(base_ridge("laplacian", landmarks = 5000L)))
  })
})
