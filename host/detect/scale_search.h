// Finds objects that are too small for a model that takes whole frames, by running the levels of a
// pyramid (pyramid.h) that are worth their time.
//
// A large picture gets every level. A small one gets them only if the look at the whole of it hints
// at small objects. In a video, a level runs on each frame while it has lately found something, and
// is otherwise tried now and then. No choice depends on the user's score threshold, or on the
// number of threads. Only DetectOptions::frame_seconds makes results depend on the machine.
#pragma once

#include <map>
#include <optional>

#include "core/vision/detector.h"
#include "host/detect/options.h"
#include "host/detect/pyramid.h"
#include "host/detect/tile_runner.h"

namespace ocelli {

struct FrameBoxes {
  std::vector<Detection> detections;
  TileGrid tiles;  // the finest that found something
  int inferences = 0;
};

class ScaleSearch {
 public:
  // All of these must outlive it. `core` runs on `session`, and works in `memory`.
  ScaleSearch(const Description& model, const Session& session, vision::Detector& core,
              Span<Detection> memory)
      : model_(model), session_(session), core_(core), memory_(memory) {}

  // False if the model was trained on pictures about as large, and so knows their objects' scale.
  bool suits(const ImageView& image) const;

  FrameBoxes detect(const ImageView& image, float threshold, const DetectOptions& options);

 private:
  struct Level {
    std::optional<int64_t> last_run, last_useful;  // frames
    std::vector<TileMemory> tiles;
  };
  // What earlier frames of a video showed.
  struct Scene {
    int width = 0, height = 0;
    int64_t frame = 0;
    std::map<float, Level> levels{};   // by object size
    float boxes = 0, small_boxes = 0;  // of the finest level, fading from frame to frame
  };

  int tile_budget(double frame_seconds, double inference_seconds);
  bool is_due(const Level& level, int tiles) const;
  bool hints_at_small(std::span<const Detection> whole_frame, float whole_size) const;
  bool mostly_small(std::span<const Detection> found, float object_size);

  const Description& model_;
  const Session& session_;
  vision::Detector& core_;
  Span<Detection> memory_;
  std::optional<TileRunner> runner_;  // made when first needed
  Scene scene_;
  double inference_seconds_ = 0;  // a moving average
  int budget_ = 0;                // tiles a frame, under a time limit
};

}  // namespace ocelli
