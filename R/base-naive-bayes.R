#' Naive Bayes
#'
#' Treats the inputs as independent and normally distributed within each class. Choose it as a quick
#' baseline, or when there are very few rows. Its probabilities are too sure of themselves when
#' inputs are correlated.
#'
#' A column's precision \eqn{\delta} is the mean gap between its distinct training values. Values
#' are rounded to multiples of \eqn{\delta}, and each class gets their weighted mean and standard
#' deviation, the latter at least \eqn{\delta / 6}. A value's likelihood is the normal probability
#' of the interval of width \eqn{\delta} around it, and at least \eqn{10^{-75}}. Indicators and
#' counts therefore work, also when they are constant within a class. Constant columns are ignored,
#' and the priors add 1 to each class's weight. Time grows with rows times columns.
#'
#' This follows WEKA's `NaiveBayes`, except that values more than about 8 standard deviations above
#' a class's mean keep their true likelihood, where WEKA's rounds to 0, and that a factor enters as
#' its indicators.
#'
#' @return A base learner.
#' @references `r reference("john1995")`
#' @family base learners
#' @examples
#' fit_bags(label ~ bag, musk1, mi_wrapper(base_naive_bayes()))
#' @export
base_naive_bayes <- function() new_base("base_naive_bayes")

#' @export
learner_traits.base_naive_bayes <- function(learner) list(title = "Naive Bayes")

#' @export
learner_describe.base_naive_bayes <- function(learner, model, labels) {
  c(
    paste("Naive Bayes on", count_of(length(model$columns), "input")),
    paste0("Prior of '", labels$classes, "': ", format(model$priors, digits = 3L))
  )
}
