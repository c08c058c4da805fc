// Finds the object size with no labels, from the boxes that the detector draws.
//
// A first frame is searched at the prior's size and at each doubling of it that the frame can hold,
// which costs about a third more than the prior alone. The pass with the surest boxes of a
// plausible size gives the answer. After that each frame takes one pass and corrects the size for
// the next, until a frame shows nothing.
//
// Seen from above, objects are all about one size. A pass that finds a crowd of them, no smaller
// than it looked for, then ends the search before the finer and dearer passes.
#pragma once

#include "core/base/span.h"
#include "core/vision/detection.h"

namespace ocelli {

class SizeSearch {
 public:
  SizeSearch() = default;

  // Only boxes that score above `threshold` count. `label_sizes` has one ratio for each label.
  SizeSearch(float prior, float threshold, Span<const float> label_sizes, bool from_above = false)
      : prior_(prior), threshold_(threshold), label_sizes_(label_sizes), from_above_(from_above) {}

  // The size for a frame's first pass. At `largest`, one tile covers the frame.
  float begin_frame(float largest);

  // Takes a pass's detections. Returns the size for another pass, or 0 if these are the answer.
  float end_pass(Span<const Detection> detections);

  // The next frame is of another scene.
  void forget() { known_ = 0; }

 private:
  struct Measurement {
    float size = 0, evidence = 0;
    int boxes = 0;
  };
  Measurement measure(Span<const Detection> detections) const;

  float prior_ = 0, threshold_ = 0;
  Span<const float> label_sizes_;
  bool from_above_ = false;
  float known_ = 0;  // from earlier frames, or 0
  float trying_ = 0;
  bool searching_ = false;
  Measurement best_;
};

}  // namespace ocelli
