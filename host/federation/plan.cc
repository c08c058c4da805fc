#include "host/federation/plan.h"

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
  Terms terms{.labels = train::archive_of(job.description.labels).checksum(),
              .peers = static_cast<int>(plan.addresses.size()),
              .rounds = plan.method.rounds,
              .classes = static_cast<int>(job.description.labels.size()),
              .filters = layout.weights,
              .parameters = layout.size(),
              .size = layout.size() + 2 * layout.channels};
  Archive method = train::archive_of(plan.method), model = train::archive_of(network.width);
  method(terms.peers);
  terms.method = method.checksum();
  for (train::Layer layer : network.layers) model(layer.inputs, layer.weights, layer.bias);
  terms.model = model.checksum();

  for (size_t output = 0; output < network.outputs.size(); ++output) {
    const int index = network.outputs[output];
    const int64_t size = network.layers[index].filter_size();
    for (int channel = 0; channel < network.layers[index].channels; ++channel) {
      const int label = class_of(job.description, output, channel);
      if (label < 0) continue;
      terms.class_spans.push_back({layout.first_weight[index] + channel * size, size, label});
      terms.class_spans.push_back({layout.shift(index) + channel, 1, label});
    }
  }
  return terms;
}

Holdings holdings_of(const train::Job& job) {
  Holdings holdings{0, std::vector<uint32_t>(job.description.labels.size())};
  int32_t last = -1;  // the tiles of one image are together
  for (const train::View& view : job.train) {
    if (std::exchange(last, view.sample) == view.sample) continue;
    ++holdings.images;
    for (const Object& object : job.samples[view.sample].objects) {
      holdings.objects[object.label] += object.difficult ? 0 : 1;
    }
  }
  return holdings;
}

// The layout of a peer's files. A change here needs a new version in train/job/archive.cc.
static void fields(Archive& a, RoundRecord& v) {
  a(v.round, v.peers, v.loss, v.score, v.agreement, v.bytes);
}

void fields(Archive& archive, Method& method) {
  archive(method.rounds, method.topology, method.protocol, method.paradigm, method.compress,
          method.head_only, method.by_class, method.momentum, method.pull, method.batch_norms,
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
