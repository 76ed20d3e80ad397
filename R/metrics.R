# Each metric takes the true labels and a prediction, and gives NA where it is undefined.

metric_names <- function(label) {
  if (!is.factor(label)) return(c("rmse", "mae", "r_squared"))
  c("accuracy", "kappa", "auc", "balanced_accuracy", "log_loss", "pr_auc", "mcc")
}

lower_is_better <- function(metric) metric %in% c("log_loss", "rmse", "mae")

# A named vector in the order of metric_names().
compute_metrics <- function(label, prediction) {
  values <- if (is.factor(label)) {
    class_metrics(unclass(label), prediction)
  } else {
    numeric_metrics(label, prediction$values[, 1L])
  }
  values[!is.finite(values)] <- NA
  values
}

numeric_metrics <- function(truth, predicted) {
  errors <- truth - predicted
  c(
    rmse = sqrt(mean(errors^2)), mae = mean(abs(errors)),
    r_squared = 1 - sum(errors^2) / sum((truth - mean(truth))^2)
  )
}

class_metrics <- function(truth, prediction) {
  n <- as.double(length(truth))
  classes <- ncol(prediction$values)
  predicted <- best_class(prediction)
  actual <- tabulate(truth, classes) / n
  called <- tabulate(predicted, classes) / n
  hits <- tabulate(truth[truth == predicted], classes)
  accuracy <- sum(hits) / n
  chance <- sum(actual * called)
  spread <- sqrt((1 - sum(actual^2)) * (1 - sum(called^2)))
  areas <- if (classes == 2L) {
    curve_areas(truth == 2L, prediction_score(prediction))
  } else {
    each <- lapply(which(actual > 0), function(k) curve_areas(truth == k, prediction$values[, k]))
    Reduce(`+`, each) / length(each)
  }
  own <- prediction$values[seq_len(n) + n * (truth - 1L)]
  own[own < 1e-15] <- 1e-15
  c(
    accuracy = accuracy, kappa = (accuracy - chance) / (1 - chance), auc = areas[1L],
    balanced_accuracy = sum((hits / n / actual)[actual > 0]) / sum(actual > 0),
    log_loss = -sum(log(own)) / n, pr_auc = areas[2L],
    # Always answering the same class shows no correlation.
    mcc = if (max(actual) == 1) NA else if (max(called) == 1) 0 else (accuracy - chance) / spread
  )
}

# The area under the ROC curve and the average precision. Tied scores form one step.
curve_areas <- function(is_positive, score) {
  positives <- as.double(sum(is_positive))
  negatives <- length(score) - positives
  if (positives == 0 || negatives == 0) return(c(NA_real_, NA_real_))
  by_score <- order(score, decreasing = TRUE, method = "radix")
  score <- score[by_score]
  ends <- which(c(score[-1L] != score[-length(score)], TRUE))
  found <- cumsum(is_positive[by_score])[ends]
  gained <- found - c(0, found[-length(found)])
  wrong <- ends - found
  missed <- wrong - c(0, wrong[-length(wrong)])
  c(sum(missed * (found - gained / 2)) / negatives, sum(gained * found / ends)) / positives
}
