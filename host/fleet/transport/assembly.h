// Puts messages together from parts that come in any order, or not at all.
#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "core/wire/packet.h"

namespace ocelli {

class Assembly {
 public:
  // `part` has been decoded. Returns its message, if that is now whole.
  std::optional<std::vector<uint8_t>> add(const wire::Part& part);

 private:
  struct Message {
    uint32_t number;
    std::vector<uint8_t> bytes;
    std::vector<bool> present;
    size_t missing;
  };

  std::deque<Message> unfinished_;  // the newest few
};

}  // namespace ocelli
