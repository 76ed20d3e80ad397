#include "mil/diverse_density.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>

#include "mil/concept.h"
#include "mil/concept_search.h"

namespace multinst {
namespace {

// Further digits of the loss change no prediction.
constexpr double kTolerance = 1e-5;

struct Settings {
  std::string learner;
  Pool pool;
  double penalty;
  int iterations;
};

// One start of mi_dd() or mi_mdd().
class Descent {
 public:
  Descent(const ConceptSearch& search, const Settings& settings, std::vector<double> start,
          const Runtime& runtime)
      : settings_(settings),
        minimiser_(std::make_unique<ConceptObjective>(search.panels, search.bags, search.labels,
                                                      settings.pool, settings.penalty, runtime),
                   std::move(start), kTolerance, runtime) {}

  // Each lap is twice as long as the one before, so that all laps cost the same.
  void run_lap(int lap) {
    constexpr int kFirstLap = 5;
    minimiser_.advance(
        std::min(kFirstLap << std::min(lap, 20), settings_.iterations - minimiser_.steps()));
  }
  void finish() { minimiser_.finish(settings_.iterations, settings_.learner); }

  bool beats(const Descent& other) const { return loss() < other.loss(); }
  double loss() const { return minimiser_.value(); }
  const std::vector<double>& point() const { return minimiser_.point(); }

 private:
  const Settings& settings_;
  Minimiser minimiser_;
};

// One start of mi_emdd(). A round improves the concept on each bag's nearest instance alone.
class Alternation {
 public:
  Alternation(const ConceptSearch& search, const Settings& settings, std::vector<double> start,
              const Runtime& runtime)
      : search_(search),
        settings_(settings),
        runtime_(runtime),
        singletons_(Membership::each(std::vector<std::size_t>(search.bags.bag_count(), 1))),
        state_(assess(std::move(start))) {}

  void run_lap(int /*lap*/) {
    if (!converged_ && rounds_ < settings_.iterations) run_round();
  }

  void finish() {
    while (!converged_ && rounds_ < settings_.iterations) run_round();
    if (!converged_) warn_unconverged(settings_.learner, rounds_, runtime_);
  }

  bool beats(const Alternation& other) const {
    return std::pair(state_.errors, loss()) < std::pair(other.state_.errors, other.loss());
  }
  double loss() const { return state_.loss; }
  const std::vector<double>& point() const { return state_.point; }

 private:
  struct State {
    std::vector<double> point;
    Panels nearest;
    double loss;
    double errors;
  };

  std::unique_ptr<ConceptObjective> objective(const Panels& nearest) const {
    return std::make_unique<ConceptObjective>(nearest, singletons_, search_.labels, settings_.pool,
                                              settings_.penalty, runtime_);
  }

  State assess(std::vector<double> point) const {
    const Matrix scores = concept_scores(search_.panels, point, runtime_);
    std::vector<std::size_t> chosen(search_.bags.bag_count());
    double errors = 0;
    for (std::size_t bag = 0; bag < chosen.size(); ++bag) {
      chosen[bag] = search_.bags.best(bag, scores.values.data(), std::greater<>());
      const int predicted = scores.values[chosen[bag]] > std::log(0.5) ? 1 : 0;
      if (predicted != search_.labels.classes[bag]) errors += search_.labels.weights[bag];
    }
    Panels nearest(search_.points, chosen);
    const double loss = objective(nearest)->value(point);
    return {std::move(point), std::move(nearest), loss, errors};
  }

  void run_round() {
    // The instances are about to be chosen afresh, so fitting them exactly would be wasted.
    constexpr int kStepsPerRound = 60;
    Minimiser minimiser(objective(state_.nearest), state_.point, kTolerance, runtime_);
    minimiser.advance(kStepsPerRound);
    ++rounds_;
    // A negative bag's nearest instance can change for the worse, so a round can raise the loss.
    State next = assess(minimiser.point());
    converged_ = !(next.loss < state_.loss * (1 - kStepsPerRound * kTolerance));
    if (next.loss < state_.loss) state_ = std::move(next);
  }

  const ConceptSearch& search_;
  const Settings& settings_;
  const Runtime& runtime_;
  Membership singletons_;
  State state_;
  int rounds_ = 0;
  bool converged_ = false;
};

// Successive halving: all starts run a lap, the better half run another, and so on until one is
// left to finish.
template <class Runner>
Record race(const ConceptSearch& search, const Settings& settings,
            std::vector<std::vector<double>> starts, const Runtime& runtime) {
  std::vector<std::unique_ptr<Runner>> field(starts.size());
  runtime.parallel_for(field.size(), [&](std::size_t i) {
    field[i] = std::make_unique<Runner>(search, settings, std::move(starts[i]), runtime);
  });
  for (int lap = 0; field.size() > 1; ++lap) {
    runtime.parallel_for(field.size(), [&](std::size_t i) { field[i]->run_lap(lap); });
    std::stable_sort(field.begin(), field.end(),
                     [](const auto& a, const auto& b) { return a->beats(*b); });
    field.resize((field.size() + 1) / 2);
  }
  Runner& winner = *field.at(0);
  winner.finish();
  return Record()
      .set("scaling", search.scaling.save())
      .set("concept", winner.point())
      .set("loss", winner.loss());
}

}  // namespace

Record fit_diverse_density(const BagSet& bags, const Targets& labels, const Record& learner,
                           const Runtime& runtime) {
  const std::string& name = learner.text("name");
  const Record& params = learner.child("params");
  const Settings settings{name + "()", name == "mi_mdd" ? Pool::mean : Pool::noisy_or,
                          params.number("penalty"), params.integer("iterations")};
  const ConceptSearch search(bags, labels, runtime);
  auto starts = search.starts(params.integer("starts"), settings.pool, runtime);
  if (name == "mi_emdd") return race<Alternation>(search, settings, std::move(starts), runtime);
  return race<Descent>(search, settings, std::move(starts), runtime);
}

std::vector<double> diverse_density_scores(const Record& model, const BagSet& bags,
                                           const Runtime& runtime) {
  const Scaling scaling = Scaling::load(model.child("scaling"));
  const std::vector<double>& point = model.doubles("concept");
  if (point.size() != 2 * scaling.size()) {
    throw std::invalid_argument("The parts of a diverse-density model differ in size.");
  }
  for (const int col : scaling.columns) bags.table.require_column(col);
  const Panels instances(Points(scaling.apply(bags.table, bags.rows(), runtime).view(), runtime));
  std::vector<double> scores = concept_scores(instances, point, runtime).values;
  scores.resize(instances.count());
  return scores;
}

}  // namespace multinst
