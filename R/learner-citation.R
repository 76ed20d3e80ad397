#' Citation-kNN: let neighbouring bags vote
#'
#' Predicts from a bag's nearest training bags (its references) and from the training bags that
#' would count it among their own nearest (its citers). There is no model to fit, and it does well
#' when similar bags share a nearly identical instance, as conformers of molecules do. Irrelevant
#' features hurt it, so try it with [mi_selected()].
#'
#' The references of a bag \eqn{Q} are the `references` nearest training bags and any tied with the
#' last. A training bag cites \eqn{Q} if it is no farther from \eqn{Q} than from the last of its
#' `citers` nearest training bags. With \eqn{B} training bags, a class's probability is proportional
#' to its references plus its citers plus \eqn{1/B}. A bag can vote twice, and votes by its weight.
#' A tied vote goes to the negative class, or the first. Instances are compared by Euclidean
#' distance.
#'
#' Training time grows with the square of the number of instances, and memory with the square of the
#' number of bags. The fit keeps the training bags, and prediction time grows with their instances.
#'
#' @section Departures from WEKA:
#' `scale = "weka"` gives WEKA's divisor, which changes when a feature is shifted. Even then,
#' constant features are ignored (one that is always 0 makes every distance in WEKA undefined), the
#' bags being predicted never change the scaling, and with `rank` above 1 a citer measures from its
#' own side.
#'
#' @param references Whole number of references, \eqn{R}.
#' @param citers Whole number \eqn{C}, the neighbours that each training bag cites; 0 gives ordinary
#'   nearest neighbours. Both numbers are limited to the training bags that there are.
#' @param distance String: the `"minimal"`, `"average"` or `"maximal"` distance of [bag_dist()].
#' @param rank Whole number \eqn{H}, for the minimal distance: measure from a bag's \eqn{H}-th
#'   closest instance, so that one stray instance cannot make two bags neighbours.
#' @param scale String: divide each feature by its `"range"` or `"sd"` over the training instances,
#'   by 1.05 max - 0.95 min (`"weka"`), or by nothing (`"none"`).
#' @return A bag learner.
#' @references `r reference("wang2000")`
#' @family bag learners
#' @examples
#' set.seed(1)
#' resample_bags(label ~ bag, musk1, mi_citation_knn(references = 2, citers = 4))
#' @export
mi_citation_knn <- function(references = 1, citers = 1, distance = "minimal", rank = 1,
                            scale = "range") {
  params <- list(
    references = check_count(references), citers = check_count(citers, min = 0L),
    distance = check_choice(distance, setdiff(hausdorff_methods, "adapted")),
    rank = check_count(rank), scale = check_choice(scale, c("range", "sd", "weka", "none"))
  )
  if (rank > 1L && distance != "minimal") {
    abort("argument", "`rank` applies to the minimal distance, not to the ", distance, " one.")
  }
  new_learner("mi_citation_knn", params)
}

mi_citation_knn_method <- function() {
  list(
    title = "Citation-kNN",
    scale = function(params) if (params$scale == "weka") "none" else params$scale,
    fit = function(params, x) fit_citations(list(params), x)[[1L]],
    predict = function(model, x) count_votes(model, query_distances(model, x)),
    fit_many = function(grid, x, new_x) {
      map_alike(lapply(grid, `[`, c("distance", "rank", "scale")), function(members) {
        models <- fit_citations(grid[members], x)
        lapply(models, count_votes, query_distances(models[[1L]], new_x))
      })
    },
    describe = function(model, params, labels) {
      paste("Keeps", count_of(length(model$bags$sizes), "training bag"), "to vote")
    }
  )
}

# A model for each `params` of `grid`, which differ only in their numbers of voters.
fit_citations <- function(grid, x) {
  params <- grid[[1L]]
  recipe <- if (params$scale == "weka") weka_divisors(x)
  if (!is.null(recipe)) x <- apply_recipe(recipe, x)
  count <- length(x$sizes)
  directed <- params$rank > 1L
  metric <- bag_metric(if (directed) "directed_rank" else params$distance, rank = params$rank)
  votes <- matrix(0, count, nlevels(x$label))
  votes[cbind(seq_len(count), as.integer(x$label))] <- x$weights
  common <- list(recipe = recipe, metric = metric, bags = copy_bags(x), votes = votes)
  distances <- if (any(vapply(grid, `[[`, 1L, "citers") > 0L)) own_distances(x, metric)
  if (directed && !is.null(distances)) distances <- t(distances)
  lapply(grid, function(params) {
    # Each bag is its own nearest.
    reach <- if (params$citers > 0L) nearest_radius(distances, params$citers + 1) else -Inf
    c(common, list(references = params$references, reach = reach))
  })
}

weka_divisors <- function(x) {
  recipe <- learn_recipe(x, "range")
  recipe$spread <- 1.05 * (recipe$centre + recipe$spread) - 0.95 * recipe$centre
  recipe$spread[recipe$spread == 0] <- Inf
  recipe
}

# For each column, the distance within which its k nearest rows lie. The margin takes in the ties
# that scaling has pulled apart by a rounding error.
nearest_radius <- function(distances, k) {
  cpp_kth_smallest(distances, min(k, nrow(distances)), runtime()) * (1 + 1e-10)
}

# Two training-by-query tables: the distances measured from either side.
query_distances <- function(model, x) {
  if (!is.null(model$recipe)) x <- apply_recipe(model$recipe, x)
  to <- bag_distances(model$bags, x, model$metric)
  directed <- model$metric$rank > 1L
  list(to = to, from = if (directed) t(bag_distances(x, model$bags, model$metric)) else to)
}

count_votes <- function(model, distances) {
  count <- nrow(model$votes)
  referred <- distances$from <= rep(nearest_radius(distances$from, model$references), each = count)
  votes <- crossprod(referred + (distances$to <= model$reach), model$votes) + 1 / count
  list(values = votes / rowSums(votes))
}
