#include "tree/kept_bins.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace multinst {
namespace {

// With fewer columns, finding the rows that changed costs more than it saves.
constexpr std::size_t kLeastColumns = 6;

}  // namespace

void make_sums_exact(std::vector<double>& weights) {
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  const double step = std::ldexp(1.0, std::ilogb(total) - 51);
  for (double& weight : weights) weight = std::ceil(weight / step) * step;
}

KeptBins::KeptBins(const RankedTable& ranked, const Targets& targets)
    : targets_(targets), starts_{0} {
  const std::size_t rows = ranked.table().rows();
  std::size_t columns = 0;
  for (const std::size_t col : ranked.distinct().firsts) {
    const std::size_t levels = ranked.column(col).levels;
    const bool is_worth = targets.class_count == 2 && levels > 1 && 4 * levels <= rows;
    starts_.push_back(starts_.back() + (is_worth ? 2 * levels : 0));
    columns += is_worth ? 1 : 0;
  }
  if (columns < kLeastColumns) {
    least_rows_ = std::numeric_limits<std::size_t>::max();
    return;
  }
  // Kept bins are read whole, which a node with fewer rows than levels does not repay.
  least_rows_ = 16 + starts_.back() / (2 * columns);
  bins_.resize(starts_.back());
  is_kept_.resize(rows);
  change_.totals.resize(2);
}

void KeptBins::move_to(const NodeSample& node) {
  const std::size_t size = node.rows.size();
  // After a small node, its large sibling comes.
  is_moving_ = size >= least_rows_ && 4 * size >= rows_.size();
  if (!is_moving_) return;
  std::size_t shared = 0;
  for (const Row row : node.rows) shared += is_kept_[row];
  if (2 * shared <= rows_.size()) {
    std::fill(bins_.begin(), bins_.end(), 0.0);
    for (const Row row : rows_) is_kept_[row] = 0;
    rows_.clear();
  }
  changed_rows_.clear();
  change_.amounts.clear();
  for (const Row row : node.rows) {
    if (is_kept_[row] == 0) add_change(row, 1);
    is_kept_[row] = 0;
  }
  for (const Row row : rows_) {
    if (is_kept_[row] == 1) add_change(row, -1);
    is_kept_[row] = 0;
  }
  rows_.assign(node.rows.first, node.rows.last);
  for (const Row row : rows_) is_kept_[row] = 1;
  change_.rows = all_of(changed_rows_);
}

void KeptBins::add_change(Row row, double sign) {
  const double amount = sign * targets_.weights[row];
  changed_rows_.push_back(row);
  change_.amounts.push_back(amount * (1 - targets_.classes[row]));
  change_.amounts.push_back(amount * targets_.classes[row]);
}

BinUpdate KeptBins::update(std::size_t index) {
  if (!is_moving_ || starts_[index] == starts_[index + 1]) return {};
  return {&change_, bins_.data() + starts_[index]};
}

}  // namespace multinst
