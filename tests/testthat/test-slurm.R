test_that("the vignette's sbatch line gives a worker for each task", {
  vignette <- file.path(Sys.getenv("MULTINST_SOURCE", "../.."), "vignettes", "frameworks.Rmd")
  skip_without(file.exists(vignette), "MULTINST_SOURCE does not name the package's sources")
  line <- grep("^sbatch ", readLines(vignette), value = TRUE)
  flag <- function(name) regmatches(line, regexec(paste0("--", name, "=([0-9]+)"), line))[[1L]][2L]
  tasks <- as.integer(flag("ntasks"))
  each <- paste0(tasks / 2, "(x2)")
  # What Slurm sets on two nodes. It sets SLURM_CPUS_PER_TASK only if the flag is given.
  withr::local_envvar(
    SLURM_JOB_NODELIST = "node[1-2]", SLURM_JOB_NUM_NODES = "2", SLURM_NTASKS = tasks,
    SLURM_JOB_CPUS_PER_NODE = each, SLURM_TASKS_PER_NODE = each, SLURM_CPUS_ON_NODE = tasks / 2,
    SLURM_CPUS_PER_TASK = flag("cpus-per-task")
  )
  expect_identical(parallelly::availableWorkers(), rep(c("node1", "node2"), each = tasks / 2))
})
