#include "host/toolchain/model/sample_input.h"

#include <cstring>
#include <random>

namespace ocelli {

std::vector<uint8_t> sample_input(const Graph& graph) {
  std::mt19937 engine;
  std::vector<uint8_t> joined(joined_bytes(graph, graph.inputs));
  uint8_t* next = joined.data();
  for (const int index : graph.inputs) {
    const Tensor& tensor = graph.tensors[index];
    for (int64_t i = tensor.elements(); i > 0; --i, next += nn::element_bytes(tensor.type)) {
      *next = engine();
      const float real = static_cast<int8_t>(*next) / 128.F;
      if (tensor.type == ElementType::kFloat32) std::memcpy(next, &real, sizeof real);
    }
  }
  return joined;
}

}  // namespace ocelli
