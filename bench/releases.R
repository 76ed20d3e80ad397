# Whether anything has become slower: the calls of releases-cases.R under the installed package and
# under the release in --library. The two take turns, each call has a process of its own, and each
# time is the best of --runs. --learners chooses among the calls.
source("bench/harness.R")
source(bench_file("releases-cases.R"))
settings <- bench_options(library = "", runs = 3)

if (length(find.package("multinst", settings$library, quiet = TRUE)) == 0L) {
  stop("Give --library=PATH, the library that holds the other release of multinst.")
}
libraries <- list(installed = .libPaths(), other = c(settings$library, .libPaths()))

time_case <- function(name, threads) {
  source("bench/harness.R")
  source(bench_file("releases-cases.R"))
  if (threads > 0) options(multinst.threads = threads)
  case <- get("release_cases")[[name]]
  set.seed(1L)
  data <- case$data()
  input <- case$prepare(data)
  set.seed(1L)
  used <- system.time(suppressWarnings(case$call(input)))
  c(
    elapsed = used[["elapsed"]], cpu = sum(used[c("user.self", "sys.self")]),
    checksum = sum(instances_of(data), as.double(data$label))
  )
}

compare_case <- function(name) {
  # Measures by releases by runs.
  runs <- replicate(settings$runs, vapply(libraries, function(libpath) {
    callr::r(time_case, list(name, settings$threads), libpath)
  }, numeric(3L)))
  best <- apply(runs, 1:2, min)
  if (diff(best["checksum", ]) != 0) stop("The releases draw different data for ", name, ".")
  ratios <- best[, "installed"] / best[, "other"]
  message(name, ": ", signif(ratios[["elapsed"]], 3L), " times as long")
  data.frame(
    call = name, as.list(best["elapsed", ]), ratio = ratios[["elapsed"]],
    cpu_ratio = ratios[["cpu"]]
  )
}

table <- do.call(rbind, lapply(names(chosen(release_cases, settings$learners)), compare_case))
versions <- vapply(libraries, function(paths) format(utils::packageVersion("multinst", paths)), "")
cat("Seconds under the installed", versions[["installed"]], "and under", versions[["other"]], "\n")
print(table, digits = 3L, row.names = FALSE)
cat(
  "\nA ratio over 1 is a slowdown. Geometric mean:", signif(geometric_mean(table$ratio), 3L),
  "Largest:", signif(max(table$ratio), 3L), "\n"
)
