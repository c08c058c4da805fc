// What the parts of a running peer all need to know.
#pragma once

#include "core/wire/hmac.h"
#include "host/federation/plan.h"
#include "host/fleet/links/log.h"

namespace ocelli::federation {

struct Membership {
  Plan plan;
  Terms terms;
  Holdings holdings;
  wire::Key key;
  // The base that every peer has: the starting model's filters, and zeros for the channels.
  Weights start;
  fleet::Log log;
};

}  // namespace ocelli::federation
