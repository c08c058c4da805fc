#include "host/studies/occlusion/methods.h"

#include <algorithm>

#include "host/fleet/replay/replay.h"

namespace ocelli::occlusion {
namespace {

// The paper's WireDet datagram.
constexpr double kCountBytes = 2, kBoxBytes = 10;

const Footage& footage_of(const Survey& survey, const OccludedView& view) {
  return survey.at(view.rate)[view.camera];
}

fusion::GroundPoints points_between(const Rig& rig, std::span<const OccludedView> views, size_t a,
                                    size_t b) {
  fusion::GroundPoints points{a, b, {}};
  for (size_t i = 0; i < std::size(points.pairs); ++i) {
    const auto corner = [&](size_t view) {
      const auto [x, y] = rig.cameras[views[view].camera].corners[i];
      return Point{x * rig.width, y * rig.height};
    };
    points.pairs[i] = {corner(a), corner(b)};
  }
  return points;
}

// In raw pixels, so every view ends up with the same boxes.
Fused fuse_raw(const Survey& survey, std::span<const OccludedView> views, Frames Footage::*source,
               size_t most) {
  const fusion::WbfOptions options{0.55F, 0.001F, static_cast<int32_t>(views.size())};
  Frames frames(footage_of(survey, views[0]).detections.size());
  double sent = 0;
  for (size_t moment = 0; moment < frames.size(); ++moment) {
    std::vector<fusion::WbfBox> boxes;
    for (int32_t i = 0; i < std::ssize(views); ++i) {
      const std::span<const Detection> all = (footage_of(survey, views[i]).*source)[moment];
      for (const Detection& box : all.first(std::min({most, kMostBoxes, all.size()})))
        boxes.push_back({box, i});
    }
    frames[moment].resize(boxes.size());
    frames[moment].resize(fusion::weighted_boxes_fusion(boxes, options, frames[moment]));
    sent += boxes.size();
  }
  return {std::vector(views.size(), frames),
          kCountBytes + kBoxBytes * sent / frames.size() / views.size()};
}

}  // namespace

StudiedMethod one_view(const Survey& survey) {
  return {"one_view", "one view", [&](std::span<const OccludedView> views) {
            Fused fused;
            for (const OccludedView& view : views)
              fused.views.push_back(footage_of(survey, view).detections);
            return fused;
          }};
}

StudiedMethod wbf(const Survey& survey) {
  return {"wbf", "WBF", [&](std::span<const OccludedView> views) {
            return fuse_raw(survey, views, &Footage::candidates, SIZE_MAX);
          }};
}

StudiedMethod wbf_after_nms(const Survey& survey, size_t most) {
  return {"wbf_after_nms", "NMS+WBF", [&survey, most](std::span<const OccludedView> views) {
            return fuse_raw(survey, views, &Footage::detections, most);
          }};
}

StudiedMethod ocelli_fusion(const Rig& rig, const Survey& survey) {
  return {"ocelli", "Ocelli", [&](std::span<const OccludedView> views) {
            const bool footage = rig.kind == RigKind::kCameras;
            // Stills are spaced so that no track lives from one to the next.
            const double frame_rate = footage ? rig.frame_rate : 1.0 / 600;
            std::vector<fusion::Recording> recordings;
            fusion::ReplayOptions options;
            options.calibration_passes = footage && views.size() > 1;
            for (size_t i = 0; i < views.size(); ++i) {
              recordings.push_back({{},
                                    {rig.width, rig.height},
                                    frame_rate,
                                    0,
                                    footage_of(survey, views[i]).detections});
              for (size_t j = 0; j < i && !footage; ++j)
                options.ground_points.push_back(points_between(rig, views, i, j));
            }
            Fused fused;
            for (const fusion::FusedView& view : fusion::replay(recordings, options)) {
              fused.views.push_back(view.detections());
              fused.bytes += 1.0 * sizeof(fusion::PackedDetection) * view.detections_sent /
                             view.frames.size() / views.size();
            }
            return fused;
          }};
}

StudiedMethod alone(StudiedMethod method) {
  return {method.key + "_alone", method.name + " alone",
          [fuse = std::move(method.fuse)](std::span<const OccludedView> views) {
            Fused fused;
            for (const OccludedView& view : views) fused.views.push_back(fuse({&view, 1}).views[0]);
            return fused;
          }};
}

}  // namespace ocelli::occlusion
