// What the parts of a running peer all need to know.
#pragma once

#include "core/wire/hmac.h"
#include "host/base/log.h"
#include "host/train/federation/plan.h"

namespace ocelli::federation {

struct Membership {
  Plan plan;
  Handshake handshake;
  uint32_t images;  // that it trains on
  wire::Key key;
  // The base that every peer has: the starting model's filters, and zeros for the rest.
  Weights start;
  Log log;
};

}  // namespace ocelli::federation
