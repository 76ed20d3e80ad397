#' Decision stump
#'
#' A tree with one split. Alone it is a rule that anyone can read; under [base_adaboost()] it is
#' the usual base learner for wide tables such as those of [mi_miles()].
#'
#' The stump takes the column and cut that leave the least weighted class entropy, and cuts halfway
#' between two neighbouring values. Each side predicts its weighted class shares. Cuts whose
#' entropies differ by less than `1e-10` tie; the first column wins, then the lowest cut. Rounding,
#' the order of the rows and the number of threads therefore do not change the choice. With one
#' class, or no column that varies, there is no split.
#'
#' Each column is sorted once, however many rounds of boosting follow, and a fit then takes time in
#' proportion to the table. With two classes, a bound on each column's gain rules out most columns
#' quickly; the split is still that of the full search.
#'
#' WEKA's `DecisionStump` lets rounding settle ties, so a few predictions can differ on small or
#' heavily tied data.
#'
#' @return A base learner.
#' @family base learners
#' @examples
#' summary(fit_bags(label ~ bag, musk1, mi_simple(base_stump())))
#' @export
base_stump <- function() new_base("base_stump")

#' @export
learner_traits.base_stump <- function(learner) list(title = "Decision stump")

#' @export
learner_describe.base_stump <- function(learner, model, labels) describe_tree(model, labels)

#' @export
base_terms.base_stump <- function(base, model, table) {
  if (model$outputs == 2L) stump_terms(model, table, leaf_values(model) %*% c(-1, 1))
}

# The score of a sum of two-class stumps as one term per column, given each leaf's score. A stump's
# mean over its two leaves goes to the intercept.
stump_terms <- function(trees, table, scores) {
  roots <- trees$roots + 1L
  splits <- roots[trees$columns[roots] >= 0L]
  left <- scores[trees$links[trees$links[splits] + 1L] + 1L]
  right <- scores[trees$links[trees$links[splits] + 2L] + 1L]
  read <- trees$columns[splits] + 1L
  above <- table_values(table, read) > rep(trees$thresholds[splits], each = nrow(table))
  columns <- sort.int(unique(read))
  list(
    intercept = sum(left + right) / 2 + sum(scores[trees$links[setdiff(roots, splits)] + 1L]),
    columns = columns,
    values = unname((above - 0.5) %*% (outer(read, columns, `==`) * (right - left)))
  )
}
