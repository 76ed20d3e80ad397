# The works that the help pages cite, each written once. In roxygen: `r reference("foulds2008")`.
reference <- function(...) {
  works <- c(
    chen2006 = paste(
      "Chen, Y., Bi, J. and Wang, J. Z. (2006). MILES: Multiple-instance learning via embedded",
      "instance selection. *IEEE Transactions on Pattern Analysis and Machine Intelligence* 28,",
      "1931-1947."
    ),
    demsar2006 = paste(
      "Demsar, J. (2006). Statistical comparisons of classifiers over multiple data sets.",
      "*Journal of Machine Learning Research* 7, 1-30."
    ),
    foulds2008 = paste(
      "Foulds, J. and Frank, E. (2008). Revisiting multiple-instance learning via embedded",
      "instance selection. *Australasian Joint Conference on Artificial Intelligence*, 300-310."
    ),
    freund1996 = paste(
      "Freund, Y. and Schapire, R. E. (1996). Experiments with a new boosting algorithm.",
      "*International Conference on Machine Learning*, 148-156."
    ),
    nadeau2003 = paste(
      "Nadeau, C. and Bengio, Y. (2003). Inference for the generalization error. *Machine",
      "Learning* 52, 239-281."
    ),
    zafra2010 = paste(
      "Zafra, A., Pechenizkiy, M. and Ventura, S. (2010). Reducing dimensionality in multiple",
      "instance learning with a filter method. *Hybrid Artificial Intelligence Systems*, 35-44."
    )
  )
  paste(vapply(c(...), function(key) works[[key]], ""), collapse = "\n\n")
}
