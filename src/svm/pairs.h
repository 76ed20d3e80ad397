// What every SVM does around its two-class solver: a machine for each pair of classes, and
// probabilities from the machines' margins.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <vector>

#include "core/learner.h"
#include "kernel/expansion.h"
#include "linear/classes.h"

namespace multinst {

// Machines come in the order (0, 1), (0, 2), ..., (1, 2), ... of the present classes, and a margin
// above 0 speaks for the second of the pair. A lone class has one constant machine.
struct Voting {
  static Voting load(const Record& saved);
  void save(Record& saved) const;

  // From rows-by-machines margins.
  Prediction predict(Matrix margins) const;

  PresentClasses classes;
  // A machine's log-odds are slope * margin + offset. If these are empty, it casts a vote.
  std::vector<double> slopes;
  std::vector<double> offsets;
  // Saved but not loaded: with two classes, the held-out margin of each training row, or NaN.
  std::vector<double> held_out = {};
};

struct Machine {
  WeightedSum sum;
  std::vector<double> margins;  // for every row of the pair, those of weight 0 too
  double gap = 0;               // the relative duality gap, for a solver that certifies its answer
};

// The rows of two classes. In `targets`, the second has class 1 and all weights are above 0.
struct ClassPair {
  std::vector<std::size_t> rows;
  Targets targets;
};

// It solves once when it is made, for the targets' own weights, and starts every call from there.
class PathSolver {
 public:
  virtual ~PathSolver() = default;

  // A machine for each value of a path, for these weights of the pair's rows: the targets' own, or
  // those of a fold of the calibration.
  virtual std::vector<Machine> solve(const std::vector<double>& weights) = 0;

  virtual bool is_thread_safe() const = 0;
};

using SolverMaker = std::function<std::unique_ptr<PathSolver>(const ClassPair&)>;

struct PairOptions {
  // From a learner's `calibrate`: TRUE, FALSE or "training". Margins that spread no wider than
  // `noise` mean nothing.
  PairOptions(const Record& params, std::size_t path_size, double noise);

  bool calibrate;
  bool hold_out;
  std::size_t path_size;
  double noise;
  bool thread_safe = true;
};

struct Machines {
  std::vector<WeightedSum> sums;
  Voting voting;
  double gap = 0;  // the largest
};

// The machines for each value of the path. A solver may refer to its pair.
std::vector<Machines> fit_pairs(const Targets& targets, const PairOptions& options,
                                const SolverMaker& make_solver, const Runtime& runtime);

// Positions in `path`, from its lowest value to its highest.
std::vector<std::size_t> ascending_order(const std::vector<double>& path);

}  // namespace multinst
