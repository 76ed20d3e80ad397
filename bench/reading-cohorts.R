# read_bags() on simulated cells, against the fastest readers in Python and R. Each side ends with
# one matrix per bag. --python names interpreters that between them have anndata, flowio,
# fcsparser and pyarrow.
source("bench/harness.R")

settings <- bench_options(python = "python3", samples = 50, cells = 10000)
folder <- tempfile()
path <- function(...) file.path(folder, ...)
for (name in c("fcs", "parquet", "rds")) dir.create(path(name), recursive = TRUE)

# The lines that bench/reading_cohorts.py prints, over all the interpreters.
script <- bench_file("reading_cohorts.py")
python <- function(...) unlist(lapply(settings$python, system2, c(script, ...), stdout = TRUE))
invisible(python("write", folder, settings$samples, settings$cells))
samples <- read_bags(path("parquet"))
for (i in seq_len(nrow(samples))) {
  saveRDS(samples$bag[[i]], path("rds", paste0(samples$id[i], ".rds")))
}
rm(samples)

each_file <- function(name, read) function() lapply(dir(path(name), full.names = TRUE), read)
ours <- list(
  fcs = function() read_bags(path("fcs")),
  h5ad_dense = function() read_bags(path("dense.h5ad"), "sample", "label"),
  h5ad_sparse = function() read_bags(path("sparse.h5ad"), "sample", "label"),
  parquet_file = function() read_bags(path("all.parquet"), "sample"),
  parquet_folder = function() read_bags(path("parquet")),
  rds_folder = function() read_bags(path("rds"))
)
in_r <- list(
  parquet_file = function() {
    table <- nanoparquet::read_parquet(path("all.parquet"))
    split.data.frame(as.matrix(table[-1L]), table$sample)
  },
  parquet_folder = each_file("parquet", function(file) as.matrix(nanoparquet::read_parquet(file))),
  rds_folder = each_file("rds", readRDS)
)
best_of_three <- function(f) min(replicate(3L, system.time(f())[["elapsed"]]))

times <- rbind(
  utils::read.table(text = python("time", folder), col.names = c("case", "against", "peer")),
  data.frame(
    case = names(in_r), against = c("nanoparquet", "nanoparquet", "readRDS"),
    peer = vapply(in_r, best_of_three, 0)
  )
)
times$ours <- vapply(ours, best_of_three, 0)[times$case]
times$ratio <- times$peer / times$ours
print(times[order(times$case), ], digits = 3L, row.names = FALSE)
unlink(folder, recursive = TRUE)
