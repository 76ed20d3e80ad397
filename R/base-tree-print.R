# Saved trees (src/tree/tree.h) as text. Their indices count from 0.

# Leaves by classes, or one column for numeric labels.
leaf_values <- function(trees) matrix(trees$values, ncol = trees$outputs, byrow = TRUE)

# "musk (92%, weight 25)" for each row of `values`.
format_leaves <- function(values, weights, classes) {
  weights <- paste("weight", signif(weights, 3L))
  if (!has_probabilities(new_outcome(classes))) {
    return(paste0(signif(values[, 1L], 4L), " (", weights, ")"))
  }
  best <- max.col(values, "first")
  share <- round(100 * values[cbind(seq_along(best), best)])
  paste0(classes[best], " (", share, "%, ", weights, ")")
}

format_tests <- function(columns, thresholds, above, features) {
  paste(features[columns + 1L], ifelse(above, ">", "<="), signif(thresholds, 7L))
}

# A headline, then a line for each branch, indented by its depth.
describe_tree <- function(model, labels) {
  leaves <- format_leaves(leaf_values(model), model$weights, labels$classes)
  if (length(leaves) == 1L) return(paste("No split:", leaves))
  lines <- character(length(model$columns) - 1L)
  parent <- depth <- integer(length(model$columns))
  pending <- 1L
  for (line in seq(0L, length(lines))) {
    node <- pending[1L]
    pending <- pending[-1L]
    is_leaf <- model$columns[node] < 0L
    if (!is_leaf) {
      children <- model$links[node] + 1:2
      parent[children] <- node
      depth[children] <- depth[node] + 1L
      pending <- c(children, pending)
    }
    if (line == 0L) next
    from <- parent[node]
    above <- node > model$links[from] + 1L
    lines[line] <- paste0(
      strrep("|  ", depth[from]),
      format_tests(model$columns[from], model$thresholds[from], above, labels$features),
      if (is_leaf) paste0(": ", leaves[model$links[node] + 1L])
    )
  }
  c(paste0("A tree with ", length(leaves), " leaves, of depth ", max(depth)), lines)
}

# What several trees read: their size, then the columns that they split on most often.
describe_splits <- function(trees, features) {
  counts <- tabulate(trees$columns + 1L, length(features))
  top <- utils::head(order(-counts), min(10L, sum(counts > 0L)))
  c(
    paste0(
      count_of(sum(counts), "split"), " on ", format_count(sum(counts > 0L)), " of ",
      count_of(length(features), "column"), if (length(top) > 0L) ", most often:"
    ),
    sprintf("  %s (%d)", features[top], counts[top])
  )
}

# The lines of an ensemble, after a headline that counts its members.
describe_members <- function(model, base, labels, verb) {
  count <- length(model$trees$roots) + length(model[["members"]])
  c(
    paste0(count_of(count, paste(verb, "model")), " (", learner_title(base), ")"),
    if (!is.null(model$trees)) describe_splits(model$trees, labels$features)
  )
}
