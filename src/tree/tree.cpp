#include "tree/tree.h"

#include <algorithm>
#include <limits>
#include <memory>
#include <stdexcept>
#include <string>

#include "tree/learners.h"

namespace multinst {
namespace {

template <class T>
void append_range(std::vector<T>& to, const std::vector<T>& from, std::size_t begin,
                  std::size_t end) {
  to.insert(to.end(), from.data() + begin, from.data() + end);
}

// Copies nodes `begin` to `end` - 1, which are whole trees, and their leaves.
void append_nodes(Trees& to, const Trees& from, std::size_t begin, std::size_t end) {
  if (to.columns.size() + (end - begin) > std::numeric_limits<int>::max()) {
    throw std::length_error("The trees have too many nodes. Use fewer trees or larger nodes.");
  }
  int first_leaf = std::numeric_limits<int>::max();
  std::size_t leaves = 0;
  for (std::size_t node = begin; node < end; ++node) {
    if (from.columns[node] != Trees::kLeaf) continue;
    first_leaf = std::min(first_leaf, from.links[node]);
    ++leaves;
  }
  const int node_shift = static_cast<int>(to.columns.size()) - static_cast<int>(begin);
  const int leaf_shift = static_cast<int>(to.weights.size()) - first_leaf;
  for (std::size_t node = begin; node < end; ++node) {
    const bool is_leaf = from.columns[node] == Trees::kLeaf;
    to.links.push_back(from.links[node] + (is_leaf ? leaf_shift : node_shift));
  }
  to.outputs = from.outputs;
  const std::size_t first = first_leaf;
  append_range(to.columns, from.columns, begin, end);
  append_range(to.thresholds, from.thresholds, begin, end);
  append_range(to.weights, from.weights, first, first + leaves);
  append_range(to.values, from.values, first * from.outputs, (first + leaves) * from.outputs);
}

bool is_sound(const Trees& trees) {
  const auto nodes = static_cast<int>(trees.columns.size());
  if (trees.outputs < 1 || trees.roots.empty() || trees.links.size() != trees.columns.size() ||
      trees.thresholds.size() != trees.columns.size() ||
      trees.values.size() != trees.weights.size() * trees.outputs) {
    return false;
  }
  for (int node = 0; node < nodes; ++node) {
    const int link = trees.links[node];
    const bool fits = trees.columns[node] == Trees::kLeaf
                          ? link >= 0 && link < static_cast<int>(trees.weights.size())
                          : trees.columns[node] >= 0 && link > node && link < nodes - 1;
    if (!fits) return false;
  }
  return std::all_of(trees.roots.begin(), trees.roots.end(),
                     [&](int root) { return root >= 0 && root < nodes; });
}

}  // namespace

Trees::Trees(const Record& saved)
    : outputs(saved.integer("outputs")),
      roots(saved.integers("roots")),
      columns(saved.integers("columns")),
      thresholds(saved.doubles("thresholds")),
      links(saved.integers("links")),
      values(saved.doubles("values")),
      weights(saved.doubles("weights")) {
  if (!is_sound(*this)) throw std::invalid_argument("The saved trees are damaged.");
}

Record Trees::save() const {
  Record saved;
  saved.set("kind", std::string("trees")).set("outputs", outputs).set("roots", roots);
  saved.set("columns", columns).set("thresholds", thresholds).set("links", links);
  saved.set("values", values).set("weights", weights);
  return saved;
}

int Trees::add_nodes(std::size_t count) {
  const std::size_t first = columns.size();
  for (std::size_t i = 0; i < count; ++i) {
    columns.push_back(kLeaf);
    thresholds.push_back(0);
    links.push_back(0);
  }
  return static_cast<int>(first);
}

int Trees::add_root() { return roots.emplace_back(add_nodes(1)); }

int Trees::split(int node, std::size_t column, double threshold) {
  const int child = add_nodes(2);
  columns[node] = static_cast<int>(column);
  thresholds[node] = threshold;
  links[node] = child;
  return child;
}

double* Trees::add_leaf(int node, std::size_t width, double weight) {
  outputs = static_cast<int>(width);
  links[node] = static_cast<int>(weights.size());
  weights.push_back(weight);
  values.resize(values.size() + width);
  return values.data() + values.size() - width;
}

void Trees::set_leaf(int node, const Tally& tally) {
  tally.predict(add_leaf(node, tally.outputs(), tally.weight()));
}

void Trees::set_leaf(int node, const std::vector<double>& prediction, double weight) {
  std::copy(prediction.begin(), prediction.end(), add_leaf(node, prediction.size(), weight));
}

void Trees::append(const Trees& other) {
  for (const int root : other.roots) roots.push_back(root + static_cast<int>(columns.size()));
  append_nodes(*this, other, 0, other.columns.size());
}

Trees Trees::extract(std::size_t tree) const {
  Trees one;
  one.roots = {0};
  append_nodes(one, *this, roots[tree], tree + 1 < roots.size() ? roots[tree + 1] : columns.size());
  return one;
}

void check_columns(const std::vector<int>& columns, const Table& x) {
  for (const int col : columns) {
    if (col == Trees::kLeaf) continue;
    if (static_cast<std::size_t>(col) >= x.cols() || (x.rows() > 0 && x.column(col) == nullptr)) {
      throw std::invalid_argument("The table lacks a column that the model uses.");
    }
  }
}

Prediction TreeModel::predict(const Table& x, const Runtime& runtime) const {
  check_columns(trees_.columns, x);
  const auto value = [&](std::size_t row, int col) { return x(row, col); };
  return {average_trees(trees_, x.rows(), value, runtime), {}};
}

void TreeModel::mark_columns(std::vector<bool>& used) const {
  for (const int col : trees_.columns) {
    if (col != Trees::kLeaf) used.at(col) = true;
  }
}

ModelPtr load_trees(const Record& saved) { return std::make_unique<TreeModel>(Trees(saved)); }

}  // namespace multinst
