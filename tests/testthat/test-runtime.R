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

test_that("an interrupt stops a long loop, or a fit of many short ones, and leaves R usable", {
  skip_on_os("windows")
  session <- callr::r_session$new(wait_timeout = 60000L)
  withr::defer(session$close())
  cases <- expand.grid(backend = c("tbb", "tinythread"), boost = c(FALSE, TRUE))
  for (case in split(cases, seq_len(nrow(cases)))) {
    started <- withr::local_tempfile()
    session$call(function(backend, boost, started) {
      Sys.setenv(RCPP_PARALLEL_BACKEND = backend)
      options(multinst.threads = 2L)
      # Minutes of work, if nothing stops it.
      x <- matrix(stats::runif(2e7), 1e6)
      rows <- multinst::bags(lapply(1:200, function(i) x[i + 200 * 0:99, ]))
      noise <- data.frame(bag = rows, label = gl(2L, 100L))
      endless <- multinst::mi_wrapper(multinst::base_adaboost(rounds = 1e7))
      tryCatch(
        {
          file.create(started)
          if (boost) multinst::fit_bags(label ~ bag, noise, endless)
          multinst::miles_embed(list(x), x, sigma = 1)
        },
        interrupt = function(condition) dim(multinst::miles_embed(multinst::musk1))
      )
    }, list(as.character(case$backend), case$boost, started))
    while (!file.exists(started) && session$poll_process(50L) == "timeout") next
    Sys.sleep(if (case$boost) 0.3 else 1.5)
    session$interrupt()
    expect_identical(session$poll_process(30000L), "ready")
    expect_identical(session$read()$result, c(92L, 476L))
  }
})

test_that("a forked child that loads the package itself uses one thread", {
  skip_on_os("windows")
  skip_without_package("callr")
  threads <- callr::r(function() {
    Sys.setenv(RCPP_PARALLEL_NUM_THREADS = "4")
    unlist(parallel::mclapply(1:2, function(i) multinst:::thread_count(), mc.cores = 2L))
  })
  expect_identical(threads, c(1L, 1L))
})
