#' CCE: describe a bag by the clusters that its instances fall in
#'
#' Clusters all training instances, describes a bag by one 0/1 column per cluster (whether it has an
#' instance there), and fits a base learner to that table. It does so for several numbers of
#' clusters, and the models vote. Choose it when the label depends on which kinds of instance occur
#' together, rather than on one kind.
#'
#' The clustering is Lloyd's k-means from randomly chosen distinct instances, which [set.seed()]
#' fixes. It ends when a round lowers the sum of squares by less than 0.01%, or after 300 rounds. A
#' new instance belongs to its nearest centre. Time grows linearly with instances, features and
#' clusters.
#'
#' A class's probability is its share of the votes, so with five models it moves in steps of 0.2.
#' The default base learner is not calibrated because only its vote counts. For numeric labels, with
#' a base learner that takes them, the predictions are averaged. The default numbers of clusters are
#' ours.
#'
#' @inheritParams mi_miles
#' @param clusters Vector of whole numbers: the clusters of each model. None exceeds the number of
#'   distinct training instances.
#' @return A bag learner.
#' @references `r reference("zhou2007")`
#' @family bag learners
#' @examples
#' set.seed(1)
#' fit <- fit_bags(label ~ bag, musk1, mi_cce())
#' predict(fit, musk1[c(1, 92), ], type = "prob")
#' @export
mi_cce <- function(base = base_svm("rbf", calibrate = FALSE), clusters = c(20, 40, 60, 80, 100),
                   scale = TRUE) {
  if (length(clusters) == 0L) check_count(clusters)
  clusters <- vapply(clusters, check_count, 1L, name = "clusters")
  params <- list(base = check_base(base), clusters = clusters, scale = check_feature_scale(scale))
  new_learner("mi_cce", params, base$can)
}

mi_cce_method <- function() {
  list(
    title = "CCE",
    takes_covariates = TRUE,
    scale = feature_scale,
    fit = fit_cce,
    predict = predict_cce,
    describe = function(model, params, labels) {
      paste0(
        count_of(length(model$members), "model"), ", on ",
        toString(vapply(model$centres, nrow, 1L)), " clusters"
      )
    }
  )
}

cluster_tables <- function(x, centres) {
  lapply(cpp_cluster_tables(x, centres, runtime()), with_covariates, x)
}

fit_cce <- function(params, x) {
  distinct <- cpp_distinct_instances(x, runtime())
  available <- length(distinct$rows)
  clusters <- pmin(params$clusters, available)
  check_memory(8 * sum(as.double(clusters)) * length(x$sizes), "The tables of clusters")
  starts <- lapply(clusters, function(count) sample.int(available, count))
  centres <- cpp_kmeans(x$values, distinct, starts, runtime())
  sample <- bag_sample(x)
  members <- Map(function(table, count) {
    names <- c(paste0("cluster", seq_len(count)), colnames(x$covariates$values))
    fit_base(params$base, table, sample, names)
  }, cluster_tables(x, centres), clusters)
  list(centres = centres, members = members, vote = is.factor(x$label))
}

predict_cce <- function(model, x) {
  answers <- Map(function(member, table) {
    prediction <- predict_base(member, table)
    if (model$vote) col(prediction$values) == best_class(prediction) else prediction$values
  }, model$members, cluster_tables(x, model$centres))
  list(values = Reduce(`+`, answers) / length(answers))
}
