// A Fuser's saved state. All numbers are little-endian, and floats are IEEE 754 singles:
//
//   "OCFS", version, camera, frame width and height, next identity, number of peers: 4 bytes each
//   a Record for each calibrated peer
//   FNV-1a of all the above
#include "core/base/fields.h"
#include "core/base/hash.h"
#include "core/fusion/fuser.h"

namespace ocelli::fusion {
namespace {

constexpr uint32_t kMagic = 0x5346434F, kVersion = 1;

struct Header {
  uint32_t magic = kMagic, version = kVersion;
  CameraId camera = 0;
  FrameSize frame;
  ObjectId next_id = 0;
  uint32_t peers = 0;

  template <typename Visit>
  void for_each_field(Visit& visit) {
    visit(magic, version, camera, frame.width, frame.height, next_id, peers);
  }
};

struct Record {
  CameraId camera = 0;
  FrameSize frame;
  Hypothesis hypothesis;
  Transfer transfer;

  template <typename Visit>
  void for_each_field(Visit& visit) {
    Mapping& mapping = hypothesis.mapping;
    visit(camera, frame.width, frame.height, mapping.matrix.m, mapping.information.values,
          mapping.spread, hypothesis.evidence);
    for (auto& [hits, trials] : hypothesis.agreement) visit(hits, trials);
    transfer.for_each_field(visit);
  }
};

// Reads what follows the header.
bool is_intact(wire::Bytes bytes, wire::Reader reader, const Header& header) {
  if (header.peers > kMaxPeers || (header.peers > 0 && !header.frame.valid())) return false;
  for (uint32_t i = 0; i < header.peers; ++i) {
    Record record;
    record.for_each_field(reader);
    if (!record.frame.valid() || record.camera == header.camera) return false;
  }
  const uint32_t expected = fnv1a(bytes.first(bytes.size() - reader.rest().size()));
  uint32_t stored = 0;
  reader(stored);
  return reader.ok() && stored == expected;
}

}  // namespace

size_t Fuser::save(Span<uint8_t> bytes) const {
  Header header = {kMagic, kVersion, camera_, plane_.frame(), tracker_.next_id()};
  for (const Neighbour& neighbour : neighbours_.slots()) {
    if (neighbour.calibration.trusted()) ++header.peers;
  }
  wire::Writer writer(bytes);
  header.for_each_field(writer);
  for (const Neighbour& neighbour : neighbours_.slots()) {
    if (const Hypothesis* const trusted = neighbour.calibration.trusted()) {
      Record{neighbour.camera, neighbour.plane.frame(), *trusted, neighbour.transfer}
          .for_each_field(writer);
    }
  }
  writer(fnv1a(writer.kept()));
  return writer.size() <= bytes.size() ? writer.size() : 0;
}

Status Fuser::restore(Span<const uint8_t> bytes) {
  wire::Reader reader(bytes);
  Header header;
  header.for_each_field(reader);
  if (!reader.ok() || header.magic != kMagic)
    return OCELLI_ERROR(kCorrupt, "not a saved calibration");
  if (header.version > kVersion)
    return OCELLI_ERROR(kUnsupported, "the calibration is from a later release");
  if (!is_intact(bytes, reader, header))
    return OCELLI_ERROR(kCorrupt, "the calibration is damaged or cut short");
  if (header.camera != camera_)
    return OCELLI_ERROR(kUnsupported, "the calibration is another camera's");

  // Objects were probably named after the last save, and peers may still use those names.
  tracker_.skip_ids((header.next_id + 1024) & kMaxObjectId);
  if (header.peers > 0) set_frame(header.frame);
  for (uint32_t i = 0; i < header.peers; ++i) {
    Record record;
    record.for_each_field(reader);
    if (Neighbour* const neighbour = assume(record.camera, record.frame, record.hypothesis)) {
      neighbour->transfer = record.transfer;
    }
  }
  return {};
}

}  // namespace ocelli::fusion
