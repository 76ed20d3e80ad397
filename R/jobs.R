# Loops that may be long: with a progress bar, and on the workers of a future::plan() if it has any.

# Returns a function to call after each step. The bar appears once the run has taken two seconds.
new_progress <- function(total, what) {
  if (!isTRUE(getOption("multinst.progress", interactive()))) return(function(steps = 1L) NULL)
  started <- cpp_clock()[1L]
  drawn <- -Inf
  done <- 0L
  function(steps = 1L) {
    done <<- done + steps
    elapsed <- cpp_clock()[1L] - started
    if (elapsed < 2 || (done < total && elapsed - drawn < 0.2)) return(NULL)
    drawn <<- elapsed
    filled <- floor(30 * done / total)
    message(new_condition(
      "message", "progress", "\r[", strrep("=", filled), strrep(" ", 30 - filled), "] ", done, "/",
      total, " ", what, sprintf(", %.0f s left   ", elapsed * (total - done) / done),
      if (done == total) "\n"
    ))
  }
}

# Nobody can have set a plan without loading future.
worker_count <- function() {
  if (!isNamespaceLoaded("future") || inherits(future::plan(), "sequential")) return(0L)
  as.integer(min(future::nbrOfWorkers(), 1000))
}

# lapply(jobs, f, ...), calling step(n) as jobs finish. `f` must be one of the package's functions
# and must not use R's generator except under with_seed(), so that it does not matter where it runs.
map_jobs <- function(jobs, f, ..., step = function(steps) NULL) {
  workers <- worker_count()
  if (workers == 0L) {
    return(lapply(jobs, function(job) {
      result <- f(job, ...)
      step(1L)
      result
    }))
  }
  # A few chunks for each worker even out the load. More would repeat the work that folds share.
  chunks <- split(jobs, ceiling(seq_along(jobs) * min(1, 2 * workers / length(jobs))))
  futures <- lapply(chunks, function(chunk) {
    call <- list(
      run = run_on_worker, jobs = chunk, f = f, arguments = list(...), settings = worker_settings()
    )
    future::future(
      quote(run(jobs, f, arguments, settings)), substitute = FALSE, globals = call, seed = NULL,
      packages = "multinst"
    )
  })
  results <- Map(function(future, chunk) {
    result <- future::value(future)
    step(length(chunk))
    result
  }, futures, chunks)
  unlist(unname(results), recursive = FALSE)
}

worker_settings <- function() {
  list(
    multinst.threads = 1L, multinst.simd = getOption("multinst.simd"),
    multinst.max_memory = memory_limit()
  )
}

run_on_worker <- function(jobs, f, arguments, settings) {
  previous <- options(settings)
  on.exit(options(previous))
  lapply(jobs, function(job) do.call(f, c(list(job), arguments)))
}
