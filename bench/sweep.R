# Every learner and every way to call one, on data of many shapes and two sizes. --parts:
#   peers      a fold of resample_bags(), beside each of --peers that is installed
#   own        fit_bags() and predict(): time, growth, memory and the gain from a second thread
#   functions  miles_embed(), bag_dist() and relieff_mi(), beside R and the processor's peak rate
#   calls      the ways to call one learner, and one prediction beside that of lm()
# --sets takes shapes, their large forms ("wide_10") and benchmark sets. With --folder, each part's
# table for a set is saved there, and a later run goes on from those.
source("bench/harness.R")
source(bench_file("sweep-cases.R"))

settings <- bench_options(
  sets = c(names(shapes), paste0(names(shapes), "_10"), benchmark_sets),
  parts = c("peers", "own", "functions", "calls"), peers = c("weka", peer_packages),
  folds = 10, cap = 1, folder = "", seed = 1
)
cases <- chosen(sweep_cases, settings$learners)
small_shapes <- intersect(settings$sets, names(shapes))
make <- function(set) sweep_data(set, settings$seed)

for_sets <- function(part, sets, f) {
  do.call(rbind, lapply(sets, function(set) {
    saved_table(settings$folder, c(part, set), function() f(set))
  }))
}

show <- function(table) print(format(table, digits = 2L), row.names = FALSE)

against_peers <- function(set, present) {
  data <- make(set)
  wanted <- Map(cases, names(cases), f = function(case, name) {
    # These know only two classes; WEKA's AdaBoost gives up on many after one round.
    two_only <- c("mildsvm", "milr", if (endsWith(name, "stumps")) "weka")
    unfit <- if (nlevels(data$label) > 2L) two_only
    case$peer <- case$peer[sub("_.*", "", names(case$peer)) %in% setdiff(present, unfit)]
    case
  })
  wanted <- Filter(function(case) length(case$peer) > 0L, wanted)
  # One fold is enough to time a slow case.
  folds <- ifelse(vapply(wanted, is_quick, NA, data), settings$folds, 1)
  do.call(rbind, lapply(unique(folds), function(count) {
    own <- utils::modifyList(settings, list(sets = set, learners = character(), folds = count))
    side_by_side(wanted[folds == count], own, function(set) data)
  }))
}

# Whether a fit takes under a tenth of a second. A time limit reaches compiled code as an interrupt.
is_quick <- function(case, data) {
  setTimeLimit(elapsed = 0.1, transient = TRUE)
  on.exit(setTimeLimit())
  tryCatch(
    is.list(suppressWarnings(fit_bags(label ~ bag, data, as_peers_do(case$learner)))),
    interrupt = function(condition) FALSE, error = function(condition) FALSE
  )
}

peers_part <- function() {
  present <- Filter(function(peer) {
    if (peer == "weka") has_weka() else nzchar(system.file(package = peer))
  }, settings$peers)
  cat("Peers:", toString(present), "\nBLAS:", extSoftVersion()[["BLAS"]], "\n")
  table <- for_sets("peers", settings$sets, function(set) against_peers(set, present))
  table <- table[order(table$ratio), c("set", "learner", "against", "ours", "peer", "ratio")]
  fastest <- table[!duplicated(table[c("set", "learner")]), ]
  for (kind in c("shapes", "benchmark sets")) {
    part <- fastest[fastest$set %in% benchmark_sets == (kind != "shapes"), ]
    if (nrow(part) == 0L) next
    cat("\n== On the", kind, "against each case's fastest peer. Under 2:\n")
    print_ratios(part, part$ratio < 2 & !is.na(part$ratio))
  }
}

# Seconds of one call on each number of threads, and the megabytes that it adds to the process.
measure <- function(f, release_memory) {
  invisible(gc())
  release_memory()
  writeLines("5", "/proc/self/clear_refs")
  before <- peak_memory()
  on_threads <- function(threads) {
    withr::with_options(list(multinst.threads = threads), time_call(f, 0.01)[["elapsed"]])
  }
  seconds <- on_threads(2L)
  megabytes <- (peak_memory() - before) / 1e6
  one_thread <- if (seconds > 0.5) on_threads(1L) else NA
  data.frame(seconds, megabytes, one_thread, thread_gain = one_thread / seconds)
}

# f(data) gives named functions, which are measured on a shape and on ten times its bags.
at_two_sizes <- function(part, f) {
  # The allocator keeps what earlier calls have freed, and reusing it would not show. Linux only.
  release <- Rcpp::cppFunction("void trim() { malloc_trim(0); }", includes = "#include <malloc.h>")
  for_sets(part, small_shapes, function(shape) {
    calls <- lapply(lapply(c(shape, paste0(shape, "_10")), make), f)
    small <- vapply(calls[[1L]], function(call) time_call(call, 0.01)[["elapsed"]], 0)
    large <- do.call(rbind, lapply(calls[[2L]], measure, release))
    cbind(shape, case = names(small), small, large, growth = large$seconds / small)
  })
}

own_part <- function() {
  table <- at_two_sizes("own", function(data) {
    do.call(c, lapply(cases, function(case) {
      fit <- NULL
      list(
        fit = function() fit <<- suppressWarnings(fit_bags(label ~ bag, data, case$learner)),
        predict = function() predict(fit, data)
      )
    }))
  })
  show(table[order(-table$seconds), ])
}

functions_part <- function() {
  peak <- peak_rate()
  print_ratios(for_sets("distances", settings$sets, function(set) {
    data <- make(set)
    x <- instances_of(data)
    squares <- function() t(nearest_squares(x, unclass(data$bag)))
    table <- rbind(
      time_pair("miles_embed", function() miles_embed(data, sigma = 1), function() exp(-squares())),
      time_pair(
        "bag_dist", function() bag_dist(data, method = "average"),
        function() stats::as.dist(average_hausdorff(unclass(data$bag)))
      )
    )
    # Of the terms that a plain loop over all pairs of instances has; symmetry spares us half.
    cbind(set, table, share_of_one_core = nrow(x)^2 * ncol(x) / table$ours / peak)
  }))
  show(at_two_sizes("functions", function(data) {
    list(
      miles_embed = function() miles_embed(data), bag_dist = function() bag_dist(data),
      relieff_mi = function() relieff_mi(label ~ bag, data)
    )
  }))
}

calls_part <- function() {
  # A slow call is timed only once, so it must not be the one that attaches caret.
  suppressPackageStartupMessages(library(caret))
  cat("Milliseconds, for mi_miles():\n")
  show(for_sets("calls", setdiff(settings$sets, benchmark_sets), function(set) {
    data <- make(set)
    long <- unnest_bags(data)
    nested <- fit_bags(label ~ bag, data, mi_miles())
    flat <- fit_bags(mi(label, id) ~ ., long, mi_miles())
    features <- long[seq_len(min(nrow(long), 100L)), colnames(data$bag[[1L]])]
    linear <- stats::lm(y ~ ., cbind(features, y = stats::rnorm(nrow(features))))
    one <- list(bag = data[1L, ], rows = long[long$id == data$id[1L], ], row = features[1L, ])
    five_folds <- resample_control("cv", 5L)
    rounds <- data.frame(rounds = c(10, 30, 100))
    calls <- list(
      fit = function() fit_bags(label ~ bag, data, mi_miles()),
      fit_long = function() fit_bags(mi(label, id) ~ ., long, mi_miles()),
      resample = function() resample_bags(label ~ bag, data, mi_miles(), five_folds),
      tune = function() fit_bags(label ~ bag, data, mi_tuned(mi_miles(), rounds, five_folds)),
      caret = function() {
        caret::train(
          data["bag"], data$label, as_caret(mi_miles()), tuneGrid = rounds,
          trControl = caret::trainControl("cv", 5L)
        )
      },
      key_instances = function() key_instances(nested, data),
      predict_all = function() predict(nested, data),
      predict_one = function() predict(nested, one$bag),
      predict_one_long = function() predict(flat, one$rows),
      predict_lm = function() suppressWarnings(predict(linear, one$row))
    )
    cbind(set, as.data.frame(lapply(calls, function(f) 1000 * time_call(f, 0.1)[["elapsed"]])))
  }))
}

options(width = 160L)
for (part in settings$parts) match.fun(paste0(part, "_part"))()
