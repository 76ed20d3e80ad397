# What results say about the data that they came from.

describe_task <- function(task) {
  label <- task$label
  list(
    bags = length(task$sizes), instances = sum(task$sizes), features = ncol(task$values),
    covariates = colnames(task$covariates$values), sizes = range(task$sizes),
    groups = if (task$grouped) max(task$group),
    labels = if (is.factor(label)) class_counts(label)[task$classes] else range(label)
  )
}

class_counts <- function(label) stats::setNames(tabulate(label, nlevels(label)), levels(label))

format_data <- function(data) {
  paste0(
    count_of(data$bags, "bag"),
    if (!is.null(data$groups)) paste(" in", count_of(data$groups, "group")), ", ",
    count_of(data$instances, "instance"), ", ", count_of(data$features, "feature"),
    if (length(data$covariates) > 0L) paste0(", ", count_of(length(data$covariates), "covariate"))
  )
}

format_labels <- function(data, positive) {
  labels <- data$labels
  if (is.null(names(labels))) {
    return(paste("numeric, from", signif(labels[1L], 4L), "to", signif(labels[2L], 4L)))
  }
  shown <- utils::head(paste0(names(labels), " (", format_count(labels), ")"), 6L)
  paste0(
    paste(shown, collapse = ", "),
    if (length(labels) > 6L) paste(" and", length(labels) - 6L, "more classes"),
    if (!is.null(positive)) paste0("; scores refer to '", positive, "'")
  )
}

# Prints "Name:  text" lines, wrapped and aligned.
cat_fields <- function(...) {
  fields <- c(...)
  heads <- format(paste0(names(fields), ":"))
  for (i in seq_along(fields)) {
    lines <- strwrap(fields[[i]], max(30L, getOption("width") - nchar(heads[i]) - 3L))
    margin <- c(heads[i], rep(strrep(" ", nchar(heads[i])), length(lines) - 1L))
    cat(paste0("  ", margin, " ", lines, "\n"), sep = "")
  }
}
