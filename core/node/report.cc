#include "core/node/report.h"

namespace ocelli::node {
namespace {

constexpr uint8_t kVersion = 1;

// Each layout is written once, as a function of an Encoder or a Decoder.
struct Encoder {
  template <typename T>
  void whole(const T& value, int bytes) {
    writer.put(static_cast<uint64_t>(value), bytes);
  }
  template <typename T>
  void choice(const T& value, T /*last*/) {
    whole(value, 1);
  }
  void real(const float& value) { writer.put_float(value); }
  // A number from 0 to `full`.
  void share(const float& value, float full, int bytes) {
    const int32_t steps = (1 << 8 * bytes) - 1;
    writer.put(quantise(value / full * steps, 0, steps), bytes);
  }
  template <typename T, typename Each>
  void list(const Span<const T>& items, Span<T> /*room*/, const Each& each) {
    const size_t count = std::min(items.size(), kMaxObjects);
    writer.put(count, 2);
    for (const T& item : items.first(count)) each(item);
  }
  void text(Span<const char> value) {
    writer.put(value.size(), 2);
    writer.put_bytes(wire::as_bytes(value));
  }
  void name(const char* value) { text({value, std::strlen(value) + 1}); }

  wire::Writer& writer;
};

struct Decoder {
  template <typename T>
  void whole(T& value, int bytes) {
    value = static_cast<T>(reader.take(bytes));
  }
  template <typename T>
  void choice(T& value, T last) {
    const uint64_t number = reader.take(1);
    valid &= number <= static_cast<uint64_t>(last);
    value = valid ? static_cast<T>(number) : last;
  }
  void real(float& value) {
    value = reader.take_float();
    valid &= magnitude(value) < 1e30F;
  }
  void share(float& value, float full, int bytes) {
    value = static_cast<uint32_t>(reader.take(bytes)) * full / ((1 << 8 * bytes) - 1);
  }
  template <typename T, typename Each>
  void list(Span<const T>& items, Span<T> room, const Each& each) {
    const size_t count = reader.take(2);
    valid &= count <= room.size();
    room = room.first(valid ? count : 0);
    for (T& item : room) each(item);
    items = room;
  }
  void text(Span<const char>& value) {
    value = reader.take_records<char>(reader.take(2));
    valid &= !value.empty() && value[value.size() - 1] == 0;
  }
  void name(const char*& value) {
    Span<const char> whole_name;
    text(whole_name);
    value = valid ? whole_name.data() : "";
  }
  bool finished() const { return valid && reader.finished(); }

  wire::Reader reader;
  bool valid = true;
};

template <typename Coder, typename D>
void code_detection(Coder& coder, D& detection, fusion::FrameSize frame) {
  coder.share(detection.box.x1, frame.width, 2);
  coder.share(detection.box.y1, frame.height, 2);
  coder.share(detection.box.x2, frame.width, 2);
  coder.share(detection.box.y2, frame.height, 2);
  coder.share(detection.score, 1, 1);
  coder.whole(detection.label, 2);
}

template <typename Coder, typename P>
void code_peer(Coder& coder, P& peer) {
  coder.whole(peer.id, 4);
  if (peer.id == 0) return;
  coder.choice(peer.presence, Presence::kOnline);
  coder.choice(peer.calibrated, true);
  coder.share(peer.confidence, 1, 1);
  coder.whole(peer.boxes, 1);
  coder.whole(peer.silent_ms, 4);
  coder.share(peer.loss, 1, 1);
  coder.whole(peer.round_trip_ms, 3);
  coder.whole(peer.clock_offset_ms, 8);
}

template <typename Coder, typename R>
void code_figures(Coder& coder, R& report) {
  auto& m = report.metrics;
  for (auto* count : {&m.own, &m.peer, &m.fused}) coder.whole(*count, 2);
  auto& c = report.counters;
  auto& v = report.coverage;
  for (auto* field :
       {&m.interval_us, &m.capture_us,   &m.infer_us,         &m.fuse_us,   &m.transmit_us,
        &m.receive_us,  &m.bytes_sent,   &m.bytes_received,   &m.ram_bytes, &c.sent,
        &c.accepted,    &c.hellos,       &c.ignored,          &c.malformed, &c.forged,
        &c.replayed,    &v.silent,       &v.own_only,         &v.peer_only, &v.both,
        &v.fused,       &report.same_id, &report.other_labels}) {
    coder.whole(*field, 4);
  }
  for (auto* energy : {&m.compute_uj, &m.transmit_uj, &m.receive_uj, &m.idle_uj})
    coder.real(*energy);
}

template <typename T, size_t N>
Span<T> room_in(ReportMemory* memory, T (ReportMemory::*list)[N]) {
  return memory ? Span<T>(memory->*list) : Span<T>();
}

template <typename Coder, typename R>
void code_report(Coder& coder, R& report, ReportMemory* memory) {
  coder.whole(report.node, 4);
  coder.whole(report.number, 4);
  coder.whole(report.captured, 6);
  coder.whole(report.frame.width, 3);
  coder.whole(report.frame.height, 3);
  coder.list(report.own, room_in(memory, &ReportMemory::own),
             [&](auto& box) { code_detection(coder, box, report.frame); });
  coder.list(report.objects, room_in(memory, &ReportMemory::objects), [&](auto& object) {
    code_detection(coder, object.detection, report.frame);
    coder.whole(object.id, 3);
    coder.whole(object.seen_by, 2);
    coder.choice(object.still, true);
  });
  for (auto& peer : report.peers) code_peer(coder, peer);
  coder.list(report.zones, room_in(memory, &ReportMemory::zones), [&](auto& counts) {
    for (auto* count : {&counts.in, &counts.out, &counts.inside}) coder.whole(*count, 4);
  });
  coder.list(report.passages, room_in(memory, &ReportMemory::passages), [&](auto& passage) {
    coder.whole(passage.id, 3);
    coder.whole(passage.time, 4);
    coder.whole(passage.shape, 1);
    coder.choice(passage.in, true);
  });
  code_figures(coder, report);
}

template <typename Coder, typename P>
void code_profile(Coder& coder, P& profile, Span<Zone> zones) {
  coder.choice(profile.method, Method::kWbf);
  coder.name(profile.name);
  coder.text(profile.labels);
  coder.list(profile.zones, zones, [&](auto& zone) {
    coder.name(zone.name);
    coder.whole(zone.shape.label, 4);
    coder.choice(zone.shape.count, int32_t{fusion::Shape::kMaxPoints});
    for (int i = 0; i < zone.shape.count; ++i) {
      coder.real(zone.shape.points[i].x);
      coder.real(zone.shape.points[i].y);
    }
  });
}

}  // namespace

void encode(const Report& report, wire::Writer& writer) {
  writer.put(kVersion, 1);
  Encoder encoder{writer};
  code_report(encoder, report, nullptr);
}

bool decode(wire::Bytes bytes, ReportMemory& memory, Report& report) {
  Decoder decoder{wire::Reader(bytes)};
  if (decoder.reader.take(1) != kVersion) return false;
  report = {};
  code_report(decoder, report, &memory);
  for (size_t i = 0; i < report.objects.size(); ++i) memory.objects[i].confirmed = true;
  report.candidates = report.objects;
  const auto in_a_zone = [&](const fusion::Passage& p) { return p.shape < report.zones.size(); };
  return decoder.finished() && report.frame.valid() &&
         std::all_of(report.passages.begin(), report.passages.end(), in_a_zone);
}

void encode(const Profile& profile, wire::Writer& writer) {
  writer.put(kVersion, 1);
  Encoder encoder{writer};
  code_profile(encoder, profile, {});
}

bool decode(wire::Bytes bytes, Zone (&zones)[kMaxZones], Profile& profile) {
  Decoder decoder{wire::Reader(bytes)};
  if (decoder.reader.take(1) != kVersion) return false;
  code_profile(decoder, profile, zones);
  return decoder.finished();
}

}  // namespace ocelli::node
