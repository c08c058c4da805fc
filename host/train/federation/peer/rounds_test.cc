// Whole groups over real sockets, with a learner that costs nothing.
#include "host/train/federation/peer/rounds.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <future>

#include "host/testing/testing.h"
#include "host/train/federation/peer/neighbour.h"
#include "host/train/federation/peer/publisher.h"
#include "host/train/federation/testing.h"

namespace ocelli::federation {
namespace {

// Goes a twentieth of the way to its own goal in a round. The group's best is the mean goal.
struct Walker : Learner {
  Weights weights() override { return place; }
  void set_weights(const Weights& weights) override { place = weights; }
  float train(int round) override {
    if (before) before(round);
    for (size_t i = 0; i < place.size(); ++i) place[i] += (goal[i] - place[i]) / 20;
    return distance(place, goal);
  }
  float score() override { return 0; }
  void save(const RoundState& state) override { saved = state; }

  Weights place, goal;
  std::function<void(int round)> before;
  RoundState saved;
};

class Group : public ::testing::Test {
 protected:
  using History = std::vector<RoundRecord>;

  // The goals are the group's best, plus differences that cancel.
  void form(const Strategy& strategy, int peers = 4, double timeout = 120) {
    static int groups = 0;
    Handshake handshake = small_handshake(peers, strategy.rounds);
    handshake.size = handshake.statistics;  // a walker has no gradient
    Plan plan{.strategy = strategy, .timeout = timeout};
    for (int i = 0; i < peers; ++i) {
      plan.addresses.push_back(fmt::format("ipc://@ocelli-test-{}-{}", getpid(), ++groups));
    }
    best = noise(handshake, 100, 0.1F);
    members.clear();
    walkers.assign(peers, {});
    for (; plan.id < peers; ++plan.id) {
      plan.listen = plan.addresses[plan.id];
      members.push_back({plan,
                         handshake,
                         10,
                         {{1}},
                         Weights(handshake.size),
                         [this, id = plan.id](const std::string& line) {
                           const std::lock_guard lock(mutex);
                           log += fmt::format("{}: {}\n", id + 1, line);
                         }});
      Walker& walker = walkers[plan.id];
      walker.place = Weights(handshake.size, 0);
      walker.goal = best;
      std::ranges::transform(walker.goal, noise(handshake, plan.id, 0.1F), walker.goal.begin(),
                             std::plus());
      std::ranges::transform(walker.goal, noise(handshake, (plan.id + 1) % peers, 0.1F),
                             walker.goal.begin(), std::minus());
    }
  }

  std::future<History> start(int id) {
    return std::async(std::launch::async, [this, id] {
      return take_part(members[id], walkers[id], walkers[id].saved);
    });
  }

  std::vector<History> run() {
    std::vector<std::future<History>> running(members.size());
    for (int id = 0; id < std::ssize(members); ++id) running[id] = start(id);
    std::vector<History> histories(members.size());
    std::ranges::transform(running, histories.begin(), &std::future<History>::get);
    return histories;
  }

  // Of the worst peer, as a share of the way from the start. A peer alone ends at about 1.4.
  double error() const {
    double most = 0;
    for (const Walker& walker : walkers) most = std::max(most, distance(walker.place, best));
    return most / distance(best, Weights(best.size()));
  }

  Weights best;
  std::vector<Membership> members;
  std::vector<Walker> walkers;
  std::mutex mutex;
  std::string log;
};

#define EXPECT_LOGGED(text) EXPECT_PRED_FORMAT2(::testing::IsSubstring, text, log)

TEST_F(Group, EveryTopologyAndProtocolConverges) {
  using enum Topology;
  using enum Protocol;
  for (const auto& [topology, protocol] :
       {std::pair{kRing, kPointing}, {kLine, kBroadcast}, {kStar, kBroadcast}, {kMesh, kGossip}}) {
    form({.rounds = 40, .topology = topology, .protocol = protocol, .momentum = 0});
    for (const History& history : run()) EXPECT_EQ(history.size(), 40U);
    EXPECT_LT(error(), 0.45) << static_cast<int>(topology);
  }
  EXPECT_EQ(log, "");
}

TEST_F(Group, MomentumBeatsPlainAveragingOnAnEighthOfTheBytes) {
  const auto bytes = [](const History& history) {
    return std::ranges::min(history, {}, &RoundRecord::bytes).bytes;  // waiting costs some too
  };
  form({.rounds = 20, .compress = false, .momentum = 0}, 3);
  EXPECT_GT(bytes(run()[0]), 2 * 4 * small_handshake().statistics);
  const double plain = error();
  form({.rounds = 20, .momentum = 0.7F}, 3);
  const History history = run()[0];
  EXPECT_LT(bytes(history), 2 * (4 * small_handshake().statistics / 8 + 400));  // with the headers
  EXPECT_LT(error(), plain / 2);
  EXPECT_GT(history.back().agreement, 0.9);
}

TEST_F(Group, CorrectionsOpposeEachSitesGradientAndCancel) {
  form({.rounds = 1});
  const Handshake handshake = small_handshake(4, 1);
  std::vector<Weights> gradients;
  for (int id = 0; id < 4; ++id) {
    members[id].handshake = handshake;
    members[id].start.resize(handshake.size);
    gradients.push_back(walkers[id].place = walkers[id].goal = noise(handshake, id));
  }
  run();
  double along = 0;
  for (int64_t i = handshake.statistics; i < handshake.size; ++i) {
    float total = 0;
    for (const Walker& walker : walkers) total += walker.place[i];
    ASSERT_NEAR(total, 0, 1e-4);
    along += walkers[0].place[i] * gradients[0][i];
  }
  EXPECT_NEAR(along / (handshake.size - handshake.statistics), -0.75, 0.15);
}

TEST_F(Group, OneModelIsPassedAlongAndEndsWithAll) {
  form({.rounds = 15, .paradigm = Paradigm::kContinual, .compress = false});
  std::vector<int> order;
  for (int id = 0; id < 4; ++id) walkers[id].before = [&, id](int) { order.push_back(id); };
  run();
  ASSERT_EQ(order.size(), 60U);
  for (int turn = 0; turn < 60; ++turn) EXPECT_EQ(order[turn], turn % 4);
  for (const Walker& walker : walkers) EXPECT_EQ(walker.place, walkers[3].place);
  EXPECT_LT(error(), 0.15);
}

TEST_F(Group, TheModelIsPassedOverADeadPeer) {
  form({.rounds = 3, .paradigm = Paradigm::kContinual}, 3, 2);
  walkers[1].before = [](int round) {
    if (round == 2) throw std::runtime_error("dead");
  };
  auto first = start(0), second = start(1), third = start(2);
  EXPECT_ERROR(second.get(), "dead");
  EXPECT_EQ(first.get().back().round, 3);
  const RoundRecord last = third.get().back();
  EXPECT_EQ(last.round, 3);
  EXPECT_EQ(last.peers, 2);
  EXPECT_LOGGED("3: peer 2 does not answer");
}

TEST_F(Group, ASlowPeerHangsNoRoundAndCatchesUp) {
  form({.rounds = 6}, 2, 1.5);
  std::promise<void> far_ahead;
  walkers[0].before = [&](int round) {
    if (round == 4) far_ahead.set_value();
  };
  walkers[1].before = [&](int round) {
    if (round == 2) far_ahead.get_future().wait();
  };
  const std::vector<History> histories = run();
  EXPECT_EQ(histories[0].size(), 6U);
  EXPECT_EQ(histories[0][2].peers, 1);
  EXPECT_LT(histories[1].size(), 6U);
  EXPECT_EQ(histories[1].back().round, 6);
  EXPECT_LOGGED("1: peer 2 is slow");
  EXPECT_LOGGED("2: catching up from round 2");
}

TEST_F(Group, BadUpdatesHarmNothing) {
  for (const auto& [value, reason] : {std::pair{NAN, "not finite"}, {1e9F, "absurdly large"}}) {
    form({.rounds = 3, .compress = false}, 2);
    Walker alone = walkers[0];
    for (int round = 1; round <= 3; ++round) alone.train(round);
    const Handshake& handshake = members[1].handshake;
    const Bytes body = encode_weights(handshake, Weights(handshake.size, value), best, kFloat32);
    // It claims to be a round ahead, so that it is not waited for.
    ++members[0].handshake.rounds;
    const Server bad(members[1].plan.listen, members[1].key, 0, [&](std::span<const uint8_t>) {
      return write_message(handshake, {Kind::kUpdate, 1, 4, 0, 7, members[1].images, body});
    });
    start(0).get();
    EXPECT_EQ(walkers[0].place, alone.place);
    EXPECT_LOGGED("1: peer 2 sent an update that is refused");
    EXPECT_LOGGED(reason);
  }
}

TEST_F(Group, APeerWithOtherLabelsIsToldWhy) {
  form({}, 2);
  const Publisher good(members[0]);
  ++members[1].handshake.labels;
  EXPECT_ERROR(start(1).get(), "no neighbour answered");
  EXPECT_LOGGED("1: refused a caller: it has other labels");
  EXPECT_LOGGED("2: peer 1 is refused: it has other labels");
}

TEST_F(Group, WithoutTheKeyNothingGetsThroughEitherWay) {
  form({}, 2);
  const wire::Key key = members[0].key, other = {{2}};
  const Bytes request = write_message(members[0].handshake, {Kind::kFetch, 1});
  const auto answered = [&](int id, const wire::Key& callers, double seconds) {
    const Clock::time_point deadline = after(seconds);
    return Client(members[id].plan.listen, callers, 1 << 20)
        .call(request, [&] { return Clock::now() > deadline; })
        .has_value();
  };
  std::atomic<int> requests = 0;
  const auto answer = [&](std::span<const uint8_t>) { return Bytes(++requests); };
  const Server member(members[0].plan.listen, key, 0, answer);
  const Server stranger(members[1].plan.listen, other, 0, answer);
  EXPECT_FALSE(answered(0, other, 0.5));
  EXPECT_FALSE(answered(1, key, 0.5));
  EXPECT_EQ(requests, 0);
  EXPECT_TRUE(answered(0, key, 120));
}

TEST_F(Group, AnOverlongUpdateIsCutOffUnread) {
  form({}, 2, 1);
  const Server bad(members[1].plan.listen, members[1].key, 0, [&](std::span<const uint8_t>) {
    return Bytes(longest_message(members[1].handshake) + 100);
  });
  Neighbour neighbour(members[0], 1);
  EXPECT_FALSE(neighbour.fetch(1, walkers[0].place));
  EXPECT_EQ(neighbour.take_bytes(), 0);
  EXPECT_LOGGED("or one of over");
}

}  // namespace
}  // namespace ocelli::federation
