// The package's nearest_table() alone, writing into a table that is already in memory. kernel.R
// compiles this file with a checkout's sources, under R's ordinary flags.
// [[Rcpp::depends(RcppParallel)]]
// [[Rcpp::plugins(cpp17)]]
#include <Rcpp/Lightest>
#include <distance/nearest.cpp>
#include <distance/points.cpp>
#include <runtime/runtime.cpp>

// [[Rcpp::export]]
void run_kernel(Rcpp::NumericMatrix values, const Rcpp::List& stack, Rcpp::NumericVector out) {
  using namespace multinst;
  const Simd simd = is_supported(Simd::avx512) ? Simd::avx512
                    : is_supported(Simd::avx2) ? Simd::avx2
                                               : Simd::plain;
  const Runtime runtime(1, simd, [] {});
  const BagSet bags{Table(values.begin(), values.nrow(), values.ncol()),
                    Rcpp::as<std::vector<std::size_t>>(stack["stacked_at"]),
                    Rcpp::as<std::vector<std::size_t>>(stack["sizes"])};
  // A second copy of the points, so that symmetry saves nothing.
  nearest_table(PackedBags(bags, runtime), Points(bags.table, runtime), Term::squared, runtime,
                out.begin());
}
