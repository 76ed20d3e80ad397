#' The benchmark data sets
#'
#' Returns one of the twelve public data sets on which multiple-instance learners are usually
#' compared. Use them to reproduce a paper or to set a new learner beside known ones.
#'
#' The data is taken from the first of these that has it:
#'
#' 1. The folder in the environment variable `MULTINST_DATA`, as `name.arff.gz` or `name.arff`. Any
#'    other ARFF file there can be read by its name too.
#' 2. Your cache, `tools::R_user_dir("multinst", "cache")`, which you may delete at any time.
#' 3. A download into the cache, from a fixed commit of a public repository on GitHub. The file is
#'    kept only if it is complete and has the expected MD5 checksum. `options(multinst.mirror =)`
#'    replaces `https://raw.githubusercontent.com` with another address.
#'
#' | `name` | Bags | Positive | Instances | Features | Made by |
#' |---|--:|--:|--:|--:|---|
#' | `musk1` | 92 | 47 | 476 | 166 | Chapman and Jain; Dietterich et al. (1997) |
#' | `musk2` | 102 | 39 | 6,598 | 166 | The same |
#' | `muta_atoms` | 188 | 125 | 1,618 | 10 | Srinivasan et al. (1994); bags by Reutemann (2004) |
#' | `muta_bonds` | 188 | 125 | 3,995 | 16 | The same |
#' | `muta_chains` | 188 | 125 | 5,349 | 24 | The same |
#' | `suramin` | 11 | 7 | 2,378 | 20 | Braddock et al. (1994) |
#' | `thioredoxin` | 193 | 25 | 26,611 | 8 | Wang et al. (2004) |
#' | `elephant` | 200 | 100 | 1,391 | 230 | Andrews, Tsochantaridis and Hofmann (2003) |
#' | `fox` | 200 | 100 | 1,320 | 230 | The same |
#' | `tiger` | 200 | 100 | 1,220 | 230 | The same |
#' | `eastwest` | 20 | 10 | 213 | 24 | Michie et al. (1994) |
#' | `westeast` | 20 | 10 | 213 | 24 | The same bags with the labels swapped |
#'
#' The musk sets are under the licence CC BY 4.0. The others state none, so cite their makers and
#' ask before you pass them on. Bags from KEEL files are put in order of their ids, and two bags
#' that the source of `suramin` repeats are left out.
#'
#' @param name String, the data set's name.
#' @return A data frame with one row per bag: `id`, `bag` and `label`, a factor whose level `1` is
#'   the positive class.
#' @family data functions
#' @examples
#' # With a folder of the sets, nothing is downloaded.
#' previous <- Sys.getenv("MULTINST_DATA")
#' Sys.setenv(MULTINST_DATA = tempdir())
#' write_bags(musk1, file.path(tempdir(), "musk1.arff"))
#' summary(benchmark_data("musk1"))
#' Sys.setenv(MULTINST_DATA = previous)
#' @export
benchmark_data <- function(name) {
  check_string(name)
  folder <- Sys.getenv("MULTINST_DATA")
  local <- file.path(folder, paste0(name, c(".arff.gz", ".arff")))
  if (nzchar(folder) && any(file.exists(local))) return(read_bags(local[file.exists(local)][1L]))
  sources <- benchmark_sources()
  source <- sources[sources$name == check_choice(name, sources$name), ]
  data <- read_bags(cached_benchmark(source))
  rows <- switch(source$to_match_benchmarks,
    "same bytes" = seq_len(nrow(data)),
    "order bags by ascending numeric id" = order(as.double(data$id)),
    "drop bags 12 and 13" = which(!data$id %in% c("12", "13"))
  )
  new_frame(lapply(data, `[`, rows))
}

benchmark_sources <- function() {
  utils::read.csv(system.file("extdata", "sources.csv", package = "multinst", mustWork = TRUE))
}

has_checksum <- function(file, md5) file.exists(file) && identical(unname(tools::md5sum(file)), md5)

# The path of a verified copy of the source's file.
cached_benchmark <- function(source) {
  folder <- tools::R_user_dir("multinst", "cache")
  file <- file.path(folder, paste0(source$name, ".", tools::file_ext(source$url)))
  if (has_checksum(file, source$md5)) return(file)
  mirror <- getOption("multinst.mirror")
  url <- source$url
  if (!is.null(mirror)) {
    mirror <- sub("/$", "", check_string(mirror, "multinst.mirror"))
    url <- paste0(mirror, sub("^https://[^/]+", "", url))
  }
  fail <- function(problem) {
    abort(
      "download", "Could not download '", source$name, "': ", problem, ". Get ", source$url,
      " by other means and save it as '", file, "', or set MULTINST_DATA to a folder with '",
      source$name, ".arff'."
    )
  }
  inform("download", "Downloading '", source$name, "' to '", folder, "'.")
  dir.create(folder, showWarnings = FALSE, recursive = TRUE)
  write_atomically(file, function(path) {
    # The cause is in the last warning, not in the error.
    cause <- NULL
    tryCatch(
      withCallingHandlers(
        utils::download.file(url, path, mode = "wb", quiet = TRUE),
        warning = function(warning) {
          cause <<- warning
          invokeRestart("muffleWarning")
        }
      ),
      error = function(error) fail(conditionMessage(cause %||% error))
    )
    if (!has_checksum(path, source$md5)) fail("what arrived has the wrong checksum")
  })
  file
}
