// `ocelli-features FOLDER`: the Torch side of `ocelli occlusion --features`, which runs it.
#include <fmt/core.h>

#include "host/studies/occlusion/torch/fusion_head.h"
#include "host/toolchain/model/tflite.h"

int main(int argc, char** argv) try {
  using namespace ocelli::train;
  if (argc != 2 || argv[1][0] == '-') {
    fmt::print(stderr, "This program is run by `ocelli occlusion --features`.\n");
    return 2;
  }
  const features::Folder folder{argv[1]};
  const auto request = load<features::Request>(folder.request());
  archive_of(train_and_detect(ocelli::load_model(folder.model()), request)).save(folder.answers());
} catch (const std::exception& error) {
  fmt::print(stderr, "ocelli-features: {}\n", error.what());
  return 1;
}
