#include "host/testing/golden.h"

#include <algorithm>

#include "host/base/file.h"
#include "host/testing/testing.h"

namespace ocelli::testing {

std::vector<GoldenModel> golden_models() {
  std::vector<GoldenModel> models;
  for (const auto& folder : std::filesystem::directory_iterator(shared_path("golden"))) {
    if (!folder.is_directory()) continue;
    GoldenModel& model = models.emplace_back();
    model.name = folder.path().filename();
    model.path = shared_path("models") / (model.name + ".tflite");
    for (const std::string suffix : {"_0.bin", "_1.bin", "_2.bin"}) {
      model.inputs.push_back(read_file(folder.path() / ("input" + suffix)));
      model.outputs.push_back(read_file(folder.path() / ("output" + suffix)));
    }
  }
  std::ranges::sort(models, {}, &GoldenModel::name);
  return models;
}

}  // namespace ocelli::testing
