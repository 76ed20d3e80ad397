# Untidy problems, on which a default must not mislead. Each draws `n` labelled bags.

# Bags of class 0 and 1 in turn, from draw(class).
alternating_bags <- function(n, draw) {
  class <- rep_len(0:1, n)
  data.frame(id = seq_len(n), bag = bags(lapply(class, draw)), label = factor(class))
}

noise_bags <- function(n) alternating_bags(n, function(class) matrix(stats::rnorm(24L), 4L))

# Half of a positive bag's instances are shifted, which every learner can see.
shifted_bags <- function(n, shift = 2, change = identity) {
  alternating_bags(n, function(class) {
    x <- matrix(stats::rnorm(24L), 6L, dimnames = list(NULL, letters[1:4]))
    x[1:3, 1:2] <- x[1:3, 1:2] + class * shift
    change(x)
  })
}

plain_auc <- function(is_positive, score) {
  mean(outer(score[is_positive], score[!is_positive], function(a, b) (a > b) + (a == b) / 2))
}

test_auc <- function(fit, data) plain_auc(data$label == "1", predict(fit, data, "score")$.score)

calibration_slope <- function(fit, data) {
  data$odds <- stats::qlogis(pmin(pmax(probabilities(fit, data)[, 2L], 1e-9), 1 - 1e-9))
  stats::coef(suppressWarnings(stats::glm(label ~ odds, stats::binomial, data)))[[2L]]
}

quiet_fit <- function(...) suppressWarnings(suppressMessages(seeded_fit(...)))
