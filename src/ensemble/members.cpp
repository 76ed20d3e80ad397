#include "ensemble/members.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>

#include "tree/tree.h"

namespace multinst {
namespace {

const Trees* as_one_tree(const std::shared_ptr<const Model>& member) {
  const auto* model = dynamic_cast<const TreeModel*>(member.get());
  return model != nullptr && model->trees().roots.size() == 1 ? &model->trees() : nullptr;
}

}  // namespace

void save_members(const Members& members, Record& saved) {
  if (std::all_of(members.begin(), members.end(), as_one_tree)) {
    Trees all;
    for (const auto& member : members) all.append(*as_one_tree(member));
    saved.set("trees", all.save());
    return;
  }
  Record::Records records;
  for (const auto& member : members) records.push_back(member->save());
  saved.set("members", std::move(records));
}

Members load_members(const Record& saved) {
  Members members;
  if (saved.has("trees")) {
    const Trees all(saved.child("trees"));
    for (std::size_t tree = 0; tree < all.roots.size(); ++tree) {
      members.push_back(std::make_shared<TreeModel>(all.extract(tree)));
    }
  } else {
    for (const Record& member : saved.records("members")) members.push_back(load_model(member));
  }
  return members;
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
