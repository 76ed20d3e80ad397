// Checks of a whole fit, for current_fit() in R.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "bind.h"

using namespace multinst;

namespace {

// Enough for settings and classes. The ids of all the training bags would take too long.
constexpr R_xlen_t kMostStrings = 100;

// Saved fits hold these digests, so a change to how they are computed needs a new fit format.
class Digest {
 public:
  void add(std::uint64_t value) {
    state_ = (state_ + value + 1) * kOdd;
    state_ ^= state_ >> 32;
  }

  // Each term depends on its position but not on the term before, which keeps long vectors cheap.
  void add_integers(const int* values, R_xlen_t count) {
    std::uint64_t sum = 0;
    for (R_xlen_t i = 0; i < count; ++i) {
      sum += static_cast<std::uint32_t>(values[i]) * static_cast<std::uint64_t>(2 * i + 1);
    }
    add(sum);
  }

  // Only ASCII text counts, because R may re-encode other text when it reads a file.
  void add_text(std::string_view text) {
    if (std::any_of(text.begin(), text.end(), [](unsigned char c) { return c > 127; })) text = "";
    for (const unsigned char c : text) add(c);
    add(text.size());
  }

  int value() const { return static_cast<int>(state_ >> 33); }

 private:
  static constexpr std::uint64_t kOdd = 0x9E3779B97F4A7C15ULL;
  std::uint64_t state_ = 0;
};

// Doubles are left out, as a fit that is saved as text may lose their last digit. Functions and
// environments are not looked into, nor is a data.table, which its owner may change in place.
int digest_of(SEXP part) {
  Digest digest;
  std::vector<SEXP> pending{part};
  while (!pending.empty()) {
    SEXP x = pending.back();
    pending.pop_back();
    digest.add(TYPEOF(x));
    if (!Rf_isVector(x) || Rf_inherits(x, "data.table")) continue;
    const R_xlen_t length = Rf_xlength(x);
    SEXP names = Rf_getAttrib(x, R_NamesSymbol);
    digest.add(length);
    digest.add(Rf_xlength(names));
    for (SEXP attribute : {R_DimSymbol, R_DimNamesSymbol, R_LevelsSymbol}) {
      pending.push_back(Rf_getAttrib(x, attribute));
    }
    if (TYPEOF(x) == INTSXP) digest.add_integers(INTEGER(x), length);
    if (TYPEOF(x) == LGLSXP) digest.add_integers(LOGICAL(x), length);
    for (R_xlen_t i = 0; TYPEOF(x) == STRSXP && i < std::min(length, kMostStrings); ++i) {
      digest.add_text(CHAR(STRING_ELT(x, i)));
    }
    if (TYPEOF(x) != VECSXP) continue;
    for (R_xlen_t i = 0; i < length; ++i) pending.push_back(VECTOR_ELT(x, i));
    for (R_xlen_t i = 0; i < Rf_xlength(names); ++i) digest.add_text(CHAR(STRING_ELT(names, i)));
  }
  return digest.value();
}

}  // namespace

// For each of `parts`, a digest of its types, lengths, dimensions, names, integers and short text.
// [[Rcpp::export(rng = false)]]
std::vector<int> cpp_digest_parts(const Rcpp::List& parts) {
  std::vector<int> digests;
  for (SEXP part : parts) digests.push_back(digest_of(part));
  return digests;
}

// Throws if a base learner's model is damaged.
// [[Rcpp::export(rng = false)]]
void cpp_check_model(const Rcpp::List& model) { load_model(as_record(model)); }
