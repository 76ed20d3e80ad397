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

expect_same_after_refit <- function(change, tolerance = 0, among = names(learners), ...) {
  changed <- lapply(list(train, test), change)
  expect_of_all(function(name) {
    if (!name %in% among) return(TRUE)
    fit <- seeded_fit(learners[[name]], changed[[1L]], ...)
    all.equal(probabilities(fit, changed[[2L]]), expected[[name]], tolerance)
  })
}

test_that("every learner passes check_contract(), to the last bit", {
  expect_of_all(function(name) {
    # nearest_mean() says that it takes numeric labels, as any base_learner() does.
    skip <- if (grepl("base_learner", name)) "learns"
    is.character(check_contract(learners[[name]], skip, tolerance = 0))
  })
  expect_of_all(function(name) is_accurate(fits[[name]], test, 0.74))
})

test_that("a table of instances with interleaved ids from 0 gives the same model", {
  interleave <- function(data) {
    data$id <- rev(seq_len(nrow(data))) - 1L
    long <- unnest_bags(data)
    long[order(stats::ave(long$id, long$id, FUN = seq_along)), ]
  }
  expect_same_after_refit(interleave, formula = mi(label, id) ~ .)
})

test_that("a learner that needs the positive class asks for it", {
  renamed <- transform(train, label = ifelse(label == "1", "active", "inactive"))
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

test_that("many classes get probabilities that add up to 1", {
  three <- easy_problem("many_classes")
  expect_of_all(function(name) {
    fit <- suppressWarnings(seeded_fit(learners[[name]], three$train))
    all(abs(rowSums(probabilities(fit, three$test)) - 1) < 1e-12) && is_accurate(fit, three$test)
  })
})

test_that("a learner that does not take numeric labels refuses them", {
  numeric <- easy_problem("numeric_labels")$train
  expect_of_all(function(name) {
    if ("numeric_labels" %in% learners[[name]]$can) return(TRUE)
    grepl(
      "needs classes", tryCatch(seeded_fit(learners[[name]], numeric), error = conditionMessage)
    )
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

test_that("sharing work across folds gives the predictions of refitting each fold", {
  sharing <- learners[grepl("mi_miles|scale = (FALSE|.none)", names(learners))]
  expect_of_all(function(name) {
    if (!name %in% names(sharing)) return(TRUE)
    runs <- lapply(c(TRUE, FALSE), function(share) {
      control <- resample_control("cv", 2L, share = share)
      withr::with_seed(1L, resample_bags(label ~ bag, train, learners[[name]], control)$pred)
    })
    identical(runs[[1L]], runs[[2L]])
  })
})
