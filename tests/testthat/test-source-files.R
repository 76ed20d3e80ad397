as_large <- function(code, values = 1500) {
  withr::with_options(list(multinst.block_values = values), suppressMessages(code))
}

# Slides with missing values, a wild value, a constant feature and a covariate.
untidy_slides <- function(count = 24L, seed = 1L) {
  data <- slide_problem(count, seed = seed)
  data$bag <- bags(lapply(seq_len(count), function(i) {
    x <- data$bag[[i]]
    x[, 11L] <- 1e9 + x[, 11L]
    x[, 10L] <- 0
    if (i %% 3L == 0L) x[c(1L, 7L), 4L] <- NA
    if (i == 2L) x[, 5L] <- NA
    if (i == 5L) x[9L, 6L] <- 1e30
    x
  }))
  data$age <- seq_len(count) %% 7
  data
}

# The number of instances that `code` reads from files.
instances_read <- function(code) {
  count <- 0
  add <- function(rows) count <<- count + rows
  tracers <- list(
    cpp_read_matrices = bquote(.(add)(rows)),
    cpp_disk_moments = bquote(.(add)(sum(matrix_sizes(unlist(bags, recursive = FALSE)))))
  )
  where <- asNamespace("multinst")
  for (name in names(tracers)) {
    suppressMessages(trace(name, tracers[[name]], where = where, print = FALSE))
  }
  on.exit(suppressMessages(untrace(names(tracers), where = where)))
  force(code)
  count
}

test_that("bags on disk give the same predictions as in memory, whether few or many", {
  data <- untidy_slides()
  new <- untidy_slides(6L, 2L)
  disk <- on_disk(data)
  new_disk <- on_disk(new)
  learners <- list(
    mi_simple(), mi_simple(base_ridge(), c("midrange", "mean", "minmax", "size")),
    mi_simple(base_ridge(), "median"), mi_simple(base_ridge(), "size"), mi_miles(prototypes = 40),
    mi_dissimilarity(instances = 9), mi_logistic("arithmetic", 1), mi_forest(20), mi_auto(),
    mi_selected(mi_simple(), features = 3, distance = "average"), mi_wrapper(base_naive_bayes())
  )
  for (learner in learners) {
    predicted <- function(data, new) {
      probabilities(seeded_fit(learner, data, label ~ bag + age), new)
    }
    expected <- suppressMessages(predicted(data, new))
    info <- format(learner)
    expect_identical(suppressMessages(predicted(disk, new_disk)), expected, info = info)
    expect_equal(
      as_large(predicted(disk, new_disk)), as_large(predicted(data, new)), tolerance = 1e-5,
      info = info
    )
  }
  ranked <- function(data) as_large(relieff_mi(label ~ bag, data, "average", correct = FALSE))
  expect_equal(ranked(disk), ranked(data), tolerance = 1e-6)
})

test_that("one pass gives each bag's moments, on every SIMD path", {
  data <- untidy_slides(6L)
  data$bag[[1L]] <- do.call(rbind, rep(data$bag[c(1L, 4L)], 150L))
  data$bag[[1L]][nrow(data$bag[[1L]]), 2L] <- NA
  x <- as_large(stack_bags(merge_bags(on_disk(data)[1:2], c(1, 2, 3, 4, 5, 3))$bag))
  whole <- lapply(merge_bags(data[1:2], c(1, 2, 3, 4, 5, 3))$bag, function(x) stack_bags(list(x)))
  limits <- list(lower = c(2, rep(-Inf, 10L)), upper = c(rep(4, 10L), Inf))
  for (simd in state$simd_paths) {
    withr::local_options(multinst.simd = simd)
    rm(list = ls(x$bag_source$memo), envir = x$bag_source$memo)
    for (each in list(NULL, limits)) {
      moments <- suppressMessages(bag_moments(x, each))
      expect_equal(moments, lapply(whole, column_moments, TRUE, each), tolerance = 1e-10)
    }
  }
})

test_that("files of floats give the same moments as their numbers in memory", {
  withr::local_seed(1L)
  for (width in c(1L, 17L, 67L)) {
    data <- slide_problem(3L, c(5L, 31L, 1100L), width + 2L, width)
    data$bag[[1L]][sample.int(length(data$bag[[1L]]), 2L)] <- c(NA, 0)
    data$bag[[2L]][, 2L] <- data$bag[[2L]][, 2L] + 1e6
    disk <- on_disk(data, 4L)
    expected <- lapply(disk$bag, function(x) column_moments(stack_bags(list(x)), TRUE))
    for (simd in state$simd_paths) {
      withr::local_options(multinst.simd = simd)
      expect_equal(as_large(bag_moments(stack_bags(disk$bag)), 1), expected, tolerance = 1e-10)
    }
  }
})

test_that("the sample for wild values is the one that bags in memory give", {
  data <- untidy_slides()
  disk <- on_disk(data)
  withr::local_options(multinst.max_memory = 1.2e5)
  x <- stack_bags(disk$bag)
  expect_true(keeps_moments(x))
  expect_identical(
    unname(stack_instances(suppressMessages(thin_bags(x)))),
    unname(stack_instances(thin_bags(stack_bags(data$bag))))
  )
})

test_that("numbers whose squares overflow or vanish are still scaled", {
  for (unit in c(1e-200, 1e200)) {
    data <- slide_problem(6L)
    data$bag <- bags(lapply(data$bag, `*`, unit))
    moments <- as_large(column_moments(stack_bags(on_disk(data)$bag), TRUE))
    expect_equal(moments$sd / unit, unname(apply(do.call(rbind, data$bag) / unit, 2L, stats::sd)))
  }
})

test_that("a cross-validation of mi_simple() reads the files once, and a sample of their rows", {
  disk <- on_disk(slide_problem(20L, 400L))
  withr::local_options(multinst.max_memory = 1e5)
  expect_identical(instances_read(resample_bags(label ~ bag, disk, mi_simple())), 20 * (400 + 25))
  withr::local_options(multinst.max_memory = 5e5)
  expect_identical(instances_read(expect_error(
    fit_bags(label ~ bag, disk, mi_smo()), "8,000 instances would need 704 kB.*mi_auto",
    class = "multinst_error_memory"
  )), 0)
})

test_that("missing and infinite values in large files are reported", {
  data <- slide_problem(6L)
  data$bag[[2L]][3L, 4L] <- NA
  disk <- on_disk(data)
  withr::local_options(multinst.block_values = 500)
  expect_length(capture_messages(fit <- fit_bags(label ~ bag, disk, mi_forest(5))), 1L)
  expect_message(predict(fit, disk), class = "multinst_message_missing")
  path <- withr::local_tempfile(fileext = ".npy")
  disk$bag[3L] <- disk_bags(write_npy(replace(data$bag[[3L]], 1:2, c(Inf, -Inf)), path))
  expect_error(
    fit_bags(label ~ bag, disk, mi_simple()), paste0(basename(path), "'. It has an infinite"),
    class = "multinst_error_file"
  )
})

test_that("copies of a file are found by their contents", {
  data <- slide_problem(6L, 50L)
  data$bag[[2L]] <- data$bag[[5L]]
  # This differs from another bag in one row, which is not among those that are compared first.
  data$bag[[3L]] <- replace(data$bag[[4L]], 2L, 0)
  disk <- on_disk(data)[c(1:6, 1L), c("bag", "label")]
  disk$label[5L] <- disk$label[2L]
  expect_identical(as_large(new_task(label ~ bag, disk))$group, c(1:4, 2L, 5L, 1L))
  unlike <- stack_bags(disk$bag[c(1L, 4:6)])
  expect_identical(instances_read(stack_fingerprint(unlike)), 4 * 4)
})

test_that("a file's path, size and time stand for its bag in a benchmark's key", {
  disk <- on_disk(slide_problem(4L))
  keys <- stack_values_key(stack_bags(disk$bag[c(1:4, 2L)]))
  expect_identical(match(keys, keys), c(1:4, 2L))
  path <- feature_matrices(disk$bag)[[1L]]$path
  Sys.setFileTime(path, file.mtime(path) + 1)
  expect_false(stack_values_key(stack_bags(disk_bags(path))) == keys[1L])
})

test_that("workers are sent paths, and give the same result as one process", {
  skip_if_not_installed("future")
  skip_on_cran()
  disk <- on_disk(slide_problem(12L, 1000L))
  control <- resample_control(number = 3)
  run <- function(learner) {
    withr::with_seed(1L, resample_bags(label ~ bag, disk, learner, control))$pred
  }
  runs <- function() {
    lapply(list(mi_simple(base_ridge()), mi_miles(prototypes = 20)), function(learner) {
      list(run(learner), as_large(run(learner), 2e4))
    })
  }
  expected <- runs()
  previous <- future::plan(future::multisession, workers = 2L)
  withr::defer(future::plan(previous))
  task <- with_cache(task_for_workers(new_task(label ~ bag, disk), disk))
  expect_lt(length(serialize(task, NULL)), 2e4)
  expect_identical(runs(), expected)
})
