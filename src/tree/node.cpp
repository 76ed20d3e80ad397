#include "tree/node.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace multinst {

Tally::Tally(std::vector<double> classes)
    : weight_(std::accumulate(classes.begin(), classes.end(), 0.0)), classes_(std::move(classes)) {}

void Tally::assign(const Targets& labels, const std::vector<double>& weights, RowRange rows) {
  double weight = 0;
  double sum = 0;
  classes_.assign(labels.class_count, 0.0);
  if (labels.is_regression()) {
    for (const Row row : rows) {
      weight += weights[row];
      sum += weights[row] * labels.values[row];
    }
  } else if (labels.class_count == 2) {
    // Sums in registers: through memory, each addition would wait for the one before.
    double negative = 0;
    double positive = 0;
    for (const Row row : rows) {
      const double part = weights[row] * labels.classes[row];
      positive += part;
      negative += weights[row] - part;
    }
    classes_ = {negative, positive};
  } else {
    for (const Row row : rows) classes_[labels.classes[row]] += weights[row];
  }
  for (const double part : classes_) weight += part;
  weight_ = weight;
  sum_ = sum;
}

int Tally::majority() const {
  const double least =
      *std::max_element(classes_.begin(), classes_.end()) - kTieTolerance * weight_;
  int best = 0;
  while (classes_[best] < least) ++best;
  return best;
}

double Tally::entropy() const {
  double sum = 0;
  for (const double part : classes_) {
    if (part > 0) sum += part * (std::log(weight_) - std::log(part));
  }
  return sum;
}

void Tally::predict(double* out) const {
  if (classes_.empty()) {
    *out = mean();
    return;
  }
  const double lead = classes_[majority()];
  for (const double part : classes_) {
    *out++ = (part >= lead - kTieTolerance * weight_ ? lead : part) / weight_;
  }
}

void NodeSample::assign(const Targets& labels, const std::vector<double>& weights,
                        RowRange node_rows) {
  rows = node_rows;
  tally.assign(labels, weights, rows);
  is_regression = labels.is_regression();
  if (amounts.size() < 2 * rows.size()) amounts.resize(2 * rows.size());
  if (is_regression) {
    assign_numbers(labels, weights);
  } else {
    assign_classes(labels, weights);
  }
}

void NodeSample::assign_numbers(const Targets& labels, const std::vector<double>& weights) {
  const double mean = tally.mean();
  double sum = 0;
  double squares = 0;
  is_pure = true;
  double* pair = amounts.data();
  for (const Row row : rows) {
    const double distance = labels.values[row] - mean;
    pair[0] = weights[row];
    pair[1] = weights[row] * distance;
    sum += pair[1];
    squares += pair[1] * distance;
    is_pure = is_pure && labels.values[row] == labels.values[*rows.first];
    pair += 2;
  }
  totals = {tally.weight(), sum};
  scale = squares;
}

void NodeSample::assign_totals(Tally classes) {
  tally = std::move(classes);
  derive_totals();
}

void NodeSample::derive_totals() {
  totals.clear();
  class_channels_.clear();
  for (const double weight : tally.classes()) {
    class_channels_.push_back(static_cast<int>(totals.size()));
    if (weight > 0) totals.push_back(weight);
  }
  scale = tally.weight();
  is_pure = channels() < 2;
  if (!is_pure && impurity == Impurity::entropy) {
    entropy = tally.entropy();
    // Pinsker's inequality gives the 1. The ratio is greatest where one side has only the
    // commoner of two classes; with more classes, chi-squared bounds it.
    const double rarest = *std::min_element(totals.begin(), totals.end()) / scale;
    gini_factor = channels() == 2 ? -std::log1p(-rarest) / (2 * rarest * rarest) : 1 / rarest;
  }
}

void NodeSample::assign_classes(const Targets& labels, const std::vector<double>& weights) {
  derive_totals();
  if (is_pure) return;
  if (channels() > 2) channel.resize(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const Row row = rows.first[i];
    const int own = class_channels_[labels.classes[row]];
    if (channels() == 2) {
      amounts[2 * i + own] = weights[row];
      amounts[2 * i + 1 - own] = 0;
    } else {
      amounts[i] = weights[row];
      channel[i] = own;
    }
  }
}

}  // namespace multinst
