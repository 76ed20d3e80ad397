#' C4.5 trees and PART rules
#'
#' `base_c45()` grows one pruned decision tree, and `base_part()` an ordered list of rules. Choose
#' them when you want to read the model, which [summary()] prints. Forests predict better.
#'
#' Each column offers its cut of highest information gain, less \eqn{\log_2} of its number of cuts
#' over the node's weight. Of the columns with at least the mean gain, the highest gain ratio wins,
#' the first on ties. The threshold is the largest training value up to the cut's midpoint.
#'
#' Pruning estimates a leaf's errors by the upper confidence limit of its training error. C4.5
#' replaces a subtree by a leaf, or by its heavier branch, if that raises the estimate by at most
#' 0.1. PART grows a tree only until a subtree survives pruning, makes its heaviest leaf a rule, and
#' starts again on the rows that the rule does not cover. The first rule that matches predicts.
#' Leaves and rules give unsmoothed class shares.
#'
#' A tree takes time in proportion to the table times its depth; PART, up to that for each rule.
#'
#' With `min_gap = 1e-5` these are WEKA's `J48` and `PART` on numeric columns, except that a whole
#' weight counts as that many rows. That gap is in the features' units, and stops all splitting on
#' columns that vary by less, so the default is none.
#'
#' @param min_gap Number: cut only between values that differ by more than this.
#' @param min_leaf Positive number: the least weight on each side of a cut.
#' @param confidence Number above 0 and below 0.5: the tail probability of the confidence limit.
#'   Smaller values prune more.
#' @param prune Logical: whether to prune. Splits that correct no training error go in any case.
#' @return A base learner.
#' @references `r reference("quinlan1993", "frank1998")`
#' @family base learners
#' @examples
#' summary(fit_bags(label ~ bag, musk1, mi_simple(base_c45())))
#' summary(fit_bags(label ~ bag, musk1, mi_simple(base_part())))
#' @export
base_c45 <- function(min_gap = 0, min_leaf = 2, confidence = 0.25, prune = TRUE) {
  params <- c(c45_params(min_gap, min_leaf, confidence), list(prune = check_flag(prune)))
  new_base("base_c45", params)
}

#' @rdname base_c45
#' @export
base_part <- function(min_gap = 0, min_leaf = 2, confidence = 0.25) {
  new_base("base_part", c45_params(min_gap, min_leaf, confidence))
}

c45_params <- function(min_gap, min_leaf, confidence) {
  list(
    min_gap = check_number(min_gap, min = 0), min_leaf = check_positive(min_leaf),
    confidence = check_number(confidence, 0, 0.5, open = TRUE)
  )
}

#' @export
learner_traits.base_c45 <- function(learner) list(title = "C4.5 tree")

#' @export
learner_describe.base_c45 <- function(learner, model, labels) describe_tree(model, labels)

#' @export
learner_traits.base_part <- function(learner) list(title = "PART rules")

#' @export
learner_describe.base_part <- function(learner, model, labels) {
  count <- length(model$ends)
  tests <- format_tests(model$columns, model$thresholds, model$above == 1L, labels$features)
  rule <- factor(rep(seq_len(count), diff(c(0L, model$ends))), seq_len(count))
  conditions <- paste("if", vapply(split(tests, rule), paste, "", collapse = " and "))
  conditions[count] <- if (count == 1L) "always" else "otherwise"
  c(
    paste0(count_of(count, "rule"), "; the first that matches decides"),
    paste0(conditions, ": ", format_leaves(leaf_values(model), model$weights, labels$classes))
  )
}
