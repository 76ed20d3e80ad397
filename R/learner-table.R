# The method of a learner that describes each bag by one row and hands the table to `params$base`.
#
# learn(params, x)     list(map, table): what it takes to describe a bag, and the training table
# apply(map, x)        the table of new bags
# names(map, features) the names of the table's columns
# keep(map, used)      optional: the map cut down to the columns that the model reads
# about(map)           optional: a line for print()
# ...                  further entries of the method
table_method <- function(title, learn, apply, names, keep = NULL, about = NULL, ...) {
  steps <- list(learn = learn, apply = apply, names = names, keep = keep)
  inputs <- function(model, labels) c(names(model$map, labels$features), model$covariates)
  list(
    title = title,
    takes_covariates = TRUE,
    fit = function(params, x) fit_tables(steps, params, list(params$base), x)[[1L]],
    predict = function(model, x) predict_base(model$base, bag_table(steps, model$map, x)),
    fit_many = function(grid, x, new_x) try_tables(steps, grid, x, new_x),
    describe = function(model, params, labels) {
      labels$features <- inputs(model, labels)
      c(if (!is.null(about)) about(model$map), describe_base(params$base, model$base, labels))
    },
    coef = function(model, params, labels) {
      coef_base(params$base, model$base, inputs(model, labels))
    },
    ...
  )
}

with_covariates <- function(table, x) {
  if (is.null(x$covariates)) return(table)
  covariates <- stack_instances(x$covariates)
  columns <- c(table_columns(table), ncol(table) + seq_len(ncol(covariates)))
  new_table(cbind(table, covariates), columns)
}

bag_table <- function(steps, map, x) with_covariates(steps$apply(map, x), x)

# A model for each of `bases`, all with the same map.
fit_tables <- function(steps, params, bases, x) {
  learned <- steps$learn(params, x)
  map <- learned$map
  covariates <- colnames(x$covariates$values)
  models <- fit_bases(
    bases, with_covariates(learned$table, x), bag_sample(x),
    c(steps$names(map, stack_features(x)), covariates)
  )
  if (!is.null(steps$keep)) {
    width <- length(table_columns(learned$table))
    used <- sort.int(unique(unlist(lapply(models, used_columns, width + length(covariates)))))
    map <- steps$keep(map, used[used <= width])
  }
  lapply(models, function(model) list(map = map, base = model, covariates = covariates))
}

try_tables <- function(steps, grid, x, new_x) {
  seed <- draw_seed()
  own_params <- lapply(grid, function(params) params[names(params) != "base"])
  map_alike(own_params, function(members) {
    bases <- lapply(grid[members], `[[`, "base")
    models <- with_seed(seed, fit_tables(steps, grid[[members[1L]]], bases, x))
    table <- bag_table(steps, models[[1L]]$map, new_x)
    lapply(models, function(model) predict_base(model$base, table))
  })
}
