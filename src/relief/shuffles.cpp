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

std::vector<double> label_numbers(const Sample& sample) {
  if (!sample.is_regression()) return {sample.classes.begin(), sample.classes.end()};
  std::vector<double> sorted = sample.values, ranks;
  std::sort(sorted.begin(), sorted.end());
  for (const double value : sample.values) {
    const auto [first, last] = std::equal_range(sorted.begin(), sorted.end(), value);
    ranks.push_back(0.5 * ((first - sorted.begin()) + (last - sorted.begin())) / sorted.size());
  }
  return ranks;
}

}  // namespace

Labellings::Labellings(const Sample& sample)
    : labels(kCount, sample.weights.size()), weights(kCount, sample.weights.size()) {
  const std::vector<double> numbers = label_numbers(sample);
  const auto members = group_members(sample.groups);
  auto donors = members;
  Random random(1);
  for (std::size_t labelling = 0; labelling < kCount; ++labelling) {
    for (std::size_t group = 0; group < members.size(); ++group) {
      std::vector<std::size_t>& from = donors[group];
      if (labelling > 0) random.shuffle(from);
      for (std::size_t i = 0; i < members[group].size(); ++i) {
        const std::size_t donor = from[i < from.size() ? i : i % from.size()];
        labels(labelling, members[group][i]) = numbers[donor];
        weights(labelling, members[group][i]) = sample.weights[donor];
      }
    }
    random.shuffle(donors);
  }
}

}  // namespace multinst
