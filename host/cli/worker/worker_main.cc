// `ocelli-train FOLDER`: the only program that loads Torch. `ocelli train` runs it.
#include <fmt/core.h>

#include <exception>

#include "host/train/torch/fit.h"

int main(int argc, char** argv) {
  if (argc != 2 || argv[1][0] == '-') {
    fmt::print(stderr,
               "Trains the job that `ocelli train --prepare` left in FOLDER.\n"
               "Usage: ocelli-train FOLDER\n");
    return 2;
  }
  try {
    ocelli::train::fit({argv[1]});
  } catch (const std::exception& error) {
    fmt::print(stderr, "ocelli-train: {}\n", error.what());
    return 1;
  }
}
