// A dense simplex tableau for minimising a sum of kinked costs under linear equations.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "runtime/runtime.h"
#include "runtime/simd.h"

namespace multinst {

// A variable's cost is its value times `below` if that is negative, and times `above` if not.
// Hinges, absolute values and free variables are all of this kind, so none has to be split in two.
struct Kink {
  double below = 0;
  double above = 0;
};

// The equations are A z = t, where the first `rows` variables have the identity for their columns
// and are the first basis. Non-basic variables are 0, and only some have a column in the tableau.
// Any basis is feasible, whatever the costs, so every solve can start from the last.
class Tableau {
 public:
  static constexpr std::size_t kNowhere = SIZE_MAX;

  Tableau(std::size_t rows, std::size_t variables, const Runtime& runtime);

  // Where a variable is: its slot in the basis, or its column in the tableau. Else kNowhere.
  std::size_t slot(std::size_t variable) const { return slots_[variable]; }
  bool holds(std::size_t variable) const {
    return slots_[variable] != kNowhere || places_[variable] != kNowhere;
  }
  const std::vector<std::size_t>& basic() const { return basic_; }
  const std::vector<std::size_t>& nonbasic() const { return nonbasic_; }

  void set_values(std::vector<double> values);
  // Sets the cost of every variable.
  void set_costs(std::vector<Kink> kinks);

  // Brings in a non-basic variable, given its column of A; or leaves one out.
  void add(std::size_t variable, const double* column);
  void remove(std::size_t variable);

  // solve(B, v) by slot, for the basis matrix B.
  std::vector<double> solve(const double* v) const;
  // The slope of the cost of each basic variable, by slot.
  std::vector<double> slopes() const;
  // solve(t(B), v) by row, for v by slot.
  std::vector<double> solve_transposed(const std::vector<double>& v) const;

  // Pivots until no column of the tableau lowers the cost, and returns how often.
  std::size_t optimise(std::size_t most_pivots);

  // Makes a variable basic in place of one of `leaving`, by partial pivoting. Leaves values stale.
  void force_in(std::size_t variable, const std::vector<bool>& leaving);

 private:
  struct Breakpoint;

  void set_side(std::size_t slot, double side);
  void reprice();
  void step(std::size_t place, double direction, double descent, std::vector<Breakpoint>& points);
  void pivot(std::size_t slot, std::size_t place);

  std::size_t rows_;
  const Runtime* runtime_;
  std::vector<Kink> kinks_;
  std::vector<std::size_t> slots_, places_;  // by variable
  // By slot. A side is 1 or -1: which way from its kink the variable lies, even when it is on it.
  std::vector<std::size_t> basic_;
  std::vector<double> values_, sides_;
  AlignedVector<double> slopes_;
  // By place. A price is the column's product with the slopes, and a length is squared.
  std::vector<std::size_t> nonbasic_;
  std::vector<AlignedVector<double>> columns_;
  std::vector<double> prices_, lengths_;
};

}  // namespace multinst
