#' A forest of random trees on whole bags
#'
#' Each node asks whether the share of a bag's instances with feature \eqn{f} above \eqn{v} exceeds
#' \eqn{r}. That covers "some instance", "most" and "all", so the forest finds for itself whether
#' one key instance or the whole bag decides. It needs no tuning or scaling, takes any number of
#' classes and numeric labels, and stays quick on very many bags.
#'
#' The trees are extremely randomised. A node draws `features` features, `tries` levels \eqn{v} for
#' each and `tries` ratios \eqn{r} for each level, and takes the question that most reduces the Gini
#' index or the squared error. The prediction is the mean of the leaves' class shares or means.
#'
#' Each feature has 32 random levels, spread over the training bags' least, greatest and typical
#' values, and each bag's share above each level is counted once, to the nearest 1/254 but with
#' "none" and "all" exact. That takes time in proportion to the data, and 32 bytes for each bag and
#' feature. A tree then takes about \eqn{B \log B} steps for \eqn{B} bags, whatever their sizes.
#'
#' @inheritParams base_forest
#' @param features Whole number of features tried at each split. `NULL` means the square root of
#'   their number, rounded up.
#' @param tries Whole number of levels for each feature, and of ratios for each level.
#' @param min_node Whole number: a node with this many bags or fewer (by weight) is not split.
#'   `NULL` means 1 for classes and 5 for numeric labels.
#' @param out_of_bag Logical. By default every tree sees every bag. `TRUE` gives each a bootstrap
#'   sample of the groups (or bags), and keeps what the trees that lack a bag predict for it.
#' @return A bag learner.
#' @family bag learners
#' @examples
#' summary(fit_bags(label ~ bag, musk1, mi_forest()))
#' @export
mi_forest <- function(trees = 200, features = NULL, tries = 4, min_node = NULL,
                      out_of_bag = FALSE) {
  params <- c(forest_params(trees, features, min_node, out_of_bag), tries = check_count(tries))
  new_learner("mi_forest", params, all_abilities)
}

# With `out_of_bag`, the model's field of that name is as for base_forest(), with a row per bag.
mi_forest_method <- function() {
  list(
    title = "Bag forest",
    fit = function(params, x) {
      check_share_memory(x)
      cpp_fit_bag_forest(x, bag_sample(x), params, draw_seed(), runtime())
    },
    predict = function(model, x) {
      check_share_memory(x)
      cpp_predict_bag_forest(model, x, runtime())
    },
    describe = function(model, params, labels) {
      model$trees$columns <- model$trees$columns %/% nrow(model$levels)
      describe_forest(model$trees, labels$features)
    }
  )
}

check_share_memory <- function(x) {
  bags <- length(x$sizes)
  check_memory(32 * bags * ncol(x$values), paste("The forest's table of", count_of(bags, "bag")))
}
