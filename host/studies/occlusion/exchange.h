// What the occlusion study and the feature-fusion worker hand each other, through one folder.
#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "core/vision/detection.h"
#include "host/train/job/archive.h"

namespace ocelli::occlusion::features {

using train::Archive;

// A label or a detection, in the pixels of the network's input and with the model's label numbers.
struct Annotation : Detection {
  bool difficult = false;
};

struct Shot {
  std::vector<uint8_t> pixels;  // RGB, at the network's input size
  std::vector<Annotation> objects;
};

// One view of one moment, with its peer's.
struct Pairing {
  int32_t own = 0, peer = 0;  // shots
  int32_t link = 0;           // the same for all pairings of the same two cameras, that way round
  int32_t fold = 0;           // 0 or 1
  bool scored = false;        // by a network trained on the other fold
};

struct Request {
  std::vector<Shot> shots;
  std::vector<Pairing> pairings;
  uint32_t seed = 0;
};

enum class Variant : uint8_t {
  kAlone,    // a control: the same training, with no peer
  kJoined,   // the paper's: the peer's map is joined on as it is
  kAligned,  // the peer's map is cut down to fit a datagram, and moved into the view's own cells
};

struct Answer {
  Variant variant = Variant::kAlone;
  int64_t bytes = 0;                           // that a camera sends a frame
  std::vector<std::vector<Annotation>> found;  // for each pairing
};

struct Folder {
  std::filesystem::path path;

  std::filesystem::path model() const { return path / "model.tflite"; }
  std::filesystem::path request() const { return path / "request"; }
  std::filesystem::path answers() const { return path / "answers"; }
};

inline void fields(Archive& a, Annotation& v) {
  a(v.box.x1, v.box.y1, v.box.x2, v.box.y2, v.score, v.label, v.difficult);
}
inline void fields(Archive& a, Shot& v) { a(v.pixels, v.objects); }
inline void fields(Archive& a, Pairing& v) { a(v.own, v.peer, v.link, v.fold, v.scored); }
inline void fields(Archive& a, Request& v) { a(v.shots, v.pairings, v.seed); }
inline void fields(Archive& a, Answer& v) { a(v.variant, v.bytes, v.found); }

}  // namespace ocelli::occlusion::features
