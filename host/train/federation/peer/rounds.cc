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
  Peer(const Membership& membership, Learner& learner, Standing standing)
      : membership_(membership),
        plan_(membership.plan),
        method_(plan_.method),
        terms_(membership.terms),
        learner_(learner),
        standing_(std::move(standing)),
        publisher_(membership),
        known_(neighbours_of(continual() ? Topology::kMesh : method_.topology, terms_.peers,
                             plan_.id)) {
    for (const int id : known_) neighbours_.try_emplace(id, membership, id);
  }

  std::vector<RoundRecord> run() {
    if (standing_.round() == 0) {
      meet();
    } else {
      publisher_.publish(standing_.round(), learner_.weights());
    }
    while (standing_.round() < method_.rounds) {
      RoundRecord record{.round = standing_.round() + 1};
      continual() ? pass_along(record) : aggregate(record);
      record.bytes = take_bytes();
      standing_.history.push_back(record);
      learner_.save(standing_);
    }
    if (continual()) share_last_model();
    wait_for_readers();
    standing_.history.back().bytes += take_bytes();
    return standing_.history;
  }

 private:
  bool continual() const { return method_.paradigm == Paradigm::kContinual; }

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
    const Clock::time_point deadline = after(plan_.timeout * (continual() ? terms_.peers : 1));
    with_each(std::exchange(readers_, {}), [&](Neighbour& reader, int id) {
      return reader.wait_for(standing_.round() + 1, deadline,
                             [&] { return publisher_.has_reached(id); });
    });
  }

  // The first is this peer's own.
  void note_company(std::span<const Update> updates, RoundRecord& record) const {
    record.peers = static_cast<int>(updates.size());
    float total = 0;
    for (const Update& other : updates.subspan(1)) {
      total += agreement(terms_, membership_.start, updates[0].weights, other.weights);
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
    if (method_.compress) round_gradient(terms_, updates[0].weights);
    readers_ = readers_of(method_, terms_.peers, plan_.id, round);

    const Clock::time_point deadline = after(plan_.timeout);
    for (auto& update :
         with_each(sources_of(method_, terms_.peers, plan_.id, round), [&](Neighbour&source, int) {
           return source.fetch(source.wait_for(round, deadline), updates[0].weights);
         })) {
      if (update) updates.push_back(std::move(*update));
    }
    note_company(updates, record);
    Weights mean = average(updates);
    if (const int newest = std::ranges::max_element(updates, {}, &Update::round)->round;
        newest > round) {
      catch_up(newest, record);
      publisher_.publish(newest, mean);  // for any that are waiting for it in that round
      readers_.clear();
    }
    for (int64_t i = terms_.statistics; i < terms_.size; ++i) mean[i] -= updates[0].weights[i];
    learner_.set_weights(mean);
    record.score = learner_.score();
    if (method_.momentum > 0) carry_on(std::move(mean), updates, record.round);
  }

  // Only between means of the same peers: otherwise their difference is not progress.
  void carry_on(Weights mean, std::span<const Update> updates, int round) {
    std::vector<int> contributors;
    for (const Update& update : updates) {
      if (update.round == round) contributors.push_back(update.sender);
    }
    if (contributors.size() > 1 && contributors == standing_.contributors &&
        round < method_.rounds) {
      learner_.set_weights(extrapolate(terms_, mean, standing_.mean, method_.momentum));
    }
    standing_.mean = std::move(mean);
    standing_.contributors = std::move(contributors);
  }

  // Turns count from 0 through all rounds. Takes the model from the latest turn before `turn` whose
  // peer is there, back as far as this peer's own. Returns by how many rounds that peer was ahead.
  int take_over(int turn, RoundRecord& record) {
    const Clock::time_point deadline = after(plan_.timeout * terms_.peers);
    std::vector<Update> updates(1);
    updates[0].weights = learner_.weights();
    int ahead = 0;
    while (--turn >= 0 && turn % terms_.peers != plan_.id && updates.size() == 1) {
      Neighbour& source = neighbours_.at(turn % terms_.peers);
      const int round = turn / terms_.peers + 1, published = source.wait_for(round, deadline);
      if (published < round) continue;
      if (std::optional<Update> update = source.fetch(published, updates[0].weights)) {
        ahead = std::max(update->round - round, 0);
        learner_.set_weights(update->weights);
        updates.push_back(std::move(*update));
      }
    }
    note_company(updates, record);
    return ahead;
  }

  void pass_along(RoundRecord& record) {
    if (const int ahead = take_over((record.round - 1) * terms_.peers + plan_.id, record)) {
      catch_up(std::min(record.round + ahead, method_.rounds), record);
    }
    record.loss = learner_.train(record.round);
    publisher_.publish(record.round, learner_.weights());
    record.score = learner_.score();
  }

  void share_last_model() {
    RoundRecord unused;
    take_over(method_.rounds * terms_.peers, unused);
    readers_ = plan_.id + 1 == terms_.peers ? known_ : std::vector{plan_.id + 1};
  }

  const Membership& membership_;
  const Plan& plan_;
  const Method& method_;
  const Terms& terms_;
  Learner& learner_;
  Standing standing_;
  Publisher publisher_;
  std::vector<int> known_;
  std::map<int, Neighbour> neighbours_;
  std::vector<int> readers_;  // of the latest update
};

}  // namespace

std::vector<RoundRecord> take_part(const Membership& membership, Learner& learner,
                                   Standing standing) {
  return Peer(membership, learner, std::move(standing)).run();
}

}  // namespace ocelli::federation
