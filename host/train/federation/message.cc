#include "host/train/federation/message.h"

#include <cmath>

#include "core/base/fields.h"
#include "host/base/error.h"
#include "host/toolchain/compiler/bytes.h"

namespace ocelli::federation {
namespace {

using compiler::append;

constexpr uint32_t kSignature = 0x4C46434F;  // "OCFL"
constexpr uint8_t kVersion = 2;
constexpr uint32_t kMostImages = 10'000'000;
// Times the length of the receiver's own values. Sound gradients differ far more than weights do.
constexpr double kFurthest = 3, kFurthestGradient = 100;

void check_distance(const Weights& weights, const Weights& own, int64_t first, int64_t end,
                    double furthest = kFurthest) {
  double apart = 0, length = 1;
  for (int64_t i = first; i < end; ++i) {
    const double difference = double{weights[i]} - own[i];
    apart += difference * difference;
    length += double{own[i]} * own[i];
  }
  if (const double ratio = std::sqrt(apart / length); ratio > furthest) {
    throw Error("it is absurdly large: it differs from this model by {:.3g} times the model's size",
                ratio);
  }
}

}  // namespace

Bytes write_message(const Handshake& handshake, const Message& message) {
  Bytes bytes;
  append(bytes, kSignature);
  append(bytes, kVersion);
  append(bytes, message.kind);
  append(bytes, static_cast<uint16_t>(message.sender));
  for (const uint64_t sum : {handshake.labels, handshake.model, handshake.strategy})
    append(bytes, sum);
  append(bytes, static_cast<uint32_t>(message.round));
  if (message.kind >= Kind::kFetch) append(bytes, message.base);
  if (message.kind == Kind::kUpdate) {
    append(bytes, message.copy);
    append(bytes, message.images);
    compiler::append_all(bytes, message.body);
  }
  return bytes;
}

Message read_message(const Handshake& handshake, std::span<const uint8_t> bytes) {
  wire::Reader reader(bytes);
  if (reader.take(4) != kSignature) throw Error("it is no message of `federate`");
  if (const uint64_t version = reader.take(1); version != kVersion) {
    throw Error("it has format version {}, but this release reads {}", version, kVersion);
  }
  Message message;
  message.kind = static_cast<Kind>(reader.take(1));
  message.sender = static_cast<int>(reader.take(2));
  const uint64_t labels = reader.take(8), model = reader.take(8), strategy = reader.take(8);
  const uint64_t round = reader.take(4);
  if (!reader.ok() || message.kind > Kind::kUpdate) throw Error("it is malformed");
  if (labels != handshake.labels)
    throw Error("it has other labels; give all peers the same --classes");
  if (model != handshake.model)
    throw Error("it has another model; start all peers from the same one");
  if (strategy != handshake.strategy) {
    throw Error("it has another method or number of peers; give all peers the same options");
  }
  if (message.sender >= handshake.peers || round > static_cast<uint64_t>(handshake.rounds)) {
    throw Error("it claims to be peer {} of {}, in round {} of {}", message.sender + 1,
                handshake.peers, round, handshake.rounds);
  }
  message.round = static_cast<int>(round);
  if (message.kind >= Kind::kFetch) message.base = reader.take(8);
  if (message.kind == Kind::kUpdate) {
    message.copy = reader.take(8);
    message.images = reader.take(4);
    message.body = bytes.last(reader.take_bytes(reader.rest().size()).size());
  }
  if (!reader.finished()) throw Error("it is malformed");
  return message;
}

Update read_update(const Handshake& handshake, const Message& message, const Weights& base,
                   const Weights& own) {
  if (message.images == 0 || message.images > kMostImages) {
    throw Error("it claims to be from {} images", message.images);
  }
  Update update{message.sender, message.round, message.images,
                decode_weights(handshake, message.body, base)};
  check_distance(update.weights, own, 0, handshake.filters);
  check_distance(update.weights, own, handshake.filters, handshake.statistics);
  check_distance(update.weights, own, handshake.statistics, handshake.size, kFurthestGradient);
  return update;
}

}  // namespace ocelli::federation
