// The description as JSON in a model, and as bytes in a plan; and whatever detector those give.
#include "core/vision/pipeline.h"
#include "host/base/error.h"
#include "host/detect/attach.h"

namespace ocelli {
namespace {

constexpr nn::TensorInfo kInput = {ElementType::kInt8, 16, 16, 3, 0.01F, 0};
constexpr nn::TensorInfo kBoxes = {ElementType::kInt8, 2, 2, 4, 0.1F, 0};
constexpr nn::TensorInfo kClasses = {ElementType::kInt8, 2, 2, 6, 0.1F, 0};

void detect_with(const std::vector<uint8_t>& attachment) {
  std::vector<uint8_t> noise(size_t{3} * 24 * 20), row(kInput.row_bytes());
  for (size_t i = 0; i < noise.size(); ++i) noise[i] = i * 89;
  const FeatureMap maps[] = {{kClasses, noise.data()}, {kBoxes, noise.data()}};
  for (const size_t outputs : {1, 2}) {
    Pipeline pipeline;
    Detection memory[40];
    if (!pipeline.init(attachment, kInput, {maps, outputs}).ok()) continue;
    if (!pipeline.start({noise.data(), 24, 20}, {}, memory).ok()) continue;
    while (!pipeline.done()) {
      for (int y = 0; y < kInput.height; ++y) pipeline.input_row(y, row.data());
      pipeline.take({maps, outputs});
    }
  }
}

void fuzz(const std::vector<uint8_t>& bytes) {
  detect_with(bytes);
  Graph model;
  for (const nn::TensorInfo& info : {kInput, kClasses}) {
    model.tensors.push_back(
        {"", info.type, {1, info.height, info.width, info.channels}, {info.scale}, 0, {}});
  }
  model.inputs = {0};
  model.outputs = {1};
  model.metadata["ocelli.detector"].assign(bytes.begin(), bytes.end());
  try {
    detect_with(to_attachment(read_description(model)));
  } catch (const Error&) {
  }
}

}  // namespace
}  // namespace ocelli

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  ocelli::fuzz({data, data + size});
  return 0;
}
