# The position of every field of a fit, lists included, as indices for `[[`. Of a long list of like
# members only the first and the last are entered.
field_paths <- function(x, path = integer()) {
  if (!is.list(x)) return(list())
  entered <- seq_along(x)
  if (is.null(names(x)) && length(x) > 2L) entered <- c(1L, length(x))
  do.call(c, lapply(entered, function(i) {
    c(list(c(path, i)), field_paths(.subset2(x, i), c(path, i)))
  }))
}

field_name <- function(x, path) {
  if (length(path) == 0L) return("")
  paste0("$", names(x)[path[1L]] %||% path[1L], field_name(.subset2(x, path[1L]), path[-1L]))
}

get_field <- function(x, path) Reduce(.subset2, path, x)

# Bypasses the methods of data frames, which would refuse a column of another length.
set_field <- function(x, path, value) {
  if (length(path) > 1L) value <- set_field(.subset2(x, path[1L]), path[-1L], value)
  class <- oldClass(x)
  x <- unclass(x)
  x[path[1L]] <- list(value)
  oldClass(x) <- class
  x
}

# Copies of a field with another length.
resized <- function(x) {
  if (!is.null(x) && !is.atomic(x) && !is.list(x)) return(list(NULL))
  if (length(x) == 0L) return(list(1L))
  if (is.matrix(x)) {
    return(list(NULL, x[-1L, , drop = FALSE], x[, -1L, drop = FALSE], rbind(x, x), cbind(x, x)))
  }
  x <- unclass(x)
  list(NULL, x[0L], x[-length(x)], c(x, x[1L]))
}

# Copies of a field in which one element, drawn at random, has another value.
altered <- function(x) {
  if (!is.atomic(x) || length(x) == 0L) return(list())
  at <- sample.int(length(x), 1L)
  own <- unclass(x)[[at]]
  values <- switch(typeof(x),
    integer = c(NA, -2L, -1L, 0L, own %/% 2L, at - 1L, 1000L, .Machine$integer.max),
    double = c(NaN, -Inf, Inf, -1e308, 1e308, -3, 0, 7),
    logical = c(NA, !own),
    character = c(NA, "", "other")
  )
  lapply(values, function(value) `attributes<-`(replace(unclass(x), at, value), attributes(x)))
}

# "error" for an error of the package's class, "valid" for a valid result, or else what went wrong.
damage_result <- function(code, is_valid = function(result) TRUE) {
  tryCatch(
    if (is_valid(suppressMessages(suppressWarnings(code)))) "valid" else "an invalid result",
    multinst_error = function(error) "error", error = conditionMessage
  )
}

prediction_outcome <- function(fit, data, type) {
  damage_result(predict(fit, data, type), function(result) {
    values <- as.matrix(result[-1L])
    nrow(values) == nrow(data) && all(is.finite(values)) &&
      (type == "numeric" || all(values > -1e-9, abs(rowSums(values) - 1) < 1e-6))
  })
}

inspection_outcomes <- function(fit, data) {
  c(
    damage_result(utils::capture.output(print(summary(fit)))), damage_result(coef(fit)),
    damage_result(key_instances(fit, data), function(keys) !anyNA(keys$contribution))
  )
}

# Damages each field of the fit in turn, in `tries` of the ways that damage() lists. Returns a line
# for each time that judge(damaged fit) gave an outcome which is not `allowed`.
damage_fields <- function(fit, damage, judge, allowed, tries = 1L, paths = field_paths(fit)) {
  unlist(lapply(paths, function(path) {
    values <- damage(get_field(fit, path))
    lapply(values[sample.int(length(values), min(tries, length(values)))], function(value) {
      wrong <- setdiff(judge(set_field(fit, path, value)), allowed)
      sprintf("%s, %s: %s", fit$learner$name, field_name(fit, path), wrong)
    })
  }))
}
