#include "tree/histogram.h"

#include <algorithm>
#include <atomic>
#include <cmath>

#include "tree/cuts.h"
#include "tree/gain_bound.h"
#include "tree/order.h"

namespace multinst {
namespace {

constexpr std::size_t kPanel = 4;
constexpr std::size_t kMostBins = 256;
constexpr std::size_t kRowsPerBin = 12;
// Room for a leading 0 and for whole vectors. A power of two would crowd the cache's sets.
constexpr std::size_t kStride = kMostBins + kMaxLanes;
// Added to a divisor that can be 0.
constexpr double kFloor = 1e-14;

// A bin loosens the bound by its width over sqrt(p (1 - p)), where p is its place in the order.
// Spacing them as a cosine makes that the same for all.
std::vector<std::size_t> bin_starts(std::size_t rows) {
  const std::size_t bins = std::min(kMostBins, round_up(rows / kRowsPerBin, kMaxLanes));
  std::vector<std::size_t> starts;
  for (std::size_t bin = 0; bin <= bins; ++bin) {
    const double place = (1 - std::cos(3.141592653589793 * bin / bins)) / 2;
    starts.push_back(bin + std::llround(place * static_cast<double>(rows - bins)));
  }
  return starts;
}

// Writes a bound for each bin, from the classes' weights before it, and returns the highest.
struct BoundBins {
  template <int Lanes>
  MULTINST_INLINE static double run(const double* before, std::size_t bins, const NodeSample& node,
                                    const GainBound<double>& bound, double* out) {
    using V = Vec<Lanes>;
    const double unit = 2 / node.scale;
    const double q = node.totals[1] / node.scale;
    V most = {};
    for (std::size_t bin = 0; bin < bins; bin += Lanes) {
      V highest = {};
      MULTINST_UNROLL
      for (int first_class = 0; first_class < 2; ++first_class) {
        V negative, positive, gain;
        load(negative, before + bin + (1 - first_class));
        load(positive, before + kStride + bin + first_class);
        const double side = 2 * first_class - 1;
        const V h = ((negative + positive) * unit - 1.0) * side;
        V excess = (positive * (1 - q) - negative * q) * (unit * side);
        keep_max(excess, V{});
        bound.at(gain, excess, h, 1.0 / (1 + kFloor - (h * h < 1.0 ? h * h : V{} + 1.0)));
        keep_max(highest, gain);
      }
      store(out + bin, highest);
      keep_max(most, highest);
    }
    double result = 0;
    for (int lane = 0; lane < Lanes; ++lane) result = std::max(result, most[lane]);
    return result;
  }
};

// A cut after a place in an order.
struct PlacedCut {
  std::size_t place = 0;
  double negative = 0, positive = 0;  // on its left
};

Tally tally_classes(const Targets& targets) {
  double negative = 0;
  double positive = 0;
  for (std::size_t row = 0; row < targets.weights.size(); ++row) {
    const double part = targets.weights[row] * targets.classes[row];
    positive += part;
    negative += targets.weights[row] - part;
  }
  return Tally({negative, positive});
}

}  // namespace

// Searches panels on one thread. `leading` is the highest gain that any thread has found. It only
// spares cuts that cannot tie for the lead, so the threads' timing does not change the winner.
class HistogramSearch::Scan {
 public:
  Scan(const HistogramSearch& search, const Targets& targets, const NodeSample& node,
       std::atomic<double>& leading, Simd simd)
      : search_(search),
        targets_(targets),
        node_(node),
        leading_(leading),
        simd_(simd),
        bins_(search.starts_.size() - 1),
        bound_(node.totals[1] / node.scale),
        scanner_(simd) {}

  void search_panel(std::size_t first, std::vector<Cut>& cuts, std::vector<PlacedCut>& places) {
    add_up(search_.bins_.data() + first * search_.rows_);
    for (std::size_t index = first; index < std::min(first + kPanel, search_.count_); ++index) {
      const double* before = sums_.data() + (index - first) * 2 * kStride;
      const double highest =
          dispatch<BoundBins>(simd_, before, bins_, node_, bound_, bounds_.data());
      if (!may_lead(highest)) continue;
      const std::uint8_t* has_cut = search_.has_cut_.data() + index * bins_;
      for (std::size_t bin = 0; bin < bins_; ++bin) bounds_[bin] = has_cut[bin] ? bounds_[bin] : -1;
      // The most promising bin goes first, to rule out the others.
      const std::size_t top = std::max_element(&bounds_[0], &bounds_[bins_]) - &bounds_[0];
      if (!may_lead(bounds_[top])) continue;
      listed_.clear();
      list_cuts(index, before, top);
      score_listed();
      listed_.clear();
      for (std::size_t bin = 0; bin < bins_; ++bin) {
        if (may_lead(bounds_[bin])) list_cuts(index, before, bin);
      }
      if (listed_.empty()) continue;
      cuts[index] = score_listed();
      places[index] = listed_[cuts[index].rank];
    }
  }

 private:
  // Leaves, for each column and class, the weight before each bin and then the total.
  void add_up(const std::uint8_t* bins) {
    double* sums = sums_.data();
    for (std::size_t k = 0; k < 2 * kPanel; ++k) std::fill_n(sums + k * kStride, bins_ + 1, 0.0);
    double* const by_class[] = {sums + 1, sums + kStride + 1};
    const double* weights = targets_.weights.data();
    const int* classes = targets_.classes.data();
    for (std::size_t row = 0, rows = search_.rows_; row < rows; ++row, bins += kPanel) {
      const double weight = weights[row];
      double* own = by_class[classes[row]];
      MULTINST_UNROLL
      for (std::size_t col = 0; col < kPanel; ++col, own += 2 * kStride) own[bins[col]] += weight;
    }
    double running[2 * kPanel] = {};
    for (std::size_t bin = 1; bin <= bins_; ++bin) {
      MULTINST_UNROLL
      for (std::size_t k = 0; k < 2 * kPanel; ++k) {
        sums[k * kStride + bin] = running[k] += sums[k * kStride + bin];
      }
    }
  }

  bool may_lead(double bound) const {
    const double slack = 10 * kTieTolerance + 100 * kFloor * bound_.size();
    return bound >= 0 && (bound + slack) * node_.scale >= leading_.load(std::memory_order_relaxed);
  }

  void list_cuts(std::size_t index, const double* before, std::size_t bin) {
    search_.with_order(index, [&](const auto* order) {
      PlacedCut cut{search_.starts_[bin], before[bin], before[kStride + bin]};
      for (; cut.place < search_.starts_[bin + 1]; ++cut.place) {
        const Row row = row_of(order[cut.place]);
        const double part = targets_.weights[row] * targets_.classes[row];
        cut.positive += part;
        cut.negative += targets_.weights[row] - part;
        if (order[cut.place] != row) listed_.push_back(cut);
      }
    });
  }

  // The cut's rank is its number in the list.
  Cut score_listed() {
    const Cut best = scanner_.best_of(node_, listed_.size(), [&](std::size_t i) {
      return std::array<double, 2>{listed_[i].negative, listed_[i].positive};
    });
    double known = leading_;
    while (best.gain > known && !leading_.compare_exchange_weak(known, best.gain)) {
    }
    return best;
  }

  const HistogramSearch& search_;
  const Targets& targets_;
  const NodeSample& node_;
  std::atomic<double>& leading_;
  Simd simd_;
  std::size_t bins_;
  GainBound<double> bound_;
  CutScanner scanner_;
  std::vector<PlacedCut> listed_;
  AlignedVector<double> sums_ = AlignedVector<double>(2 * kPanel * kStride);
  AlignedVector<double> bounds_ = AlignedVector<double>(kStride);
};

HistogramSearch::HistogramSearch(const Table& x, const std::vector<std::size_t>& columns,
                                 const Runtime& runtime)
    : rows_(x.rows()),
      count_(columns.size()),
      starts_(bin_starts(rows_)),
      short_orders_(rows_ <= kCutBit<std::uint16_t> ? count_ * rows_ : 0),
      orders_(count_ * rows_ - short_orders_.size()),
      bins_(round_up(count_, kPanel) * rows_),
      has_cut_(count_ * (starts_.size() - 1)) {
  const auto sort_columns = [&](std::size_t begin, std::size_t end) {
    OrderWriter writer(rows_, runtime.simd());
    for (std::size_t i = begin; i < end; ++i) {
      if (short_orders_.empty()) {
        writer.write<1>(x.column(columns[i]), orders_.data() + i * rows_);
      } else {
        writer.write<1>(x.column(columns[i]), short_orders_.data() + i * rows_);
      }
    }
  };
  runtime.parallel_ranges(count_, ColumnRanker::cost(rows_), sort_columns);
  const auto bin_panels = [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin * kPanel; i < end * kPanel; ++i) assign_bins(i);
  };
  runtime.parallel_ranges(round_up(count_, kPanel) / kPanel, 1.0 * kPanel * rows_, bin_panels);
}

void HistogramSearch::assign_bins(std::size_t index) {
  std::uint8_t* out = bins_.data() + index / kPanel * kPanel * rows_ + index % kPanel;
  // A spare lane repeats the last column.
  const std::size_t source = std::min(index, count_ - 1);
  const std::size_t bins = starts_.size() - 1;
  with_order(source, [&](const auto* entries) {
    for (std::size_t bin = 0; bin < bins; ++bin) {
      bool has_cut = false;
      for (std::size_t place = starts_[bin]; place < starts_[bin + 1]; ++place) {
        const Row row = row_of(entries[place]);
        has_cut |= entries[place] != row;
        out[row * kPanel] = static_cast<std::uint8_t>(bin);
      }
      has_cut_[source * bins + bin] = has_cut;
    }
  });
}

std::optional<HistogramSearch::Found> HistogramSearch::best(const Targets& targets,
                                                            const Runtime& runtime) const {
  NodeSample node(Impurity::entropy);
  node.assign_totals(tally_classes(targets));
  if (node.is_pure) return std::nullopt;
  std::vector<Cut> cuts(count_);
  std::vector<PlacedCut> places(count_);
  std::atomic<double> leading{0};
  const auto search_panels = [&](std::size_t begin, std::size_t end) {
    Scan scan(*this, targets, node, leading, runtime.simd());
    for (std::size_t i = begin; i < end; ++i) scan.search_panel(i * kPanel, cuts, places);
  };
  runtime.parallel_ranges(round_up(count_, kPanel) / kPanel, 0.4 * kPanel * rows_, search_panels);
  // A cut that gains something has weight on both sides.
  if (leading <= 4 * kTieTolerance * node.scale) return std::nullopt;

  const std::size_t index = first_best(cuts, node);
  const PlacedCut& cut = places[index];
  const auto row_at = [&](std::size_t place) {
    return with_order(index, [&](const auto* order) { return row_of(order[place]); });
  };
  std::size_t below = cut.place;
  std::size_t above = below + 1;
  while (targets.weights[row_at(below)] == 0) --below;
  while (targets.weights[row_at(above)] == 0) ++above;
  const auto rest = [](double total, double left) {
    return total - left > 1e-13 * total ? total - left : 0;
  };
  return Found{index, row_at(below), row_at(above), Tally({cut.negative, cut.positive}),
               Tally({rest(node.totals[0], cut.negative), rest(node.totals[1], cut.positive)})};
}

RankedColumn HistogramSearch::rank(std::size_t index, Rank* ranks) const {
  return with_order(index,
                    [&](const auto* order) { return ranks_from_order<1>(order, rows_, ranks); });
}

}  // namespace multinst
