#include "host/toolchain/emulator/xtensa/interpreter.h"

#include <cstring>
#include <map>
#include <optional>

#include "boards/qemu/machine.h"
#include "host/base/error.h"
#include "host/toolchain/emulator/xtensa/processor.h"

namespace ocelli::xtensa {
namespace {

using qemu::Call;

// Turns the limit on time into one on instructions, which is the same on every computer.
constexpr int64_t kInstructionsPerSecond = 50'000'000;

class Interpreter {
 public:
  Interpreter(ElfFile& firmware, const EmulatorOptions& options)
      : firmware_(firmware), options_(options), processor_(memory_, firmware.header().e_entry) {
    for (int i = 0; i < firmware.header().e_phnum; ++i) {
      const Elf32_Phdr& segment = firmware.segment(i);
      std::ranges::copy(firmware.contents(segment),
                        memory_.untimed(segment.p_vaddr, segment.p_filesz));
    }
    const Elf32_Phdr& input = firmware.segment(ElfFile::kInputSegment);
    memory_.input = {input.p_vaddr, input.p_filesz};
    const auto range = [&](Extent extent) {
      return AddressRange{firmware.input_address() + static_cast<uint32_t>(extent.offset),
                          static_cast<uint32_t>(extent.bytes)};
    };
    memory_.plan = range(options.plan);
    if (options.memory.plan_line_cycles > 0)
      memory_.input_line_cycles = options.memory.plan_line_cycles;
    if (options.memory.arena_line_cycles > 0) memory_.psram = range(options.arena);
    code_.resize(firmware.segment(ElfFile::kCodeSegment).p_filesz);
  }

  FirmwareRun run() {
    const int64_t most = options_.cpu_seconds * kInstructionsPerSecond;
    try {
      while (!succeeded_ && instructions_ < most) step();
    } catch (const Error& fault) {
      throw Error("{}pc {:#010x}: the processor faulted on {}", console_, processor_.pc,
                  fault.what());
    }
    if (!succeeded_) throw Error("it had not finished after {} instructions", most);
    if (!*succeeded_) throw Error("{}", console_.substr(0, console_.find_last_not_of('\n') + 1));
    if (options_.count) list_functions();
    return std::move(run_);
  }

 private:
  struct Decoded {
    Instruction instruction;  // decoded when it first runs
    Cost cost;                // inside regions
  };

  Cost total() const {
    return {instructions_, processor_.cycles(), memory_.miss_cycles, memory_.plan_bytes};
  }

  static Cost between(Cost from, Cost to) {
    return {to.instructions - from.instructions, to.cycles - from.cycles,
            to.miss_cycles - from.miss_cycles, to.plan_bytes - from.plan_bytes};
  }

  void step() {
    if (processor_.pc >= code_.size()) throw Error("a jump out of the code");
    Decoded& decoded = code_[processor_.pc];
    if (decoded.instruction.bytes == 0) decoded.instruction = decode(word_at(processor_.pc));
    const Cost before = total();
    processor_.execute(decoded.instruction);
    ++instructions_;
    if (!open_regions_.empty()) decoded.cost += between(before, total());
    if (decoded.instruction.opcode != Opcode::kSimcall) return;
    uint32_t& result = processor_.address_register(2);
    result = serve(static_cast<Call>(result), processor_.address_register(3));
  }

  uint32_t word_at(uint32_t address) { return load<uint32_t>(memory_.untimed(address, 4)); }

  // There is one file, the output, and every handle means it.
  uint32_t serve(Call call, uint32_t argument) {
    switch (call) {
      case Call::kOpen:
        break;
      case Call::kWrite: {
        const uint32_t bytes = word_at(argument + 8);
        const uint8_t* const first = memory_.untimed(word_at(argument + 4), bytes);
        run_.output.insert(run_.output.end(), first, first + bytes);
        break;
      }
      case Call::kWriteText:
        while (const char c = *memory_.untimed(argument++, 1)) console_ += c;
        break;
      case Call::kExit:
        succeeded_ = argument == qemu::kApplicationExit;
        break;
      case Call::kBeginRegion:
        if (options_.count) open_regions_.push_back(total());
        break;
      case Call::kEndRegion:
        if (open_regions_.empty()) break;
        run_.regions.push_back(
            {static_cast<int>(open_regions_.size()) - 1, between(open_regions_.back(), total())});
        open_regions_.pop_back();
        break;
      case Call::kEmptyCaches:
        memory_.empty_caches();
        break;
      case Call::kPlaceInPsram:
        memory_.psram = {word_at(argument), word_at(argument + 4)};
        break;
      default:
        throw Error("a request that only QEMU serves");
    }
    return 0;
  }

  void list_functions() {
    const std::map<uint32_t, std::string> symbols = firmware_.functions();
    for (auto symbol = symbols.begin(); symbol != symbols.end(); ++symbol) {
      const size_t end = std::next(symbol) == symbols.end() ? SIZE_MAX : std::next(symbol)->first;
      Cost cost;
      for (size_t at = symbol->first; at < std::min(end, code_.size()); ++at) {
        cost += code_[at].cost;
      }
      if (cost.instructions > 0) run_.functions.push_back({symbol->second, cost});
    }
  }

  ElfFile& firmware_;
  EmulatorOptions options_;
  Memory memory_;
  Processor processor_;
  std::vector<Decoded> code_;  // by address
  int64_t instructions_ = 0;
  std::vector<Cost> open_regions_;  // the totals at their starts
  std::string console_;
  std::optional<bool> succeeded_;
  FirmwareRun run_;
};

}  // namespace

FirmwareRun interpret(ElfFile& firmware, const EmulatorOptions& options) {
  return Interpreter(firmware, options).run();
}

}  // namespace ocelli::xtensa
