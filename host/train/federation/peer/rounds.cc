#include "host/train/federation/peer/rounds.h"

#include <algorithm>
#include <future>
#include <map>

#include "host/base/error.h"
#include "host/train/federation/average.h"
#include "host/train/federation/peer/neighbour.h"
#include "host/train/federation/peer/publisher.h"
#include "host/train/federation/topology.h"

namespace ocelli::federation {
namespace {

constexpr int kTimeoutsAlone = 10;  // that a new peer waits for a first neighbour

class Peer {
 public:
  Peer(const Membership& membership, Learner& learner, RoundState state)
      : membership_(membership),
        plan_(membership.plan),
        strategy_(plan_.strategy),
        handshake_(membership.handshake),
        learner_(learner),
        state_(std::move(state)),
        publisher_(membership),
        known_(neighbours_of(continual() ? Topology::kMesh : strategy_.topology, handshake_.peers,
                             plan_.id)) {
    for (const int id : known_) neighbours_.try_emplace(id, membership, id);
  }

  std::vector<RoundRecord> run() {
    if (state_.round() == 0) {
      meet();
    } else {
      publisher_.publish(state_.round(), learner_.weights());
    }
    while (state_.round() < strategy_.rounds) {
      RoundRecord record{.round = state_.round() + 1};
      continual() ? pass_along(record) : aggregate(record);
      record.bytes = take_bytes();
      state_.history.push_back(record);
      learner_.save(state_);
    }
    if (continual()) share_last_model();
    wait_for_readers();
    state_.history.back().bytes += take_bytes();
    return state_.history;
  }

 private:
  bool continual() const { return strategy_.paradigm == Paradigm::kContinual; }

  // All at once, so that the waits overlap.
  template <typename Work>
  auto with_each(const std::vector<int>& ids, const Work& work) {
    using Result = decltype(work(neighbours_.at(0), 0));
    std::vector<std::future<Result>> pending;
    pending.reserve(ids.size());
    for (const int id : ids) {
      pending.push_back(std::async(std::launch::async, work, std::ref(neighbours_.at(id)), id));
    }
    std::vector<Result> results;
    results.reserve(ids.size());
    for (auto& result : pending) results.push_back(result.get());
    return results;
  }

  int64_t take_bytes() {
    int64_t bytes = 0;
    for (auto& [id, neighbour] : neighbours_) bytes += neighbour.take_bytes();
    return bytes;
  }

  // A peer that set off alone would be through its rounds before the others had been started.
  void meet() {
    if (known_.empty()) return;
    using enum Neighbour::State;
    for (int attempt = 0; attempt < kTimeoutsAlone; ++attempt) {
      const Clock::time_point deadline = after(plan_.timeout);
      const auto states = with_each(known_, [&](Neighbour& n, int) { return n.meet(deadline); });
      if (std::ranges::count(states, kPresent) > 0) return;
      if (std::ranges::count(states, kSilent) == 0) break;
    }
    throw Error("no neighbour answered with the same key, model, labels and options");
  }

  // Only the latest update is kept, so a peer must not run ahead of those who want it.
  void wait_for_readers() {
    const Clock::time_point deadline = after(plan_.timeout * (continual() ? handshake_.peers : 1));
    with_each(std::exchange(readers_, {}), [&](Neighbour& reader, int id) {
      return reader.wait_for(state_.round() + 1, deadline,
                             [&] { return publisher_.has_reached(id); });
    });
  }

  // `updates[0]` is this peer's own.
  void record_agreement(std::span<const Update> updates, RoundRecord& record) const {
    record.peers = static_cast<int>(updates.size());
    float total = 0;
    for (const Update& other : updates.subspan(1)) {
      total += agreement(handshake_, membership_.start, updates[0].weights, other.weights);
    }
    record.agreement = total / static_cast<float>(record.peers - 1);
  }

  void catch_up(int round, RoundRecord& record) const {
    membership_.log(fmt::format("catching up from round {} to {}", record.round, round));
    record.round = round;
  }

  void aggregate(RoundRecord& record) {
    const int round = record.round;
    record.loss = learner_.train(round);
    std::vector<Update> updates;
    updates.push_back({plan_.id, round, membership_.images, learner_.weights()});
    wait_for_readers();
    publisher_.publish(round, updates[0].weights);
    // With the same numbers at every peer, the corrections below cancel over the group.
    if (strategy_.compress) round_gradient(handshake_, updates[0].weights);
    readers_ = readers_of(strategy_, handshake_.peers, plan_.id, round);

    const Clock::time_point deadline = after(plan_.timeout);
    for (auto& update : with_each(
             sources_of(strategy_, handshake_.peers, plan_.id, round), [&](Neighbour&source, int) {
               return source.fetch(source.wait_for(round, deadline), updates[0].weights);
             })) {
      if (update) updates.push_back(std::move(*update));
    }
    record_agreement(updates, record);
    Weights mean = average(updates);
    if (const int newest = std::ranges::max_element(updates, {}, &Update::round)->round;
        newest > round) {
      catch_up(newest, record);
      publisher_.publish(newest, mean);  // for any that are waiting for it in that round
      readers_.clear();
    }
    for (int64_t i = handshake_.statistics; i < handshake_.size; ++i)
      mean[i] -= updates[0].weights[i];
    learner_.set_weights(mean);
    record.score = learner_.score();
    if (strategy_.momentum > 0) apply_momentum(std::move(mean), updates, record.round);
  }

  // Applies momentum, but only if the same peers made this mean and the last. Otherwise the
  // difference between the two shows the change of peers, and not progress.
  void apply_momentum(Weights mean, std::span<const Update> updates, int round) {
    std::vector<int> contributors;
    for (const Update& update : updates) {
      if (update.round == round) contributors.push_back(update.sender);
    }
    if (contributors.size() > 1 && contributors == state_.contributors &&
        round < strategy_.rounds) {
      learner_.set_weights(extrapolate(handshake_, mean, state_.mean, strategy_.momentum));
    }
    state_.mean = std::move(mean);
    state_.contributors = std::move(contributors);
  }

  // Turns count from 0 through all rounds. Takes the model from the latest turn before `turn` whose
  // peer is there, back as far as this peer's own. Returns by how many rounds that peer was ahead.
  int take_over(int turn, RoundRecord& record) {
    const Clock::time_point deadline = after(plan_.timeout * handshake_.peers);
    std::vector<Update> updates(1);
    updates[0].weights = learner_.weights();
    int ahead = 0;
    while (--turn >= 0 && turn % handshake_.peers != plan_.id && updates.size() == 1) {
      Neighbour& source = neighbours_.at(turn % handshake_.peers);
      const int round = turn / handshake_.peers + 1, published = source.wait_for(round, deadline);
      if (published < round) continue;
      if (std::optional<Update> update = source.fetch(published, updates[0].weights)) {
        ahead = std::max(update->round - round, 0);
        learner_.set_weights(update->weights);
        updates.push_back(std::move(*update));
      }
    }
    record_agreement(updates, record);
    return ahead;
  }

  void pass_along(RoundRecord& record) {
    if (const int ahead = take_over((record.round - 1) * handshake_.peers + plan_.id, record)) {
      catch_up(std::min(record.round + ahead, strategy_.rounds), record);
    }
    record.loss = learner_.train(record.round);
    publisher_.publish(record.round, learner_.weights());
    record.score = learner_.score();
  }

  void share_last_model() {
    RoundRecord unused;
    take_over(strategy_.rounds * handshake_.peers, unused);
    readers_ = plan_.id + 1 == handshake_.peers ? known_ : std::vector{plan_.id + 1};
  }

  const Membership& membership_;
  const Plan& plan_;
  const Strategy& strategy_;
  const Handshake& handshake_;
  Learner& learner_;
  RoundState state_;
  Publisher publisher_;
  std::vector<int> known_;
  std::map<int, Neighbour> neighbours_;
  std::vector<int> readers_;  // of the latest update
};

}  // namespace

std::vector<RoundRecord> take_part(const Membership& membership, Learner& learner,
                                   RoundState state) {
  return Peer(membership, learner, std::move(state)).run();
}

}  // namespace ocelli::federation
