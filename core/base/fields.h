// Little-endian fields in and out of a buffer, with no way to pass its end.
//
// Writer and Reader have the same coding functions, so a layout is written once, as a template that
// takes either.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "core/base/arithmetic.h"
#include "core/base/span.h"

namespace ocelli::wire {

using Bytes = Span<const uint8_t>;

// Codes a number, or an array of them, in the bytes of its own type.
template <typename Coder, typename T>
void code_field(Coder& coder, T& value) {
  if constexpr (std::is_array_v<T>) {
    for (auto& element : value) code_field(coder, element);
  } else if constexpr (std::is_floating_point_v<T>) {
    coder.real(value);
  } else {
    coder.whole(value, sizeof value);
  }
}

inline Bytes as_bytes(Span<const char> text) {
  return {reinterpret_cast<const uint8_t*>(text.data()), text.size()};
}

// Keeps only the part of what it is given that falls in its buffer, after `skip` bytes. So a long
// message can be sent in parts with no memory for the whole, by encoding it once for each.
class Writer {
 public:
  explicit Writer(Span<uint8_t> buffer, size_t skip = 0) : buffer_(buffer), skip_(skip) {}

  void put(uint64_t value, int bytes) {
    for (int i = 0; i < bytes; ++i, ++size_, value >>= 8) {
      if (size_ - skip_ < buffer_.size()) buffer_[size_ - skip_] = static_cast<uint8_t>(value);
    }
  }
  void put_float(float value) {
    uint32_t bits = 0;
    std::memcpy(&bits, &value, sizeof bits);
    put(bits, 4);
  }
  void put_bytes(Bytes bytes) {
    for (const uint8_t byte : bytes) put(byte, 1);
  }

  template <typename... Fields>
  void operator()(const Fields&... fields) {
    (code_field(*this, fields), ...);
  }
  template <typename T>
  void whole(const T& value, int bytes) {
    put(static_cast<uint64_t>(value), bytes);
  }
  void real(float value) { put_float(value); }
  // One byte, from 0 to `last`.
  template <typename T>
  void choice(const T& value, T /*last*/) {
    whole(value, 1);
  }
  // A number from 0 to `full`, in equal steps.
  void share(const float& value, float full, int bytes) {
    const int32_t steps = (1 << 8 * bytes) - 1;
    put(quantise(value / full * steps, 0, steps), bytes);
  }
  template <typename T, typename Each>
  void list(const Span<const T>& items, size_t most, T* /*room*/, const Each& each) {
    const size_t count = std::min(items.size(), most);
    put(count, 2);
    for (const T& item : items.first(count)) each(item);
  }
  // Text that ends in a zero byte.
  void text(Span<const char> value) {
    put(value.size(), 2);
    put_bytes(as_bytes(value));
  }
  void name(const char* value) { text({value, std::strlen(value) + 1}); }

  // Of all that was put, kept or not.
  size_t size() const { return size_; }
  Bytes kept() const {
    const size_t past_skip = size_ > skip_ ? size_ - skip_ : 0;
    return buffer_.first(past_skip < buffer_.size() ? past_skip : buffer_.size());
  }

 private:
  Span<uint8_t> buffer_;
  size_t skip_, size_ = 0;
};

// Past the end, or after a value out of range, it gives zeros and empty spans and is not ok().
class Reader {
 public:
  explicit Reader(Bytes bytes) : rest_(bytes) {}

  Bytes take_bytes(size_t count) {
    if (count > rest_.size()) ok_ = false;
    if (!ok_) return {};
    const Bytes taken = rest_.first(count);
    rest_ = rest_.subspan(count);
    return taken;
  }
  uint64_t take(int bytes) {
    const Bytes taken = take_bytes(bytes);
    uint64_t value = 0;
    for (size_t i = taken.size(); i-- > 0;) value = value << 8 | taken[i];
    return value;
  }
  float take_float() {
    const auto bits = static_cast<uint32_t>(take(4));
    float value = 0;
    std::memcpy(&value, &bits, sizeof value);
    return value;
  }
  // An array of records that are made of bytes.
  template <typename Record>
  Span<const Record> take_records(size_t count) {
    static_assert(alignof(Record) == 1);
    const Bytes taken = take_bytes(count * sizeof(Record));
    return {reinterpret_cast<const Record*>(taken.data()), taken.size() / sizeof(Record)};
  }

  template <typename... Fields>
  void operator()(Fields&... fields) {
    (code_field(*this, fields), ...);
  }
  template <typename T>
  void whole(T& value, int bytes) {
    value = static_cast<T>(take(bytes));
  }
  template <typename T>
  void choice(T& value, T last) {
    const uint64_t number = take(1);
    ok_ &= number <= static_cast<uint64_t>(last);
    value = ok_ ? static_cast<T>(number) : T{};
  }
  void real(float& value) {
    value = take_float();
    ok_ &= magnitude(value) < 1e18F;  // so that its square is finite
  }
  void share(float& value, float full, int bytes) {
    value = static_cast<uint32_t>(take(bytes)) * full / ((1 << 8 * bytes) - 1);
  }
  template <typename T, typename Each>
  void list(Span<const T>& items, size_t most, T* room, const Each& each) {
    const size_t count = take(2);
    ok_ &= count <= most;
    const Span<T> filled(room, ok_ ? count : 0);
    for (T& item : filled) each(item);
    items = filled;
  }
  void text(Span<const char>& value) {
    value = take_records<char>(take(2));
    ok_ &= !value.empty() && value[value.size() - 1] == 0;
  }
  void name(const char*& value) {
    Span<const char> whole_name;
    text(whole_name);
    value = ok_ ? whole_name.data() : "";
  }

  Bytes rest() const { return rest_; }
  bool ok() const { return ok_; }
  bool finished() const { return ok_ && rest_.empty(); }

 private:
  Bytes rest_;
  bool ok_ = true;
};

}  // namespace ocelli::wire
