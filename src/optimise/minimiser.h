// The quasi-Newton optimiser of the logistic and diverse-density learners.
#pragma once

#include <cstddef>
#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "runtime/runtime.h"

namespace multinst {

// A smooth function whose values are at least 0. It holds scratch memory, so each Minimiser has
// its own.
class Objective {
 public:
  virtual ~Objective() = default;

  // Returns the value at x, and fills `gradient`, which has the size of x.
  virtual double evaluate(const std::vector<double>& x, std::vector<double>& gradient) = 0;

  // An objective that can approximate its own Hessian makes the iterations independent of how
  // badly the problem is conditioned. It says how many steps an approximation should serve (0 if
  // it has none), builds one at the point last evaluated, and multiplies v by its inverse.
  virtual int curvature_lifetime() const { return 0; }
  virtual void update_curvature() {}
  virtual void precondition(std::vector<double>& /*v*/) const {}
};

void warn_unconverged(const std::string& learner, int cap, const Runtime& runtime);

// Limited-memory BFGS with a Wolfe line search. It can be advanced a few steps at a time, which is
// how starts are raced against each other.
class Minimiser {
 public:
  // It has converged when the fall of the value per step, over the last few steps, is at most
  // `tolerance` times the value, or when rounding allows no further fall.
  Minimiser(std::unique_ptr<Objective> objective, std::vector<double> start, double tolerance,
            const Runtime& runtime);

  // Takes at most `steps` more steps, and returns whether it has converged.
  bool advance(int steps);

  // Advances until it has converged or taken `cap` steps in all. The latter is a warning about
  // `learner`.
  void finish(int cap, const std::string& learner);

  const std::vector<double>& point() const { return point_; }
  double value() const { return value_; }
  int steps() const { return steps_; }

 private:
  // A step, the change of the gradient over it, and their dot product.
  struct Secant {
    std::vector<double> step, change;
    double curvature = 0;
  };

  void take_step();
  void choose_direction();
  double direction_scale();
  bool search_line(double slope);
  void accept_trial();
  double product(const std::vector<double>& a, const std::vector<double>& b) const;

  std::unique_ptr<Objective> objective_;
  double tolerance_;
  const Runtime& runtime_;
  std::vector<double> point_, gradient_, direction_, trial_, trial_gradient_;
  double value_, trial_value_ = 0;
  std::deque<Secant> history_;  // oldest first
  std::deque<double> recent_values_;
  int steps_ = 0;
  int curvature_age_ = 0;
  bool converged_ = false;
};

}  // namespace multinst
