# Each metric takes the true labels and a prediction, and gives NA where it is undefined.

metric_names <- function(label) {
  if (!is.factor(label)) return(c("rmse", "mae", "r_squared"))
  c("accuracy", "kappa", "auc", "balanced_accuracy", "log_loss", "pr_auc", "mcc")
}

lower_is_better <- function(metric) metric %in% c("log_loss", "rmse", "mae")

# A matrix with a column for each of metric_names(), and a row for each run of `sizes` bags.
metrics_by_fold <- function(label, prediction, sizes) {
  values <- if (is.factor(label)) {
    score <- if (ncol(prediction$values) == 2L) prediction_score(prediction) else numeric()
    cpp_class_metrics(label, prediction$values, score, sizes)
  } else {
    numeric_metrics(label, prediction$values[, 1L], sizes)
  }
  values[!is.finite(values)] <- NA
  dimnames(values) <- list(NULL, metric_names(label))
  values
}

compute_metrics <- function(label, prediction) {
  metrics_by_fold(label, prediction, length(label))[1L, ]
}

numeric_metrics <- function(truth, predicted, sizes) {
  means <- function(...) summarise_bags(new_stack(cbind(...), sizes), bag_statistics("mean"))
  errors <- truth - predicted
  mean <- means(errors^2, abs(errors), (truth - rep(means(truth), sizes))^2)
  cbind(sqrt(mean[, 1L]), mean[, 2L], 1 - mean[, 1L] / mean[, 3L])
}
