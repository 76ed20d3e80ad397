#include "ensemble/members.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <stdexcept>
#include <utility>

namespace multinst {
namespace {

const Trees* as_one_tree(const std::shared_ptr<const Model>& member) {
  const auto* model = dynamic_cast<const TreeModel*>(member.get());
  return model != nullptr && model->trees().roots.size() == 1 ? &model->trees() : nullptr;
}

Matrix vote_trees(const Trees& trees, const Table& x, const std::vector<double>& votes,
                  const Runtime& runtime) {
  check_columns(trees.columns, x);
  Matrix sums(x.rows(), trees.outputs);
  const double cost = trees.row_cost() / 3;
  runtime.parallel_ranges(x.rows(), cost, [&](std::size_t begin, std::size_t end) {
    std::vector<int> classes(end - begin);
    for (std::size_t tree = 0; tree < votes.size(); ++tree) {
      trees.classify(trees.roots[tree], x, begin, end, classes.data());
      for (std::size_t row = begin; row < end; ++row)
        sums(row, classes[row - begin]) += votes[tree];
    }
  });
  return sums;
}

void check_same_outputs(const Matrix& member, const Matrix& sums) {
  if (member.cols != sums.cols) {
    throw std::invalid_argument("The members of an ensemble differ in their number of classes.");
  }
}

}  // namespace

Members::Members(Models models) {
  if (!std::all_of(models.begin(), models.end(), as_one_tree)) {
    others_ = std::move(models);
    return;
  }
  Trees all;
  for (const auto& model : models) all.append(*as_one_tree(model));
  trees_.emplace(std::move(all));
}

Members::Members(const Record& saved) {
  if (saved.has("trees")) {
    trees_.emplace(Trees(saved.child("trees")));
    return;
  }
  for (const Record& member : saved.records("members")) others_.push_back(load_model(member));
  if (others_.empty()) throw std::invalid_argument("An ensemble needs members.");
}

void Members::save(Record& saved) const {
  if (trees_) {
    saved.set("trees", trees_->save());
    return;
  }
  Record::Records records;
  for (const auto& member : others_) records.push_back(member->save());
  saved.set("members", std::move(records));
}

void Members::mark_columns(std::vector<bool>& used) const {
  if (trees_) trees_->mark_columns(used);
  for (const auto& member : others_) member->mark_columns(used);
}

Prediction Members::mean(const Table& x, const Runtime& runtime) const {
  if (trees_) return trees_->predict(x, runtime);
  if (size() == 1) return others_[0]->predict(x, runtime);
  Matrix means = others_[0]->predict(x, runtime).values;
  for (std::size_t i = 1; i < size(); ++i) {
    runtime.poll();
    const Matrix member = others_[i]->predict(x, runtime).values;
    check_same_outputs(member, means);
    for (std::size_t j = 0; j < means.values.size(); ++j) means.values[j] += member.values[j];
  }
  for (double& sum : means.values) sum /= static_cast<double>(size());
  return {std::move(means), {}};
}

Matrix Members::count_votes(const Table& x, const std::vector<double>& votes,
                            const Runtime& runtime) const {
  if (trees_) return vote_trees(trees_->trees(), x, votes, runtime);
  Matrix sums;
  for (std::size_t i = 0; i < size(); ++i) {
    runtime.poll();
    const Prediction member = others_[i]->predict(x, runtime);
    if (i == 0) sums = Matrix(x.rows(), member.values.cols);
    check_same_outputs(member.values, sums);
    for (std::size_t row = 0; row < x.rows(); ++row) sums(row, member.best_class(row)) += votes[i];
  }
  return sums;
}

Prediction from_votes(Matrix votes) {
  std::vector<double> margin;
  for (std::size_t row = 0; row < votes.rows; ++row) {
    double most = votes(row, 0);
    for (std::size_t k = 1; k < votes.cols; ++k) most = std::max(most, votes(row, k));
    // Equal votes that were added in another order still tie.
    for (std::size_t k = 0; k < votes.cols; ++k) {
      if (votes(row, k) >= most * (1 - kTieTolerance)) votes(row, k) = most;
    }
    if (votes.cols == 2) margin.push_back(votes(row, 1) - votes(row, 0));
    double sum = 0;
    for (std::size_t k = 0; k < votes.cols; ++k) {
      votes(row, k) = std::exp(votes(row, k) - most);
      sum += votes(row, k);
    }
    for (std::size_t k = 0; k < votes.cols; ++k) votes(row, k) /= sum;
  }
  return {std::move(votes), std::move(margin)};
}

}  // namespace multinst
