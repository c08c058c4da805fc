#include "host/train/federation/peer/sockets.h"

#include <thread>
#include <zmq_addon.hpp>

#include "host/base/error.h"

namespace ocelli::federation {
namespace {

constexpr int64_t kLongestRequest = 4096;
constexpr int kPollMilliseconds = 50;

// In Z85, as ZeroMQ takes them.
struct KeyPair {
  KeyPair(const wire::Key& fleet, std::string_view role) {
    const wire::Digest digest = wire::Hmac(fleet).sign(wire::as_bytes(role));
    zmq_z85_encode(secret, digest.bytes, sizeof digest.bytes);
    if (zmq_curve_public(open, secret) != 0) throw Error("this ZeroMQ was built without CURVE");
  }

  char secret[41] = {}, open[41] = {};
};

// No packet of a node starts like these, so no tag on the wire gives a secret away.
constexpr std::string_view kServerRole = "federate server", kClientRole = "federate client";

// CURVE alone lets in any client that knows the server's public key. This is ZeroMQ's RFC 27.
void admit(zmq::socket_t& door, const KeyPair& client) {
  zmq::multipart_t request(door), reply;
  char shown[41] = {};
  if (request.size() == 7 && request[6].size() == 32) {
    zmq_z85_encode(shown, request[6].data<uint8_t>(), 32);
  }
  const char* status = std::string_view(shown) == client.open ? "200" : "400";
  for (const std::string& frame :
       std::vector<std::string>{"1.0", request[1].to_string(), status, "", "", ""}) {
    reply.addstr(frame);
  }
  reply.send(door);
}

}  // namespace

struct Server::State {
  zmq::context_t context;
  zmq::socket_t door{context, zmq::socket_type::rep}, socket{context, zmq::socket_type::rep};
  std::thread thread;

  void serve(const KeyPair& client, const Answer& answer) {
    zmq::pollitem_t items[] = {{door, 0, ZMQ_POLLIN, 0}, {socket, 0, ZMQ_POLLIN, 0}};
    while (true) {
      try {
        zmq::poll(items, 2, std::chrono::milliseconds(-1));
        if (items[0].revents != 0) admit(door, client);
        if (items[1].revents == 0) continue;
        zmq::multipart_t request;
        // A request without ZeroMQ's envelope wakes the poll, and is then dropped.
        if (!request.recv(socket, ZMQ_DONTWAIT)) continue;
        socket.send(zmq::buffer(answer({request[0].data<uint8_t>(), request[0].size()})));
      } catch (const zmq::error_t& error) {
        if (error.num() == ETERM) return;
      }
    }
  }
};

Server::Server(const std::string& address, const wire::Key& key, double linger_seconds,
               Answer answer)
    : state_(std::make_unique<State>()) {
  zmq::socket_t& socket = state_->socket;
  state_->door.bind("inproc://zeromq.zap.01");
  socket.set(zmq::sockopt::curve_server, true);
  socket.set(zmq::sockopt::curve_secretkey, KeyPair(key, kServerRole).secret);
  socket.set(zmq::sockopt::maxmsgsize, kLongestRequest);
  socket.set(zmq::sockopt::linger, static_cast<int>(1000 * linger_seconds));
  socket.set(zmq::sockopt::ipv6, address.find('[') != std::string::npos);
  try {
    socket.bind(address);
  } catch (const zmq::error_t& error) {
    throw Error("cannot listen on {}: {}; check --id, or use --listen", address, error.what());
  }
  state_->thread =
      std::thread(&State::serve, state_.get(), KeyPair(key, kClientRole), std::move(answer));
}

Server::~Server() {
  state_->context.shutdown();
  state_->thread.join();
}

struct Client::State {
  std::string address;
  KeyPair server, own;
  int64_t longest;
  zmq::socket_t socket = {};

  void connect() {
    static zmq::context_t context;
    socket = zmq::socket_t(context, zmq::socket_type::req);
    socket.set(zmq::sockopt::curve_serverkey, server.open);
    socket.set(zmq::sockopt::curve_publickey, own.open);
    socket.set(zmq::sockopt::curve_secretkey, own.secret);
    socket.set(zmq::sockopt::maxmsgsize, longest);
    socket.set(zmq::sockopt::linger, 0);
    socket.set(zmq::sockopt::sndtimeo, 0);
    socket.set(zmq::sockopt::rcvtimeo, kPollMilliseconds);
    socket.set(zmq::sockopt::ipv6, address.find('[') != std::string::npos);
    try {
      socket.connect(address);
    } catch (const zmq::error_t& error) {
      throw Error("{} is no address: {}", address, error.what());
    }
  }
};

Client::Client(std::string address, const wire::Key& key, int64_t longest)
    : state_(new State{std::move(address), {key, kServerRole}, {key, kClientRole}, longest}) {}

Client::~Client() = default;

std::optional<Bytes> Client::call(const Bytes& request, const std::function<bool()>& give_up) {
  zmq::socket_t& socket = state_->socket;
  if (!socket) state_->connect();
  bool waiting = socket.send(zmq::buffer(request)).has_value();
  while (waiting) {
    try {
      if (zmq::multipart_t answer; answer.recv(socket)) {
        return Bytes(answer[0].data<uint8_t>(), answer[0].data<uint8_t>() + answer[0].size());
      }
    } catch (const zmq::error_t& error) {
      if (error.num() != EINTR) throw;
    }
    waiting = !give_up();
  }
  socket.close();  // it would wait for that answer for ever
  return std::nullopt;
}

}  // namespace ocelli::federation
