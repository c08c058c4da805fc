#include "core/base/status.h"
#include "core/ocelli.h"

using ocelli::StatusCode;

static_assert(OCELLI_OK == int(StatusCode::kOk) &&
              OCELLI_INVALID_ARGUMENT == int(StatusCode::kInvalidArgument) &&
              OCELLI_NO_ROOM == int(StatusCode::kNoRoom) &&
              OCELLI_CORRUPT == int(StatusCode::kCorrupt) &&
              OCELLI_UNSUPPORTED == int(StatusCode::kUnsupported) &&
              OCELLI_WRONG_STATE == int(StatusCode::kWrongState) &&
              OCELLI_SELF_TEST_FAILED == int(StatusCode::kSelfTestFailed) &&
              OCELLI_DEVICE_FAILED == int(StatusCode::kDeviceFailed));

int32_t ocelli_error_code(ocelli_error error) {
  return static_cast<int32_t>(ocelli::Status(error).code());
}
