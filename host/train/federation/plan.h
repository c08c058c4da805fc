// What `ocelli federate` and a peer's Torch worker hand each other, beside the trainer's own job.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "host/train/federation/handshake.h"
#include "host/train/federation/strategy.h"
#include "host/train/job/job.h"

namespace ocelli::federation {

// What a site does about one of the group's classes.
enum class Teaching : uint8_t {
  kLabels,    // it labels the class
  kRemember,  // it does not, so the class's scores are held to the starting model's
  kNothing,   // nor does the starting model know the class
};

struct Plan {
  Strategy strategy;
  int id = 0;                          // from 0
  std::vector<std::string> addresses;  // of all peers, as ZeroMQ names them
  std::string listen, key_file;
  double timeout = 0;  // seconds
  bool shows_rounds = true;
  std::vector<Teaching> teaching;  // by class
  int head = 0;                    // its first layer
  float thaw = 0;  // for this share of the rounds, the layers before it and all norms are frozen
};

struct RoundRecord {
  int round = 0;
  int peers = 1;  // whose updates went into it, with this one's
  float loss = 0, score = 0;
  float agreement = 0;  // with the others, before averaging; not a number without any
  int64_t bytes = 0;    // of its requests and their answers
};

// Where a peer stands after a round.
struct RoundState {
  std::vector<RoundRecord> history;
  Weights mean;                   // for momentum
  std::vector<int> contributors;  // to that mean

  int round() const { return history.empty() ? 0 : history.back().round; }
};

struct PeerCheckpoint {
  RoundState state;
  train::Checkpoint trainer;
};

struct PeerOutcome {
  std::vector<RoundRecord> history;
  train::Outcome trained;
};

inline std::filesystem::path plan_path(const train::JobFolder& folder) {
  return folder.path / "plan";
}

Handshake handshake_of(const Plan& plan, const train::Job& job);
uint32_t training_images(const train::Job& job);

void fields(train::Archive& archive, Strategy& strategy);
void fields(train::Archive& archive, Plan& plan);
void fields(train::Archive& archive, PeerCheckpoint& checkpoint);
void fields(train::Archive& archive, PeerOutcome& outcome);

}  // namespace ocelli::federation
