#include "host/testing/fleet/firmware_check.h"

#include <memory>

#include "boards/qemu/fuse_script.h"

namespace ocelli::fusion {
namespace {

struct Bytes : std::vector<uint8_t> {
  void write(const void* from, size_t count) {
    const auto* const first = static_cast<const uint8_t*>(from);
    insert(end(), first, first + count);
  }
  void write_entry(const qemu::ScriptEntry& entry, const void* payload, size_t item_bytes) {
    write(&entry, sizeof entry);
    const size_t padded = size() + entry.payload_bytes();
    write(payload, entry.count * item_bytes);
    resize(padded);
  }
};

struct Host {
  Bytes output;
  static void begin() {}
  static void end() {}
  void write(const void* data, size_t bytes) { output.write(data, bytes); }
};

Bytes write_script(std::span<const Recording> recordings) {
  Bytes script;
  size_t frame = 0;
  // A frame of mine is written once the peers' frames of that moment are.
  const auto write_own_before = [&](double seconds) {
    const Recording& own = recordings[0];
    for (; frame < own.frames.size() && own.seconds(frame) < seconds; ++frame) {
      const std::vector<Detection>& detections = own.frames[frame];
      script.write_entry({0, static_cast<Millis>(std::llround(1000 * own.seconds(frame))),
                          own.frame, static_cast<uint32_t>(detections.size())},
                         detections.data(), sizeof(Detection));
    }
  };
  ReplayOptions options;
  options.on_observation = [&](const Observation& sent) {
    write_own_before((sent.captured - 0.5) / 1000);
    if (sent.camera == 0) return;
    script.write_entry(
        {sent.camera, sent.captured, sent.frame, static_cast<uint32_t>(sent.detections.size())},
        sent.detections.data(), sizeof(PackedDetection));
  };
  replay(recordings, options);
  write_own_before(INFINITY);
  return script;
}

}  // namespace

FirmwareCheck check_firmware(std::span<const Recording> recordings, Target target) {
  const Bytes script = write_script(recordings);
  Host host;
  const auto player = std::make_unique<qemu::ScriptPlayer>();
  player->play(script, host);
  std::vector<uint8_t> state(Fuser::kMaxStateBytes);
  host.write(state.data(), player->fuser.save(state));

  FirmwareCheck check;
  check.run = run_firmware("fuse", target, script, {.count = has_cycle_model(target)});
  std::vector<uint8_t>& output = check.run.output;
  uint32_t ram = 0;
  std::memcpy(&ram, &output.at(output.size() - sizeof ram), sizeof ram);
  output.resize(output.size() - sizeof ram);
  check.ram_bytes = ram;
  check.matches_host = output == host.output;
  for (int slot = 0; slot < kMaxPeers; ++slot) {
    check.calibrated_peers += player->fuser.peer(slot).state == PeerState::kCalibrated;
  }
  return check;
}

}  // namespace ocelli::fusion
