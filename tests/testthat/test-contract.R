# What every learner promises. Each test runs over all of them; a failure names the learner.
learners <- contract_learners()
train <- easy_bags()
test <- easy_bags(12L, seed = 2L)
fits <- lapply(learners, seeded_fit, train)
expected <- lapply(fits, probabilities, test)

# The names of the learners for which check(name) is not TRUE.
expect_of_all <- function(check, ability = "two_classes") {
  able <- names(Filter(function(learner) ability %in% learner$can, learners))
  expect_gt(length(able), 0L)
  verdicts <- vapply(able, function(name) {
    verdict <- tryCatch(check(name), error = conditionMessage)
    if (isTRUE(verdict)) "" else paste0(name, ": ", verdict[1L])
  }, "")
  expect_identical(unname(verdicts[nzchar(verdicts)]), character())
}

expect_same_predictions <- function(data, rows = TRUE, tolerance = 0) {
  expect_of_all(function(name) {
    all.equal(probabilities(fits[[name]], data), expected[[name]][rows, , drop = FALSE], tolerance)
  })
}

expect_same_after_refit <- function(change, tolerance = 0, among = names(learners), ...) {
  changed <- lapply(list(train, test), change)
  expect_of_all(function(name) {
    if (!name %in% among) return(TRUE)
    fit <- seeded_fit(learners[[name]], changed[[1L]], ...)
    all.equal(probabilities(fit, changed[[2L]]), expected[[name]], tolerance)
  })
}

accuracy <- function(fit, data) mean(predict(fit, data)$.pred_class == data$label)

test_that("learners learn an easy problem", {
  expect_of_all(function(name) accuracy(fits[[name]], test) >= 0.75)
})

test_that("probabilities add up to 1, and the class is the most probable one", {
  expect_of_all(function(name) {
    p <- expected[[name]]
    class <- as.integer(predict(fits[[name]], test)$.pred_class)
    score <- predict(fits[[name]], test, "score")$.score
    all(p >= 0, abs(rowSums(p) - 1) < 1e-12, class == max.col(p, "first"), is.finite(score)) &&
      mean(score[class == 2L]) > mean(score[class == 1L])
  })
})

test_that("a bag's prediction ignores its companions", {
  expect_same_predictions(test[5L, ], 5L)
  expect_same_predictions(test[c(12:1, 3L), ], c(12:1, 3L))
})

test_that("the order of a bag's instances and features is irrelevant", {
  reversed <- map_bags(test, function(x) x[rev(seq_len(nrow(x))), ])
  expect_same_predictions(reversed, tolerance = 1e-10)
  expect_same_predictions(map_bags(test, function(x) cbind(extra = 1, x[, 4:1])))
})

test_that("a missing value changes its own bag only", {
  gappy <- test
  gappy$bag[[1L]][1L, "a"] <- NA
  expect_of_all(function(name) {
    p <- suppressMessages(probabilities(fits[[name]], gappy))
    all(is.finite(p)) && identical(p[-1L, ], expected[[name]][-1L, ])
  })
})

test_that("a table of instances with interleaved ids from 0 gives the same model", {
  interleave <- function(data) {
    data$id <- rev(seq_len(nrow(data))) - 1L
    long <- unnest_bags(data)
    long[order(stats::ave(long$id, long$id, FUN = seq_along)), ]
  }
  expect_same_after_refit(interleave, formula = mi(label, id) ~ .)
})

test_that("the names and order of the classes do not matter, given the positive one", {
  renamed <- transform(train, label = ifelse(label == "1", "active", "inactive"))
  expect_of_all(function(name) {
    fit <- seeded_fit(learners[[name]], renamed, positive = "active")
    identical(probabilities(fit, test)[, 2:1], expected[[name]])
  })
  expect_of_all(function(name) {
    result <- tryCatch(seeded_fit(learners[[name]], renamed), multinst_error = conditionMessage)
    if (learners[[name]]$needs_positive) grepl("positive = ", result) else is.list(result)
  })
})

test_that("the features' units do not matter by default", {
  # A power of two, so that rounding cannot decide a tie differently.
  unit_free <- grep("sigma = ", names(learners), invert = TRUE, value = TRUE)
  expect_same_after_refit(function(data) map_bags(data, function(x) x * 8192), 1e-6, unit_free)
  expect_same_after_refit(function(data) map_bags(data, function(x) x / 2^24), 1e-6, unit_free)
})

test_that("the number of threads changes nothing", {
  # Large enough for the loops to be split.
  data <- withr::with_seed(1L, simulate_bags(40L, instances = c(5L, 12L), features = 12L))
  expect_of_all(function(name) {
    results <- lapply(1:2, function(threads) {
      withr::local_options(multinst.threads = threads)
      probabilities(suppressWarnings(seeded_fit(learners[[name]], data)), data)
    })
    identical(results[[1L]], results[[2L]])
  })
})

test_that("one-instance bags, constant features, factors and covariates work", {
  awkward <- lapply(list(train, test), function(data) {
    long <- unnest_bags(map_bags(data, function(x) cbind(x[1L, , drop = FALSE], fixed = 0.1)))
    long$ring <- factor(rep_len(c("boat", "chair", "twist"), nrow(long)))
    cbind(nest_bags(long), age = seq_len(nrow(long)) %% 5L)
  })
  expect_of_all(function(name) {
    fit <- suppressWarnings(seeded_fit(learners[[name]], awkward[[1L]], label ~ bag + age))
    accuracy(fit, awkward[[2L]]) > 0.6
  })
})

test_that("bags that are all alike give finite probabilities", {
  alike <- map_bags(train[1:8, ], function(x) x[1:2, ] * 0 + 1)
  expect_of_all(function(name) {
    all(is.finite(probabilities(suppressWarnings(seeded_fit(learners[[name]], alike)), test)))
  })
})

test_that("every learner handles three classes", {
  three <- list(easy_bags(36L, 3L), easy_bags(15L, 3L, seed = 2L))
  expect_of_all(function(name) {
    fit <- suppressWarnings(seeded_fit(learners[[name]], three[[1L]]))
    all(
      abs(rowSums(probabilities(fit, three[[2L]])) - 1) < 1e-12
    ) && accuracy(fit, three[[2L]]) > 0.6
  })
})

test_that("learners take numeric labels if they say so, and refuse them otherwise", {
  numeric <- lapply(list(train, test), function(data) {
    transform(data, label = vapply(data$bag, function(x) 100 + mean(x[, "a"]), 0))
  })
  expect_of_all(function(name) {
    if (grepl("base_learner", name)) return(TRUE) # nearest_mean() is for classes
    result <- tryCatch(
      seeded_fit(learners[[name]], numeric[[1L]]), multinst_error = conditionMessage
    )
    if (is.character(result)) return(!"numeric_labels" %in% learners[[name]]$can)
    errors <- predict(result, numeric[[2L]])$.pred - numeric[[2L]]$label
    mean(errors^2) < 0.5 * stats::var(numeric[[2L]]$label)
  })
})

test_that("a bag of weight 0 has no effect, and only the ratios of weights matter", {
  padded <- rbind(train, transform(test[1:4, ], label = rev(label)))
  expect_of_all(ability = "weights", function(name) {
    fit <- seeded_fit(learners[[name]], padded, weights = rep(c(0.25, 0), c(30L, 4L)))
    identical(probabilities(fit, test), expected[[name]])
  })
})

test_that("a saved fit predicts the same in a new R process", {
  file <- withr::local_tempfile(fileext = ".rds")
  saveRDS(list(fits = fits, test = test), file)
  loaded <- callr::r(function(file, simd) {
    library(multinst)
    options(multinst.simd = simd)
    saved <- readRDS(file)
    lapply(saved$fits, function(fit) unname(as.matrix(predict(fit, saved$test, "prob")[-1L])))
  }, list(file, runtime()$simd))
  expect_identical(loaded, expected)
})

test_that("learners and fits print, and a learner can be rebuilt from its parameters", {
  expect_of_all(function(name) {
    learner <- learners[[name]]
    shown <- utils::capture.output(
      print(learner), print(fits[[name]]), print(summary(fits[[name]]))
    )
    any(grepl("30 bags", shown)) && identical(do.call(learner$name, learner$params), learner)
  })
})

test_that("every instance gets a contribution, and additive ones add up to the score", {
  expect_of_all(function(name) {
    keys <- key_instances(fits[[name]], test)
    complete <- nrow(keys) == sum(vapply(test$bag, nrow, 1L)) && all(is.finite(keys$contribution))
    if (!complete || keys$method[1L] != "additive") return(complete)
    total <- rowsum(
      keys$contribution, keys$id, reorder = FALSE
    ) + keys$intercept[keys$instance == 1L]
    all.equal(c(total), predict(fits[[name]], test, "score")$.score)
  })
})

test_that("sharing work across folds gives the predictions of refitting each fold", {
  sharing <- Filter(function(learner) !is.null(learner_method(learner)$precompute), learners)
  expect_of_all(function(name) {
    if (!name %in% names(sharing)) return(TRUE)
    runs <- lapply(c(TRUE, FALSE), function(share) {
      control <- resample_control("cv", 2L, share = share)
      withr::with_seed(1L, resample_bags(label ~ bag, train, learners[[name]], control)$pred)
    })
    identical(runs[[1L]], runs[[2L]])
  })
})
