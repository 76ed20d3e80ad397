#include "mil/concept.h"

#include <algorithm>
#include <numeric>

#include "algebra/vector_ops.h"

namespace multinst {
namespace {

// Panels that a kernel reads side by side.
constexpr int kTile = 4;
constexpr std::size_t kTileRows = kTile * kMaxLanes;
// Added to every squared distance, so that an instance of a negative bag that lies right on the
// target has a finite loss.
constexpr double kLeastDistance = 0x1p-26;

std::size_t tile_count(const Panels& x) { return round_up(x.count(), kTileRows) / kTileRows; }

// Where a tile runs past the last panel, it reads that panel again.
void find_panels(const Panels& x, std::size_t tile, const double** panels) {
  for (int k = 0; k < kTile; ++k) {
    panels[k] = x.point(std::min(tile * kTileRows + k * kMaxLanes, x.padded_count() - kMaxLanes));
  }
}

struct Scores {
  template <int Lanes>
  MULTINST_INLINE static void run(const Panels& x, const double* scales, std::size_t begin,
                                  std::size_t end, double* out) {
    const std::size_t features = x.features();
    const double* offsets = scales + features;
    for (std::size_t tile = begin; tile < end; ++tile) {
      const double* panels[kTile];
      find_panels(x, tile, panels);
      for (std::size_t lane = 0; lane < kMaxLanes; lane += Lanes) {
        Vec<Lanes> sums[kTile] = {}, gap;
        for (std::size_t f = 0; f < features; ++f) {
          MULTINST_UNROLL
          for (int k = 0; k < kTile; ++k) {
            load(gap, panels[k] + f * kMaxLanes + lane);
            gap = gap * scales[f] - offsets[f];
            sums[k] += gap * gap;
          }
        }
        MULTINST_UNROLL
        for (int k = 0; k < kTile; ++k) {
          sums[k] = -kLeastDistance - sums[k];
          store(out + tile * kTileRows + k * kMaxLanes + lane, sums[k]);
        }
      }
    }
  }
};

// Leaves the sums of slope * x and slope * x^2 for feature f in moments[2f] and moments[2f + 1],
// which needs room for 2 * kMaxLanes numbers a feature while it works.
struct SlopeMoments {
  template <int Lanes>
  MULTINST_INLINE static void run(const Panels& x, const double* slopes, std::size_t begin,
                                  std::size_t end, double* moments) {
    const std::size_t features = x.features();
    std::fill_n(moments, 2 * features * Lanes, 0.0);
    // Last tile first: the scores have just left those in the cache.
    for (std::size_t tile = end; tile-- > begin;) {
      const double* panels[kTile];
      find_panels(x, tile, panels);
      for (std::size_t lane = 0; lane < kMaxLanes; lane += Lanes) {
        Vec<Lanes> slope[kTile], value, first, second;
        MULTINST_UNROLL
        for (int k = 0; k < kTile; ++k) {
          load(slope[k], slopes + tile * kTileRows + k * kMaxLanes + lane);
        }
        for (std::size_t f = 0; f < features; ++f) {
          load(first, moments + 2 * f * Lanes);
          load(second, moments + (2 * f + 1) * Lanes);
          MULTINST_UNROLL
          for (int k = 0; k < kTile; ++k) {
            load(value, panels[k] + f * kMaxLanes + lane);
            first += slope[k] * value;
            second += slope[k] * (value * value);
          }
          store(moments + 2 * f * Lanes, first);
          store(moments + (2 * f + 1) * Lanes, second);
        }
      }
    }
    for (std::size_t i = 0; i < 2 * features; ++i) {
      Vec<Lanes> lanes;
      load(lanes, moments + i * Lanes);
      moments[i] = sum_lanes<Lanes>(lanes);
    }
  }
};

void fill_scores(const Panels& x, const std::vector<double>& concept_point, Matrix& scores,
                 const Runtime& runtime) {
  const double cost = 0.1 * kTileRows * (x.features() + 1);
  runtime.parallel_ranges(tile_count(x), cost, [&](std::size_t begin, std::size_t end) {
    dispatch<Scores>(runtime.simd(), x, concept_point.data(), begin, end, scores.values.data());
  });
}

// The instances are summed in runs that depend on their number alone, not on the threads.
std::size_t run_count(const Panels& x) {
  return std::clamp<std::size_t>(x.count() * x.features() / 250000, 1,
                                 std::min<std::size_t>(tile_count(x), 32));
}

}  // namespace

Matrix concept_scores(const Panels& instances, const std::vector<double>& concept_point,
                      const Runtime& runtime) {
  Matrix scores(tile_count(instances) * kTileRows, 1);
  fill_scores(instances, concept_point, scores, runtime);
  return scores;
}

ConceptObjective::ConceptObjective(const Panels& instances, const Membership& bags,
                                   const Targets& labels, Pool pool, double penalty,
                                   const Runtime& runtime)
    : instances_(instances),
      penalty_(penalty),
      runtime_(runtime),
      loss_(bags, labels, Curve::exponential, pool, runtime),
      scores_(tile_count(instances) * kTileRows, 1),
      slopes_(scores_),
      moments_(run_count(instances) * 2 * instances.features() * kMaxLanes) {}

double ConceptObjective::value(const std::vector<double>& x) {
  fill_scores(instances_, x, scores_, runtime_);
  return loss_.evaluate(scores_, slopes_) +
         penalty_ * dot(x.data(), x.data(), instances_.features(), runtime_.simd());
}

double ConceptObjective::evaluate(const std::vector<double>& x, std::vector<double>& gradient) {
  const double result = value(x);
  const std::size_t features = instances_.features(), tiles = tile_count(instances_);
  const std::size_t runs = run_count(instances_), room = 2 * features * kMaxLanes;
  runtime_.parallel_for(runs, [&](std::size_t task) {
    const std::size_t run = runs - 1 - task;
    dispatch<SlopeMoments>(runtime_.simd(), instances_, slopes_.values.data(), tiles * run / runs,
                           tiles * (run + 1) / runs, moments_.data() + run * room);
  });
  for (std::size_t run = 1; run < runs; ++run) {
    axpy(1, moments_.data() + run * room, moments_.data(), 2 * features, runtime_.simd());
  }
  const double total = std::reduce(slopes_.values.begin(), slopes_.values.end());
  for (std::size_t f = 0; f < features; ++f) {
    const double scale = x[f], offset = x[features + f];
    const double first = moments_[2 * f], second = moments_[2 * f + 1];
    gradient[f] = 2 * (penalty_ * scale - scale * second + offset * first);
    gradient[features + f] = 2 * (scale * first - offset * total);
  }
  return result;
}

}  // namespace multinst
