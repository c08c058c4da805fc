// A small web server, as a module that is loaded on first use: cpp-httplib brings OpenSSL with it,
// which would otherwise delay the start of every command. It exports `ocelli_http`.
#pragma once

#include <functional>
#include <memory>
#include <string>

namespace ocelli::fleet {

struct HttpReply {
  int status = 200;
  std::string type, body;
};

// Serves GET from threads of its own, until it is destroyed.
class HttpServer {
 public:
  // `host` is the request's Host header.
  using Handler = std::function<HttpReply(const std::string& host, const std::string& path)>;

  virtual ~HttpServer() = default;
  virtual int port() const = 0;
};

struct HttpModule {
  // Port 0 takes any that is free. Null if it cannot listen there.
  std::unique_ptr<HttpServer> (*serve)(const std::string& host, int port,
                                       const HttpServer::Handler& handler);
};

}  // namespace ocelli::fleet
