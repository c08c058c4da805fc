#include "host/train/federation/plan.h"

#include <algorithm>
#include <utility>

namespace ocelli::federation {

using train::Archive;

int class_of(const Description& description, size_t output, int channel) {
  if (description.head == HeadKind::kAnchorFree) return output % 2 == 1 ? channel : -1;
  const int lead = measures_size(description.head) ? 5 : 1;  // the box, or the background
  return std::max(channel % (lead + static_cast<int>(description.labels.size())) - lead, -1);
}

Terms terms_of(const Plan& plan, const train::Job& job) {
  const train::Network& network = job.network;
  const train::ParameterLayout layout(network);
  const int64_t statistics = layout.size() + 2 * layout.channels;
  const int64_t steered = plan.method.steer ? layout.size() - layout.first_weight[plan.head] : 0;
  Terms terms{.labels = train::archive_of(job.description.labels).checksum(),
              .peers = static_cast<int>(plan.addresses.size()),
              .rounds = plan.method.rounds,
              .filters = layout.weights,
              .parameters = layout.size(),
              .statistics = statistics,
              .size = statistics + steered};
  Archive method = train::archive_of(plan.method), model = train::archive_of(network.width);
  method(terms.peers);
  terms.method = method.checksum();
  for (train::Layer layer : network.layers) model(layer.inputs, layer.weights, layer.bias);
  terms.model = model.checksum();
  return terms;
}

uint32_t training_images(const train::Job& job) {
  uint32_t images = 0;
  int32_t last = -1;  // the tiles of one image are together
  for (const train::View& view : job.train)
    images += std::exchange(last, view.sample) != view.sample;
  return images;
}

// The layout of a peer's files. A change here needs a new version in train/job/archive.cc.
static void fields(Archive& a, RoundRecord& v) {
  a(v.round, v.peers, v.loss, v.score, v.agreement, v.bytes);
}

void fields(Archive& archive, Method& method) {
  archive(method.rounds, method.topology, method.protocol, method.paradigm, method.compress,
          method.head_only, method.steer, method.momentum, method.pull, method.batch_norms,
          method.head_first, method.seed);
}

void fields(Archive& archive, Plan& plan) {
  archive(plan.method, plan.id, plan.addresses, plan.listen, plan.key_file, plan.timeout,
          plan.shows_rounds, plan.teaching, plan.head, plan.thaw);
}

void fields(Archive& archive, PeerCheckpoint& checkpoint) {
  Standing& standing = checkpoint.standing;
  archive(standing.history, standing.mean, standing.contributors, checkpoint.trainer);
}

void fields(Archive& archive, PeerOutcome& outcome) { archive(outcome.history, outcome.trained); }

}  // namespace ocelli::federation
