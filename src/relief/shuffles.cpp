#include "relief/shuffles.h"

#include <algorithm>
#include <vector>

#include "runtime/random.h"

namespace multinst {
namespace {

// In the order of their first bags, so that what the groups are called changes nothing.
std::vector<std::vector<std::size_t>> group_members(const std::vector<int>& groups) {
  std::vector<int> places(*std::max_element(groups.begin(), groups.end()) + 1, -1);
  std::vector<std::vector<std::size_t>> members;
  for (std::size_t bag = 0; bag < groups.size(); ++bag) {
    int& place = places[groups[bag]];
    if (place < 0) {
      place = static_cast<int>(members.size());
      members.emplace_back();
    }
    members[place].push_back(bag);
  }
  return members;
}

std::vector<double> label_numbers(const Targets& targets) {
  if (!targets.is_regression()) return {targets.classes.begin(), targets.classes.end()};
  std::vector<double> sorted = targets.values, ranks;
  std::sort(sorted.begin(), sorted.end());
  for (const double value : targets.values) {
    const auto [first, last] = std::equal_range(sorted.begin(), sorted.end(), value);
    ranks.push_back(0.5 * ((first - sorted.begin()) + (last - sorted.begin())) / sorted.size());
  }
  return ranks;
}

}  // namespace

Labellings::Labellings(const Targets& targets)
    : labels(kCount, targets.weights.size()), weights(kCount, targets.weights.size()) {
  const std::vector<double> numbers = label_numbers(targets);
  const auto members = group_members(targets.groups);
  auto donors = members;
  Random random(1);
  for (std::size_t labelling = 0; labelling < kCount; ++labelling) {
    for (std::size_t group = 0; group < members.size(); ++group) {
      std::vector<std::size_t>& from = donors[group];
      if (labelling > 0) random.shuffle(from);
      for (std::size_t i = 0; i < members[group].size(); ++i) {
        const std::size_t donor = from[i < from.size() ? i : i % from.size()];
        labels(labelling, members[group][i]) = numbers[donor];
        weights(labelling, members[group][i]) = targets.weights[donor];
      }
    }
    random.shuffle(donors);
  }
}

}  // namespace multinst
