#include "host/train/federation/peer/publisher.h"

#include "host/base/error.h"
#include "host/base/key_file.h"

namespace ocelli::federation {

Publisher::Publisher(const Membership& membership)
    : membership_(membership),
      server_(membership.plan.listen, membership.key, membership.plan.timeout,
              [this](std::span<const uint8_t> request) { return answer(request); }) {}

void Publisher::publish(int round, Weights weights) {
  const std::lock_guard lock(mutex_);
  round_ = round;
  weights_ = std::move(weights);
  encoded_.clear();
}

bool Publisher::has_reached(int peer) const {
  const std::lock_guard lock(mutex_);
  const auto copy = copies_.find(peer);
  return copy != copies_.end() && copy->second->round == round_;
}

Publisher::Encoded Publisher::encode(const Copy* base) const {
  const Handshake& handshake = membership_.handshake;
  const Weights& from = base ? base->weights : membership_.start;
  const Precision precision = !membership_.plan.strategy.compress ? kFloat32
                              : base                              ? kNextRound
                              : round_ == 1                       ? kFirstRound
                                                                  : kCatchUp;
  const Bytes body = encode_weights(handshake, weights_, from, precision);
  Copy copy{0, decode_weights(handshake, body, from), round_};
  // Random, so that a name from before a restart matches nothing.
  fill_random({reinterpret_cast<uint8_t*>(&copy.name), sizeof copy.name});
  return {write_message(handshake, {Kind::kUpdate, membership_.plan.id, round_,
                                    base ? base->name : 0, copy.name, membership_.images, body}),
          std::make_shared<const Copy>(std::move(copy))};
}

Bytes Publisher::answer(std::span<const uint8_t> request) {
  constexpr size_t kMostRefusals = 100;
  const std::lock_guard lock(mutex_);
  try {
    const Message message = read_message(membership_.handshake, request);
    if (message.kind == Kind::kFetch && round_ > 0) {
      const auto known = copies_.find(message.sender);
      const bool in_step = known != copies_.end() && known->second->name == message.base;
      Encoded& encoded = encoded_[in_step ? message.base : 0];
      if (!encoded.result) encoded = encode(in_step ? known->second.get() : nullptr);
      copies_[message.sender] = encoded.result;
      return encoded.message;
    }
  } catch (const Error& error) {
    if (refusals_.size() < kMostRefusals && refusals_.insert(error.what()).second) {
      membership_.log(fmt::format("refused a caller: {}", error.what()));
    }
  }
  // From this, a caller on other terms works out the reason too.
  return write_message(membership_.handshake, {Kind::kStatus, membership_.plan.id, round_});
}

}  // namespace ocelli::federation
