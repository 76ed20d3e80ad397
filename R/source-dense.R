# The source for a list of dense matrices. It refers to the user's list and copies nothing: features
# and factor levels are matched by name as a block is read.
#
# Consecutive bags with the same columns and levels share a layout, which is checked once. Bag i has
# layout layouts[i]. In layout k, feature j is column columns[[k]][j] of the matrix.
#' @export
as_source.default <- function(bags, ids, shape, by_name) {
  bags <- unclass(bags)
  if (cpp_any_on_disk(bags)) return(files_source(bags, ids, shape, by_name))
  if (cpp_any_sparse(bags)) return(sparse_source(bags, ids, shape, by_name))
  layouts <- cpp_bag_layouts(bags)
  firsts <- which(!duplicated(layouts$layout))
  features <- shape$features %||% bag_features(bags[[1L]], ids[1L])
  if (!is.null(shape)) check_unnamed_widths(bags[firsts], ids[firsts], features, by_name)
  columns <- lapply(firsts, function(i) match_features(bags[[i]], ids[i], features, is.null(shape)))
  declared <- lapply(unname(bags[firsts]), attr, "feature_levels")
  source <- new_source(
    "dense_source", layouts$sizes, features, shape$levels %||% pooled_levels(declared),
    matrices = bags, layouts = layouts$layout, columns = columns
  )
  if (length(source$levels) + sum(lengths(declared)) > 0L) {
    check_factors(source, declared, ids)
    source$codes <- level_codes(source, declared)
  }
  source$complete <- check_values(source, ids)
  source
}

#' @export
source_read.dense_source <- function(source, bags) {
  layouts <- source$layouts[bags]
  sizes <- source$sizes[bags]
  values <- cpp_bind_bags(
    source$matrices[bags], source$columns[layouts], source$features, runtime()
  )
  for (j in which(source$features %in% names(source$codes))) {
    values[, j] <- recode(values[, j], source$codes[[source$features[j]]], rep.int(layouts, sizes))
  }
  new_stack(values, sizes, source$levels, source$complete)
}

#' @export
source_key.dense_source <- function(source, bags) {
  vapply(seq_along(source$features), function(j) {
    source$features <- source$features[j]
    source$columns <- lapply(source$columns, `[`, j)
    collect_garbage()
    hash_feature(1L, source_read(source, bags))
  }, "")
}

# Refuses infinite values, and returns whether no value is missing.
check_values <- function(source, ids) {
  is_finite <- cpp_bags_are_finite(source$matrices, source$columns[source$layouts], runtime())
  if (is_finite && length(source$codes) == 0L) return(TRUE)
  x <- source_stack(source)
  x$id <- ids
  all(unlist(map_blocks(x, function(block) {
    found <- if (!is_finite) cpp_find_infinite(list(block$stacked))
    if (length(found) > 0L) {
      cell <- arrayInd(found[1L], dim(block$stacked))
      abort_infinite(block$id[stack_owners(block)[cell[1L]]], source$features[cell[2L]])
    }
    !anyNA(block$stacked)
  })))
}

check_unnamed_widths <- function(bags, ids, features, by_name) {
  wider <- which(vapply(bags, NCOL, 0L) > length(features))
  numbered <- length(wider) > 0L && !by_name && are_default_names(features)
  for (i in wider) {
    own <- colnames(bags[[i]])
    if (is.null(own) || (numbered && numbers_go_on(features, own))) {
      abort_unnamed_width(paste0("Bag '", ids[i], "'"), ncol(bags[[i]]), length(features))
    }
  }
}

bag_features <- function(bag, id) {
  if (!is.matrix(bag) || !(is.numeric(bag) || is.logical(bag))) {
    abort("data", "Bag '", id, "' must be a numeric matrix, not ", describe_value(bag), ".")
  }
  if (nrow(bag) == 0L) abort_empty_bag(id)
  if (ncol(bag) == 0L) abort("data", "Bag '", id, "' has no features.")
  features <- colnames(bag) %||% default_feature_names(ncol(bag))
  check_column_names(features, paste0("Bag '", id, "'"))
  features
}

# The bag's column for each feature. With `exact` it may have no others.
match_features <- function(bag, id, features, exact) {
  own <- bag_features(bag, id)
  columns <- match(features, own)
  if (anyNA(columns)) {
    absent <- features[is.na(columns)]
    abort(
      "data", "Bag '", id, "' lacks the feature", if (length(absent) > 1L) "s", " ",
      enumerate(absent), ". It has ", count_of(length(own), "feature"), ", but ",
      if (exact) "the first bag has " else "the model was fitted on ", length(features), "."
    )
  }
  if (exact && length(own) > length(features)) {
    abort("data", "Bag '", id, "' has ", enumerate(setdiff(own, features)), ", which the first ",
          "bag lacks. All bags need the same features.")
  }
  columns
}

# The levels of all layouts. They are sorted, so that the order of the bags does not matter.
pooled_levels <- function(declared) {
  declared <- unlist(declared, recursive = FALSE)
  if (length(declared) == 0L) return(list())
  lapply(split(declared, names(declared)), function(sets) {
    sort(unique(unlist(sets, use.names = FALSE)), method = "radix")
  })
}

# A feature is a factor in all bags or in none, apart from bags in which it is wholly missing.
check_factors <- function(source, declared, ids) {
  factors <- names(source$levels)
  members <- split(seq_along(ids), source$layouts)
  for (k in seq_along(declared)) {
    own <- names(declared[[k]])
    for (j in which(source$features %in% own != source$features %in% factors)) {
      has_values <- function(i) !all(is.na(source$matrices[[i]][, source$columns[[k]][j]]))
      bag <- Find(has_values, members[[k]])
      if (is.null(bag)) next
      kinds <- c("numeric", "a factor")
      if (source$features[j] %in% own) kinds <- rev(kinds)
      abort("data", "Feature '", source$features[j], "' is ", kinds[1L], " in bag '", ids[bag],
            "', but ", kinds[2L], " in the training data.")
    }
  }
}

# For each factor: the source's `code` for every level of every layout in turn, and each layout's
# `count` of levels and the number `before` it.
level_codes <- function(source, declared) {
  Map(function(feature, levels) {
    own <- lapply(declared, `[[`, feature)
    count <- lengths(own)
    before <- cumsum(as.double(count)) - count
    list(code = match(unlist(own), levels), count = count, before = before)
  }, names(source$levels), source$levels)
}

recode <- function(values, codes, layouts) {
  values[values < 1 | values > codes$count[layouts]] <- NA
  codes$code[codes$before[layouts] + values]
}
