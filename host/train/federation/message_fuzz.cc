// A peer, fed by one that holds the key. What it accepts must leave its average finite.
#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "host/base/error.h"
#include "host/train/federation/average.h"
#include "host/train/federation/message.h"

using namespace ocelli::federation;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const Handshake handshake{1, 2, 3, 4, 9, 70, 72, 74, 84};
  const Update own{0, 1, 10, Weights(handshake.size, 0.5F)};
  const auto receive = [&](std::span<const uint8_t> bytes) {
    try {
      const Message message = read_message(handshake, bytes);
      if (message.kind != Kind::kUpdate) return;
      const Update updates[] = {own, read_update(handshake, message, own.weights, own.weights)};
      const auto finite = [](float value) { return std::isfinite(value); };
      if (!std::ranges::all_of(average(updates), finite)) std::abort();
    } catch (const ocelli::Error&) {
    }
  };
  // The input is a whole message, and then the body of one with a sound header.
  receive({data, size});
  receive(write_message(handshake, {Kind::kUpdate, 1, 1, 0, 7, own.images, {data, size}}));
  return 0;
}
