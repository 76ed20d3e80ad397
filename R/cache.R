# Label-free work that the folds and learners of one run share. `task` holds all the bags; only
# their features are kept. A value is computed when a learner first asks for it.
with_cache <- function(task) {
  cache <- new.env(parent = emptyenv())
  cache$bags <- bare_stack(task)
  cache$values <- list()
  cache$room <- cache_room()
  task$cache <- cache
  task$origin <- seq_along(task$sizes)
  task
}

cache_room <- function() min(memory_limit() / 4, 1e9)

# `request` is list(key, bytes(x), compute(x)), whose functions get the stack of all the bags.
# Returns NULL if there is nothing to share or no room.
fetch_shared <- function(cache, request) {
  if (is.null(cache) || is.null(request)) return(NULL)
  if (is.null(cache$values[[request$key]])) {
    bytes <- request$bytes(cache$bags)
    if (bytes > cache$room) return(NULL)
    cache$values[[request$key]] <- request$compute(cache$bags)
    cache$room <- cache$room - bytes
  }
  cache$values[[request$key]]
}

# A fold whose bags come from one block that its whole run shares, if there is room for that.
with_shared_block <- function(x) {
  if (is_block(x) || keeps_moments(x)) return(x)
  all <- fetch_shared(x$cache, list(
    key = "instances", compute = as_block,
    bytes = function(all) 8 * sum(as.double(all$sizes)) * length(stack_features(all))
  ))
  if (is.null(all)) x else with_stack(x, subset_bags(all, x$origin))
}
