#include "host/toolchain/compiler/session.h"

#include <cstring>

#include "host/base/error.h"
#include "host/toolchain/compiler/bytes.h"

namespace ocelli {
namespace {

template <typename Line>
Span<uint8_t> make_room(std::vector<Line>& memory, size_t bytes) {
  memory.resize(divide_up(static_cast<int64_t>(bytes), sizeof(Line)));
  return {reinterpret_cast<uint8_t*>(memory.data()), bytes};
}

}  // namespace

Session::Session(const CompiledModel& model) : plan_bytes_(std::make_shared<Memory>()) {
  const Span<uint8_t> bytes = make_room(*plan_bytes_, model.plan.size());
  std::ranges::copy(model.plan, bytes.begin());
  throw_if_failed(nn::Plan::load(bytes, plan_));
  give_memory();
}

Session::Session(const Session& other) : plan_bytes_(other.plan_bytes_), plan_(other.plan_) {
  give_memory();
}

void Session::give_memory() {
  throw_if_failed(executor_.init(plan_, make_room(arena_, plan_.arena_bytes()),
                                 make_room(fast_, plan_.fast_bytes())));
}

std::vector<uint8_t> Session::infer(std::span<const uint8_t> joined_inputs) {
  size_t needed = 0;
  for (int i = 0; i < plan_.input_count(); ++i) needed += plan_.input(i).bytes();
  if (joined_inputs.size() != needed) {
    throw Error("the model takes {} bytes of input, not {}", needed, joined_inputs.size());
  }
  const uint8_t* next = joined_inputs.data();
  for (int i = 0; i < plan_.input_count(); next += plan_.input(i++).bytes()) {
    std::copy_n(next, executor_.input(i).size(), executor_.input(i).begin());
  }

  struct Rows {
    const uint8_t* first;
    size_t bytes;
  } rows{joined_inputs.data(), plan_.input(0).row_bytes()};
  const auto fill = [](void* context, int row, void* destination) {
    const auto [first, bytes] = *static_cast<Rows*>(context);
    std::memcpy(destination, first + row * bytes, bytes);
  };
  executor_.run(plan_.streams_input() ? nn::RowSource{fill, &rows} : nn::RowSource{});

  std::vector<uint8_t> joined;
  for (int i = 0; i < plan_.output_count(); ++i) {
    joined.insert(joined.end(), executor_.output(i).begin(), executor_.output(i).end());
  }
  return joined;
}

}  // namespace ocelli
