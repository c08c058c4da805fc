// The live page: three files that are built into the program, and the fleet's state for them.
#pragma once

#include "host/fleet/dashboard/overview.h"
#include "host/fleet/transport/modules/http.h"
#include "host/fleet/transport/udp.h"

namespace ocelli::fleet {

class Page {
 public:
  // With no address it takes 127.0.0.1:8080, or any free port if that is taken. Throws Error if it
  // cannot listen. `overview` must outlive it.
  Page(const Overview& overview, const std::string& address);

  std::string url() const;

 private:
  HttpReply answer(const std::string& host, const std::string& path);
  HttpReply picture(std::string_view node);

  const Overview& overview_;
  Endpoint endpoint_;
  std::mutex mutex_;
  FleetState served_;  // pictures come from this, so that they match the boxes drawn over them
  std::unique_ptr<HttpServer> server_;  // last, because its threads use the others
};

}  // namespace ocelli::fleet
