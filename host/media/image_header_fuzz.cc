#include <cstdint>
#include <cstdlib>

#include "host/media/image_header.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const auto header = ocelli::read_image_header({data, size});
  if (header && (header->width <= 0 || header->height <= 0)) std::abort();
  ocelli::unturned_tiff({data, size});
  return 0;
}
