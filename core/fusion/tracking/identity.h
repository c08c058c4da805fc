// How cameras agree on an object's id, with no leader and no messages but their detections.
//
// Every box that a camera shares carries its id for the object. A new track takes a peer's settled
// id at once. After that the cameras that see the object vote in each frame, a tie going to the
// camera with the lower number, and an id is replaced only by a majority that lasts.
#pragma once

#include "core/fusion/tracking/prior.h"

namespace ocelli::fusion {

class Identity {
 public:
  Identity() = default;
  Identity(ObjectId id, bool settled) : id_(id), settled_(settled) {}

  ObjectId id() const { return id_; }
  bool settled() const { return settled_; }
  float seconds() const { return seconds_; }
  // Whether a peer has used this id for the object lately.
  bool backed() const { return backed_; }

  // Takes the id on a peer's box of the object. `senior` peers win ties.
  void hear(ObjectId id, bool settled, bool senior);
  // Ends a frame. Returns the id that should replace mine, or 0.
  ObjectId decide(bool seen_by_me, bool confirmed, const Context& context);
  // The id that `decide` returned.
  Identity successor() const { return {rival_, rival_settled_}; }

 private:
  ObjectId id_ = 0, rival_ = 0;
  float seconds_ = 0;              // for which it has had the id
  float lead_ = 0;                 // the rival's, in votes times seconds
  uint8_t for_ = 0, against_ = 0;  // the peers' votes in this frame
  bool settled_ = false, backed_ = false;
  bool rival_settled_ = false, rival_senior_ = false;
};

}  // namespace ocelli::fusion
