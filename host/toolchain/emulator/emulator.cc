#include "host/toolchain/emulator/emulator.h"

#include <cxxabi.h>

#include <algorithm>
#include <fstream>
#include <memory>

#include "host/base/error.h"
#include "host/base/file.h"
#include "host/base/process.h"
#include "host/base/resources.h"

namespace ocelli {
namespace {

std::string demangle(const std::string& symbol) {
  const std::unique_ptr<char, void (*)(void*)> name(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
  return name ? name.get() : symbol;
}

// boards/qemu/plugin/plugin.cc describes the file.
void read_counts(const std::filesystem::path& path, bool has_cycles, FirmwareRun& run) {
  std::ifstream file(path);
  const auto read_cost = [&] {
    Cost cost;
    file >> cost.instructions >> cost.cycles;
    return Cost{cost.instructions, has_cycles ? cost.cycles : 0};
  };
  for (std::string word; file >> word;) {
    if (word == "region") {
      int depth = 0;
      file >> depth;
      run.regions.push_back({depth, read_cost()});
    } else {
      const Cost cost = read_cost();
      file >> word;
      run.functions.push_back({demangle(word), cost});
    }
  }
  std::ranges::stable_sort(run.functions,
                           [](const auto& a, const auto& b) { return b.cost < a.cost; });
}

void throw_if_failed(ProcessResult result, Target target, int cpu_seconds) {
  using enum ProcessResult::End;
  result.text.erase(result.text.find_last_not_of('\n') + 1);
  if (result.end == kNotFound) {
    throw Error(
        "{} runs in QEMU, and qemu-system-arm is not on PATH; install the package "
        "qemu-system-arm",
        target_name(target));
  }
  if (result.end == kOutOfTime) {
    throw Error("the {} firmware had not finished after {} s, and was stopped", target_name(target),
                cpu_seconds);
  }
  if (result.end == kFailed)
    throw Error("the {} firmware failed: {}", target_name(target), result.text);
}

}  // namespace

FirmwareRun run_firmware(std::string_view program, Target target, std::span<const uint8_t> input,
                         const EmulatorOptions& options) {
  // QEMU works in this folder, so that no path has to survive its option syntax.
  const TemporaryFolder folder;
  write_file(folder / "firmware.elf", firmware_image(program, target, input));
  std::vector<std::string> command{"qemu-system-arm", "-M",      machine_of(target).name,
                                   "-semihosting",    "-kernel", "firmware.elf"};
  for (const char* device : {"-display", "-monitor", "-serial"})
    command.insert(command.end(), {device, "none"});
  if (options.count) {
    std::filesystem::create_symlink(module_path("ocelli_cycles.so"), folder / "plugin.so");
    command.insert(command.end(),
                   {"-plugin", has_cycle_model(target) ? "./plugin.so" : "./plugin.so,cycles=off"});
  }
  throw_if_failed(run_process(command, folder.path(), options.cpu_seconds), target,
                  options.cpu_seconds);

  FirmwareRun run;
  if (std::filesystem::exists(folder / "output.bin")) run.output = read_file(folder / "output.bin");
  if (options.count) read_counts(folder / "counts.txt", has_cycle_model(target), run);
  return run;
}

}  // namespace ocelli
