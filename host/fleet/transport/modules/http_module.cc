#include "host/fleet/transport/modules/http.h"

#include <httplib.h>

namespace ocelli::fleet {
namespace {

class Server final : public HttpServer {
 public:
  Server(const std::string& host, int port, const Handler& handler) {
    // The library's default, SO_REUSEPORT, would let two programs share a port unnoticed.
    server_.set_socket_options([](int socket) {
      const int yes = 1;
      setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
    });
    // A connection that is kept alive holds a thread, and a few open pages would hold them all.
    server_.set_keep_alive_max_count(1).set_keep_alive_timeout(2).set_payload_max_length(0);
    server_.set_tcp_nodelay(true).set_default_headers(
        {{"Cache-Control", "no-store"},
         {"X-Content-Type-Options", "nosniff"},
         {"Cross-Origin-Resource-Policy", "same-origin"},
         {"Content-Security-Policy", "default-src 'self'; img-src 'self' data:"}});
    server_.set_pre_routing_handler(
        [handler](const httplib::Request& request, httplib::Response& response) {
          const HttpReply reply = request.method == "GET"
                                      ? handler(request.get_header_value("Host"), request.path)
                                      : HttpReply{405, "text/plain", "Only GET is served.\n"};
          response.status = reply.status;
          response.set_content(reply.body, reply.type);
          return httplib::Server::HandlerResponse::Handled;
        });
    if (port == 0) {
      port_ = server_.bind_to_any_port(host);
    } else if (server_.bind_to_port(host, port)) {
      port_ = port;
    }
    if (port_ < 0) return;
    thread_ = std::thread([this] { server_.listen_after_bind(); });
    // stop() does nothing before this.
    while (!server_.is_running()) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }

  ~Server() override {
    server_.stop();
    if (thread_.joinable()) thread_.join();
  }

  int port() const override { return port_; }

 private:
  httplib::Server server_;
  int port_ = -1;
  std::thread thread_;
};

std::unique_ptr<HttpServer> serve(const std::string& host, int port,
                                  const HttpServer::Handler& handler) {
  auto server = std::make_unique<Server>(host, port, handler);
  return server->port() < 0 ? nullptr : std::move(server);
}

}  // namespace
}  // namespace ocelli::fleet

extern "C" const ocelli::fleet::HttpModule ocelli_http = {ocelli::fleet::serve};
