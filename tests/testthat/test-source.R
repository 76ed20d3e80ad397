in_small_blocks <- function(code, values = 40) {
  withr::with_options(list(multinst.block_values = values), suppressMessages(code))
}

# Bags with a factor, missing values, a wild value and a covariate.
untidy_bags <- function(count = 24L, seed = 1L) {
  data <- easy_bags(count, seed = seed)
  withr::local_seed(seed)
  data$bag <- bags(lapply(data$bag, function(x) {
    x <- as.data.frame(x)
    x$colour <- factor(sample(c("red", "green", "blue"), nrow(x), replace = TRUE))
    x$c[stats::runif(nrow(x)) < 0.2] <- NA
    x
  }))
  data$bag[[3L]][1L, "d"] <- 9999
  data$age <- stats::rnorm(count)
  data
}

test_that("every learner predicts the same from many small blocks as from one", {
  data <- untidy_bags()
  new <- untidy_bags(8L, 2L)
  expect_gt(length(in_small_blocks(stack_blocks(new_task(label ~ bag, data)))), 5L)
  learners <- c(default_learners("^mi_"), list(
    mi_miles(prototypes = 20), mi_dissimilarity(prototypes = 6), mi_simple(summary = "quantiles"),
    mi_selected(mi_miles(), features = 3), mi_tuned(mi_miles(), list(rounds = c(5, 20)))
  ))
  for (learner in learners) {
    predicted <- function() probabilities(seeded_fit(learner, data, label ~ bag + age), new)
    # Diverse density's search magnifies the last digit of a mean.
    tolerance <- if (inherits(learner, "diverse_density")) 1e-3 else 1e-6
    expect_equal(
      in_small_blocks(predicted()), suppressMessages(predicted()),
      tolerance = tolerance, info = format(learner)
    )
  }
})

test_that("resampling, explanations, distances and tables do not depend on the blocks", {
  data <- easy_bags(24L, 3L)
  data$age <- seq_len(24L) %% 5
  fit <- seeded_fit(mi_miles(), data)
  results <- function() {
    resampled <- function(learner, formula = label ~ bag) {
      withr::with_seed(1L, resample_bags(formula, data, learner))$predictions
    }
    list(
      resampled(mi_miles(scale = FALSE, calibrate = FALSE)),
      resampled(mi_simple(calibrate = FALSE)), resampled(mi_wrapper(calibrate = FALSE)),
      resampled(mi_forest(10), label ~ bag + scale(age)),
      key_instances(fit, data), bag_dist(data), bag_dist(data, data[1:9, ], metric = "relief"),
      miles_embed(data[c(1:9, 1L), ]), miles_embed(data, data$bag[[1L]]),
      relieff_mi(label ~ bag, data)$weights
    )
  }
  expect_equal(in_small_blocks(results()), results())
})

test_that("moments from blocks are those of all the instances", {
  withr::local_seed(1L)
  for (unit in c(1e-200, 1, 1e200)) {
    values <- cbind(a = 1e6 + stats::rnorm(60L), b = stats::rexp(60L), c = 0.1, d = NA)
    values[c(1:25, 40L), "b"] <- NA
    x <- stack_bags(lapply(split(1:60, rep(1:12, each = 5L)), function(rows) {
      unit * values[rows, ]
    }))
    moments <- in_small_blocks(column_moments(x, TRUE), 20)
    values[is.na(values[, "b"]), "b"] <- mean(values[, "b"], na.rm = TRUE)
    values[, "d"] <- 0
    for (name in c("mean", "sd", "min", "max")) {
      expect_equal(moments[[name]] / unit, unname(apply(values, 2L, name)))
    }
  }
})

test_that("a sample of large data finds the wild values and spares the common far ones", {
  withr::local_seed(1L)
  bags <- lapply(1:40, function(i) {
    x <- matrix(stats::rnorm(1600L), 400L, dimnames = list(NULL, c("plain", "slip", "one", "many")))
    if (i == 7L) x[123L, "slip"] <- 999
    x[sample.int(400L, 1L), "one"] <- -999
    x[sample.int(400L, 140L), "many"] <- 999
    x
  })
  x <- stack_bags(bags)
  limits <- function(x) find_limits(x, column_moments(x, FALSE), matrix(1:40 %% 2))
  whole <- limits(as_block(x))
  expect_identical(is.finite(c(whole$lower, whole$upper)), 1:8 %in% c(3L, 6L))
  withr::local_options(multinst.max_memory = 4e4)
  expect_identical(thin_bags(x)$sizes, rep(16L, 40L))
  sampled <- unlist(limits(x), use.names = FALSE)
  expect_identical(is.finite(sampled), 1:8 %in% c(3L, 6L))
  expect_true(all(abs(sampled[c(3L, 6L)]) > 3, abs(sampled[c(3L, 6L)]) < 6))
})

test_that("instances are taken from a source in any order, after its transforms", {
  data <- easy_bags()
  x <- subset_features(subset_bags(stack_bags(data$bag), 30:2), c("d", "a"))
  wanted <- c(50L, 3L, 3L, 1L, 77L, 20L)
  expected <- do.call(rbind, rev(unclass(data$bag)))[wanted, c("d", "a")]
  expect_identical(in_small_blocks(take_instances(x, wanted)), expected)
})

test_that("bags may differ in their type, their order of columns and their levels", {
  factor_bag <- function(values, names, levels) {
    structure(matrix(values, 2L, dimnames = list(NULL, names)), feature_levels = list(k = levels))
  }
  bags <- list(
    factor_bag(c(0.5, 1, 2, 1), c("x", "k"), c("c", "a")),
    factor_bag(c(1L, 2L, 7L, NA), c("k", "x"), c("b", "c")),
    matrix(c(TRUE, FALSE, NA, NA), 2L, dimnames = list(NULL, c("x", "k")))
  )
  x <- stack_bags(bags)
  expect_identical(x$levels, list(k = c("a", "b", "c")))
  expect_identical(stack_instances(x), cbind(x = c(0.5, 1, 7, NA, 1, 0), k = c(1, 3, 2, 3, NA, NA)))
  expect_false(x$complete)
  bags[[3L]][2L, "k"] <- TRUE
  expect_error(stack_bags(bags), "'k' is numeric in bag '3', but a factor")
})

test_that("an infinite value is named in whichever block it lies", {
  data <- easy_bags()
  bags <- unclass(data$bag)
  bags[[29L]][2L, "c"] <- -Inf
  expect_error(in_small_blocks(stack_bags(bags, data$id)), "'b29'.*'c'|'c'.*'b29'")
})

test_that("fingerprints follow the features' values, not how they are stored", {
  x <- matrix(c(0, 2, NA, 4), 2L, dimnames = list(NULL, c("a", "b")))
  as_integers <- x
  storage.mode(as_integers) <- "integer"
  swapped <- `colnames<-`(x[, 2:1], c("a", "b"))
  stack <- stack_bags(list(x, x[, 2:1], as_integers, x * c(-1, 1, 1, 1), swapped, x[2:1, ]))
  fingerprint <- in_small_blocks(stack_fingerprint(stack), 4)
  expect_identical(match(fingerprint, fingerprint), c(1L, 1L, 1L, 1L, 5L, 6L))
  expect_identical(stack_fingerprint(as_block(stack)), fingerprint)
})

test_that("a benchmark's key does not depend on the blocks", {
  key <- function() task_key(new_task(label ~ bag + age, untidy_bags()))
  expect_identical(in_small_blocks(key()), suppressMessages(key()))
})

test_that("only a learner that needs all instances at once is refused by the memory limit", {
  data <- simulate_bags(20, 200, 10)
  withr::local_options(multinst.max_memory = 2e5)
  expect_error(
    fit_bags(label ~ bag, data, mi_smo()), "needs all its training data at once. The 4,000",
    class = "multinst_error_memory"
  )
  for (learner in list(mi_simple(), mi_forest(10), mi_miles(prototypes = 50))) {
    expect_s3_class(fit_bags(label ~ bag, data, learner), "bag_fit")
  }
  data$bag[[1L]] <- do.call(rbind, data$bag)
  expect_error(fit_bags(label ~ bag, data, mi_simple()), class = "multinst_error_memory")
})

# A second kind of storage, in which each bag is a transposed matrix. It logs the reads.
register_transposed_source <- function() {
  log <- new.env()
  register <- function(generic, class, f) {
    registerS3method(generic, class, f, asNamespace("multinst"))
  }
  register("as_source", "transposed_bags", function(bags, ids, shape, picked) {
    bags <- unclass(bags)
    new_source("transposed_source", vapply(bags, ncol, 0L), rownames(bags[[1L]]), stored = bags)
  })
  register("source_read", "transposed_source", function(source, bags) {
    log$reads <- c(log$reads, list(bags))
    values <- t(do.call(cbind, source$stored[bags]))
    new_stack(values, source$sizes[bags], complete = !anyNA(values))
  })
  log
}

transposed <- function(data) {
  columns <- as.list(data)
  columns$bag <- structure(lapply(data$bag, t), class = c("transposed_bags", class(data$bag)))
  new_frame(columns)
}

test_that("another kind of source runs through the streaming learners a block at a time", {
  log <- register_transposed_source()
  data <- easy_bags(40L)
  learners <- list(
    mi_simple(), mi_miles(prototypes = 10), mi_dissimilarity(prototypes = 3), mi_forest(20)
  )
  for (learner in learners) {
    log$reads <- NULL
    fit <- in_small_blocks(seeded_fit(learner, transposed(data)))
    expect_equal(
      in_small_blocks(probabilities(fit, transposed(data))),
      probabilities(seeded_fit(learner, data), data),
      info = format(learner)
    )
    expect_lte(max(lengths(log$reads)), 5L)
  }
})

test_that("a source is read no more often than the work needs", {
  log <- register_transposed_source()
  data <- transposed(easy_bags(40L))
  passes <- function(code) {
    log$reads <- NULL
    force(code)
    unique(tabulate(as.integer(unlist(log$reads)), 40L))
  }
  # Small data are read once for all the folds.
  expect_identical(passes(resample_bags(label ~ bag, data, mi_miles())), 1L)
  # So are larger data for a learner that does not scale them, if there is room. Each bag is then
  # read once more to be tested.
  expect_identical(passes(in_small_blocks(resample_bags(label ~ bag, data, mi_forest(5)))), 2L)
  expect_identical(passes(task <- in_small_blocks(new_task(label ~ bag, data))), 0L)
  expect_identical(passes(in_small_blocks(replicate(2L, task_key(task)))), 1L)
  # For the moments, the wild values and the summaries. The inner folds share the table.
  expect_identical(passes(trained <- in_small_blocks(train_learner(mi_simple(), task))), 3L)
  expect_identical(passes(in_small_blocks(predict_learner(trained, task))), 1L)
})
