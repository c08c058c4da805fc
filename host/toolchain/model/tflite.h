// Models in and out of .tflite files.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <vector>

#include "host/toolchain/model/graph.h"

namespace ocelli {

constexpr size_t kMaxModelBytes = size_t{1} << 28;

// Returns a validated graph, whatever the bytes are, or throws an Error that names the cause.
// Tensors that no operator uses are left out.
Graph read_tflite(std::span<const uint8_t> bytes);

// A file that LiteRT and TFLite Micro open, with the graph's metadata. Validates the graph first.
std::vector<uint8_t> write_tflite(const Graph& graph);

// The file that MODEL means on the command line: a path, or else the name of a built-in model.
std::filesystem::path find_model(const std::filesystem::path& name_or_path);

// Reads that file. Errors start with its path.
Graph load_model(const std::filesystem::path& name_or_path);

}  // namespace ocelli
