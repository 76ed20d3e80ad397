# What the benchmark scripts share. README.md shows the use.

library(multinst)
bench_file <- function(name) file.path("bench", name)
for (name in c("weka.R", "peers.R", "run.R")) source(bench_file(name), local = TRUE, chdir = TRUE)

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

# The table that make() gives. With a `folder` it is saved there under the words of `key`, and a
# later run reads it instead.
saved_table <- function(folder, key, make) {
  if (!isTRUE(nzchar(folder))) return(make())
  file <- file.path(folder, paste0(paste(key, collapse = "-"), ".csv"))
  dir.create(folder, showWarnings = FALSE)
  if (!file.exists(file)) {
    table <- make()
    utils::write.csv(table, file, row.names = FALSE)
  }
  utils::read.csv(file)
}

# The learner without the calibration of bags and the robust preprocessing, which no peer has. An
# SVM that is its base learner keeps its own `calibrate`.
as_peers_do <- function(learner) multinst:::as_published(learner)[[1L]]

# The first `count` splits of WEKA's repeated 10-fold cross-validation.
bench_splits <- function(data, count = 10) {
  weka_folds(data$label, 10L, ceiling(count / 10))[seq_len(count)]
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

# Runs us and the peers on the same splits, and returns a row for each set, case and peer. A case is
# list(learner, peer), where `peer` is one for run_peers() or a named list of them; it may add
# `peer_data`, a function that changes the data for its peers alone, and `share`. The learner
# runs as_peers_do().
side_by_side <- function(cases, settings = bench_options(), load = benchmark_data) {
  cases <- chosen(cases, settings$learners)
  do.call(rbind, lapply(settings$sets, function(set) {
    data <- load(set)
    splits <- bench_splits(data, settings$folds)
    positive <- if (nlevels(data$label) == 2L) levels(data$label)[2L]
    ours <- lapply(cases, function(case) {
      run_ours(as_peers_do(case$learner), data, splits, isTRUE(case$share), positive = positive)
    })
    jobs <- do.call(c, lapply(names(cases), function(name) {
      peers <- cases[[name]][["peer"]]
      if (!is.list(peers)) peers <- list(peer = peers)
      # A capped peer then shows at least that we are three times as fast.
      cap <- max(settings$cap, ceiling(3 * ours[[name]]$times$elapsed[1L]))
      job <- list(learner = name, cap = cap, change = cases[[name]]$peer_data %||% identity)
      unname(Map(function(peer, name) c(job, name = name, peer = list(peer)), peers, names(peers)))
    }))
    do.call(rbind, Map(jobs, run_peers(jobs, data, splits), f = function(job, theirs) {
      row <- compare_runs(ours[[job$learner]], theirs, data$label, splits)
      message(set, ", ", job$learner, ": ", signif(row$ratio, 3L), " times as fast as ", job$name)
      cbind(set = set, learner = job$learner, against = job$name, row)
    }))
  }))
}

# A `peer_data` for SimpleMI: each bag's exact mean as its only instance. WEKA's own means of a
# constant feature differ by rounding, and its learners then fit that noise. The image sets have
# dozens of such features.
as_means <- function(data) {
  data$bag <- bags(lapply(data$bag, function(x) t(colMeans(x))))
  data
}

# Up to `most` evenly spaced instances, each as a bag with its own bag's label.
as_singletons <- function(data, most = Inf) {
  x <- instances_of(data)
  rows <- round(seq(1L, nrow(x), length.out = min(most, nrow(x))))
  bag <- bags(lapply(rows, function(row) x[row, , drop = FALSE]))
  data.frame(id = rows, bag = bag, label = data$label[owners_of(data)[rows]])
}

geometric_mean <- function(x) exp(mean(log(x)))

# One row for two functions of no arguments.
time_pair <- function(learner, ours, peer) {
  times <- lapply(list(ours, peer), time_call)
  ratios <- times[[2L]] / times[[1L]]
  data.frame(
    learner = learner, ours = times[[1L]][["elapsed"]], peer = times[[2L]][["elapsed"]],
    ratio = ratios[["elapsed"]], cpu_ratio = ratios[["cpu"]]
  )
}

# Prints the `shown` rows of a table that has the columns `learner` and `ratio`, and the geometric
# means of all the ratios.
print_ratios <- function(table, shown = TRUE) {
  previous <- options(width = 160L)
  on.exit(options(previous))
  print(format(table[shown, ], digits = 3L), row.names = FALSE)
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

# Compiles a file of this folder, and returns an environment of its exported functions.
compile_bench <- function(name, flags) {
  # These come after R's own flags, which may name a processor.
  withr::local_makevars(c(CXXFLAGS = flags, CXX17FLAGS = flags), .assignment = "+=")
  functions <- new.env()
  Rcpp::sourceCpp(bench_file(name), env = functions)
  functions
}

least_seconds <- function(f) min(replicate(15L, system.time(f())[["elapsed"]]))

# Terms of a squared distance that one core can sum in a second.
peak_rate <- function() {
  loop <- compile_bench("peak.cpp", "-march=native")$run_peak_loop
  loop(2e7) / least_seconds(function() loop(2e7))
}

# The most memory that this process has held, in bytes. Linux only.
peak_memory <- function() {
  1024 * as.double(gsub("\\D", "", grep("^VmHWM", readLines("/proc/self/status"), value = TRUE)))
}
