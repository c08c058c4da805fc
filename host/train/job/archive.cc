#include "host/train/job/archive.h"

#include <cstring>

#include "core/base/hash.h"
#include "host/base/error.h"
#include "host/base/file.h"

namespace ocelli::train {
namespace {

constexpr uint32_t kSignature = 0x5254434F;  // "OCTR"
constexpr uint32_t kVersion = 1;

}  // namespace

Archive::Archive() {
  uint32_t signature = kSignature, version = kVersion;
  (*this)(signature, version);
}

Archive::Archive(const std::filesystem::path& path)
    : source_(path.string()), bytes_(read_file(path, size_t{1} << 32)) {
  uint32_t signature = 0, version = 0;
  (*this)(signature, version);
  if (signature != kSignature) throw Error("{}: not a file of the trainer's", source_);
  if (version != kVersion) {
    throw Error("{}: format version {}, but this release reads {}", source_, version, kVersion);
  }
  uint64_t stored = 0;
  expect(sizeof stored);
  std::memcpy(&stored, &bytes_[bytes_.size() - sizeof stored], sizeof stored);
  bytes_.resize(bytes_.size() - sizeof stored);
  if (stored != checksum()) throw Error("{}: damaged; copy it again, or use --restart", source_);
}

// FNV-1a, taken a word at a time and with the high bits folded back in.
uint64_t Archive::checksum() const {
  Fnv1a<uint64_t> hash;
  hash.value ^= bytes_.size();
  for (size_t i = 0; i < bytes_.size(); i += sizeof hash.value) {
    uint64_t word = 0;
    std::memcpy(&word, &bytes_[i], std::min(sizeof word, bytes_.size() - i));
    hash.add(word);
    hash.value ^= hash.value >> 32;
  }
  return hash.value;
}

void Archive::save(const std::filesystem::path& path) {
  uint64_t sum = checksum();
  field(sum);
  write_file(path, bytes_);
  bytes_.resize(bytes_.size() - sizeof sum);
}

void Archive::transfer(void* data, size_t size) {
  if (size == 0) return;
  if (source_.empty()) {
    const auto* begin = static_cast<const uint8_t*>(data);
    bytes_.insert(bytes_.end(), begin, begin + size);
    return;
  }
  expect(size);
  std::memcpy(data, &bytes_[position_], size);
  position_ += size;
}

void Archive::expect(size_t size) const {
  if (!source_.empty() && size > bytes_.size() - position_) {
    throw Error("{}: cut short; copy it again, or use --restart", source_);
  }
}

}  // namespace ocelli::train
