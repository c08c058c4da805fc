#include "host/train/federation/plan.h"

#include <utility>

namespace ocelli::federation {

using train::Archive;

Handshake handshake_of(const Plan& plan, const train::Job& job) {
  const train::Network& network = job.network;
  const train::ParameterLayout layout(network);
  const int64_t statistics = layout.size() + 2 * layout.channels;
  const int64_t corrected =
      plan.strategy.control_variates ? layout.size() - layout.first_weight[plan.head] : 0;
  Handshake handshake{.labels = train::archive_of(job.description.labels).checksum(),
                      .peers = static_cast<int>(plan.addresses.size()),
                      .rounds = plan.strategy.rounds,
                      .filters = layout.weights,
                      .parameters = layout.size(),
                      .statistics = statistics,
                      .size = statistics + corrected};
  Archive strategy = train::archive_of(plan.strategy), model = train::archive_of(network.width);
  strategy(handshake.peers);
  handshake.strategy = strategy.checksum();
  for (train::Layer layer : network.layers) model(layer.inputs, layer.weights, layer.bias);
  handshake.model = model.checksum();
  return handshake;
}

uint32_t training_images(const train::Job& job) {
  uint32_t images = 0;
  int32_t last = -1;  // the tiles of one image are together
  for (const train::Crop& crop : job.train)
    images += std::exchange(last, crop.sample) != crop.sample;
  return images;
}

// The layout of a peer's files. A change here needs a new version in train/job/archive.cc.
static void fields(Archive& a, RoundRecord& v) {
  a(v.round, v.peers, v.loss, v.score, v.agreement, v.bytes);
}

void fields(Archive& archive, Strategy& strategy) {
  archive(strategy.rounds, strategy.topology, strategy.protocol, strategy.paradigm,
          strategy.compress, strategy.head_only, strategy.control_variates, strategy.momentum,
          strategy.pull, strategy.batch_norms, strategy.head_first, strategy.seed);
}

void fields(Archive& archive, Plan& plan) {
  archive(plan.strategy, plan.id, plan.addresses, plan.listen, plan.key_file, plan.timeout,
          plan.shows_rounds, plan.teaching, plan.head, plan.thaw);
}

void fields(Archive& archive, PeerCheckpoint& checkpoint) {
  RoundState& state = checkpoint.state;
  archive(state.history, state.mean, state.contributors, checkpoint.trainer);
}

void fields(Archive& archive, PeerOutcome& outcome) { archive(outcome.history, outcome.trained); }

}  // namespace ocelli::federation
