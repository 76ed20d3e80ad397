# How far a model's own coefficients are from the optimality conditions, by plain R.
svm_violation <- function(model, toy, cost) {
  sum <- model$sums[[1L]]
  scaling <- model$kernel$scaling
  scaled <- t((t(toy$x) - scaling$centre) * scaling$factor)
  settings <- unname(model$kernel[c("type", "gamma", "degree", "offset")])
  values <- do.call(plain_kernel, c(list(scaled, model$vectors), settings))
  signs <- 2 * as.integer(toy$label) - 3
  slack <- 1 - signs * (drop(values %*% sum$weights) + sum$intercept)
  share <- numeric(length(signs))
  share[match(model$vectors[, 1L], scaled[, 1L])] <- sum$weights
  share <- share * signs / (cost * toy$weights)
  max(-slack[share > 0], slack[share < 1 - 1e-9], -share, share - 1, abs(sum(sum$weights)) / cost)
}

test_that("the solution meets the optimality conditions, whichever route the solver takes", {
  cases <- list(
    one_block = list(60L, 4L, base_svm("rbf", 5)),
    many_blocks = list(900L, 4L, base_svm("rbf", 2, gamma = 1)),
    shrinking = list(3000L, 8L, base_svm("rbf", 0.3)),
    cached_rows = list(700L, 60L, base_svm("rbf", 10)),
    low_rank = list(900L, 3L, base_svm("rbf", 1000, gamma = 0.01)),
    polynomial = list(700L, 3L, base_svm("polynomial", 100, degree = 3L)),
    wide = list(30L, 1000L, base_svm("polynomial", 1))
  )
  for (case in cases) for (simd in cpp_simd_paths()) {
    withr::local_options(multinst.simd = simd)
    toy <- toy_table(case[[1L]], case[[2L]])
    base <- case[[3L]]
    base$params$calibrate <- FALSE
    model <- expect_silent(fit_base(base, toy$x, new_targets(toy$label, toy$weights)))
    expect_lt(svm_violation(model, toy, base$params$cost), 0.51e-3)
  }
})

test_that("margins equal e1071's for every kernel and shape", {
  skip_without_package("e1071")
  kernels <- c(linear = "linear", polynomial = "polynomial", rbf = "radial")
  for (shape in list(c(600L, 3L), c(40L, 500L), c(50L, 20L))) for (kernel in names(kernels)) {
    toy <- toy_table(shape[1L], shape[2L])
    gamma <- 1 / shape[2L]
    base <- base_svm(kernel, 2, calibrate = FALSE, gamma = gamma, tolerance = 1e-7)
    theirs <- e1071::svm(
      toy$x, toy$label, kernel = kernels[[kernel]], cost = 2, gamma = gamma, degree = 2, coef0 = 1,
      tolerance = 1e-7
    )
    at <- toy$x * 0.9
    expected <- c(attr(predict(theirs, at, decision.values = TRUE), "decision.values"))
    expected <- expected * if (theirs$labels[1L] == 2L) 1 else -1
    ours <- base_margin(fit_base(base, toy$x, new_targets(toy$label)), at)
    expect_equal(ours, expected, tolerance = 1e-3)
  }
})

test_that("many classes vote as they do in e1071", {
  skip_without_package("e1071")
  toy <- toy_table(150L, 4L, 4L)
  model <- fit_base(base_svm("rbf", calibrate = FALSE), toy$x, new_targets(toy$label))
  theirs <- predict(e1071::svm(toy$x, toy$label, gamma = model$kernel$gamma), toy$x)
  expect_gt(mean(max.col(predict_base(model, toy$x)$values, "first") == as.integer(theirs)), 0.97)
})

test_that("repeated rows and columns give the model of their weights and copies", {
  toy <- toy_table(40L, 3L)
  times <- rep_len(1:3, 40L)
  rows <- rep(1:40, times)
  columns <- c(1L, 1L, 2L, 3L, 3L, 3L)
  for (kernel in c("linear", "polynomial", "rbf")) {
    base <- base_svm(kernel, calibrate = FALSE, tolerance = 1e-9)
    repeated <- fit_base(base, new_table(toy$x[rows, ], columns), new_targets(toy$label[rows]))
    weighted <- fit_base(base, toy$x[, columns], new_targets(toy$label, as.double(times)))
    expect_equal(
      base_margin(repeated, new_table(toy$x, columns)), base_margin(weighted, toy$x[, columns]),
      tolerance = 1e-6
    )
  }
})

test_that("a path of costs gives the models of separate fits", {
  toy <- toy_table(200L, 4L)
  sample <- new_targets(toy$label, toy$weights)
  for (kernel in c("linear", "rbf")) {
    bases <- lapply(c(10, 0.1, 1000, 1), base_svm, kernel = kernel, tolerance = 1e-7)
    together <- lapply(fit_bases(bases, toy$x, sample), predict_base, toy$x)
    apart <- lapply(lapply(bases, fit_base, toy$x, sample), predict_base, toy$x)
    expect_equal(together, apart, tolerance = 1e-4)
  }
})

test_that("calibration holds out whole groups, so memorised rows give no confidence", {
  x <- toy_table(40L, 100L)$x
  rows <- rep(1:40, each = 4L)
  label <- gl(2L, 20L)[rows]
  confidence <- function(group, calibrate = TRUE) {
    model <- fit_base(base_svm(calibrate = calibrate), x[rows, ], new_targets(label, group = group))
    mean(apply(predict_base(model, x)$values, 1L, max))
  }
  expect_lt(confidence(rows), 0.8)
  expect_gt(confidence(1:160), 0.9)
  expect_gt(confidence(rows, "training"), 0.999)
  expect_identical(confidence(rows, FALSE), 1)
})

test_that("calibration folds give the margins of separate fits, on any number of threads", {
  cases <- list(
    stored = list(300L, "rbf"), computed = list(1500L, "rbf"), newton = list(400L, "linear")
  )
  for (case in cases) {
    toy <- toy_table(case[[1L]], 8L)
    # In this order the rows are dealt to the folds in turn.
    toy$x <- toy$x[order(toy$label), ]
    toy$label <- sort(toy$label)
    fit <- function(weights, calibrate) {
      base <- base_svm(case[[2L]], 0.3, "none", calibrate, gamma = 0.1, tolerance = 1e-7)
      fit_base(base, toy$x, new_targets(toy$label, weights))
    }
    class_total <- function(weights) stats::ave(weights, toy$label, FUN = sum)
    fold <- seq_along(toy$label) %% 5L
    margin <- numeric(length(fold))
    for (out in split(seq_along(fold), fold)) {
      weights <- replace(toy$weights, out, 0)
      weights <- weights * class_total(toy$weights) / class_total(weights)
      margin[out] <- base_margin(fit(weights, FALSE), toy$x[out, ])
    }
    doubt <- 1 / (length(fold) / 2 + 2)
    target <- ifelse(toy$label == "b", 1 - doubt, doubt)
    expected <- coef(glm(target ~ margin, quasibinomial(), weights = toy$weights))
    models <- lapply(1:2, function(threads) {
      withr::with_options(list(multinst.threads = threads), fit(toy$weights, TRUE))
    })
    expect_identical(models[[1L]], models[[2L]])
    expect_equal(c(models[[1L]]$offsets, models[[1L]]$slopes), unname(expected), tolerance = 1e-4)
  }
})

test_that("with every row at its bound, rounding does not move the intercept from the middle", {
  for (seed in 1:12) for (kernel in c("linear", "rbf")) {
    toy <- toy_table(62L, 4L, seed = seed)
    weights <- 31 * toy$weights / stats::ave(toy$weights, toy$label, FUN = sum)
    model <- fit_base(base_svm(kernel, 1e-3), toy$x, new_targets(toy$label, weights))
    found <- predict_base(model, toy$x)
    expect_equal(max(found$margin[toy$label == "b"]), -min(found$margin[toy$label == "a"]))
    # Folds whose intercepts lay at an end of their range gave every row the same class.
    expect_gt(mean(max.col(found$values, "first") == as.integer(toy$label)), 0.6)
  }
})

test_that("calibrate = 'training' is a logistic regression on the training margins", {
  toy <- toy_table(100L, 3L)
  sample <- new_targets(toy$label, toy$weights)
  found <- predict_base(fit_base(base_svm(calibrate = "training"), toy$x, sample), toy$x)
  expected <- fitted(glm(toy$label ~ found$margin, quasibinomial(), weights = toy$weights))
  expect_equal(found$values[, 2L], unname(expected), tolerance = 1e-5)
})

test_that("probabilities are calibrated on new rows", {
  for (classes in 2:3) {
    gaps <- vapply(1:6, function(seed) {
      toy <- toy_table(1300L, 5L, classes, seed)
      model <- fit_base(base_svm("rbf", 10), toy$x[1:300, ], new_targets(toy$label[1:300]))
      values <- predict_base(model, toy$x[-(1:300), ])$values
      mean(apply(values, 1L, max) - (max.col(values, "first") == as.integer(toy$label[-(1:300)])))
    }, 0)
    expect_lt(abs(mean(gaps)), 0.04)
  }
})

test_that("weightless rows, absent classes and a lone class are handled", {
  toy <- toy_table(60L, 3L, 3L)
  kept <- toy$label != "b"
  for (base in list(base_svm(), base_svm("rbf"), base_svm_l1())) {
    model <- fit_base(base, toy$x + 1e6 * !kept, new_targets(toy$label, as.double(kept)))
    alone <- fit_base(base, toy$x[kept, ], new_targets(droplevels(toy$label[kept])))
    expect_equal(predict_base(model, toy$x)$values[, -2L], predict_base(alone, toy$x)$values)
    lone <- fit_base(base, toy$x, new_targets(toy$label, as.double(!kept)))
    expect_identical(predict_base(lone, toy$x)$values[, 2L], rep(1, 60L))
  }
})

test_that("coefficients give the margins in the table's own units", {
  toy <- toy_table(60L, 3L, 3L)
  x <- toy$x * 50 + 7
  for (base in list(base_svm(), base_svm_l1())) {
    model <- fit_base(base, x, new_targets(factor(toy$label == "c")))
    expect_equal(drop(cbind(1, x) %*% coef_base(base, model, colnames(x))), base_margin(model, x))
    weights <- coef_base(base, fit_base(base, x, new_targets(toy$label)), colnames(x))
    expect_identical(attr(weights, "pairs")[, 2L], c(1L, 3L))
    expect_gt(weights["x1", 2L], 0)
  }
})

test_that("bad settings and an overflowing kernel are errors that name the cause", {
  expect_error(base_svm("radial"), "`kernel`", class = "multinst_error_argument")
  expect_error(base_svm(cost = 0), "`cost`", class = "multinst_error_argument")
  expect_error(base_svm(calibrate = "yes"), "'training'", class = "multinst_error_argument")
  toy <- toy_table(20L, 2L)
  base <- base_svm("polynomial", scale = "none", gamma = 1, degree = 50L)
  expect_error(fit_base(base, toy$x * 1e6, new_targets(toy$label)), "overflowed")
})

test_that("the SVM agrees with WEKA's SMO", {
  skip_without_weka()
  split <- list(train = seq(1L, 92L, 2L), test = seq(2L, 92L, 2L))
  smo <- function(wrapper, options) paste(wrapper, "-W @functions.SMO -- -L 1e-6", options)
  svm <- function(...) base_svm(..., scale = "range", tolerance = 2e-6)
  learners <- list(
    mi_wrapper(svm(calibrate = FALSE)),
    mi_simple(svm("polynomial", 0.001, calibrate = FALSE, gamma = 1, offset = 0)),
    mi_wrapper(svm("rbf", calibrate = "training", gamma = 0.01))
  )
  theirs <- weka_run(warmup = 0, data = musk1, splits = list(split), c(
    smo("@mi.MIWrapper -P 1", ""),
    smo("@mi.SimpleMI", "-C 0.001 -K \"@functions.supportVector.PolyKernel -E 2\""),
    smo("@mi.MIWrapper -P 1", "-M -K \"@functions.supportVector.RBFKernel -G 0.01\"")
  ))
  for (i in seq_along(learners)) {
    ours <- probabilities(seeded_fit(learners[[i]], musk1[split$train, ]), musk1[split$test, ])
    expect_equal(ours, unname(theirs[[i]]$prob[[1L]]), tolerance = 1e-3)
  }
})
