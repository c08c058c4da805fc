// Lines, zones, counts and objects, drawn over a camera's pictures. A picture may have another size
// than the frames whose pixels they are in.
#pragma once

#include "host/fleet/count/run.h"
#include "host/media/drawing.h"

namespace ocelli::counting {

// The camera's still picture, at most this large.
Image still_of(const Camera& camera, int width, int height);

// A line gets an arrow that points "in". `scale` is the image's pixels to one of the shape's.
void draw_shape(Image& image, const fusion::Shape& shape, const std::string& caption, Point scale,
                Colour colour);

// The frame of a calibrated peer, as a grid where it lies on the ground.
void draw_peer_grid(Image& image, const fusion::Peer& peer, Point scale, const Stroke& stroke);

// The camera's places. `counts` are in the order of Site::counts().
void draw_places(Image& image, const Findings& findings, size_t camera,
                 std::span<const fusion::Counts> counts);

// A frame of --draw. Detections are thin and white. Objects have the colour of their identity, and
// are dashed if the camera does not see them itself.
void draw_frame(Image& image, const Findings& findings, const fusion::TrackedFrame& frame,
                std::span<const Detection> detections);

}  // namespace ocelli::counting
