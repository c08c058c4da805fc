// One object in my view: its box, its identity, and each camera's vote for it.
#pragma once

#include "core/fusion/tracking/motion.h"

namespace ocelli::fusion {

inline constexpr int kMaxPeers = 8;

// Who saw something: this camera, or the peer in slot `source - 1`.
inline constexpr int kOwn = 0, kSources = 1 + kMaxPeers;

class Track {
 public:
  Track() = default;
  Track(const Measurement& first, int source, ObjectId id, const Habits& habits);

  void advance(float seconds, const Habits& habits);

  // The negative log-likelihood of the measurement being this object, doubled, or kNoMatch.
  static constexpr float kNoMatch = 1e9F;
  float cost(const Measurement& measurement, int source, float offset, const Habits& habits) const;
  // Whether the mark is where the object has stood, which says nothing of how things move.
  bool stays(const Mark& own) const;
  // Whether the mark is no surprise: about where, and about as sure as, my last one.
  bool foresees(const Mark& own) const;
  void correct(Measurement measurement, int source, float offset, const Habits& habits,
               const View& view);
  // What a peer's box says for a pinned object, whichever track it goes to. Among a weak detector's
  // many boxes of parked cars, one-to-one matches are mostly wrong.
  float backing(const Measurement& measurement) const;
  void back(int source, float score);
  // The source's latest frame was without it.
  void miss(int source) { witnesses_[source].current = false; }
  void forget(int source) { witnesses_[source] = {}; }
  // Ends a frame, `seconds` after the last.
  void settle(float seconds, const Habits& habits);
  // A likelier track overlaps it, and may be the same object.
  void overshadow();

  // Whether a peer's name for this object should replace mine. Call it once for each match.
  bool yields_to(const Mark& peer);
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
  Figure figure() const { return still() ? anchor_ : motion_.figure(); }
  // A bit for each source whose latest frame had it.
  uint32_t seen_by() const;
  float unseen_seconds() const;
  // Where nothing that moves can be followed, a still object of mine is held in its place. Any
  // other box nearby is then of something else.
  bool pinned(const Habits& habits) const;
  // The probability that the object is there, as of the last `settle`.
  float score() const { return score_; }

 private:
  struct Witness {
    static constexpr uint16_t kNever = 0xFFFF;

    uint16_t age = kNever;  // milliseconds since it last saw the object
    uint8_t score = 0;      // the root of its recent mean, in 255ths
    uint8_t tag : 7;        // part of its name for the object
    bool current : 1;

    constexpr Witness() : tag(0), current(false) {}
    void set_vote(float vote) { score = quantise(255 * root(vote), 1, 255); }
    float vote() const { return square(score * (1.0F / 255)); }
    float seconds() const { return 0.001F * age; }
  };

  bool was_mine() const { return witnesses_[kOwn].age != Witness::kNever; }
  void vote(const Mark& mark, int source, const Habits& habits);
  void follow_anchor(float seconds, const Habits& habits);
  float vote_of(int source, const Habits& habits) const;
  void remember(float seconds, float& own, float& evidence);
  void rate(float seconds, const Habits& habits);
  // How long the object is remembered unseen, in seconds.
  float patience() const;

  Motion motion_;
  Figure anchor_;            // the mean box since it last moved
  float still_seconds_ = 0;  // since it last moved
  float age_ = 0;            // in seconds
  float support_ = 0;        // about the number of recent shared
  float score_ = 0;
  // Since it last moved: the mean square of my vote, and the mean of the peers' evidence.
  float usual_power_ = 0, usual_evidence_ = 0;
  ObjectId id_ = 0;
  int16_t label_ = 0;
  uint8_t strays_ = 0;   // frames on end away from the anchor
  uint8_t dissent_ = 0;  // shared under a name that beats mine
  Witness witnesses_[kSources];
};

}  // namespace ocelli::fusion
