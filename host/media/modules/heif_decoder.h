// HEIC and AVIF, on libheif, in a module that loads on first use.
#pragma once

#include <cstdint>
#include <span>

#include "host/base/resources.h"
#include "host/media/image_header.h"

namespace ocelli {

// Both are of the file's main picture, turned upright, and throw Error if it cannot be read.
struct HeifDecoder {
  ImageHeader (*header)(std::span<const uint8_t> bytes);
  Image (*decode)(std::span<const uint8_t> bytes);
};

inline const HeifDecoder& heif_decoder() {
  static const void* table = load_module("heif_decoder.so", "ocelli_heif_decoder");
  return *static_cast<const HeifDecoder*>(table);
}

}  // namespace ocelli
