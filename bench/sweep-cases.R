# What sweep.R runs: shapes of data that no benchmark set has, and every learner with its peers.

change_bags <- function(data, f) transform(data, bag = bags(lapply(data$bag, f)))
shapes <- list(
  tiny_bags = function(times) simulate_bags(300 * times, c(1, 3), 20),
  huge_bags = function(times) simulate_bags(12 * times, 300, 20),
  uneven = function(times) {
    change_bags(simulate_bags(40 * times, 600, 20), function(x) {
      x[seq_len(min(600, ceiling(stats::rlnorm(1L, 1.5, 2)))), , drop = FALSE]
    })
  },
  three_features = function(times) simulate_bags(60 * times, 20, 3, 2),
  wide = function(times) simulate_bags(20 * times, 5, 5000),
  ties = function(times) change_bags(simulate_bags(60 * times, 20, 12), function(x) (x > 1) + 0),
  many_classes = function(times) simulate_bags(72 * times, 8, 20, 6, classes = 12)
)

# A benchmark set, a shape, or a shape with ten times the bags, such as "wide_10".
sweep_data <- function(set, seed = 1L) {
  shape <- shapes[[sub("_10$", "", set)]]
  if (is.null(shape)) return(benchmark_data(set))
  withr::with_seed(seed, shape(if (endsWith(set, "_10")) 10 else 1))
}

# Each base learner at its defaults, with WEKA's scheme for the same job and the learners of peers.R
# that do it. A peer's name starts with its package's. Where our default is to choose a setting that
# the peer fixes, the case has the peer's value, and a case "_chosen" has the default and no peer.
bases <- list(
  stumps = list(
    base_adaboost(), weka = "@meta.AdaBoostM1 -I 100",
    xgboost_exact = xgboost_stumps("exact"), xgboost_hist = xgboost_stumps("hist")
  ),
  c45 = list(base_c45(), weka = "@trees.J48"),
  part = list(base_part(), weka = "@rules.PART"),
  reptree = list(base_reptree(), weka = "@trees.REPTree"),
  bagging = list(base_bagging(base_c45()), weka = "@meta.Bagging -W @trees.J48"),
  forest = list(base_forest(), weka = "@trees.RandomForest -I 100", ranger = ranger_forest),
  svm = list(
    base_svm(), weka = "@functions.SMO -N 1 -M -V 5",
    e1071 = e1071_svm("linear", probability = TRUE)
  ),
  rbf = list(base_svm("rbf"), e1071 = e1071_svm("radial", probability = TRUE)),
  svm_l1 = list(base_svm_l1()),
  logistic = list(base_logistic(penalty = 1e-8), weka = "@functions.Logistic"),
  logistic_chosen = list(base_logistic()),
  simple_logistic = list(base_simple_logistic(), weka = "@functions.SimpleLogistic"),
  bayes = list(base_naive_bayes(), weka = "@bayes.NaiveBayes"),
  ridge = list(base_ridge())
)

new_case <- function(learner, ...) list(learner = learner, peer = list(...), share = TRUE)

# `in_weka(scheme)` and `in_r(learn)` do for a peer what `wrapper` does for a base learner.
wrapped_cases <- function(name, wrapper, in_weka, in_r) {
  cases <- lapply(bases, function(base) {
    peers <- lapply(base[-1L], function(peer) if (is.function(peer)) in_r(peer) else in_weka(peer))
    if (base[[1L]]$name == "base_svm_l1") {
      peers$lpSolve <- own_learner(as_peers_do(wrapper(base_svm_l1(solver = "lpSolve"))))
    }
    do.call(new_case, c(list(wrapper(base[[1L]])), peers))
  })
  stats::setNames(cases, paste0(name, "_", names(bases)))
}

nested_in <- function(outer) function(scheme) paste(outer, "-W", sub(" ", " -- ", scheme))
by_svm <- function(tables, ...) over_tables(tables, e1071_svm("radial", ...))

sweep_cases <- c(
  wrapped_cases("simple", mi_simple, nested_in("@mi.SimpleMI"), function(learn) {
    over_tables(mean_tables, learn)
  }),
  wrapped_cases("wrapper", mi_wrapper, nested_in("@mi.MIWrapper"), over_instances),
  wrapped_cases(
    "miles", mi_miles, function(scheme) weka_over(miles_tables, scheme),
    function(learn) over_tables(miles_tables, learn)
  ),
  list(
    citation = new_case(mi_citation_knn(1, 1, scale = "weka"), weka = "@mi.CitationKNN"),
    citation_chosen = new_case(mi_citation_knn()),
    dd = new_case(mi_dd(penalty = 0), weka = "@mi.MIDD"),
    mdd = new_case(mi_mdd(penalty = 0), weka = "@mi.MDD"),
    emdd = new_case(mi_emdd(penalty = 0), weka = "@mi.MIEMDD"),
    milr = new_case(mi_logistic(penalty = 1e-6), weka = "@mi.MILR", milr = milr_noisy_or),
    milr_chosen = new_case(mi_logistic()),
    ball = new_case(mi_ball(), weka = "@mi.MIOptimalBall"),
    boost = new_case(mi_boost(), weka = "@mi.MIBoost -W @trees.REPTree -- -P -L 3"),
    # WEKA's and mildsvm's SVMs on bags give no probabilities.
    smo = new_case(
      mi_smo(calibrate = FALSE), weka = "@mi.MISMO -N 1 -K @mi.supportVector.MIRBFKernel"
    ),
    misvm = new_case(mi_svm(calibrate = FALSE), weka = "@mi.MISVM -N 1"),
    misvm_bag = new_case(
      mi_svm(formulation = "bag", calibrate = FALSE), mildsvm = mildsvm_misvm("linear")
    ),
    cce = new_case(mi_cce(), e1071 = by_svm(cce_tables)),
    bartmip = new_case(mi_bartmip(), e1071 = by_svm(bartmip_tables, probability = TRUE, cost = 10)),
    mind = new_case(mi_dissimilarity(), e1071 = by_svm(mind_tables)),
    tlc = new_case(mi_tlc()),
    bag_forest = new_case(mi_forest()),
    selected = new_case(mi_selected(mi_simple())),
    auto = new_case(mi_auto())
  )
)
