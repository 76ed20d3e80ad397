# Whether the default learners' probabilities can be trusted, and what calibration costs in
# accuracy. Each learner runs at its defaults and with `calibrate = FALSE` (which also turns robust
# preprocessing off), on the same --repeats of WEKA's 10-fold cross-validation. With --folder, the
# run can be resumed.
source("bench/harness.R")
settings <- bench_options(repeats = 3, folder = "")

# Every learner that needs no argument, and the selection of features around one of them.
constructors <- sort(grep("^mi_", getNamespaceExports("multinst"), value = TRUE))
constructors <- setdiff(constructors, c("mi_learner", "mi_selected", "mi_tuned"))
constructors <- c(
  lapply(stats::setNames(nm = constructors), match.fun),
  mi_selected = function(...) mi_selected(mi_simple(...))
)
constructors <- chosen(constructors, settings$learners)

log_loss <- function(prob, positive) -mean(log(ifelse(positive, prob, 1 - prob)))

# The AUC and the accuracy are means over the folds. The rest pool the held-out probabilities.
assess <- function(learner, data) {
  set.seed(1L)
  class <- levels(data$label)[2L]
  control <- resample_control("weka", 10L, settings$repeats)
  run <- suppressWarnings(resample_bags(label ~ bag, data, learner, control, positive = class))
  held_out <- run$pred
  positive <- data$label[held_out$row] == class
  prob <- pmin(pmax(held_out[[paste0(".pred_", class)]], 1e-15), 1 - 1e-15)
  share <- stats::ave(as.double(held_out$row), held_out$repetition, held_out$fold, FUN = \(rows) {
    mean(data$label[-rows] == class)
  })
  curve <- suppressWarnings(stats::glm(positive ~ stats::qlogis(prob), stats::binomial()))
  data.frame(
    auc = mean(run$resample$auc), slope = stats::coef(curve)[[2L]],
    log_loss = log_loss(prob, positive), constant_loss = log_loss(share, positive),
    accuracy = 100 * mean(run$resample$accuracy)
  )
}

results <- do.call(rbind, lapply(settings$sets, function(set) {
  data <- benchmark_data(set)
  do.call(rbind, Map(names(constructors), constructors, f = function(learner, make) {
    saved_table(settings$folder, c("calibration", set, learner, settings$repeats), function() {
      message(set, ", ", learner)
      both <- lapply(list(make(), make(calibrate = FALSE)), assess, data)
      cbind(set, learner, calibrated = c(TRUE, FALSE), do.call(rbind, both))
    })
  }))
}))

# A learner's row. The slope and the log loss count only on the sets where it has something to say.
summarise_learner <- function(rows) {
  default <- rows[rows$calibrated, ]
  own <- rows[!rows$calibrated, ]
  informed <- default$auc > 0.7
  beats_constant <- function(side) sum((side$log_loss < side$constant_loss)[informed])
  data.frame(
    learner = rows$learner[1L], sets = sum(informed),
    slope = stats::median(default$slope[informed]), own_slope = stats::median(own$slope[informed]),
    beats_constant = beats_constant(default), own_beats_constant = beats_constant(own),
    accuracy = mean(default$accuracy), change = mean(default$accuracy - own$accuracy)
  )
}

options(width = 160L)
print(results, digits = 3L, row.names = FALSE)
writeLines(c(
  "", "`sets` counts those where the default's AUC is over 0.7. On them: the median slope, which",
  "should be near 1, and how often the log loss beats that of the training shares. `own` is with",
  "calibrate = FALSE. The accuracy is the mean of all sets, and its change is in points."
))
summary <- lapply(split(results, results$learner), summarise_learner)
print(do.call(rbind, summary), digits = 3L, row.names = FALSE)
