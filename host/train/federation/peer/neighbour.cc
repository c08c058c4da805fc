#include "host/train/federation/peer/neighbour.h"

#include <thread>

#include "host/base/error.h"

namespace ocelli::federation {
namespace {

// A live peer answers at once, even while it trains. One that has already gone gets only a moment,
// so that it costs the group one long wait and not one in every round.
constexpr double kSilenceSeconds = 20, kMomentSeconds = 1;

}  // namespace

Neighbour::Neighbour(const Membership& membership, int id)
    : membership_(membership),
      id_(id),
      client_(membership.plan.addresses[id], membership.key,
              longest_message(membership.handshake)) {}

void Neighbour::become(State state, const std::string& news) {
  state_ = state;
  if (std::exchange(news_, news) != news) membership_.log(fmt::format("peer {} {}", id_ + 1, news));
}

std::optional<Message> Neighbour::call(Kind kind, const std::function<bool()>& give_up) {
  const Bytes request = write_message(
      membership_.handshake, {.kind = kind, .sender = membership_.plan.id, .base = copy_name_});
  std::optional<Bytes> answer = client_.call(request, give_up);
  if (!answer) return std::nullopt;
  answer_ = std::move(*answer);
  bytes_ += std::ssize(request) + std::ssize(answer_);
  Message message = read_message(membership_.handshake, answer_);
  if (message.sender != id_) {
    throw Error("it says that it is peer {}; give all peers the same --peers", message.sender + 1);
  }
  return message;
}

std::optional<int> Neighbour::ask(double patience, const std::function<bool()>& done) {
  const Clock::time_point deadline = after(patience);
  try {
    if (const auto status =
            call(Kind::kAsk, [&] { return Clock::now() > deadline || (done && done()); })) {
      if (state_ == State::kSilent) become(State::kPresent, "is here");
      state_ = State::kPresent;
      return status->round;
    }
    if (!done || !done()) become(State::kSilent, "does not answer; it is down, or has another key");
  } catch (const Error& error) {
    become(State::kRefused, fmt::format("is refused: {}", error.what()));
  }
  return std::nullopt;
}

Neighbour::State Neighbour::meet(Clock::time_point deadline) {
  do {
    ask(std::min(membership_.plan.timeout, 5.0));
    if (state_ == State::kSilent) std::this_thread::sleep_for(std::chrono::milliseconds(100));
  } while (state_ == State::kSilent && Clock::now() < deadline);
  return state_;
}

int Neighbour::wait_for(int round, Clock::time_point deadline, const std::function<bool()>& done) {
  // The pauses grow with the wait, so that a long one costs few bytes and a short one little time.
  for (double pause = 0.01; !done || !done(); pause = std::min(1.3 * pause, 2.0)) {
    const double patience = state_ == State::kSilent ? kMomentSeconds : kSilenceSeconds;
    const std::optional<int> published = ask(std::min(patience, membership_.plan.timeout), done);
    if (!published) break;
    if (*published >= round) return *published;
    if (Clock::now() >= deadline) {
      become(State::kPresent, "is slow; going on without waiting longer");
      return *published;
    }
    std::this_thread::sleep_until(std::min(after(pause), deadline));
  }
  return 0;
}

std::optional<Update> Neighbour::fetch(int published, const Weights& own) {
  if (published <= taken_) return std::nullopt;
  const Handshake& handshake = membership_.handshake;
  const Clock::time_point deadline = after(membership_.plan.timeout);
  try {
    const std::optional<Message> message =
        call(Kind::kFetch, [&] { return Clock::now() > deadline; });
    if (!message) {
      become(State::kSilent, fmt::format("sent no update in time, or one of over {} bytes",
                                         longest_message(handshake)));
      return std::nullopt;
    }
    if (message->kind != Kind::kUpdate || (message->base != 0 && message->base != copy_name_)) {
      throw Error("it is not what was asked for");
    }
    Update update =
        read_update(handshake, *message, message->base ? copy_ : membership_.start, own);
    copy_ = update.weights;
    copy_name_ = message->copy;
    taken_ = update.round;
    return update;
  } catch (const Error& error) {
    become(State::kRefused, fmt::format("sent an update that is refused: {}", error.what()));
    return std::nullopt;
  }
}

}  // namespace ocelli::federation
