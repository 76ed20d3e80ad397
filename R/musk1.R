#' Musk1: molecules and their conformations
#'
#' Ninety-two molecules, of which 47 smell of musk. Each is a bag of 2 to 40 low-energy
#' conformations, 476 in all, and a molecule is a musk if at least one of them has the right shape.
#'
#' @format A data frame with 92 rows:
#' \describe{
#'   \item{`id`}{Character, the molecule's number.}
#'   \item{`bag`}{[bags()] with 166 features. `f1` to `f162` are distances from the origin to the
#'     surface along rays, and `f163` to `f166` place the oxygen atom.}
#'   \item{`label`}{Factor, `1` for a musk and `0` otherwise.}
#' }
#' @source Made by David Chapman and Ajay Jain of Arris Pharmaceutical, and published as "Musk
#'   (Version 1)" in the UCI Machine Learning Repository, \doi{10.24432/C5ZK5B}, under the licence
#'   CC BY 4.0. The values and labels come from the package kernlab, and the division into molecules
#'   from the package milr. The values are unchanged; numbers replace the molecules' names, and the
#'   conformations' names are left out.
#' @references Dietterich, T. G., Lathrop, R. H. and Lozano-Pérez, T. (1997). Solving the multiple
#'   instance problem with axis-parallel rectangles. *Artificial Intelligence* 89, 31-71.
#' @family data functions
#' @examples
#' head(musk1)
#' summary(musk1)
#' @name musk1
#' @docType data
#' @usage musk1
#' @keywords datasets
NULL
