# What the benchmark scripts share. README.md shows the use.

library(multinst)
source(system.file("bench", "weka.R", package = "multinst", mustWork = TRUE), local = TRUE)

benchmark_sets <- c(
  "musk1", "musk2", "muta_atoms", "muta_bonds", "muta_chains", "suramin", "thioredoxin",
  "eastwest", "westeast", "elephant", "fox", "tiger"
)
sets_over_20_bags <- setdiff(benchmark_sets, c("suramin", "eastwest", "westeast"))
sets_of_100_bags <- setdiff(sets_over_20_bags, "musk1")

# A script's settings: these defaults and its own, overridden by --name=value,value on the command
# line. `threads` sets the package's option.
bench_options <- function(..., args = commandArgs(trailingOnly = TRUE)) {
  common <- list(sets = sets_of_100_bags, learners = character(), folds = 3, cap = 120, threads = 0)
  settings <- utils::modifyList(common, list(...))
  for (arg in args) {
    name <- sub("^--([^=]+)=.*", "\\1", arg)
    if (name == arg || !name %in% names(settings)) {
      defaults <- paste0("  --", names(settings), "=", lapply(settings, paste, collapse = ","))
      stop(paste(c("The options and their defaults are:", defaults), collapse = "\n"))
    }
    value <- strsplit(sub("^[^=]+=", "", arg), ",", fixed = TRUE)[[1L]]
    settings[[name]] <- as.vector(value, mode(settings[[name]]))
  }
  if (settings$threads > 0) options(multinst.threads = settings$threads)
  settings
}

# The elements of a named list that --learners asks for; all, if it is empty.
chosen <- function(cases, names) {
  if (!all(names %in% names(cases))) stop("Choose from ", toString(names(cases)), ".")
  if (length(names) == 0L) cases else cases[names]
}

# The first `count` splits of WEKA's repeated 10-fold cross-validation.
bench_splits <- function(data, count = 10) {
  weka_folds(data$label, 10L, ceiling(count / 10))[seq_len(count)]
}

# Mean elapsed and CPU seconds of f(), over as many calls as fill `at_least` seconds. The first two
# calls are a warm-up, unless they are slow.
time_call <- function(f, at_least = 0.25) {
  measure <- function(calls) {
    start <- proc.time()
    for (i in seq_len(calls)) f()
    used <- proc.time() - start
    c(elapsed = used[["elapsed"]], cpu = sum(used[c("user.self", "sys.self")])) / calls
  }
  first <- measure(1L)
  if (first[["elapsed"]] > 4 * at_least) return(first)
  # R compiles a function on its second call.
  second <- measure(1L)
  measure(ceiling(at_least / max(min(first[["elapsed"]], second[["elapsed"]]), 1e-3)))
}

# Our side, in the shape of a result of weka_run(). Every split is charged an equal part of the
# whole call of resample_bags(), so checks, metrics and shared work all count. `...` goes to it.
run_ours <- function(learner, data, splits, share = FALSE, ...) {
  control <- resample_control(
    index = lapply(splits, `[[`, "train"), index_out = lapply(splits, `[[`, "test"), share = share
  )
  result <- NULL
  used <- time_call(function() {
    set.seed(1L)
    result <<- resample_bags(label ~ bag, data, learner, control, ...)
  })
  columns <- if (is.factor(data$label)) paste0(".pred_", levels(data$label)) else ".pred"
  fold <- paste(result$pred$repetition, result$pred$fold)
  prob <- Map(
    function(held_out, split) as.matrix(held_out[match(split$test, held_out$row), columns]),
    split(result$pred, factor(fold, unique(fold))), splits
  )
  times <- as.data.frame(as.list(used / length(splits)))[rep(1L, length(splits)), ]
  list(prob = unname(prob), times = times, capped = FALSE)
}

# A peer written in R, in the same shape. peer(train, test) gets two sets of rows of `data` and
# returns a matrix of probabilities or a factor. No split starts after `cap` seconds.
run_peer <- function(peer, data, splits, cap = 120) {
  result <- list(prob = list(), times = NULL, capped = FALSE, cap = cap)
  for (split in splits) {
    result$capped <- sum(result$times$elapsed) > cap
    if (result$capped) break
    train <- data[split$train, ]
    test <- data[split$test, ]
    answer <- NULL
    used <- time_call(function() answer <<- peer(train, test), at_least = 0.1)
    if (is.factor(answer)) answer <- outer(as.character(answer), levels(data$label), "==") + 0
    result$prob <- c(result$prob, list(answer))
    result$times <- rbind(result$times, as.data.frame(as.list(used)))
  }
  result
}

# One row that compares two results on the splits that both finished. Times are seconds per split.
# If the peer finished none within its cap, the cap stands in, and `ratio` is a lower bound.
compare_runs <- function(ours, peer, label, splits) {
  done <- seq_along(peer$prob)
  row <- data.frame(
    splits = length(done), ours = mean(ours$times$elapsed), peer = NA_real_, ratio = NA_real_,
    cpu_ratio = NA_real_, agreement = NA_real_, max_gap = NA_real_, accuracy = NA_real_,
    peer_accuracy = NA_real_, note = c(peer$error, if (peer$capped) "capped", "")[1L]
  )
  if (length(done) > 0L) {
    prob <- lapply(list(ours, peer), function(side) do.call(rbind, side$prob[done]))
    # A tied vote goes to the first class, whatever rounding error did to the probabilities.
    class <- lapply(prob, function(p) max.col(round(p, 14L), "first"))
    truth <- as.integer(label[unlist(lapply(splits[done], `[[`, "test"))])
    row$peer <- mean(peer$times$elapsed)
    row$cpu_ratio <- mean(peer$times$cpu) / mean(ours$times$cpu)
    row$agreement <- mean(class[[1L]] == class[[2L]])
    row$max_gap <- max(abs(prob[[1L]] - prob[[2L]]))
    row[c("accuracy", "peer_accuracy")] <- lapply(class, function(x) mean(x == truth))
  } else if (peer$capped) {
    row$peer <- peer$cap
  }
  row$ratio <- row$peer / row$ours
  row
}

# Runs us and the peers on the same splits, and returns a row for each set and case. A case is
# list(learner, peer), where `peer` is a WEKA scheme or a function for run_peer(); it may add
# `peer_data`, a function that changes the data for the peer alone, and `share`.
side_by_side <- function(cases, settings = bench_options(), load = benchmark_data) {
  cases <- chosen(cases, settings$learners)
  do.call(rbind, lapply(settings$sets, function(set) {
    data <- load(set)
    splits <- bench_splits(data, settings$folds)
    peers <- run_peers(cases, data, splits, settings$cap)
    do.call(rbind, lapply(names(cases), function(name) {
      case <- cases[[name]]
      ours <- run_ours(
        case$learner, data, splits, isTRUE(case$share),
        positive = if (nlevels(data$label) == 2L) levels(data$label)[2L]
      )
      row <- cbind(set = set, learner = name, compare_runs(ours, peers[[name]], data$label, splits))
      message(set, ", ", name, ": ", signif(row$ratio, 3L), " times as fast")
      row
    }))
  }))
}

# The schemes that take the data as it is share one JVM.
run_peers <- function(cases, data, splits, cap) {
  plain <- Filter(function(case) is.character(case[["peer"]]) && is.null(case$peer_data), cases)
  schemes <- vapply(plain, `[[`, "", "peer")
  results <- if (length(schemes) > 0L) weka_run(schemes, data, splits, cap)
  others <- lapply(cases[setdiff(names(cases), names(plain))], function(case) {
    own <- (case$peer_data %||% identity)(data)
    if (is.function(case$peer)) return(run_peer(case$peer, own, splits, cap))
    weka_run(case$peer, own, splits, cap)[[1L]]
  })
  c(results, others)
}

# A `peer_data` for SimpleMI: each bag's exact mean as its only instance. WEKA's own means of a
# constant feature differ by rounding, and its learners then fit that noise. The image sets have
# dozens of such features.
as_means <- function(data) {
  data$bag <- bags(lapply(data$bag, function(x) t(colMeans(x))))
  data
}

geometric_mean <- function(x) exp(mean(log(x)))

# Prints a table that has the columns `learner` and `ratio`, and the geometric means of the ratios.
print_ratios <- function(table) {
  previous <- options(width = 160L)
  on.exit(options(previous))
  print(format(table, digits = 3L), row.names = FALSE)
  timed <- table[!is.na(table$ratio), ]
  ratios <- c(split(timed$ratio, factor(timed$learner, unique(timed$learner))), list(timed$ratio))
  cat("\nTimes as fast as the peer, on", multinst:::thread_count(), "thread(s):\n")
  print(row.names = FALSE, data.frame(
    learner = c(unique(timed$learner), "all"), cases = lengths(ratios),
    geometric_mean = signif(vapply(ratios, geometric_mean, 1), 3L),
    least = signif(vapply(ratios, min, 1), 3L)
  ))
  left_out <- nrow(table) - nrow(timed)
  if (left_out > 0L) cat("Left out, because the peer failed:", left_out, "case(s).\n")
  invisible(table)
}
