#include "mil/concept_search.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "distance/pairwise.h"

namespace multinst {
namespace {

constexpr std::size_t kCandidatesPerStart = 16;

Scaling standardise(const BagSet& bags, const Runtime& runtime) {
  std::vector<double> weights(bags.table.rows(), 0.0);
  for (const std::size_t row : bags.rows()) ++weights[row];
  return Scaling::learn(bags.table, weights, "sd", runtime);
}

// Every positive bag holds an instance of the concept, so the smallest are the cheapest to search.
// Takes whole bags until there are enough instances, and thins them out if there are far too many.
std::vector<std::size_t> candidate_instances(const ConceptSearch& search, std::size_t enough) {
  const Membership& bags = search.bags;
  std::vector<std::size_t> positive, found;
  for (std::size_t bag = 0; bag < bags.bag_count(); ++bag) {
    if (search.labels.classes[bag] == 1) positive.push_back(bag);
  }
  std::stable_sort(positive.begin(), positive.end(), [&](std::size_t a, std::size_t b) {
    return bags.end(a) - bags.begin(a) < bags.end(b) - bags.begin(b);
  });
  std::vector<bool> taken(bags.instance_count, false);
  for (std::size_t i = 0; i < positive.size() && found.size() < enough; ++i) {
    for (const auto* member = bags.begin(positive[i]); member != bags.end(positive[i]); ++member) {
      if (!taken[member->instance]) found.push_back(member->instance);
      taken[member->instance] = true;
    }
  }
  // In order of their values, so that the order within a bag does not matter.
  const Points& points = search.points;
  std::sort(found.begin(), found.end(), [&](std::size_t a, std::size_t b) {
    return std::lexicographical_compare(points.point(a), points.point(a + 1), points.point(b),
                                        points.point(b + 1));
  });
  const std::size_t kept = std::min(found.size(), 4 * enough);
  for (std::size_t i = 0; i < kept; ++i) found[i] = found[i * found.size() / kept];
  found.resize(kept);
  return found;
}

// A bag is as near to a candidate as its nearest instance is.
struct Candidate {
  std::size_t instance = 0;
  double lead = 0;    // pairs of bags in which the positive one is nearer, less the reverse
  double spread = 0;  // the bags' mean squared distance
};

Candidate judge(std::size_t instance, const double* squares, const ConceptSearch& search) {
  const Targets& labels = search.labels;
  Candidate candidate{instance};
  std::vector<std::pair<double, std::size_t>> order(search.bags.bag_count());
  for (std::size_t bag = 0; bag < order.size(); ++bag) {
    order[bag] = {squares[search.bags.best(bag, squares, std::less<>())], bag};
    candidate.spread += order[bag].first / static_cast<double>(order.size());
  }
  std::sort(order.begin(), order.end(),
            [](const auto& a, const auto& b) { return a.first < b.first; });
  double nearer[2] = {};
  for (std::size_t i = 0; i < order.size();) {
    // Distances between indicators are often equal but for rounding.
    const double tie = order[i].first * (1 + 1e-10);
    double tied[2] = {};
    do {
      tied[labels.classes[order[i].second]] += labels.weights[order[i].second];
    } while (++i < order.size() && order[i].first <= tie);
    candidate.lead += tied[0] * nearer[1] - tied[1] * nearer[0];
    nearer[0] += tied[0];
    nearer[1] += tied[1];
  }
  return candidate;
}

// Wide enough for a typical bag to pull on the concept, and wider where all of a bag's instances
// count. The target is a little off the instance, which a negative bag may hold too.
std::vector<double> start_at(const Candidate& candidate, Pool pool, const Points& points) {
  const std::size_t features = points.features();
  const double typical_distance = pool == Pool::mean ? 0.3 : 3;
  const double scale = std::sqrt(typical_distance / (candidate.spread + 0.2 * features));
  std::vector<double> start(2 * features, scale);
  for (std::size_t f = 0; f < features; ++f) {
    start[features + f] = 0.9 * scale * points.point(candidate.instance)[f];
  }
  return start;
}

}  // namespace

ConceptSearch::ConceptSearch(const BagSet& set, const Targets& labels, const Runtime& runtime)
    : table(set.table),
      labels(labels),
      scaling(standardise(set, runtime)),
      bags(Membership::distinct(set, rows, runtime)),
      points(scaling.apply(table, rows, runtime).view(), runtime),
      panels(points) {}

// Candidates are judged by how their distances rank the bags. Unlike the loss, that needs no scales
// and no exponentials.
std::vector<std::vector<double>> ConceptSearch::starts(std::size_t count, Pool pool,
                                                       const Runtime& runtime) const {
  const std::vector<std::size_t> instances =
      candidate_instances(*this, kCandidatesPerStart * count);
  std::vector<std::size_t> own_rows(instances.size());
  for (std::size_t i = 0; i < instances.size(); ++i) own_rows[i] = rows[instances[i]];
  const Points targets(scaling.apply(table, own_rows, runtime).view(), runtime);

  constexpr std::size_t kBatch = 8;
  const std::size_t stride = panels.padded_count();
  std::vector<Candidate> judged(instances.size());
  runtime.parallel_for(round_up(instances.size(), kBatch) / kBatch, [&](std::size_t batch) {
    const std::size_t begin = batch * kBatch, end = std::min(instances.size(), begin + kBatch);
    AlignedVector<double> squares(kBatch * stride);
    pairwise_rows(targets, begin, end, panels, Term::squared, squares.data(), stride,
                  runtime.simd());
    for (std::size_t i = begin; i < end; ++i) {
      judged[i] = judge(instances[i], squares.data() + (i - begin) * stride, *this);
    }
  });
  std::stable_sort(judged.begin(), judged.end(),
                   [](const Candidate& a, const Candidate& b) { return a.lead > b.lead; });
  std::vector<std::vector<double>> chosen(std::min(count, judged.size()));
  for (std::size_t i = 0; i < chosen.size(); ++i) chosen[i] = start_at(judged[i], pool, points);
  return chosen;
}

}  // namespace multinst
