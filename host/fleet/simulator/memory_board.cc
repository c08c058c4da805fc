#include "host/fleet/simulator/memory_board.h"

namespace ocelli::simulator {

size_t MemoryBoard::receive(Span<uint8_t> bytes, node::Address& from) {
  if (inbox_.empty()) return 0;
  auto& [sender, waiting] = inbox_.front();
  const size_t count = std::min(bytes.size(), waiting.size());
  std::copy_n(waiting.begin(), count, bytes.begin());
  from = sender;
  // A serial line keeps what did not fit. The rest of a datagram is lost.
  waiting.erase(waiting.begin(), waiting.begin() + static_cast<ptrdiff_t>(count));
  if (waiting.empty() || !network_.scenario().config.link.serial) inbox_.pop_front();
  return count;
}

size_t MemoryBoard::load(node::Record record, Span<uint8_t> bytes) {
  const std::vector<uint8_t>& stored = storage_[record];
  if (stored.size() > bytes.size()) return 0;
  std::ranges::copy(stored, bytes.begin());
  return stored.size();
}

bool MemoryBoard::store(node::Record record, wire::Bytes bytes) {
  storage_[record].assign(bytes.begin(), bytes.end());
  return true;
}

bool MemoryBoard::entropy(Span<uint8_t> bytes) {
  for (uint8_t& byte : bytes) byte = random_.bits();
  return true;
}

}  // namespace ocelli::simulator
