// PART: a list of rules, each the best leaf of a C4.5 tree that is grown only as far as needed.
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "tree/gain_ratio.h"
#include "tree/learners.h"

namespace multinst {
namespace {

struct Test {
  int column;
  double threshold;
  bool above;
};

// The first rule whose tests all hold predicts. The last rule has no test.
class RuleModel : public Model {
 public:
  explicit RuleModel(int outputs) : outputs_(outputs) {}

  explicit RuleModel(const Record& saved)
      : outputs_(saved.integer("outputs")),
        ends_(saved.integers("ends")),
        columns_(saved.integers("columns")),
        thresholds_(saved.doubles("thresholds")),
        above_(saved.integers("above")),
        values_(saved.doubles("values")),
        weights_(saved.doubles("weights")) {
    if (!is_sound()) throw std::invalid_argument("The saved rules are damaged.");
  }

  void add(const std::vector<Test>& tests, const Tally& covered) {
    for (const Test& test : tests) {
      columns_.push_back(test.column);
      thresholds_.push_back(test.threshold);
      above_.push_back(test.above ? 1 : 0);
    }
    ends_.push_back(static_cast<int>(columns_.size()));
    values_.resize(values_.size() + outputs_);
    covered.predict(values_.data() + values_.size() - outputs_);
    weights_.push_back(covered.weight());
  }

  Prediction predict(const Table& x, const Runtime& runtime) const override {
    check_columns(columns_, x);
    Matrix values(x.rows(), outputs_);
    runtime.parallel_ranges(x.rows(), 5.0 * ends_.size(), [&](std::size_t begin, std::size_t end) {
      for (std::size_t row = begin; row < end; ++row) {
        const double* shares = values_.data() + first_match(x, row) * outputs_;
        for (std::size_t k = 0; k < values.cols; ++k) values(row, k) = shares[k];
      }
    });
    return {std::move(values), {}};
  }

  void mark_columns(std::vector<bool>& used) const override {
    for (const int col : columns_) used.at(col) = true;
  }

  Record save() const override {
    Record saved;
    saved.set("kind", std::string("rules")).set("outputs", outputs_).set("ends", ends_);
    saved.set("columns", columns_).set("thresholds", thresholds_).set("above", above_);
    saved.set("values", values_).set("weights", weights_);
    return saved;
  }

 private:
  bool is_sound() const {
    return outputs_ > 0 && !ends_.empty() && ends_[0] >= 0 &&
           std::is_sorted(ends_.begin(), ends_.end()) &&
           static_cast<std::size_t>(ends_.back()) == columns_.size() &&
           thresholds_.size() == columns_.size() && above_.size() == columns_.size() &&
           values_.size() == ends_.size() * outputs_ &&
           std::all_of(columns_.begin(), columns_.end(), [](int col) { return col >= 0; });
  }

  std::size_t first_match(const Table& x, std::size_t row) const {
    std::size_t rule = 0;
    for (int test = 0; rule + 1 < ends_.size() && test < ends_[rule];) {
      const bool holds = (x(row, columns_[test]) > thresholds_[test]) == (above_[test] != 0);
      test = holds ? test + 1 : ends_[rule++];
    }
    return rule;
  }

  int outputs_;
  std::vector<int> ends_;  // by rule: one past its last test
  std::vector<int> columns_;
  std::vector<double> thresholds_;
  std::vector<int> above_;
  std::vector<double> values_;  // by rule, `outputs_` each
  std::vector<double> weights_;
};

// All that matters of a partial tree: its heaviest leaf, and the tests from there up to the root.
struct Rule {
  bool is_whole_tree() const { return tests.empty(); }

  std::vector<Test> tests;
  RowRange rows;
  Tally tally;
};

class RuleFinder {
 public:
  RuleFinder(GainRatioChooser& chooser, const C45Settings& settings, const Runtime& runtime)
      : targets_(chooser.targets()), settings_(settings), runtime_(runtime), chooser_(chooser) {}

  // Expands the purer child first, and the other only if that one ends as a leaf.
  Rule find(RowRange rows, int depth) {
    runtime_.poll();
    node_.assign(targets_, targets_.weights, rows);
    Rule as_leaf{{}, rows, node_.tally};
    if (node_.is_pure || !may_deepen(depth, runtime_)) return as_leaf;
    const std::optional<Branch> branch = chooser_(node_, depth);
    if (!branch) return as_leaf;

    const RowRange left{rows.first, branch->middle};
    const RowRange right{branch->middle, rows.last};
    const bool starts_right = entropy(right) < entropy(left) - kC45Tolerance;
    Rule rule = find(starts_right ? right : left, depth + 1);
    bool goes_right = starts_right;
    if (rule.is_whole_tree()) {
      Rule other = find(starts_right ? left : right, depth + 1);
      if (other.is_whole_tree() &&
          C45Settings::is_no_worse(errors(as_leaf), errors(rule) + errors(other))) {
        return as_leaf;
      }
      // The left one wins a tie.
      const double lead = other.tally.weight() - rule.tally.weight();
      if (lead > (starts_right ? -kC45Tolerance : kC45Tolerance)) {
        rule = std::move(other);
        goes_right = !starts_right;
      }
    }
    rule.tests.push_back({static_cast<int>(branch->column), branch->threshold, goes_right});
    return rule;
  }

 private:
  // In bits per unit of weight.
  double entropy(RowRange rows) const {
    const Tally tally(targets_, targets_.weights, rows);
    return tally.entropy() / (tally.weight() * std::log(2.0));
  }

  double errors(const Rule& leaf) const { return settings_.estimated_errors(leaf.tally); }

  const Targets& targets_;
  const C45Settings& settings_;
  const Runtime& runtime_;
  GainRatioChooser& chooser_;
  NodeSample node_{Impurity::entropy};
};

class PartTrainer : public Trainer {
 public:
  PartTrainer(const Record& params, const Table& x, const Runtime& runtime)
      : settings_(params), table_(x, settings_.min_gap, runtime) {}

  ModelPtr fit(const Targets& targets, Random, const Runtime& runtime) const override {
    auto model = std::make_unique<RuleModel>(targets.class_count);
    GainRatioChooser chooser(table_, targets, settings_, runtime);
    RuleFinder finder(chooser, settings_, runtime);
    std::vector<Row> rows = weighted_rows<Row>(chooser.targets().weights);
    while (!rows.empty()) {
      Rule rule = finder.find(all_of(rows), 0);
      std::reverse(rule.tests.begin(), rule.tests.end());
      model->add(rule.tests, rule.tally);
      const auto covered = rows.begin() + (rule.rows.first - rows.data());
      rows.erase(covered, covered + (rule.rows.last - rule.rows.first));
    }
    return model;
  }

 private:
  C45Settings settings_;
  C45Table table_;
};

}  // namespace

TrainerPtr prepare_part(const Record& params, const Table& x, const Runtime& runtime) {
  return std::make_unique<PartTrainer>(params, x, runtime);
}

ModelPtr load_rules(const Record& saved) { return std::make_unique<RuleModel>(saved); }

}  // namespace multinst
