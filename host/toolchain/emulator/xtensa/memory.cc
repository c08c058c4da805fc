#include "host/toolchain/emulator/xtensa/memory.h"

#include <algorithm>

#include "host/base/error.h"

namespace ocelli::xtensa {

bool CacheTags::look_up(uint32_t line) {
  latest_ = line;
  auto& set = sets_[line & (sets_.size() - 1)];
  const auto found = std::find(set.begin(), set.end() - 1, line);
  const bool absent = *found != line;
  std::copy_backward(set.begin(), found, found + 1);
  set[0] = line;
  return absent;
}

void CacheTags::clear() {
  latest_ = UINT32_MAX;
  for (auto& set : sets_) set.fill(UINT32_MAX);
}

// calloc() leaves the pages that a program never touches to the operating system.
Memory::Memory()
    : bytes_(static_cast<uint8_t*>(std::calloc(kLargeRam + kBlockBytes, 1)), std::free) {
  if (!bytes_) throw std::bad_alloc();
}

void Memory::empty_caches() {
  data_cache_.clear();
  instruction_cache_.clear();
}

void Memory::refuse(const char* what, uint32_t address) {
  throw Error("{} {:#010x}", what, address);
}

}  // namespace ocelli::xtensa
