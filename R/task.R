# A task is a stack (R/stack.R) with, for each bag, an `id`, a `label`, `weights` and a `group`.
#
# With two classes the positive one is the label's second level, and `classes` keeps the user's
# order. `stated_group` is `group` without the copies that only their contents show. `relearn`, if
# there, is a function of the training bags that gives the task again with the formula's estimates,
# such as those of scale(x), taken from those bags alone.
new_task <- function(formula, data, weights = NULL, positive = NULL, group = NULL) {
  blueprint <- new_blueprint(formula, data, list(weights, group))
  if (is_string(group) && group %in% blueprint$columns) {
    abort("argument", "The group '", group, "' is never a feature. Take it out of the formula.")
  }
  columns <- as.list(data)
  frozen <- if (is.null(blueprint$env)) blueprint else freeze_terms(blueprint, columns)
  extracted <- extract_bags(frozen, data)
  task <- stack_extracted(frozen, extracted)
  per_bag <- function(x, what) one_per_bag(x, what, extracted)

  label <- per_bag(evaluate_term(blueprint$label, columns, environment(formula)), "labels")
  task <- c(task, orient_label(check_label(label, task$id), positive))
  task <- c(task, read_weights(weights, task$label, columns, per_bag))
  task$grouped <- !is.null(group)
  task$stated_group <- read_group(group %||% copies_by_id(extracted), task$id, columns, per_bag)
  task$group <- task$stated_group
  if (is.null(group) && is.null(blueprint$id)) {
    task$group <- read_group(copies_by_contents(extracted, task$label), task$id, columns, per_bag)
  }
  frozen$shape <- stack_shape(task)
  if (!is.null(task$covariates)) frozen$covariate_shape <- stack_shape(task$covariates)
  task$blueprint <- frozen
  if (!identical(frozen$terms, blueprint$terms)) {
    task$relearn <- term_relearner(blueprint, data, extracted$groups$bag)
  }
  report_missing(task)
  task
}

term_relearner <- function(blueprint, data, owners) {
  force(blueprint)
  owners <- owners %||% seq_len(nrow(data))
  function(task, train) {
    frozen <- freeze_terms(blueprint, as.list(data), owners %in% train)
    x <- stack_extracted(frozen, extract_bags(frozen, data))
    task[names(x)] <- x
    task$cache <- NULL
    task
  }
}

one_per_bag <- function(x, what, extracted) {
  if (!is.null(extracted$groups) && length(x) == length(extracted$groups$bag)) {
    return(bag_values(x, extracted$groups, what))
  }
  if (length(x) != length(extracted$id)) {
    abort("data", "There are ", length(x), " ", what, " for ",
          count_of(length(extracted$id), "bag"), ".")
  }
  x
}

check_label <- function(label, id) {
  # read.csv() leaves an empty cell of a text column as "", and a factor can have NA as a level.
  absent <- if (is.numeric(label)) is.na(label) else label %in% c(NA, "")
  if (any(absent)) {
    abort("data", "There is no label for bag ", enumerate(id[absent]), ". Leave unlabelled ",
          "bags out of the training data.")
  }
  label <- as_label(label)
  if (!is.factor(label)) return(label)
  label <- with_levels(label, levels(label)[tabulate(label, nlevels(label)) > 0L])
  if (nlevels(label) < 2L) {
    abort("data", "Every bag has the label '", levels(label), "': there is only one class, and ",
          "learning needs at least two.")
  }
  label
}

orient_label <- function(label, positive) {
  classes <- levels(label)
  if (length(classes) != 2L) {
    if (!is.null(positive)) abort("argument", "`positive` applies only to labels with two classes.")
    return(list(label = label, classes = classes, knows_positive = FALSE))
  }
  if (is.null(positive)) {
    for (pair in list(c("FALSE", "TRUE"), c("0", "1"), c("-1", "1"), c("-1", "+1"))) {
      if (all(classes %in% pair)) positive <- pair[2L]
    }
  } else {
    positive <- check_choice(if (is.atomic(positive)) as_text(positive), classes, "positive")
  }
  if (!is.null(positive)) label <- with_levels(label, c(classes[classes != positive], positive))
  list(label = label, classes = classes, knows_positive = !is.null(positive))
}

positive_class <- function(task) if (nlevels(task$label) == 2L) levels(task$label)[2L]

read_weights <- function(weights, label, columns, per_bag) {
  balanced <- identical(weights, "balanced")
  if (balanced && !is.factor(label)) {
    abort("argument", "weights = \"balanced\" needs classes, but the labels are numeric.")
  }
  if (is.null(weights) || balanced) {
    return(list(weights = rep(1, length(label)), balanced = balanced))
  }
  if (is.character(weights)) weights <- take_column(columns, check_string(weights), "`weights`")
  by_class <- length(weights) == nlevels(label) && setequal(names(weights), levels(label))
  weights <- if (by_class) weights[as.character(label)] else per_bag(weights, "weights")
  list(weights = check_weights(weights, label), balanced = FALSE)
}

check_weights <- function(weights, label) {
  if (!is.numeric(weights) || !all(is.finite(weights), weights >= 0)) {
    abort("argument", "`weights` must be finite numbers of at least 0.")
  }
  if (length(unique(label[weights > 0])) < 2L) {
    abort("data", "The bags with a weight above 0 must have at least two different labels.")
  }
  as.double(weights)
}

read_group <- function(group, id, columns, per_bag) {
  if (is_string(group)) group <- take_column(columns, group, "`group`")
  group <- per_bag(group, "groups")
  if (anyNA(group)) abort("data", "There is no group for bag ", enumerate(id[is.na(group)]), ".")
  match(group, unique(group))
}

report_missing <- function(x) {
  gaps <- unlist(lapply(list(x, x$covariates), function(stack) {
    if (isFALSE(stack$complete)) colSums(is.na(stack$values))
  }))
  if (is.null(gaps)) return(invisible())
  inform(
    "missing", "Filling ", count_of(sum(gaps), "missing value"),
    if (length(x$levels) + length(x$covariates$levels) > 0L) " (or unseen factor levels)", " of ",
    enumerate(names(gaps)[gaps > 0]), " with the training mean or commonest level."
  )
}

check_knows_positive <- function(task, who) {
  if (nlevels(task$label) == 2L && !task$knows_positive) {
    abort(
      "argument", who, " treats the two classes differently, so it must know which is positive: ",
      "give positive = \"", task$classes[1L], "\" or positive = \"", task$classes[2L], "\"."
    )
  }
}
