// Two Cortex-M7 nodes in QEMU, joined only by a UART, watch the demo's two views of real footage.
// They are told nothing about each other. Their clocks wait for the emulation.
//
//   node_firmware MODEL [FRAMES]
#include <fmt/format.h>

#include <thread>

#include "host/fleet/demo/demo.h"
#include "host/media/video.h"
#include "host/testing/fleet/firmware.h"
#include "host/toolchain/model/tflite.h"

using namespace ocelli;

namespace {

// Of the footage, which has 10 frames a second.
constexpr int kStride = 5;
constexpr float kPersonSize = 58;  // in pixels; it makes the detector tile

std::array<std::vector<uint8_t>, 2> read_views() {
  std::array<std::vector<uint8_t>, 2> views;
  VideoReader video(demo::Options().footage);
  for (int i = 0; const std::optional<Image> frame = video.next(); ++i) {
    if (i % kStride != 0) continue;
    const auto cameras = demo::virtual_cameras(frame->width, frame->height);
    for (const int c : {0, 1}) {
      Image view = cameras[c].clear_view(*frame);
      cameras[c].obstruct(view);

      views[c].insert(views[c].end(), view.pixels.begin(), view.pixels.end());
    }
  }
  return views;
}

struct Tally {
  int frames = 0, calibrated_at = -1;
  int64_t objects = 0, only_peer = 0, bytes = 0;
  uint32_t refused = 0, ram_bytes = 0;

  void add(const node::Report& report) {
    if (calibrated_at < 0 && report.peers[0].calibrated) calibrated_at = frames;
    ++frames;
    for (const fusion::FusedObject& object : report.objects) {
      objects += report.peers[0].calibrated;
      only_peer += object.seen_by == 2;
    }
    bytes += report.metrics.bytes_sent;
    refused = report.counters.malformed + report.counters.forged + report.counters.replayed;
    ram_bytes = report.metrics.ram_bytes;
  }
};

}  // namespace

int main(int count, char** arguments) try {
  if (count < 2) throw std::runtime_error("usage: node_firmware MODEL [FRAMES]");
  const auto plan = compile_described(load_model(arguments[1]), {.target = Target::kCortexM7}).plan;
  const auto views = read_views();
  qemu::NodeJob job;
  job.key = {{1}};
  job.frame = {demo::kViewWidth, demo::kViewHeight};
  job.object_size = kPersonSize;
  job.frame_ms = 100 * kStride;
  job.stepped = 1;

  const auto cable = simulator::Cable::between_boards();
  std::optional<simulator::FirmwareNode> nodes[2];
  for (const int c : {0, 1}) {
    job.id = 1 + c;
    nodes[c].emplace(Target::kCortexM7, job, plan, views[c], cable.end(c));
  }
  const int frames = count > 2 ? std::stoi(arguments[2]) : 100;
  Tally tallies[2];
  for (int frame = 0; frame < frames; ++frame) {
    for (const int c : {0, 1}) nodes[c]->set_clock(uint64_t{1000} * job.frame_ms * frame);
    for (const int c : {0, 1}) {
      while (tallies[c].frames <= frame) {
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
        nodes[c]->take_reports([&](const node::Report& report) { tallies[c].add(report); });
      }
    }
  }
  for (const int c : {0, 1}) {
    const Tally& tally = tallies[c];
    fmt::print(
        "node {}: {} frames, calibrated at frame {}; of {} boxes since, {} were seen only by the "
        "peer; "
        "{} bytes sent a frame, {} packets refused, {} bytes of RAM\n",
        1 + c, tally.frames, tally.calibrated_at, tally.objects, tally.only_peer,
        tally.bytes / std::max(tally.frames, 1), tally.refused, tally.ram_bytes);
  }
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
