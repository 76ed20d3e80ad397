# Matching the ids in a table to those of the bags, when either side may be a file's name.

# Only these count as extensions, since 'p1.left' and 'p1.right' are different ids.
known_extensions <- function() {
  slides <- c(
    "svs", "tif", "tiff", "ome", "qptiff", "btf", "ndpi", "mrxs", "scn", "vms", "vmu", "vsi", "bif",
    "czi", "dcm", "isyntax", "svslide", "sdpc", "kfb", "png", "jpg", "jpeg", "nii", "wav", "lmd"
  )
  c(slides, unlist(lapply(bag_file_kinds(), `[[`, "extensions")), "gz", "bz2", "xz")
}

# 'a' for 'a', 'a.svs', 'a.ome.tif' and 'slides/a.svs.h5'.
bare_ids <- function(ids) {
  extensions <- paste0("([.](", paste(known_extensions(), collapse = "|"), "))+$")
  sub(paste0("^(?:.*[/\\\\])?(.+?)", extensions), "\\1", ids, ignore.case = TRUE, perl = TRUE)
}

# The position in `bags` of each of the `ids`, or NA. An exact match comes first.
match_ids <- function(ids, bags) {
  found <- match(ids, bags)
  open <- which(is.na(found) & !is.na(ids))
  if (length(open) == 0L) return(found)
  free <- which(!bags %in% ids & !duplicated(bags))
  bare <- bare_ids(bags[free])
  wanted <- bare_ids(ids[open])
  twin <- match(TRUE, wanted %in% bare[duplicated(bare)])
  if (!is.na(twin)) {
    abort(
      "data", "The id '", ids[open[twin]], "' could mean the bag ",
      enumerate(bags[free][bare == wanted[twin]], last = "or"), "."
    )
  }
  found[open] <- free[match(wanted, bare)]
  # Where nothing matches, the ids may all end in an extension that is not known here.
  if (all(is.na(found))) match(file_stem(ids), bags) else found
}
