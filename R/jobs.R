# Loops that may be long: with a progress bar, and on the workers of a future::plan() if it has any.

# Returns a function to call after each step. The bar appears once the run has taken two seconds.
# A `transient` one is wiped when it is full, which leaves its line to the bar of an outer loop.
new_progress <- function(total, what, transient = FALSE) {
  if (!isTRUE(getOption("multinst.progress", interactive()))) return(function(steps = 1L) NULL)
  force(total)
  started <- cpp_clock()[1L]
  drawn <- -Inf
  done <- 0L
  function(steps = 1L) {
    done <<- done + steps
    elapsed <- cpp_clock()[1L] - started
    if (elapsed < 2 || (done < total && elapsed - drawn < 0.2)) return(NULL)
    drawn <<- elapsed
    if (transient && done == total) {
      return(message(new_condition("message", "progress", "\r", strrep(" ", 78L), "\r")))
    }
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
map_jobs <- function(jobs, f, ..., step = function(steps) NULL, per_worker = 2L) {
  workers <- worker_count()
  if (workers == 0L) {
    return(lapply(jobs, function(job) {
      result <- f(job, ...)
      step(1L)
      result
    }))
  }
  # A few chunks for each worker even out the load. More would repeat the work that folds share.
  chunks <- split(jobs, ceiling(seq_along(jobs) * min(1, per_worker * workers / length(jobs))))
  results <- vector("list", length(chunks))
  stream_jobs(lapply(chunks, function(chunk) list(chunk, f, ...)), lapply, function(i, result) {
    results[[i]] <<- result
    step(length(result))
  })
  unlist(results, recursive = FALSE)
}

# Calls `f` with each of `jobs` as its list of arguments, and done(i, result) in this process as
# soon as job i has finished. Workers may finish in any order.
stream_jobs <- function(jobs, f, done) {
  workers <- worker_count()
  running <- list()
  collect_until <- function(left) {
    while (length(running) > left) {
      finished <- names(running)[vapply(running, future::resolved, NA)]
      for (name in finished) done(as.integer(name), future::value(running[[name]]))
      running[finished] <<- NULL
      if (length(finished) == 0L) Sys.sleep(0.005)
    }
  }
  for (i in seq_along(jobs)) {
    if (workers == 0L) {
      done(i, do.call(f, jobs[[i]]))
    } else {
      running[[as.character(i)]] <- start_job(f, jobs[[i]])
      collect_until(workers - 1L)
    }
  }
  collect_until(0L)
}

# A user's own learner may name objects of the workspace or of attached packages, which a worker
# does not have unless they are sent.
start_job <- function(f, arguments) {
  own <- unlist(lapply(Filter(is_learner, arguments), rapply, list, "function", how = "unlist"))
  needs <- lapply(own, function(own) future::getGlobalsAndPackages(quote(own), environment()))
  globals <- do.call(c, lapply(unname(needs), function(each) as.list(each$globals)[-1L]))
  job <- list(run = run_on_worker, f = f, arguments = arguments, settings = worker_settings())
  future::future(
    quote(.job$run(.job$f, .job$arguments, .job$settings)), substitute = FALSE, seed = NULL,
    globals = c(list(.job = job), globals[!duplicated(names(globals))]),
    packages = unique(c("multinst", unlist(lapply(needs, `[[`, "packages"))))
  )
}

worker_settings <- function() {
  list(
    multinst.threads = 1L, multinst.simd = getOption("multinst.simd"),
    multinst.max_memory = memory_limit(), multinst.block_values = getOption("multinst.block_values")
  )
}

run_on_worker <- function(f, arguments, settings) {
  previous <- options(settings)
  on.exit(options(previous))
  do.call(f, arguments)
}
