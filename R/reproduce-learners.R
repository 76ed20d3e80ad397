#' The papers' learners
#'
#' The learners that [reproduce_foulds()] and [reproduce_zafra()] run, with the papers' settings.
#' Print one to see them, or pass some to [benchmark_learners()] beside your own.
#'
#' Where a paper is silent, the setting is the default of WEKA, which both used. Foulds and Frank's
#' SVM cells are tuned by the first, 2-fold stage of their search, and their SMO has calibrated
#' outputs: the text says otherwise or nothing, but WEKA gives the printed figures only that way.
#' These settings are for reproduction. For new data, each learner's own defaults are better.
#'
#' @param study String: `"foulds"` or `"zafra"`.
#' @return A named list of bag learners. Those of Zafra et al. are without feature selection.
#' @references `r reference("foulds2008", "zafra2010")`
#' @family studies
#' @examples
#' names(published_learners("zafra"))
#' published_learners("foulds")$miles_c45
#' @export
published_learners <- function(study) {
  switch(check_choice(study, c("foulds", "zafra")),
    foulds = c(foulds_wrapped_learners(), foulds_other_learners()),
    zafra = zafra_learners()
  )
}

# The learners, without this package's calibration and robust preprocessing.
as_published <- function(...) lapply(list(...), set_params, list(calibrate = FALSE, robust = FALSE))

# base_svm(), mi_smo() or mi_svm() with the defaults of WEKA's SMO.
weka_svm <- function(learner, kernel, calibrate = FALSE, ...) {
  learner(
    kernel, cost = 1, scale = "range", calibrate = calibrate, gamma = if (kernel == "rbf") 0.01,
    tolerance = 2e-3, ...
  )
}

foulds_bases <- function() {
  list(
    svm1norm = base_svm_l1(scale = "none", calibrate = FALSE),
    c45 = base_c45(min_gap = 1e-5),
    logistic = base_logistic(penalty = 1e-8),
    smo_linear = weka_svm(base_svm, "linear", calibrate = "training"),
    smo_rbf = weka_svm(base_svm, "rbf", calibrate = "training"),
    adaboost_stump = base_adaboost(base_stump(), rounds = 100),
    random_forest = base_forest(trees = 100),
    adaboost_c45 = base_adaboost(base_c45(min_gap = 1e-5), rounds = 10),
    bagging_c45 = base_bagging(base_c45(min_gap = 1e-5), members = 10)
  )
}

foulds_miles <- function(base) {
  mi_miles(base, sigma = sqrt(8e5), scale = "none", prototypes = Inf, calibrate = FALSE)
}

# The last candidate wins a tie, so each grid ascends.
foulds_tuned <- function(learner) {
  grid <- switch(learner$params$base$name,
    base_svm = list(cost = 10^(-2:3)),
    base_svm_l1 = list(penalty = 10^(-6:-1))
  )
  if (is.null(grid)) learner else mi_tuned(learner, grid, search = "paper_first_stage")
}

# Each wrapper over each base learner, named as in "miles_c45".
foulds_wrapped_learners <- function() {
  wrappers <- list(
    miles = foulds_miles,
    miwrapper = function(base) mi_wrapper(base, pool = "mean", calibrate = FALSE),
    simplemi = function(base) mi_simple(base, summary = "mean", calibrate = FALSE)
  )
  bases <- foulds_bases()
  learners <- lapply(wrappers, function(wrap) lapply(lapply(bases, wrap), foulds_tuned))
  names <- paste(rep(names(wrappers), each = length(bases)), names(bases), sep = "_")
  stats::setNames(unlist(learners, recursive = FALSE), names)
}

# WEKA's ball ignores AdaBoost's weights, so the paper's boosted ball was in effect a single one.
foulds_other_learners <- function() {
  as_published(
    other_citation_knn = mi_citation_knn(references = 1, citers = 1, scale = "weka"),
    other_emdd = mi_emdd(penalty = 0),
    other_milr = mi_logistic("noisy_or", penalty = 1e-6),
    other_adaboost_optimal_ball = mi_ball(rounds = 1),
    other_miboost_reptree = mi_boost(base_reptree(depth = 3, prune = FALSE), rounds = 10),
    other_mismo = weka_svm(mi_smo, "linear", normalise = FALSE),
    other_mi_svm = weka_svm(mi_svm, "linear")
  )
}

# The methods that Foulds and Frank leave for future work, and MInD, at this package's settings.
foulds_future_learners <- function() {
  as_published(tlc = mi_tlc(), cce = mi_cce(), bartmip = mi_bartmip(), mind = mi_dissimilarity())
}

zafra_learners <- function() {
  part <- base_part(min_gap = 1e-5)
  as_published(
    citation_knn = mi_citation_knn(references = 1, citers = 1, scale = "weka"),
    mdd = mi_mdd(penalty = 0),
    miboost_reptree = mi_boost(base_reptree(prune = TRUE, by_group = FALSE), rounds = 10),
    miboost_stump = mi_boost(base_stump(), rounds = 10),
    midd = mi_dd(penalty = 0),
    emdd = mi_emdd(penalty = 0),
    milr = mi_logistic("noisy_or", penalty = 1e-6),
    optimal_ball = mi_ball(rounds = 1),
    mismo_rbf = weka_svm(mi_smo, "rbf", normalise = FALSE),
    mismo_polynomial = weka_svm(mi_smo, "linear", normalise = FALSE),
    miwrapper_adaboost_part = mi_wrapper(base_adaboost(part, rounds = 10), pool = "mean"),
    miwrapper_bagging_part = mi_wrapper(base_bagging(part, members = 10), pool = "mean"),
    miwrapper_part = mi_wrapper(part, pool = "mean"),
    miwrapper_smo = mi_wrapper(weka_svm(base_svm, "linear"), pool = "mean"),
    miwrapper_naive_bayes = mi_wrapper(base_naive_bayes(), pool = "mean"),
    simplemi_adaboost_part = mi_simple(base_adaboost(part, rounds = 10), summary = "mean"),
    simplemi_part = mi_simple(part, summary = "mean")
  )
}
