// The part of emulator.h that reads and patches ELF files laid out by boards/qemu/link.ld.
#include <elf.h>

#include <cstring>

#include "host/base/error.h"
#include "host/base/file.h"
#include "host/base/resources.h"
#include "host/toolchain/emulator/emulator.h"

namespace ocelli {
namespace {

constexpr int kCodeSegment = 0;
constexpr int kInputSegment = 2;

class ElfFile {
 public:
  ElfFile(std::string_view program, Target target)
      : path_(resource_path(fmt::format("firmware/{}/{}.elf", target_name(target), program))) {
    if (!std::filesystem::exists(path_)) {
      throw Error(
          "{}: this firmware has not been built; install gcc-arm-none-eabi and clang, "
          "then build Ocelli again",
          path_.string());
    }
    bytes = read_file(path_);
  }

  Elf32_Ehdr& header() { return at<Elf32_Ehdr>(0); }
  Elf32_Phdr& segment(int i) { return at<Elf32_Phdr>(header().e_phoff + i * sizeof(Elf32_Phdr)); }
  Elf32_Shdr& section(int i) { return at<Elf32_Shdr>(header().e_shoff + i * sizeof(Elf32_Shdr)); }

  std::vector<uint8_t> bytes;

 private:
  template <typename T>
  T& at(size_t offset) {
    if (offset + sizeof(T) > bytes.size())
      throw Error("{}: truncated; build it again", path_.string());
    return *reinterpret_cast<T*>(&bytes[offset]);
  }

  std::filesystem::path path_;
};

}  // namespace

std::vector<uint8_t> firmware_image(std::string_view program, Target target,
                                    std::span<const uint8_t> input) {
  if (input.size() > kEmulatorMemoryBytes) {
    throw Error("{} bytes do not fit the emulated machine's 16 MiB", input.size());
  }
  ElfFile elf(program, target);
  const uint32_t header[4] = {static_cast<uint32_t>(input.size())};
  const uint32_t offset = (elf.bytes.size() + 15) / 16 * 16;
  const uint32_t size = sizeof header + input.size();
  elf.bytes.resize(offset + sizeof header);
  std::memcpy(&elf.bytes[offset], header, sizeof header);
  elf.bytes.insert(elf.bytes.end(), input.begin(), input.end());

  Elf32_Phdr& segment = elf.segment(kInputSegment);
  segment.p_offset = offset;
  segment.p_filesz = segment.p_memsz = size;
  segment.p_align = 16;
  for (int i = 0; i < elf.header().e_shnum; ++i) {
    Elf32_Shdr& section = elf.section(i);
    if (section.sh_addr != segment.p_vaddr) continue;
    section.sh_offset = offset;
    section.sh_size = size;
    section.sh_flags = SHF_ALLOC;  // read-only, so that `size` counts it as flash
  }
  return std::move(elf.bytes);
}

size_t firmware_code_bytes(std::string_view program, Target target) {
  return ElfFile(program, target).segment(kCodeSegment).p_filesz;
}

}  // namespace ocelli
