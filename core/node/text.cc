#include "core/node/text.h"

namespace ocelli::node {
namespace {

class Line {
 public:
  explicit Line(Span<char> room) : room_(room) {}

  Line& add(const char* text) {
    while (*text != 0 && size_ + 2 < room_.size()) room_[size_++] = *text++;
    return *this;
  }
  Line& add(const char* text, uint32_t number) {
    char digits[11] = {};
    char* first = digits + 10;
    do {
      *--first = static_cast<char>('0' + number % 10);
    } while ((number /= 10) > 0);
    return add(text).add(first);
  }
  Span<const char> end() {
    room_[size_] = '\n';
    room_[size_ + 1] = 0;
    return room_.first(size_ + 1);
  }

 private:
  Span<char> room_;
  size_t size_ = 0;
};

}  // namespace

Span<const char> to_line(const Metrics& metrics, uint32_t frame, Span<char> room) {
  return Line(room)
      .add("F", frame)
      .add(" own=", metrics.own)
      .add(" peer=", metrics.peer)
      .add(" fused=", metrics.fused)
      .add(" invoke_us=", metrics.infer_us)
      .add(" fuse_us=", metrics.fuse_us)
      .add(" tx_us=", metrics.transmit_us)
      .add(" rx_us=", metrics.receive_us)
      .add(" tx_bytes=", metrics.bytes_sent)
      .add(" rx_bytes=", metrics.bytes_received)
      .add(" ram_kb=", metrics.ram_bytes / 1024)
      .add(" energy_uj=", quantise(metrics.energy_uj(), 0, 1 << 30))
      .end();
}

Span<const char> to_line(const Notice& notice, Span<char> room) {
  return Line(room).add("node ", notice.node).add(" ").add(notice.text()).add(notice.cause).end();
}

}  // namespace ocelli::node
