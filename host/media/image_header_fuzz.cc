#include <cstdint>
#include <cstdlib>
#include <sstream>

#include "host/media/image_header.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  std::istringstream file(std::string(data, data + size));
  const auto header = ocelli::read_image_header(file);
  if (header && (header->width <= 0 || header->height <= 0)) std::abort();
  return 0;
}
