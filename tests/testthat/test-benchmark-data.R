# Serves the files under `folder` on 127.0.0.1, as benchmark_data()'s mirror, with an empty cache.
local_mirror <- function(folder, env = parent.frame()) {
  skip_without_package("httpuv")
  port <- httpuv::randomPort(host = "127.0.0.1")
  server <- httpuv::startServer("127.0.0.1", port, list(staticPaths = list("/" = folder)))
  withr::defer(server$stop(), env)
  withr::local_options(multinst.mirror = paste0("http://127.0.0.1:", port), .local_envir = env)
  withr::local_envvar(
    R_USER_CACHE_DIR = withr::local_tempdir(.local_envir = env), MULTINST_DATA = NA,
    no_proxy = "127.0.0.1", .local_envir = env
  )
  server
}

serve <- function(name, bytes, folder) {
  sources <- benchmark_sources()
  path <- file.path(folder, sub("^https://[^/]+/", "", sources$url[sources$name == name]))
  dir.create(dirname(path), showWarnings = FALSE, recursive = TRUE)
  writeBin(bytes, path)
}

test_that("the shipped musk1 equals the benchmark file", {
  skip_without_data()
  expect_identical(benchmark_data("musk1")[-1L], musk1[-1L])
})

test_that("a download equals the local benchmark file, and is then read from the cache", {
  upstream <- c(
    fox = "fox.dat.gz", tiger = "tiger.dat.gz", muta_bonds = "mutagenesis-bonds.dat.gz",
    eastwest = "eastWest.dat.gz", westeast = "westEast.dat.gz", suramin = "suramin.arff.gz",
    muta_atoms = file.path("..", basename(Sys.getenv("MULTINST_DATA")), "muta_atoms.arff.gz")
  )
  folder <- withr::local_tempdir()
  for (name in names(upstream)) {
    serve(name, read_bytes(sample_file("upstream", upstream[[name]])), folder)
  }
  expected <- Map(benchmark_data, names(upstream))
  server <- local_mirror(folder)
  for (name in names(upstream)) {
    expect_message(data <- benchmark_data(name), "Downloading")
    # The sources differ in how they spell the features' names.
    expect_identical(data[-2L], expected[[name]][-2L], info = name)
    expect_identical(lapply(data$bag, unname), lapply(expected[[name]]$bag, unname), info = name)
  }
  writeLines("damaged", file.path(tools::R_user_dir("multinst", "cache"), "muta_atoms.arff"))
  expect_message(benchmark_data("muta_atoms"), "Downloading")
  server$stop()
  expect_identical(expect_silent(benchmark_data("muta_atoms")), expected$muta_atoms)
})

test_that("a failed download leaves nothing, and says where to put the file", {
  folder <- withr::local_tempdir()
  serve("fox", charToRaw("@relation other"), folder)
  server <- local_mirror(folder)
  fails <- function(name, message) {
    expect_error(suppressMessages(benchmark_data(name)), message, class = "multinst_error_download")
  }
  fails("fox", "wrong checksum")
  fails("tiger", "404")
  server$stop()
  fails("musk2", "save it as '.*musk2.arff', or set MULTINST_DATA")
  expect_length(dir(tools::R_user_dir("multinst", "cache"), all.files = TRUE, no.. = TRUE), 0L)
  expect_error(benchmark_data("wolf"), "'musk1', 'musk2'", class = "multinst_error_argument")
})
