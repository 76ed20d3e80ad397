# The native 1-norm SVM against lpSolve, on the MILES tables of the papers: objectives, duality gaps
# and times. Each penalty is solved from scratch on all the bags.
source("bench/harness.R")

settings <- bench_options(penalties = 10^-(1:6))
sigma <- sqrt(8e5)

objective <- function(model, table, label, penalty) {
  margins <- multinst:::predict_base(model, table)$margin
  losses <- pmax(0, 1 - ifelse(label == levels(label)[2L], 1, -1) * margins)
  penalty * sum(abs(model$linear$weights)) + sum(losses) / 2
}

# The table is that of mi_miles(), so both solvers get centred columns without the duplicates.
# `solver` times the fit on that table, and `whole` all of fit_bags().
measure <- function(data, penalty, solver) {
  learner <- as_peers_do(mi_miles(base_svm_l1(penalty, "none", FALSE, solver), sigma, FALSE, Inf))
  task <- multinst:::new_task(label ~ bag, data)
  table <- multinst:::learn_miles(learner$params, task)$table
  model <- NULL
  solving <- time_call(at_least = 0.1, function() {
    sample <- multinst:::bag_targets(task)
    model <<- suppressWarnings(multinst:::fit_base(learner$params$base, table, sample))
  })
  whole <- if (solver == "native") time_call(function() fit_bags(label ~ bag, data, learner), 0.1)
  list(
    objective = objective(model, table, data$label, penalty), gap = model$gap, solver = solving,
    whole = whole
  )
}

compare <- function(set, data, penalty) {
  ours <- measure(data, penalty, "native")
  theirs <- tryCatch(measure(data, penalty, "lpSolve"), multinst_error_fit = function(error) {
    list(objective = NA, gap = NA, solver = c(elapsed = NA, cpu = NA))
  })
  data.frame(
    set = set, penalty = penalty, objective = ours$objective,
    lpsolve_excess = theirs$objective / ours$objective - 1, gap = ours$gap,
    lpsolve_gap = theirs$gap, ours = ours$solver[["elapsed"]], peer = theirs$solver[["elapsed"]],
    ratio = theirs$solver[["elapsed"]] / ours$solver[["elapsed"]],
    cpu_ratio = theirs$solver[["cpu"]] / ours$solver[["cpu"]],
    whole_ratio = theirs$solver[["elapsed"]] / ours$whole[["elapsed"]],
    whole_cpu_ratio = theirs$solver[["cpu"]] / ours$whole[["cpu"]]
  )
}

results <- do.call(rbind, lapply(settings$sets, function(set) {
  data <- benchmark_data(set)
  rows <- do.call(rbind, lapply(settings$penalties, compare, set = set, data = data))
  message(set, ": ", signif(geometric_mean(stats::na.omit(rows$ratio)), 3L), " times as fast")
  rows
}))
options(width = 160L)
print(format(results, digits = 3L), row.names = FALSE)
solved <- results[!is.na(results$ratio), ]
cat("\nlpSolve failed on", nrow(results) - nrow(solved), "of", nrow(results), "programmes.\n")
cat("Objectives equal to 1e-6:", sum(abs(solved$lpsolve_excess) <= 1e-6), "\n")
cat("lpSolve's higher:", sum(solved$lpsolve_excess > 1e-6), "\n")
cat("Ours higher:", sum(solved$lpsolve_excess < -1e-6), "\n")
cat("Our largest duality gap:", signif(max(results$gap), 2L), "\n\nGeometric means:\n")
print(signif(vapply(solved[grep("ratio", names(solved))], geometric_mean, 1), 3L))
