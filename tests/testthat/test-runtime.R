test_that("the option, then the environment, sets the number of threads", {
  withr::local_envvar(RCPP_PARALLEL_NUM_THREADS = "3")
  withr::local_options(multinst.threads = NULL)
  expect_identical(thread_count(), 3L)
  withr::local_options(multinst.threads = 5)
  expect_identical(thread_count(), 5L)
  withr::local_options(multinst.threads = 0)
  expect_error(thread_count(), "`multinst.threads` must be")
  withr::local_options(multinst.threads = 1, multinst.simd = "mmx")
  expect_error(runtime(), "`multinst.simd` must be one of")
})

test_that("an interrupt stops the kernel and leaves R usable", {
  skip_on_os("windows")
  session <- callr::r_session$new()
  withr::defer(session$close())
  for (backend in c("tbb", "tinythread")) {
    started <- withr::local_tempfile()
    session$call(function(backend, started) {
      Sys.setenv(RCPP_PARALLEL_BACKEND = backend)
      options(multinst.threads = 2L)
      # Minutes of work, if nothing stops it.
      x <- matrix(stats::runif(2e7), 1e6)
      loadNamespace("multinst")
      tryCatch(
        {
          file.create(started)
          multinst::miles_embed(list(x), x, sigma = 1)
        },
        interrupt = function(condition) dim(multinst::miles_embed(multinst::musk1))
      )
    }, list(backend, started))
    while (!file.exists(started) && session$poll_process(50L) == "timeout") next
    Sys.sleep(1.5)
    session$interrupt()
    expect_identical(session$poll_process(30000L), "ready")
    expect_identical(session$read()$result, c(92L, 476L))
  }
})
