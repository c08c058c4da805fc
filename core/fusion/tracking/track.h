// One object in my view: its box, its identity, and each camera's vote for it.
#pragma once

#include "core/fusion/object.h"
#include "core/fusion/tracking/motion.h"

namespace ocelli::fusion {

// Who saw something: this camera, or the peer in slot `source - 1`.
inline constexpr int kOwn = 0, kSources = 1 + kMaxPeers;

class Track {
 public:
  Track() = default;
  Track(const Measurement& first, int source, ObjectId id, const MotionPrior& prior);

  void advance(float seconds, const MotionPrior& prior);

  // The negative log-likelihood of the measurement being this object, doubled, or kNoMatch.
  static constexpr float kNoMatch = 1e9F;
  float cost(const Measurement& measured, int source, float offset, const MotionPrior& prior) const;
  // Whether the detection is where the object has stood, which says nothing of how things move.
  bool stays(const NormalisedDetection& own) const;
  // Whether the detection is no surprise: about where, and about as sure as, my last one.
  bool gates(const NormalisedDetection& own) const;
  void correct(Measurement measured, int source, float offset, const MotionPrior& prior,
               const ImagePlane& plane);
  // What a peer's box says for a pinned object, whichever track it goes to. Among a weak detector's
  // many boxes of parked cars, one-to-one matches are mostly wrong.
  float peer_support(const Measurement& measured) const;
  void set_support(int source, float score);
  // The source's latest frame was without it.
  void miss(int source) { cameras_[source].current = false; }
  void forget(int source) { cameras_[source] = {}; }
  // Ends a frame, `seconds` after the last.
  void settle(float seconds, const MotionPrior& prior);
  // A likelier track overlaps it, and may be the same object.
  void overshadow();

  // Whether a peer's name for this object should replace mine. Call it once for each match.
  bool yields_to(const NormalisedDetection& peer);
  void rename(ObjectId id) { id_ = id; }
  // Takes over the votes of a second track of the same object, and its identity if that is older.
  void absorb(const Track& twin);

  bool alive() const;
  ObjectId id() const { return id_; }
  int label() const { return label_; }
  bool still() const;
  bool settled() const;
  bool confirmed() const { return support_ >= 2.5F; }
  const Motion& motion() const { return motion_; }
  FootBox foot_box() const { return still() ? anchor_ : motion_.foot_box(); }
  // A bit for each source whose latest frame had it.
  uint32_t seen_by() const;
  float unseen_seconds() const;
  // Where nothing that moves can be followed, a still object of mine is held in its place. Any
  // other box nearby is then of something else.
  bool pinned(const MotionPrior& prior) const;
  // The probability that the object is there, as of the last `settle`.
  float score() const { return score_; }

 private:
  struct CameraState {
    static constexpr uint16_t kNever = 0xFFFF;

    uint16_t age = kNever;  // milliseconds since it last saw the object
    uint8_t score = 0;      // the root of its recent mean, in 255ths
    uint8_t tag : 7;        // part of its name for the object
    bool current : 1;

    constexpr CameraState() : tag(0), current(false) {}
    void set_vote(float vote) { score = quantise(255 * root(vote), 1, 255); }
    float vote() const { return square(score * (1.0F / 255)); }
    float seconds() const { return 0.001F * age; }
  };

  bool was_mine() const { return cameras_[kOwn].age != CameraState::kNever; }
  void vote(const NormalisedDetection& seen, int source, const MotionPrior& prior);
  void follow_anchor(float seconds, const MotionPrior& prior);
  float vote_of(int source, const MotionPrior& prior) const;
  void remember(float seconds, float& own, float& evidence);
  void rate(float seconds, const MotionPrior& prior);
  // How long the object is remembered unseen, in seconds.
  float max_age() const;

  Motion motion_;
  FootBox anchor_;           // the mean box since it last moved
  float still_seconds_ = 0;  // since it last moved
  float age_ = 0;            // in seconds
  float support_ = 0;        // about the number of recent matches
  float score_ = 0;
  // Since it last moved: the mean square of my vote, and the mean of the peers' evidence.
  float usual_power_ = 0, usual_evidence_ = 0;
  ObjectId id_ = 0;
  int16_t label_ = 0;
  uint8_t strays_ = 0;   // frames on end away from the anchor
  uint8_t dissent_ = 0;  // matches in which a peer's id outranked mine
  CameraState cameras_[kSources];
};

}  // namespace ocelli::fusion
