// A program of boards/CMakeLists.txt, as the ELF file that boards/qemu/link.ld lays out.
#pragma once

#include <elf.h>

#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <vector>

namespace ocelli {

class ElfFile {
 public:
  static constexpr int kCodeSegment = 0, kInputSegment = 2;

  explicit ElfFile(const std::filesystem::path& path);

  Elf32_Ehdr& header() { return at<Elf32_Ehdr>(0); }
  Elf32_Phdr& segment(int i) { return at<Elf32_Phdr>(header().e_phoff + i * sizeof(Elf32_Phdr)); }
  std::span<const uint8_t> contents(const Elf32_Phdr& segment) {
    return part(segment.p_offset, segment.p_filesz);
  }

  // The symbols of functions, by their addresses.
  std::map<uint32_t, std::string> functions();

  // What the program's run() will be given.
  void set_input(std::span<const uint8_t> input);
  uint32_t input_address() { return segment(kInputSegment).p_vaddr + 16; }  // after its size

  std::vector<uint8_t> bytes;

 private:
  std::span<uint8_t> part(size_t offset, size_t size);
  template <typename T>
  T& at(size_t offset) {
    return *reinterpret_cast<T*>(part(offset, sizeof(T)).data());
  }
  Elf32_Shdr& section(int i) { return at<Elf32_Shdr>(header().e_shoff + i * sizeof(Elf32_Shdr)); }

  std::filesystem::path path_;
};

}  // namespace ocelli
