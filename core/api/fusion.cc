// The part of ocelli.h for fusion.
#include "core/api/conversions.h"
#include "core/api/handles.h"
#include "core/fusion/fuser.h"
#include "core/fusion/wbf.h"
#include "core/fusion/zones/counting.h"

using namespace ocelli;
using namespace ocelli::api;
using fusion::Counter;
using fusion::FusedObject;
using fusion::Fuser;

static_assert(OCELLI_MAX_PEERS == fusion::kMaxPeers && OCELLI_MAX_TRACKS >= fusion::kMaxTracks &&
              OCELLI_SIGHTING_BYTES == sizeof(fusion::PackedDetection) &&
              OCELLI_FUSER_STATE_BYTES >= Fuser::kMaxStateBytes &&
              OCELLI_PEER_CALIBRATED == static_cast<int>(fusion::PeerState::kCalibrated));
static_assert(offsetof(ocelli_object, seen_by) == offsetof(FusedObject, seen_by) &&
              offsetof(ocelli_object, confirmed) == offsetof(FusedObject, confirmed));

size_t ocelli_wbf(ocelli_view_box* boxes, size_t count, const ocelli_wbf_options* options,
                  ocelli_detection* fused, size_t capacity) {
  static_assert(offsetof(ocelli_view_box, cluster) == offsetof(fusion::WbfBox, cluster));
  fusion::WbfOptions chosen;
  if (options != nullptr) chosen = {options->iou, options->min_score, options->views};
  return fusion::weighted_boxes_fusion(same_layout<fusion::WbfBox>(boxes, count), chosen,
                                       same_layout<Detection>(fused, capacity));
}

void ocelli_fuser_init(ocelli_fuser* fuser, uint32_t camera) { create<Fuser>(fuser, camera); }

ocelli_observation ocelli_fuser_see(ocelli_fuser* fuser, uint32_t captured, int32_t width,
                                    int32_t height, const ocelli_detection* detections,
                                    size_t count) {
  const fusion::Observation own = inside<Fuser>(fuser).see(
      captured, {width, height}, same_layout<const Detection>(detections, count));
  return {own.camera,       own.captured,          own.frame.width,
          own.frame.height, own.detections.data(), own.detections.size()};
}

bool ocelli_fuser_receive(ocelli_fuser* fuser, const ocelli_observation* observation) {
  const auto& [camera, captured, width, height, shared, count] = *observation;
  return inside<Fuser>(fuser).receive(
      {camera,
       captured,
       {width, height},
       {static_cast<const fusion::PackedDetection*>(shared), count}});
}

size_t ocelli_fuser_fuse(ocelli_fuser* fuser, ocelli_object* objects, size_t capacity) {
  return inside<Fuser>(fuser).fuse(same_layout<FusedObject>(objects, capacity));
}

size_t ocelli_fuser_untracked(const ocelli_fuser* fuser) {
  return inside<Fuser>(fuser).untracked();
}

size_t ocelli_fuser_memory_bytes(size_t objects) { return Fuser::memory_bytes(objects); }

ocelli_error ocelli_fuser_use_memory(ocelli_fuser* fuser, void* memory, size_t bytes,
                                     size_t objects) {
  return to_error(inside<Fuser>(fuser).use_memory({static_cast<uint8_t*>(memory), bytes}, objects));
}

ocelli_peer ocelli_fuser_peer(const ocelli_fuser* fuser, int32_t slot) {
  if (slot < 0 || slot >= fusion::kMaxPeers) return {};
  const fusion::Peer peer = inside<Fuser>(fuser).peer(slot);
  ocelli_peer result = {
      static_cast<int32_t>(peer.state), peer.camera, peer.silent_seconds, peer.confidence, {}};
  std::copy_n(peer.to_my_pixels.m, 9, result.to_my_pixels);
  return result;
}

ocelli_error ocelli_fuser_set_ground_points(ocelli_fuser* fuser, int32_t width, int32_t height,
                                            const ocelli_point own[4], uint32_t peer,
                                            int32_t peer_width, int32_t peer_height,
                                            const ocelli_point theirs[4]) {
  fusion::PointPair pairs[4];
  to_pairs(own, theirs, pairs);
  return to_error(inside<Fuser>(fuser).set_ground_points(peer, {width, height},
                                                         {peer_width, peer_height}, pairs));
}

uint32_t ocelli_fuser_revision(const ocelli_fuser* fuser) {
  return inside<Fuser>(fuser).revision();
}

size_t ocelli_fuser_save(const ocelli_fuser* fuser, void* bytes, size_t capacity) {
  return inside<Fuser>(fuser).save({static_cast<uint8_t*>(bytes), capacity});
}

ocelli_error ocelli_fuser_restore(ocelli_fuser* fuser, const void* bytes, size_t size) {
  return to_error(inside<Fuser>(fuser).restore({static_cast<const uint8_t*>(bytes), size}));
}

void ocelli_counter_init(ocelli_counter* counter) { create<Counter>(counter); }

ocelli_error ocelli_counter_add(ocelli_counter* counter, const ocelli_point* points, size_t count,
                                int32_t label) {
  return to_error(inside<Counter>(counter).add(to_shape(points, count, label)));
}

void ocelli_counter_update(ocelli_counter* counter, uint32_t time, const ocelli_object* objects,
                           size_t count) {
  inside<Counter>(counter).update(time, same_layout<const FusedObject>(objects, count));
}

size_t ocelli_counter_memory_bytes(size_t objects) { return Counter::memory_bytes(objects); }

ocelli_error ocelli_counter_use_memory(ocelli_counter* counter, void* memory, size_t bytes,
                                       size_t objects) {
  return to_error(
      inside<Counter>(counter).use_memory({static_cast<uint8_t*>(memory), bytes}, objects));
}

ocelli_counts ocelli_counter_counts(const ocelli_counter* counter, size_t shape) {
  const Counter& state = inside<Counter>(counter);
  if (shape >= state.shapes().size()) return {};
  const fusion::Counts& counts = state.counts(shape);
  return {counts.in, counts.out, counts.inside};
}
