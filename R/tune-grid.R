# Candidates are a named list of equally long columns, each a vector or a list.

# The learner with some parameters changed, by calling its constructor again. Learners go in first,
# outer before inner, or they would undo the values that are meant for them.
set_params <- function(learner, values) {
  depth <- lengths(strsplit(as.character(names(values)), ".", fixed = TRUE))
  for (name in names(values)[order(!vapply(values, is_learner, NA), depth)]) {
    learner <- set_param(learner, find_param(learner, name), values[[name]])
  }
  learner
}

set_param <- function(learner, path, value) {
  params <- learner$params
  if (length(path) > 1L) value <- set_param(params[[path[1L]]], path[-1L], value)
  params[path[1L]] <- list(value)
  rebuild_learner(learner, params)
}

# Every parameter as its path from `learner`, outer ones first.
param_paths <- function(learner) {
  inner <- Filter(is_learner, learner$params)
  nested <- Map(function(each, name) {
    lapply(param_paths(each), function(path) c(name, path))
  }, inner, names(inner))
  c(as.list(names(learner$params)), do.call(c, unname(nested)))
}

# `name` is the end of a path, such as "rounds" or "base.rounds".
find_param <- function(learner, name) {
  paths <- param_paths(learner)
  full <- vapply(paths, paste, "", collapse = ".")
  found <- c(which(full == name), which(endsWith(full, paste0(".", name))))
  if (length(found) == 0L) {
    abort("argument", learner$name, "() has no parameter '", name, "' to tune. It has ",
          enumerate(full, 20L), ".")
  }
  paths[[found[1L]]]
}

check_grid <- function(grid, search) {
  if (!all(is.list(grid), !is_learner(grid), length(grid) > 0L, nzchar(names(grid) %||% ""))) {
    abort_argument("grid", "a named list of values or a data frame of candidates", grid)
  }
  if (any(lengths(grid) == 0L)) {
    abort("argument", "`grid` has no value for ", enumerate(names(grid)[lengths(grid) == 0L]), ".")
  }
  if (search != "random" && any(vapply(grid, is.function, NA))) {
    abort("argument", "A function in `grid` draws random values, so it needs search = \"random\".")
  }
  if (all(search == "paper", is.data.frame(grid), length(grid) > 1L)) {
    abort("argument", "The paper's search moves along the axes of `grid`, so give it as a list.")
  }
  grid
}

grid_axes <- function(grid) {
  lapply(grid, function(values) {
    if (is_learner(values)) return(list(values))
    if (is.factor(values)) as.character(values) else values
  })
}

# Where each candidate lies on each axis. The first axis varies fastest.
grid_places <- function(grid) {
  if (is.data.frame(grid)) return(matrix(seq_len(nrow(grid)), nrow(grid), length(grid)))
  sizes <- lengths(grid_axes(grid))
  arrayInd(seq_len(prod(sizes)), sizes)
}

all_candidates <- function(grid) {
  places <- grid_places(grid)
  Map(function(values, axis) values[places[, axis]], grid_axes(grid), seq_along(grid))
}

random_candidates <- function(grid, count) {
  if (!any(vapply(grid, is.function, NA))) {
    all <- all_candidates(grid)
    total <- length(all[[1L]])
    return(lapply(all, `[`, sort(sample.int(total, min(count, total)))))
  }
  lapply(grid_axes(grid), function(values) {
    if (!is.function(values)) return(values[sample.int(length(values), count, replace = TRUE)])
    drawn <- values(count)
    if (length(drawn) != count) {
      abort(
        "argument", "A function in `grid` gave ", length(drawn), " values when asked for ", count,
        "."
      )
    }
    drawn
  })
}

candidate_learners <- function(learner, candidates) {
  lapply(seq_along(candidates[[1L]]), function(i) set_params(learner, lapply(candidates, `[[`, i)))
}

# A data frame for people to read, with list columns as text.
candidate_frame <- function(candidates) {
  new_frame(lapply(candidates, function(values) {
    if (is.list(values)) vapply(unname(values), format_param, "") else unname(values)
  }))
}
