#include "host/toolchain/emulator/elf_file.h"

#include <cstring>

#include "host/base/error.h"
#include "host/base/file.h"
#include "host/toolchain/emulator/emulator.h"

namespace ocelli {

ElfFile::ElfFile(const std::filesystem::path& path) : bytes(read_file(path)), path_(path) {}

std::span<uint8_t> ElfFile::part(size_t offset, size_t size) {
  if (offset + size > bytes.size()) throw Error("{}: truncated; build it again", path_.string());
  return std::span(bytes).subspan(offset, size);
}

std::map<uint32_t, std::string> ElfFile::functions() {
  std::map<uint32_t, std::string> found;
  for (int i = 0; i < header().e_shnum; ++i) {
    const Elf32_Shdr& table = section(i);
    if (table.sh_type != SHT_SYMTAB) continue;
    for (size_t offset = 0; offset < table.sh_size; offset += sizeof(Elf32_Sym)) {
      const auto& symbol = at<Elf32_Sym>(table.sh_offset + offset);
      if (ELF32_ST_TYPE(symbol.st_info) != STT_FUNC) continue;
      found[symbol.st_value] = &at<char>(section(table.sh_link).sh_offset + symbol.st_name);
    }
  }
  return found;
}

void ElfFile::set_input(std::span<const uint8_t> input) {
  if (input.size() > kEmulatorMemoryBytes) {
    throw Error("{} bytes do not fit the emulated machine's 16 MiB", input.size());
  }
  const uint32_t prefix[4] = {static_cast<uint32_t>(input.size())};
  const uint32_t offset = (bytes.size() + 15) / 16 * 16;
  const uint32_t size = sizeof prefix + input.size();
  bytes.resize(offset + sizeof prefix);
  std::memcpy(&bytes[offset], prefix, sizeof prefix);
  bytes.insert(bytes.end(), input.begin(), input.end());

  Elf32_Phdr& home = segment(kInputSegment);
  home.p_offset = offset;
  home.p_filesz = home.p_memsz = size;
  home.p_align = 16;
  for (int i = 0; i < header().e_shnum; ++i) {
    Elf32_Shdr& entry = section(i);
    if (entry.sh_addr != home.p_vaddr) continue;
    entry.sh_offset = offset;
    entry.sh_size = size;
    entry.sh_flags = SHF_ALLOC;  // read-only, so that `size` counts it as flash
  }
}

}  // namespace ocelli
