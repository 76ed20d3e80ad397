one_norm_costs <- function(toy, balance) {
  toy$weights * ifelse(toy$label == "b", balance, 1 - balance)
}

one_norm_objective <- function(model, toy, penalty, balance = 0.5) {
  losses <- pmax(0, 1 - ifelse(toy$label == "b", 1, -1) * base_margin(model, toy$x))
  penalty * sum(abs(model$linear$weights)) + sum(one_norm_costs(toy, balance) * losses)
}

# The optimum of the dual programme, which shares no code with either solver's route.
dual_optimum <- function(toy, penalty, balance) {
  signs <- ifelse(toy$label == "b", 1, -1)
  signed <- t(signs * toy$x)
  rows <- length(signs)
  lpSolve::lp(
    "max", rep(1, rows), rbind(signs, signed, -signed, diag(rows)),
    c("=", rep("<=", 2L * nrow(signed) + rows)),
    c(0, rep(penalty, 2L * nrow(signed)), one_norm_costs(toy, balance))
  )$objval
}

test_that("both solvers reach the optimum on wide, tall and tied tables", {
  skip_without_package("lpSolve")
  tied <- toy_table(80L, 6L)
  tied$x <- round(tied$x[, c(1:6, 1:2)] / 1.5)
  for (toy in list(toy_table(25L, 200L), toy_table(150L, 4L), tied)) {
    for (penalty in c(1e3, 2, 0.01)) for (balance in c(0.5, 0.2)) {
      best <- dual_optimum(toy, penalty, balance)
      for (solver in c("native", "lpSolve")) {
        base <- base_svm_l1(penalty, "none", FALSE, solver, balance)
        model <- fit_base(base, toy$x, new_targets(toy$label, toy$weights))
        expect_equal(one_norm_objective(model, toy, penalty, balance), best, tolerance = 1e-7)
        expect_lt(abs(model$gap), 1e-7)
      }
    }
  }
})

test_that("a path of penalties reaches the optima of separate fits, on every SIMD path", {
  toy <- toy_table(60L, 300L)
  sample <- new_targets(toy$label, toy$weights)
  penalties <- c(1e-3, 5, 1e-6, 0.5)
  bases <- lapply(penalties, base_svm_l1, "none", FALSE)
  apart <- Map(one_norm_objective, lapply(bases, fit_base, toy$x, sample), list(toy), penalties)
  for (simd in cpp_simd_paths()) {
    withr::local_options(multinst.simd = simd)
    together <- Map(one_norm_objective, fit_bases(bases, toy$x, sample), list(toy), penalties)
    expect_equal(unlist(together) / unlist(apart), rep(1, 4L), tolerance = 1e-7)
  }
})

test_that("nearly constant columns are solved as well as any", {
  toy <- toy_table(40L, 120L)
  sample <- new_targets(toy$label, toy$weights)
  flat <- toy
  flat$x <- 1 + toy$x * 2^-20
  plain <- fit_base(base_svm_l1(1, "none", FALSE), toy$x, sample)
  model <- expect_silent(fit_base(base_svm_l1(2^-20, "none", FALSE), flat$x, sample))
  expect_equal(one_norm_objective(model, flat, 2^-20), one_norm_objective(plain, toy, 1))
})

test_that("an answer that is not optimal fails its check, and the fit records that", {
  skip_without_package("lpSolve")
  solve <- solve_one_norm_lp
  namespace <- asNamespace("multinst")
  unlockBinding("solve_one_norm_lp", namespace)
  withr::defer(assign("solve_one_norm_lp", solve, namespace))
  namespace$solve_one_norm_lp <- function(x, signs, costs, penalty) {
    solve(x, signs, costs, 3 * penalty)
  }
  learner <- mi_simple(base_svm_l1(calibrate = FALSE, solver = "lpSolve"))
  expect_warning(
    fit <- fit_bags(label ~ bag, musk1, learner), "duality gap",
    class = "multinst_warning_convergence"
  )
  expect_match(fit$warnings, "duality gap")
  expect_gt(fit$trained$model$base$gap, 0.01)
})

test_that("a high penalty leaves no weight at all, and MILES keeps only the prototypes in use", {
  toy <- toy_table(200L, 5L, 3L)
  model <- fit_base(base_svm_l1(1e4), toy$x, new_targets(factor(toy$label == "a")))
  expect_length(used_columns(model, 5L), 0L)
  fit <- seeded_fit(mi_miles(base_svm_l1(2)), musk1)
  expect_identical(nrow(fit$trained$model$map$prototypes), sum(coef(fit)[-1L] != 0))
  expect_lt(nrow(fit$trained$model$map$prototypes), 60L)
})

test_that("balance = NULL gives both classes the same weight", {
  toy <- toy_table(90L, 4L, 3L)
  sample <- new_targets(factor(toy$label == "c"))
  margins <- lapply(list(NULL, 2 / 3), function(balance) {
    base_margin(fit_base(base_svm_l1(balance = balance), toy$x, sample), toy$x)
  })
  expect_equal(margins[[1L]], margins[[2L]])
})

test_that("an uneven balance needs to know the positive class", {
  data <- transform(easy_bags(), label = ifelse(label == "1", "active", "inactive"))
  expect_error(fit_bags(label ~ bag, data, mi_simple(base_svm_l1(balance = 0.7))), "positive = ")
})
