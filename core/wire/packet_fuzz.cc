// Every decoder of a datagram: what one accepts must encode to the same bytes. The input is also
// signed, so that the fuzzer gets past the tag.
#include <cstdlib>
#include <vector>

#include "core/wire/packet.h"
#include "core/wire/paper.h"

using namespace ocelli::wire;

namespace {

void require_same(Bytes a, Bytes b) {
  if (!std::equal(a.begin(), a.end(), b.begin(), b.end())) std::abort();
}

template <typename Body>
void round_trip(Bytes bytes) {
  Body body;
  if (!decode(bytes, body)) return;
  std::vector<uint8_t> again(bytes.size() + 1);
  Writer writer(again);
  encode(body, writer);
  require_same(writer.kept(), bytes);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const Bytes input(data, size);
  round_trip<PaperDetections>(input);
  round_trip<FrameBody>(input);
  round_trip<Part>(input);

  const Hmac hmac(Key{{1}});
  Packet packet;
  if (unseal(input, Hmac(Key{{2}}), packet) == ParseError::kNone) std::abort();
  std::vector<uint8_t> bytes = {0xCE, 1};
  bytes.insert(bytes.end(), input.begin(), input.end());
  const Digest tag = hmac.sign(bytes);
  bytes.insert(bytes.end(), tag.bytes, tag.bytes + kTagBytes);
  if (unseal(bytes, hmac, packet) != ParseError::kNone) return 0;
  PacketWriter writer(packet.header);
  writer.body().put_bytes(packet.body);
  require_same(writer.seal(hmac), bytes);
  return 0;
}
