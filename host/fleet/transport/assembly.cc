#include "host/fleet/transport/assembly.h"

namespace ocelli {

std::optional<std::vector<uint8_t>> Assembly::add(const wire::Part& part) {
  constexpr size_t kMostUnfinished = 4;
  auto message = std::ranges::find_if(unfinished_, [&](const Message& m) {
    return m.number == part.message && m.bytes.size() == part.total;
  });
  if (message == unfinished_.end()) {
    if (unfinished_.size() == kMostUnfinished) unfinished_.pop_front();
    message = unfinished_.insert(unfinished_.end(), {part.message, std::vector<uint8_t>(part.total),
                                                     std::vector<bool>(part.total), part.total});
  }
  for (size_t i = 0; i < part.bytes.size(); ++i) {
    message->bytes[part.offset + i] = part.bytes[i];
    message->missing -= !message->present[part.offset + i];
    message->present[part.offset + i] = true;
  }
  if (message->missing > 0) return {};
  std::vector<uint8_t> whole = std::move(message->bytes);
  unfinished_.erase(message);
  return whole;
}

}  // namespace ocelli
