// A camera's side of the paper's formats: every frame goes to everyone.
//
// Unlike Algorithm E.4, it takes all that has arrived, so a board's own echo cannot hide its peer,
// and it takes an empty list to mean "I see nothing".
#pragma once

#include "core/node/protocol.h"

namespace ocelli::node {

class PaperLink final : public Protocol {
 public:
  explicit PaperLink(const NodeParts& node) : Protocol(node) {
    channel_.listen_for(wire::SerialKind::kDetections, wire::match_paper);
  }

  Status set_labels(int count, uint32_t hash) override;
  Status start() override;
  bool listens() const override { return true; }
  void receive(Bytes bytes, Address from, Time now) override;
  void share(const Report& so_far, const fusion::Observation& observation, Time now) override;
  void describe(Report& report, Time now) const override;

 private:
  static constexpr int kRemembered = 16;

  int label() const { return std::max<int32_t>(config_.link.paper_label, 0); }
  void take(int slot, const wire::PaperDetections& packet, Time now);
  void send_pixels(const ImageView& image);

  Counters counters_;
  uint32_t hashes_[kRemembered] = {};  // of my last packets, to tell their echoes from a twin's
  Reminder same_id_;
};

}  // namespace ocelli::node
