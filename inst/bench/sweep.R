# Every learner at its default settings, on shapes of data that nothing was tuned to. --parts:
#   own      seconds to fit and predict, the gain from a second thread, growth at ten times the bags
#   weka     each learner that WEKA has, beside it
#   calls    the ways to call one learner, and one prediction beside that of lm()
source(system.file("bench", "harness.R", package = "multinst", mustWork = TRUE))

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
settings <- bench_options(
  sets = names(shapes), parts = c("own", "weka", "calls"), folds = 10, cap = 5
)
make <- function(shape, times = 1) withr::with_seed(1L, shapes[[shape]](times))

bases <- list(
  stumps = list(base_adaboost(), "@meta.AdaBoostM1 -- -I 100"),
  c45 = list(base_c45(), "@trees.J48"),
  part = list(base_part(), "@rules.PART"),
  forest = list(base_forest(), "@trees.RandomForest -- -I 100"),
  svm = list(base_svm(), "@functions.SMO -- -N 1 -M -V 5"),
  logistic = list(base_logistic(), "@functions.Logistic"),
  simple_logistic = list(base_simple_logistic(), "@functions.SimpleLogistic"),
  bayes = list(base_naive_bayes(), "@bayes.NaiveBayes"),
  rbf = list(base_svm("rbf")), svm_l1 = list(base_svm_l1()), ridge = list(base_ridge())
)
wrapped <- function(name, wrapper, scheme = NULL) {
  stats::setNames(nm = paste0(name, "_", names(bases)), lapply(bases, function(base) {
    has_peer <- length(base) == 2L && !is.null(scheme)
    list(learner = wrapper(base[[1L]]), peer = if (has_peer) paste(scheme, "-W", base[[2L]]))
  }))
}
case <- function(learner, peer = NULL) list(learner = learner, peer = peer)
cases <- chosen(names = settings$learners, c(
  wrapped("simple", mi_simple, "@mi.SimpleMI"), wrapped("wrapper", mi_wrapper, "@mi.MIWrapper"),
  wrapped("miles", mi_miles),
  list(
    citation = case(mi_citation_knn(), "@mi.CitationKNN"), dd = case(mi_dd(), "@mi.MIDD"),
    mdd = case(mi_mdd(), "@mi.MDD"), emdd = case(mi_emdd(), "@mi.MIEMDD"),
    milr = case(mi_logistic(), "@mi.MILR"), ball = case(mi_ball(), "@mi.MIOptimalBall"),
    smo = case(mi_smo(), "@mi.MISMO"), misvm = case(mi_svm(), "@mi.MISVM"),
    boost = case(mi_boost(), "@mi.MIBoost -W @trees.REPTree -- -P -L 3"),
    tlc = case(mi_tlc()), cce = case(mi_cce()), bartmip = case(mi_bartmip()),
    mind = case(mi_dissimilarity()), bag_forest = case(mi_forest()), auto = case(mi_auto()),
    selected = case(mi_selected(mi_simple()))
  )
))

seconds <- function(f, threads, at_least = 0.01) {
  withr::local_options(multinst.threads = threads)
  # A time limit reaches compiled code as an interrupt.
  setTimeLimit(elapsed = 4 * settings$cap, transient = TRUE)
  on.exit(setTimeLimit())
  tryCatch(time_call(f, at_least)[["elapsed"]], interrupt = function(condition) Inf)
}

own_part <- function() {
  table <- do.call(rbind, lapply(settings$sets, function(shape) {
    small <- make(shape)
    large <- make(shape, 10)
    do.call(rbind, lapply(names(cases), function(name) {
      fit <- NULL
      fit_to <- function(data) {
        function() fit <<- suppressWarnings(fit_bags(label ~ bag, data, cases[[name]]$learner))
      }
      row <- data.frame(shape, learner = name, fit = seconds(fit_to(small), 2L))
      row$predict <- seconds(function() predict(fit, small), 2L)
      row$fit_10_times <- seconds(fit_to(large), 2L)
      row$growth <- row$fit_10_times / row$fit
      worth_it <- row$fit_10_times > 0.5 && row$fit_10_times < settings$cap
      row$thread_gain <- if (worth_it) seconds(fit_to(large), 1L) / row$fit_10_times else NA
      row
    }))
  }))
  print(format(table[order(-table$fit_10_times), ], digits = 2L), row.names = FALSE)
}

weka_part <- function() {
  print_ratios(side_by_side(Filter(function(case) !is.null(case$peer), cases), settings, make))
}

calls_part <- function() {
  milliseconds <- function(...) 1000 * vapply(list(...), function(f) time_call(f)[["elapsed"]], 0)
  print(signif(digits = 3L, sapply(stats::setNames(nm = settings$sets), function(shape) {
    data <- make(shape)
    long <- unnest_bags(data)
    nested <- fit_bags(label ~ bag, data, mi_miles())
    flat <- fit_bags(mi(label, id) ~ ., long, mi_miles())
    features <- long[colnames(data$bag[[1L]])]
    linear <- stats::lm(y ~ ., cbind(features, y = stats::rnorm(nrow(long))))
    one <- list(bag = data[1L, ], rows = long[long$id == data$id[1L], ], row = features[1L, ])
    tuned <- mi_tuned(mi_miles(), list(rounds = c(10, 30, 100)))
    milliseconds(
      fit = function() fit_bags(label ~ bag, data, mi_miles()),
      fit_long = function() fit_bags(mi(label, id) ~ ., long, mi_miles()),
      resample = function() resample_bags(label ~ bag, data, mi_miles()),
      tune = function() fit_bags(label ~ bag, data, tuned),
      key_instances = function() key_instances(nested, data),
      predict_all = function() predict(nested, data),
      predict_one = function() predict(nested, one$bag),
      predict_one_long = function() predict(flat, one$rows),
      predict_lm = function() suppressWarnings(predict(linear, one$row))
    )
  })))
}

options(width = 160L)
for (part in settings$parts) match.fun(paste0(part, "_part"))()
