// How the core reports failure, since it has no exceptions.
#pragma once

#include <cstddef>
#include <cstdint>

namespace ocelli {

// What firmware can branch on. The numbers are those of ocelli_error_code(), and never change.
enum class StatusCode : uint8_t {
  kOk,
  kInvalidArgument,  // the caller's values make no sense
  kNoRoom,           // a buffer is too small, or a fixed limit is reached
  kCorrupt,          // stored bytes are damaged, or are not what they should be
  kUnsupported,      // they are whole, but for another release, processor, camera or build
  kWrongState,       // a call came too early or too late
  kSelfTestFailed,   // this build computes wrong results
  kDeviceFailed,     // the board could not do what was asked
};

// Success, or a code with a constant string that names the cause. The code is stored in the byte
// before the string, so that the string alone, which is C's ocelli_error, gives both.
class [[nodiscard]] Status {
 public:
  template <size_t Size>
  struct Failure {
    StatusCode code;
    char cause[Size];
  };

  constexpr Status() = default;
  // `cause` is null, or that of a Failure. Use OCELLI_ERROR to make one.
  constexpr explicit Status(const char* cause) : cause_(cause) {}

  constexpr bool ok() const { return cause_ == nullptr; }
  constexpr const char* message() const { return ok() ? "ok" : cause_; }
  StatusCode code() const {
    const uintptr_t failure = reinterpret_cast<uintptr_t>(cause_) - offsetof(Failure<1>, cause);
    return ok() ? StatusCode::kOk : *reinterpret_cast<const StatusCode*>(failure);
  }

 private:
  const char* cause_ = nullptr;
};

}  // namespace ocelli

// A failed Status. `code` is a name in StatusCode, and `text` a string literal.
#define OCELLI_ERROR(code, text)                                                                  \
  ([] {                                                                                           \
    static constexpr ::ocelli::Status::Failure<sizeof(text)> kFailure{::ocelli::StatusCode::code, \
                                                                      text};                      \
    return ::ocelli::Status(kFailure.cause);                                                      \
  }())

// Leaves the calling function with `expression`'s status if that is an error.
#define OCELLI_TRY(expression)                           \
  do {                                                   \
    const ::ocelli::Status ocelli_status = (expression); \
    if (!ocelli_status.ok()) return ocelli_status;       \
  } while (false)
