# This file is read last. It puts with_classed_errors() around the body of each function that can
# fail with an error from elsewhere: the generated bindings to C++, the caller of optim(), and the
# functions that read a fit, which may be damaged.
local({
  namespace <- topenv()
  fit_readers <- c(
    "current_fit", "predict.bag_fit", "print.bag_fit", "summary.bag_fit", "print.summary.bag_fit",
    "coef.bag_fit", "key_instances", "miles_prototypes"
  )
  for (name in c(ls(namespace, pattern = "^cpp_"), "learn_blend", fit_readers)) {
    body(namespace[[name]]) <- call("with_classed_errors", body(namespace[[name]]))
  }
})
