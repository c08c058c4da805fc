#include "host/fleet/count/geometry_plot.h"

#include <fmt/core.h>

#include <algorithm>

#include "host/fleet/count/overlay.h"

namespace ocelli::counting {
namespace {

constexpr uint8_t kBackground = 24;
constexpr Colour kOwn{200, 200, 200}, kSure{70, 220, 120}, kUnsure{255, 150, 50},
    kGrid{70, 120, 210};
constexpr int kPanelWidth = 420, kPanelHeight = 315, kTitleHeight = 26, kGap = 8;
constexpr float kSureError = 0.2F;  // as Fuser::transfer() gives it

Image plot_pair(const Findings& findings, size_t camera, const fusion::Fuser& fuser, int slot) {
  const Camera& own = findings.setup.cameras[camera];
  Image image = still_of(own, kPanelWidth, kPanelHeight);
  fill_box(image, image.view().bounds(), {}, 0.4F);
  const float scale = 1.0F * image.width / own.frame.width;
  for (const Detection& detection : findings.logs[camera].sample()) {
    draw_dot(image, scale * detection.box.centre_x(), scale * detection.box.y2, 1.5F, kOwn);
  }
  const fusion::Peer peer = fuser.peer(slot);
  if (peer.state != fusion::PeerState::kCalibrated) return image;
  draw_peer_grid(image, peer, {scale, scale}, {kGrid, 1});
  for (const Detection& detection : findings.logs[peer.camera].sample()) {
    Box box;
    float error = 0;
    if (!fuser.transfer(slot, detection, box, error)) continue;
    draw_dot(image, scale * box.centre_x(), scale * box.y2, 1,
             error < kSureError ? kSure : kUnsure);
  }
  return image;
}

}  // namespace

Image plot_geometry(const Findings& findings) {
  const std::vector<Camera>& cameras = findings.setup.cameras;
  const int rows = static_cast<int>(cameras.size()),
            columns = std::clamp(rows - 1, 1, fusion::kMaxPeers);
  constexpr int kRow = kTitleHeight + kPanelHeight, kColumn = kPanelWidth + kGap;
  Image sheet(kGap + columns * kColumn, rows * kRow + kTitleHeight, kBackground);
  for (int row = 0; row < rows; ++row) {
    const auto fuser = findings.site.fuser(row);
    for (int slot = 0; fuser && slot < columns; ++slot) {
      const fusion::Peer peer = fuser->peer(slot);
      if (peer.state == fusion::PeerState::kAbsent) continue;
      const std::string state = peer.state == fusion::PeerState::kCalibrated
                                    ? fmt::format("{:.0f}% overlaps", 100 * fuser->overlap(slot))
                                    : "not calibrated";
      const int x = kGap + slot * kColumn, y = row * kRow + kTitleHeight;
      draw_text(sheet,
                fmt::format("{} in {}: {}", cameras[peer.camera].name, cameras[row].name, state), x,
                y - 6, 11, kWhite);
      paste(sheet, plot_pair(findings, row, *fuser, slot), x, y);
    }
  }
  int x = kGap;
  for (const auto& [text, colour] : {std::pair{"own feet", kOwn},
                                     {"peer's frame", kGrid},
                                     {"its feet: sure", kSure},
                                     {"unsure", kUnsure}}) {
    draw_text(sheet, text, x, sheet.height - 8, 10, colour);
    x += text_width(text, 10) + 2 * kGap;
  }
  return sheet;
}

}  // namespace ocelli::counting
