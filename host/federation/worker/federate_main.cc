// `ocelli-federate FOLDER`: one peer of `ocelli federate`, with the trainer as its Learner.
#include <ATen/ops/binary_cross_entropy_with_logits.h>
#include <ATen/ops/cat.h>

#include <algorithm>
#include <cmath>

#include "host/federation/peer/rounds.h"
#include "host/io/error.h"
#include "host/io/progress.h"
#include "host/link/key_file.h"
#include "host/train/worker/fit.h"
#include "host/train/worker/loss.h"
#include "host/train/worker/trainer.h"
#include "host/train/worker/validate.h"

namespace ocelli::federation {
namespace {

using namespace train;

// The detection loss, with care for the classes that the site does not
// label: their objects may well be in its pictures, so it must not learn that they are background.
class SiteLoss {
 public:
  SiteLoss(const Job& job, const Plan& plan, at::Device device) : job_(job), plan_(plan) {
    for (size_t i = 0; i < job.network.outputs.size(); ++i) {
      unknown_.push_back(channels(i, Teaching::kNothing, device));
      remembered_.push_back(channels(i, Teaching::kRemember, device));
    }
    if (job.description.head == HeadKind::kAnchorFree && remembered_[1].defined()) {
      start_.emplace(job.network, device);
    }
  }

  at::Tensor operator()(Module& module, Mode mode, const Batch& batch) {
    const at::Tensor images = input_of(batch, module.parameters.device());
    const std::vector<at::Tensor> outputs = module.forward(images, mode);
    constexpr double kNever = -30;  // a logit
    std::vector<at::Tensor> labelled = outputs;
    for (size_t i = 0; i < outputs.size(); ++i) {
      if (remembered_[i].defined()) labelled[i] = labelled[i].masked_fill(remembered_[i], kNever);
      // A labelled object is none of them, though, and only this site can teach that.
      if (unknown_[i].defined()) {
        labelled[i] = labelled[i].masked_fill(unknown_[i] & background(batch, outputs[i]), kNever);
      }
    }
    const at::Tensor loss = detection_loss(job_.description, labelled, batch,
                                           {.by_centre = judged_by_centre(job_.description)});
    return start_ ? loss + forgetting(images, outputs, batch) : loss;
  }

 private:
  // A mask of the map's cells whose centre is in no labelled box.
  static at::Tensor background(const Batch& batch, const at::Tensor& map) {
    const int64_t rows = map.size(2), columns = map.size(3);
    const float stride = static_cast<float>(batch.width) / columns;
    const auto cell = [&](float pixel) { return std::lround(pixel / stride); };
    std::vector<float> mask(batch.size() * rows * columns, 1);
    for (int image = 0; image < batch.size(); ++image) {
      for (const Object& object : batch.objects[image]) {
        for (int64_t y = cell(object.box.y1); y < cell(object.box.y2); ++y) {
          const auto row = mask.begin() + (image * rows + y) * columns;
          std::fill(row + cell(object.box.x1), row + cell(object.box.x2), 0);
        }
      }
    }
    return upload(mask, {batch.size(), 1, rows, columns}, map.device()) > 0;
  }

  // A mask of the output's channels whose class gets that teaching; undefined if there are none.
  at::Tensor channels(size_t output, Teaching teaching, at::Device device) const {
    std::vector<float> mask(job_.network.layers[job_.network.outputs[output]].channels);
    for (int i = 0; i < std::ssize(mask); ++i) {
      const int label = class_of(job_.description, output, i);
      mask[i] = label >= 0 && plan_.teaching[label] == teaching ? 1 : 0;
    }
    if (std::ranges::max(mask) == 0) return {};
    return upload(mask, device).view({1, -1, 1, 1}) > 0;
  }

  // Learning without forgetting (Li and Hoiem, 2016), on those classes' scores alone.
  at::Tensor forgetting(const at::Tensor& images, const std::vector<at::Tensor>& outputs,
                        const Batch& batch) {
    std::vector<at::Tensor> before, terms;
    {
      const c10::AutoGradMode no_gradients(false);
      before = start_->forward(images, Mode::kFrozen);
    }
    for (size_t i = 1; i < outputs.size(); i += 2) {
      terms.push_back((at::binary_cross_entropy_with_logits(outputs[i].to(at::kFloat),
                                                            before[i].to(at::kFloat).sigmoid(), {},
                                                            {}, at::Reduction::None) *
                       remembered_[i])
                          .flatten());
    }
    return at::cat(terms).sum() * (kRemembering / batch.size());
  }

  static constexpr double kRemembering = 0.05;

  const Job& job_;
  const Plan& plan_;
  std::vector<at::Tensor> unknown_, remembered_;  // by output
  std::optional<Module> start_;
};

class SiteLearner : public Learner {
 public:
  SiteLearner(JobFolder folder, const Job& job, const Plan& plan)
      : folder_(std::move(folder)), job_(job), plan_(plan) {}

  Standing resume() {
    if (!std::filesystem::exists(folder_.checkpoint())) return {};
    const auto saved = load<PeerCheckpoint>(folder_.checkpoint());
    trainer_.emplace(job_, images_, device_, saved.trainer);
    return saved.standing;
  }

  Weights weights() override {
    const Module& module = trainer_->module();
    const auto moments = module.statistics.chunk(2);
    return download(
        at::cat({module.parameters.detach(), moments[0], (moments[1] + kNormEpsilon).sqrt()}));
  }

  void set_weights(const Weights& weights) override {
    Module& module = trainer_->module();
    const int64_t channels = module.statistics.size(0) / 2;
    const auto parts =
        upload(weights, device_).split_with_sizes({module.parameters.size(0), channels, channels});
    module.parameters.detach().copy_(parts[0]);
    module.statistics.copy_(at::cat({parts[1], (parts[2].square() - kNormEpsilon).clamp_min(0)}));
  }

  float train(int round) override {
    const Method& method = plan_.method;
    const double from = (round - 1.0) / method.rounds, to = 1.0 * round / method.rounds;
    const double middle = (from + to) / 2;
    const Mode mode = middle < method.batch_norms ? Mode::kTraining : Mode::kFrozen;
    Trainer& trainer = *trainer_;
    trainer.objective = [this, mode](const Batch& batch) {
      return loss_(trainer_->module(), mode, batch);
    };
    trainer.module().first_trained = middle < plan_.thaw ? plan_.head : 0;
    trainer.skip_to(from);
    std::optional<Progress> progress;
    if (plan_.shows_rounds) {
      progress.emplace(fmt::format("round {} of {}", round, method.rounds), trainer.steps_until(1),
                       trainer.steps());
    }
    // FedProx's term (Li et al., 2020), kept apart from Adam as AdamW keeps weight decay.
    const at::Tensor parameters = trainer.module().parameters.detach(), anchor = parameters.clone();
    const auto after_step = [&] {
      if (method.pull > 0) parameters.lerp_(anchor, method.pull);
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
    // A short round is not slowed by its curve.
    const size_t trained = trainer_->steps_until(1.0 / plan_.method.rounds) * job_.recipe.batch;
    return validate(trainer_->module(), Mode::kFrozen, job_, images_,
                    16 * std::clamp<size_t>(trained / 64, 1, 32));
  }

  void save(const Standing& standing) override {
    archive_of(PeerCheckpoint{standing, trainer_->checkpoint()}).save(folder_.checkpoint());
    if (!plan_.shows_rounds) return;
    const RoundRecord& last = standing.history.back();
    fmt::print(stderr, "peer {}: round {} of {} with {} peers: loss {:.3f}, val {:.3f}\n",
               plan_.id + 1, last.round, plan_.method.rounds, last.peers, last.loss, last.score);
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
  std::optional<Trainer> trainer_{std::in_place, job_, images_, device_};
};

void run(const JobFolder& folder) {
  const Job job = load<Job>(folder.job());
  const Plan plan = load<Plan>(plan_path(folder));
  SiteLearner learner(folder, job, plan);
  Membership membership{
      plan,
      terms_of(plan, job),
      holdings_of(job),
      read_key_file(plan.key_file),
      learner.weights(),
      [&](const std::string& line) { fmt::print(stderr, "peer {}: {}\n", plan.id + 1, line); }};
  std::fill(membership.start.begin() + membership.terms.filters, membership.start.end(), 0);
  Standing standing = learner.resume();
  if (standing.round() > 0)
    membership.log(fmt::format("resuming after round {}", standing.round()));
  PeerOutcome outcome{take_part(membership, learner, std::move(standing))};
  outcome.trained = learner.outcome();
  archive_of(outcome).save(folder.outcome());
}

}  // namespace
}  // namespace ocelli::federation

int main(int argc, char** argv) {
  if (argc != 2 || argv[1][0] == '-') {
    fmt::print(stderr, "One peer's training. `ocelli federate` runs it.\n");
    return 2;
  }
  try {
    ocelli::federation::run({argv[1]});
  } catch (const std::exception& error) {
    fmt::print(stderr, "ocelli-federate: {}\n", error.what());
    return 1;
  }
}
