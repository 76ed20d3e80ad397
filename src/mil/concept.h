// The model of diverse density: a point in feature space, and a scale for each feature.
//
// A concept for p features is 2p numbers: the scales s, then the offsets u = s * target. An
// instance x has the log-probability -sum((s * x - u)^2). That is quadratic in s and u, whereas in
// s and the target an optimiser crawls along curved valleys wherever a scale is small.
#pragma once

#include <cstddef>
#include <vector>

#include "distance/points.h"
#include "mil/likelihood.h"
#include "optimise/minimiser.h"

namespace multinst {

// A column of the instances' log-probabilities, with padding after them. All are below 0.
Matrix concept_scores(const Panels& instances, const std::vector<double>& concept_point,
                      const Runtime& runtime);

// The bags' loss plus `penalty` times the sum of the squared scales. The arguments must outlive it.
class ConceptObjective : public Objective {
 public:
  ConceptObjective(const Panels& instances, const Membership& bags, const Targets& labels,
                   Pool pool, double penalty, const Runtime& runtime);

  double value(const std::vector<double>& x);
  double evaluate(const std::vector<double>& x, std::vector<double>& gradient) override;

 private:
  const Panels& instances_;
  double penalty_;
  const Runtime& runtime_;
  BagLoss loss_;
  Matrix scores_, slopes_;
  AlignedVector<double> moments_;  // of each run of instances
};

}  // namespace multinst
