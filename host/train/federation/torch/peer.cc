#include "host/train/federation/torch/peer.h"

#include <ATen/ops/cat.h>

#include <algorithm>
#include <cmath>

#include "host/base/error.h"
#include "host/base/key_file.h"
#include "host/base/progress.h"
#include "host/train/federation/peer/rounds.h"
#include "host/train/federation/torch/control_variate.h"
#include "host/train/federation/torch/site_loss.h"
#include "host/train/torch/fit.h"
#include "host/train/torch/trainer.h"
#include "host/train/torch/validate.h"

namespace ocelli::federation {
namespace {

using namespace train;

// A correction is already a round old. Adam's usual momentum would delay it by ten steps more.
constexpr double kCorrectedMomentum = 0.6;

class SiteLearner : public Learner {
 public:
  SiteLearner(JobFolder folder, const Job& job, const Plan& plan)
      : folder_(std::move(folder)), job_(job), plan_(plan) {}

  RoundState resume() {
    if (!std::filesystem::exists(folder_.checkpoint())) return {};
    const auto saved = load<PeerCheckpoint>(folder_.checkpoint());
    trainer_.emplace(job_, images_, device_, saved.trainer);
    return saved.state;
  }

  Weights weights() override {
    const Module& module = trainer_->module();
    const auto moments = module.statistics.chunk(2);
    return download(at::cat({module.parameters.detach(), moments[0],
                             (moments[1] + kNormEpsilon).sqrt(), variate_.own()}));
  }

  void set_weights(const Weights& weights) override {
    Module& module = trainer_->module();
    const int64_t channels = module.statistics.size(0) / 2;
    const auto parts = upload(weights, device_)
                           .split_with_sizes({module.parameters.size(0), channels, channels,
                                              variate_.own().size(0)});
    module.parameters.detach().copy_(parts[0]);
    module.statistics.copy_(at::cat({parts[1], (parts[2].square() - kNormEpsilon).clamp_min(0)}));
    variate_.set_correction(parts[3]);
  }

  float train(int round) override {
    const Strategy& strategy = plan_.strategy;
    const double from = (round - 1.0) / strategy.rounds, to = 1.0 * round / strategy.rounds;
    const double middle = (from + to) / 2;
    // Batch statistics help a backbone to learn quickly, but they normalise away the differences
    // between sites. So the norms are frozen while only the head trains, and in the last rounds.
    const bool thawed = middle >= plan_.thaw;
    const Mode mode = thawed && middle < strategy.batch_norms ? Mode::kTraining : Mode::kFrozen;
    Trainer& trainer = *trainer_;
    trainer.objective = [this, mode](const Batch& batch) {
      return loss_(trainer_->module(), mode, batch);
    };
    trainer.on_gradient = [this](const at::Tensor& gradient) { variate_.correct(gradient); };
    variate_.begin_round();
    if (strategy.control_variates) trainer.optimiser().momentum = kCorrectedMomentum;
    trainer.module().first_trained = thawed ? 0 : plan_.head;
    trainer.skip_to(from);
    std::optional<Progress> progress;
    if (plan_.shows_rounds) {
      progress.emplace(fmt::format("round {} of {}", round, strategy.rounds),
                       trainer.steps_until(1), trainer.steps());
    }
    // FedProx's term (Li et al., 2020), kept apart from Adam as AdamW keeps weight decay.
    const at::Tensor parameters =
        trainer.module().parameters.detach().slice(0, trainer.module().frozen_weights());
    const at::Tensor anchor = parameters.clone();
    const auto after_step = [&] {
      if (strategy.pull > 0) parameters.lerp_(anchor, strategy.pull);
      if (progress) progress->advance();
    };
    const int64_t first = trainer.steps();
    double total = 0;
    while (trainer.steps() < trainer.steps_until(to)) {
      const int64_t before = trainer.steps();
      const float loss = trainer.run_epoch(after_step, to);
      total += loss * (trainer.steps() - before);
    }
    return total / (trainer.steps() - first);
  }

  float score() override {
    // Score on a quarter as many images as the round trained on, to keep it cheap.
    const size_t trained = trainer_->steps_until(1.0 / plan_.strategy.rounds) * job_.recipe.batch;
    return validate(trainer_->module(), Mode::kFrozen, job_, images_,
                    16 * std::clamp<size_t>(trained / 64, 1, 32));
  }

  void save(const RoundState& state) override {
    archive_of(PeerCheckpoint{state, trainer_->checkpoint()}).save(folder_.checkpoint());
    if (!plan_.shows_rounds) return;
    const RoundRecord& last = state.history.back();
    fmt::print(stderr, "peer {}: round {} of {} with {} peers: loss {:.3f}, val {:.3f}\n",
               plan_.id + 1, last.round, plan_.strategy.rounds, last.peers, last.loss, last.score);
  }

  Outcome outcome() {
    return finish(job_, images_, device_, {.network = trainer_->network()}, Scenes::kOthersToo);
  }

 private:
  JobFolder folder_;
  const Job& job_;
  const Plan& plan_;
  ImagePack images_{folder_.images()};
  at::Device device_ = open_device();
  SiteLoss loss_{job_, plan_, device_};
  ControlVariate variate_{handshake_of(plan_, job_), device_};
  std::optional<Trainer> trainer_{std::in_place, job_, images_, device_};
};

}  // namespace

void run_peer(const JobFolder& folder) {
  const Job job = load<Job>(folder.job());
  const Plan plan = load<Plan>(plan_path(folder));
  SiteLearner learner(folder, job, plan);
  Membership membership{
      plan,
      handshake_of(plan, job),
      training_images(job),
      read_key_file(plan.key_file),
      learner.weights(),
      [&](const std::string& line) { fmt::print(stderr, "peer {}: {}\n", plan.id + 1, line); }};
  std::fill(membership.start.begin() + membership.handshake.filters, membership.start.end(), 0);
  RoundState state = learner.resume();
  if (state.round() > 0) membership.log(fmt::format("resuming after round {}", state.round()));
  PeerOutcome outcome{take_part(membership, learner, std::move(state))};
  outcome.trained = learner.outcome();
  archive_of(outcome).save(folder.outcome());
}

}  // namespace ocelli::federation
