# Times one side of a comparison. Each result has the shape of one of weka_run().

# Mean elapsed and CPU seconds of f(), over as many calls as fill `at_least` seconds. The first two
# calls are a warm-up, unless they are slow.
time_call <- function(f, at_least = 0.25) {
  measure <- function(calls) {
    start <- proc.time()
    for (i in seq_len(calls)) f()
    used <- proc.time() - start
    c(elapsed = used[["elapsed"]], cpu = sum(used[c("user.self", "sys.self")])) / calls
  }
  first <- measure(1L)
  if (first[["elapsed"]] > 4 * at_least) return(first)
  # R compiles a function on its second call.
  second <- measure(1L)
  measure(ceiling(at_least / max(min(first[["elapsed"]], second[["elapsed"]]), 1e-3)))
}

# Every split is charged an equal part of the whole call of resample_bags(), so checks, metrics and
# shared work all count. `...` goes to it.
run_ours <- function(learner, data, splits, share = FALSE, ...) {
  control <- resample_control(
    index = lapply(splits, `[[`, "train"), index_out = lapply(splits, `[[`, "test"), share = share
  )
  result <- NULL
  used <- time_call(at_least = 0.1, function() {
    set.seed(1L)
    result <<- suppressWarnings(resample_bags(label ~ bag, data, learner, control, ...))
  })
  columns <- if (is.factor(data$label)) paste0(".pred_", levels(data$label)) else ".pred"
  fold <- paste(result$pred$repetition, result$pred$fold)
  prob <- Map(
    function(held_out, split) as.matrix(held_out[match(split$test, held_out$row), columns]),
    split(result$pred, factor(fold, unique(fold))), splits
  )
  times <- as.data.frame(as.list(used / length(splits)))[rep(1L, length(splits)), ]
  list(prob = unname(prob), times = times, capped = FALSE)
}

# A result for each job, which is list(peer, cap, change). A peer is a function (see peers.R), a
# WEKA scheme or a weka_over(); it gets change(data). Schemes that can share a JVM do.
run_peers <- function(jobs, data, splits) {
  keys <- lapply(jobs, function(job) {
    if (is.function(job$peer)) job else list(job$cap, job$change, attr(job$peer, "tables"))
  })
  multinst:::map_by_key(keys, function(alike) {
    job <- jobs[[alike[1L]]]
    own <- job$change(data)
    if (is.function(job$peer)) return(list(run_in_r(job$peer, own, splits, job$cap)))
    schemes <- vapply(jobs[alike], `[[`, "", "peer")
    tables <- attr(job$peer, "tables")
    if (is.null(tables)) return(weka_run(schemes, own, splits, job$cap))
    run_weka_over(schemes, tables, own, splits[[1L]], job$cap)
  })
}

# A scheme for flat data, on a table that R makes. Tables can be large, so it gets one split.
weka_over <- function(tables, scheme) structure(scheme, tables = tables)

run_weka_over <- function(schemes, tables, data, split, cap) {
  pair <- NULL
  used <- time_call(function() pair <<- tables(data[split$train, ], data[split$test, ])[[1L]], 0.1)
  table <- weka_table(do.call(rbind, pair), data$label[c(split$train, split$test)])
  rows <- list(train = seq_along(split$train), test = length(split$train) + seq_along(split$test))
  lapply(weka_run(schemes, table, list(rows), cap), function(result) {
    result$times[names(used)] <- Map(`+`, result$times[names(used)], used)
    result$cap <- cap + used[["elapsed"]]
    result
  })
}

# A peer in R runs in another process, because compiled code may not heed a time limit.
peer_session <- local({
  session <- NULL
  start <- function(harness, threads) {
    source(harness)
    options(multinst.threads = threads)
    vapply(peer_packages, requireNamespace, NA, quietly = TRUE)
  }
  function() {
    if (is.null(session) || !session$is_alive()) {
      session <<- callr::r_session$new()
      session$run(start, list(bench_file("harness.R"), multinst:::thread_count()))
    }
    session
  }
})

time_peer <- function(peer, train, test) {
  answer <- NULL
  used <- time_call(function() answer <<- peer(train, test), at_least = 0.02)
  list(prob = as_probabilities(answer, levels(train$label)), times = as.data.frame(as.list(used)))
}

# No split starts after `cap` seconds, and none goes on for longer.
run_in_r <- function(peer, data, splits, cap) {
  session <- peer_session()
  result <- list(prob = list(), times = NULL, capped = FALSE, cap = cap)
  started <- proc.time()[["elapsed"]]
  for (split in splits) {
    session$call(time_peer, list(peer, data[split$train, ], data[split$test, ]))
    # Half a second covers reading the data and the repeats of a quick call.
    if (session$poll_process(1000 * (cap + 0.5)) != "ready") {
      session$kill()
      return(utils::modifyList(result, list(capped = TRUE)))
    }
    reply <- session$read()
    if (!is.null(reply$error)) return(c(result, error = conditionMessage(reply$error$parent)))
    result$prob <- c(result$prob, list(reply$result$prob))
    result$times <- rbind(result$times, reply$result$times)
    if (proc.time()[["elapsed"]] - started > cap) break
  }
  result
}
