// What peers say to each other, and the checks on all that arrives. docs/reference/federate.md has
// the layout.
#pragma once

#include <cstdint>
#include <span>

#include "host/train/federation/delta.h"
#include "host/train/federation/handshake.h"

namespace ocelli::federation {

// The first answers with the second, and the third with the fourth.
enum class Kind : uint8_t { kAsk, kStatus, kFetch, kUpdate };

struct Message {
  Kind kind = Kind::kAsk;
  int sender = 0;
  int round = 0;  // the last that the sender has an update for, in an answer
  // Names of copies of a peer's weights; 0 is the starting model. A fetch names the copy that the
  // asker has. An update names the one that it is a difference from, and the one that results.
  uint64_t base = 0, copy = 0;
  uint32_t images = 0;            // of an update
  std::span<const uint8_t> body;  // likewise: from encode_weights()
};

Bytes write_message(const Handshake& handshake, const Message& message);

// Throws Error with the reason if it is malformed or from another group. The body stays in `bytes`.
Message read_message(const Handshake& handshake, std::span<const uint8_t> bytes);

// Throws Error with the reason if the weights are malformed, or absurdly far from `own`.
Update read_update(const Handshake& handshake, const Message& message, const Weights& base,
                   const Weights& own);

// A longer message is cut off unread. Shorter ones of the wrong length are refused with the reason.
inline int64_t longest_message(const Handshake& handshake) {
  return 8 * handshake.size + (1 << 20);
}

}  // namespace ocelli::federation
