// The models that make up an ensemble.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include "core/learner.h"
#include "tree/tree.h"

namespace multinst {

// If each is one tree they are kept as one set of trees. A list of its own for each of a hundred
// stumps would take longer to hand to R than the stumps take to fit. Immutable.
class Members {
 public:
  using Models = std::vector<std::shared_ptr<const Model>>;

  explicit Members(Models models);
  explicit Members(const Record& saved);

  // Adds the field "trees" or "members".
  void save(Record& saved) const;

  std::size_t size() const { return trees_ ? trees_->trees().roots.size() : others_.size(); }
  void mark_columns(std::vector<bool>& used) const;

  // The mean of their values; a lone member keeps its margin.
  Prediction mean(const Table& x, const Runtime& runtime) const;
  // Rows by classes: the sum of `votes` over the members that choose the class.
  Matrix count_votes(const Table& x, const std::vector<double>& votes,
                     const Runtime& runtime) const;

 private:
  std::optional<TreeModel> trees_;
  Models others_;
};

// Replaces each row of summed votes by its softmax. With two classes their difference is the
// margin.
Prediction from_votes(Matrix votes);

}  // namespace multinst
