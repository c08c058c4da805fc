// What the parts of a running peer all need to know.
#pragma once

#include "core/wire/hmac.h"
#include "host/federation/plan.h"
#include "host/fleet/links/log.h"

namespace ocelli::federation {

struct Membership {
  Plan plan;
  Terms terms;
  uint32_t images;  // that it trains on
  wire::Key key;
  // The base that every peer has: the starting model's filters, and zeros for the rest.
  Weights start;
  fleet::Log log;
};

}  // namespace ocelli::federation
