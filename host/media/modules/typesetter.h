// Text in any script as pixels, on Pango and the system's fonts, in a module that loads on first
// use.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace ocelli {

struct Lettering {
  int width = 0, height = 0;
  int baseline = 0;          // rows from the top
  std::vector<uint8_t> ink;  // each pixel's coverage, row after row
};

// `ocelli_typeset` in typesetter.so: one line of UTF-8, with capitals `height` pixels tall.
using Typeset = Lettering(const std::string& text, int height);

}  // namespace ocelli
