# Logistic regression, SimpleLogistic, naive Bayes and MILR against WEKA, and MILR against CRAN's
# milr. --peer=weka (the default) or --peer=milr.
source("bench/harness.R")
settings <- bench_options(peer = "weka")

# On separable data a tiny penalty leaves the answer to where the optimiser stops, so the cases
# named "_1" have a penalty of 1. Under MIWrapper, WEKA's SimpleLogistic splits bags between its
# inner folds, so the case "_30" fixes the rounds.
bases <- list(
  logistic = list(base_logistic(penalty = 1e-8), "@functions.Logistic"),
  logistic_1 = list(base_logistic(penalty = 1), "@functions.Logistic -- -R 1"),
  boosted = list(base_simple_logistic(), "@functions.SimpleLogistic"),
  boosted_30 = list(base_simple_logistic(30), "@functions.SimpleLogistic -- -I 30"),
  bayes = list(base_naive_bayes(), "@bayes.NaiveBayes")
)
wrapped <- function(prefix, wrapper, scheme) {
  cases <- lapply(bases, function(base) {
    list(learner = wrapper(base[[1L]]), peer = paste(scheme, base[[2L]]))
  })
  stats::setNames(cases, paste0(prefix, "_", names(bases)))
}
milr_case <- function(pool, penalty) {
  rule <- match(pool, c("noisy_or", "arithmetic", "geometric")) - 1L
  list(learner = mi_logistic(pool, penalty), peer = paste("@mi.MILR -A", rule, "-R", penalty))
}
weka_cases <- c(
  wrapped("simple", mi_simple, "@mi.SimpleMI -M 1 -W"),
  wrapped("wrapper", mi_wrapper, "@mi.MIWrapper -P 1 -A 3 -W"),
  list(
    noisy_or = milr_case("noisy_or", 1e-6), noisy_or_1 = milr_case("noisy_or", 1),
    arithmetic = milr_case("arithmetic", 1e-6), arithmetic_1 = milr_case("arithmetic", 1),
    geometric = milr_case("geometric", 1e-6), geometric_1 = milr_case("geometric", 1)
  )
)

milr_cases <- list(noisy_or = list(learner = mi_logistic(penalty = 1e-6), peer = milr_noisy_or))

print_ratios(side_by_side(if (settings$peer == "milr") milr_cases else weka_cases, settings))
