#include "tree/gain_ratio.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

namespace multinst {
namespace {

constexpr double kLog2 = 0.6931471805599453;

// The z beyond which a standard normal variable has the probability `tail`, at most a half.
double upper_quantile(double tail) {
  double low = 0;
  double high = 40;
  for (int step = 0; step < 60; ++step) {
    const double middle = (low + high) / 2;
    (std::erfc(middle / std::sqrt(2.0)) / 2 > tail ? low : high) = middle;
  }
  return low;
}

// What the upper limit adds to `errors` among `total`: binomial for none, normal from one on.
double extra_errors(double total, double errors, double confidence, double z) {
  if (errors < 1) {
    const double at_none = total * (1 - std::pow(confidence, 1 / total));
    return at_none + errors * (extra_errors(total, 1, confidence, z) - at_none);
  }
  if (errors + 0.5 >= total) return std::max(total - errors, 0.0);
  const double rate = (errors + 0.5) / total;
  const double pull = z * z / total;
  const double spread = z * std::sqrt((rate * (1 - rate) + pull / 4) / total);
  return total * (rate + pull / 2 + spread) / (1 + pull) - errors;
}

std::vector<Rank> find_first_apart(const double* sorted, std::size_t levels, double min_gap) {
  const auto are_close = [&](double low, double high) { return low + min_gap >= high; };
  if (std::adjacent_find(sorted, sorted + levels, are_close) == sorted + levels) return {};
  std::vector<Rank> first(levels, static_cast<Rank>(levels));
  for (Rank low = 0, high = 0; high < levels;) {
    first[low] = high;
    const Rank is_close = are_close(sorted[low], sorted[high]) ? 1 : 0;
    high += is_close;
    first[low] += is_close;
    low += 1 - is_close;
  }
  return first;
}

}  // namespace

C45Settings::C45Settings(const Record& params)
    : min_gap(params.number("min_gap")),
      min_leaf(params.number("min_leaf")),
      confidence(params.number("confidence")),
      z_(upper_quantile(confidence)) {}

double C45Settings::estimated_errors(const Tally& leaf) const {
  if (leaf.weight() < kC45Tolerance) return 0;
  const double errors = std::max(leaf.errors(), 0.0);
  return errors + extra_errors(leaf.weight(), errors, confidence, z_);
}

C45Table::C45Table(const Table& x, double min_gap, const Runtime& runtime)
    : ranked(x, runtime),
      first_equal(DuplicateRows::first_equal(ranked, runtime)),
      first_apart(ranked.distinct().count()) {
  if (min_gap == 0) return;
  const auto find_gaps = [&](std::size_t begin, std::size_t end) {
    std::vector<double> sorted(x.rows());
    for (std::size_t i = begin; i < end; ++i) {
      const std::size_t col = ranked.distinct().firsts[i];
      const RankedColumn column = ranked.column(col);
      for (std::size_t row = 0; row < x.rows(); ++row) sorted[column.ranks[row]] = x(row, col);
      first_apart[i] = find_first_apart(sorted.data(), column.levels, min_gap);
    }
  };
  runtime.parallel_ranges(first_apart.size(), 2.0 * x.rows(), find_gaps);
}

GainRatioChooser::GainRatioChooser(const C45Table& table, const Targets& targets,
                                   const C45Settings& settings, const Runtime& runtime)
    : table_(table),
      ranked_(table.ranked),
      settings_(settings),
      runtime_(runtime),
      targets_(targets),
      copies_(targets.weights),
      kept_(ranked_, targets_),
      scratch_(runtime.simd()),
      candidates_(ranked_.distinct().count()) {
  // A bootstrap gives its repeated rows as whole weights.
  const auto is_whole = [](double weight) { return weight == std::floor(weight); };
  if (!std::all_of(copies_.begin(), copies_.end(), is_whole)) {
    for (double& copies : copies_) copies = copies > 0 ? 1 : 0;
  }
  const DuplicateRows duplicates(table.first_equal, targets);
  copies_ = duplicates.merge(std::move(copies_));
  targets_.weights = duplicates.merge(std::move(targets_.weights));
  make_sums_exact(targets_.weights);
  rows_ = weighted_rows<Row>(targets_.weights);
}

std::optional<Branch> GainRatioChooser::operator()(const NodeSample& node, int) {
  const double total = node.tally.weight();
  if (total < 2 * settings_.min_leaf - kC45Tolerance || node.tally.errors() < kC45Tolerance) {
    return std::nullopt;
  }
  const double least_side =
      std::max(std::min(0.1 * total / targets_.class_count, 25.0), settings_.min_leaf) -
      kC45Tolerance;
  // C4.5 counts rows here, not weight.
  double rows = 0;
  for (const Row* row = node.rows.first; row < node.rows.last && rows < 2 * least_side; ++row) {
    rows += copies_[*row];
  }
  if (rows < 2 * least_side) return std::nullopt;

  const std::vector<std::size_t>& columns = ranked_.distinct().firsts;
  kept_.move_to(node);
  search_columns(columns.size(), node, scratch_, runtime_, [&](std::size_t i, Scratch& scratch) {
    candidates_[i] = evaluate(node, i, least_side, scratch);
  });
  const std::optional<std::size_t> best = highest_ratio(node);
  if (!best) return std::nullopt;
  const std::size_t col = columns[*best];
  const Split split(node.rows, ranked_.table().column(col), ranked_.column(col).ranks,
                    candidates_[*best].rank);
  return Branch{col, lower_to_a_value(col, split.midpoint()), split.left.last};
}

// Scans the column and lists the cuts that leave enough weight on each side and lie in a wide gap.
std::size_t GainRatioChooser::list_admissible(const NodeSample& node, std::size_t index,
                                              double least_side, Scratch& scratch) {
  const RankedColumn column = ranked_.column(ranked_.distinct().firsts[index]);
  std::size_t end = scratch.scanner.add_up(node, column, kept_.update(index));
  if (end == 0) return 0;
  scratch.scanner.score_squared_error(node, end);
  const double* left = scratch.scanner.left_weights();
  std::size_t begin = 0;
  while (begin < end && left[begin] < least_side) ++begin;
  while (begin < end && node.tally.weight() - left[end - 1] < least_side) --end;
  if (begin == end) return 0;
  grow_to(scratch.admissible, end - begin);
  Rank* cuts = scratch.admissible.data();
  const std::vector<Rank>& first_apart = table_.first_apart[index];
  if (first_apart.empty()) {
    std::iota(cuts, cuts + (end - begin), static_cast<Rank>(begin));
    return end - begin;
  }
  const Rank* ranks = scratch.scanner.ranks();
  std::size_t count = 0;
  for (std::size_t i = begin; i < end; ++i) {
    cuts[count] = i;
    count += ranks[i + 1] >= first_apart[ranks[i]] ? 1 : 0;
  }
  return count;
}

GainRatioChooser::Candidate GainRatioChooser::evaluate(const NodeSample& node, std::size_t index,
                                                       double least_side, Scratch& scratch) {
  const std::size_t count = list_admissible(node, index, least_side, scratch);
  if (count == 0) return {};
  // The scanner's gains are in nats and summed over the weight. Naming one cut of many has a price.
  const double bit = kLog2 * node.tally.weight();
  const double price = std::log(static_cast<double>(count));
  if (scratch.scanner.highest_gain() * node.gini_factor <= price) return {};
  // The Gini gains rule out the cuts at either end that neither pay that price nor come near the
  // best.
  const double* gains = scratch.scanner.gains();
  const Rank* first = scratch.admissible.data();
  const Rank* last = first + count;
  double least = price;
  for (const Rank* cut = first; cut < last; ++cut) least = std::max(least, gains[*cut]);
  least = (least - 100 * kC45Tolerance * bit) / node.gini_factor;
  while (first < last && gains[*first] < least) ++first;
  while (first < last && gains[last[-1]] < least) --last;
  if (first == last) return {};
  scratch.scanner.score_entropy(node, *first, last[-1] + std::size_t{1});
  if (scratch.scanner.highest_gain() <= price) return {};
  double gain = 0;
  std::size_t best = 0;
  for (; first < last; ++first) {
    const std::size_t cut = *first;
    if (gains[cut] > gain + kC45Tolerance * bit) {
      gain = gains[cut];
      best = cut;
    }
  }
  gain = (gain - price) / bit;
  if (gain < kC45Tolerance) return {};
  return {gain, scratch.scanner.left_weights()[best], scratch.scanner.ranks()[best]};
}

// Only columns with at least the mean gain compete, because the ratio favours lopsided cuts.
std::optional<std::size_t> GainRatioChooser::highest_ratio(const NodeSample& node) const {
  double sum = 0;
  double valid = 0;
  for (const std::size_t i : ranked_.distinct().index) {
    sum += candidates_[i].gain;
    valid += candidates_[i].gain > 0 ? 1 : 0;
  }
  if (valid == 0) return std::nullopt;
  const double least_gain = std::max(sum / valid - 1e-3, kC45Tolerance);
  std::optional<std::size_t> best;
  double highest = 0;
  for (std::size_t i = 0; i < candidates_.size(); ++i) {
    if (candidates_[i].gain < least_gain) continue;
    const double share = candidates_[i].left_weight / node.tally.weight();
    const double split_entropy = -share * std::log2(share) - (1 - share) * std::log2(1 - share);
    const double ratio = candidates_[i].gain / split_entropy;
    if (ratio > highest + kC45Tolerance) {
      highest = ratio;
      best = i;
    }
  }
  return best;
}

// C4.5 prints only thresholds that occur in the training data. Values within a tenth of `min_gap`
// count as equal, which at 1e-5 is what WEKA does; the node's two sides are further apart than
// that.
double GainRatioChooser::lower_to_a_value(std::size_t col, double midpoint) const {
  const double* values = ranked_.table().column(col);
  const double tolerance = settings_.min_gap / 10;
  double found = -std::numeric_limits<double>::infinity();
  for (const Row row : rows_) {
    // One test, which seldom passes, in place of two that the processor cannot foresee.
    const double room =
        std::min(values[row] - (found + tolerance), midpoint + tolerance - values[row]);
    if (room >= 0 && values[row] > found + tolerance) found = values[row];
  }
  return found + tolerance;
}

}  // namespace multinst
