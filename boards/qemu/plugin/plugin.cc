// A QEMU plugin that counts instructions and modelled Cortex-M4 cycles between the markers of
// machine.h. It writes `counts.txt` in QEMU's working folder:
//
//   region DEPTH COST      as each region ends
//   function COST NAME     at exit, for what ran inside regions
//
// A cost is instructions, cycles, the cycles among them that go to misses, and the bytes of the
// plan that the cache has fetched.
//
// With the argument `cycles=off` it does not watch memory, which is quicker, and only the
// instructions mean anything. With `cache=BYTES:LINE:WAYS`, accesses inside regions to
// `plan=ADDRESS:BYTES:CYCLES` and `arena=ADDRESS:BYTES:CYCLES` go through one data cache, which
// starts empty and takes that many cycles to move a line.
#include <cinttypes>
#include <cstdio>
#include <cstring>
#include <deque>
#include <map>
#include <string_view>
#include <vector>

#include "boards/qemu/plugin/cache.h"
#include "boards/qemu/plugin/timing.h"

// Version 1 of the plugin interface (QEMU 6 to 8), for which Debian ships no header.
extern "C" {
struct QemuBlock;
struct QemuInstruction;
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id, void (*translated)(uint64_t, QemuBlock*));
void qemu_plugin_register_atexit_cb(uint64_t id, void (*exits)(uint64_t, void*), void* data);
void qemu_plugin_register_vcpu_insn_exec_cb(QemuInstruction*, void (*runs)(unsigned, void*),
                                            int flags, void* data);
void qemu_plugin_register_vcpu_mem_cb(QemuInstruction*,
                                      void (*accesses)(unsigned, uint32_t, uint64_t, void*),
                                      int flags, int directions, void* data);
bool qemu_plugin_mem_is_store(uint32_t access);
size_t qemu_plugin_tb_n_insns(const QemuBlock*);
QemuInstruction* qemu_plugin_tb_get_insn(const QemuBlock*, size_t index);
const void* qemu_plugin_insn_data(const QemuInstruction*);
uint64_t qemu_plugin_insn_vaddr(const QemuInstruction*);
const char* qemu_plugin_insn_symbol(const QemuInstruction*);
}

namespace ocelli::qemu {
namespace {

constexpr uint32_t kBeginMarker = 0xF3AF80F1;  // dbg #1
constexpr uint32_t kEndMarker = 0xF3AF80F2;    // dbg #2
constexpr int kReadsAndWrites = 3;

struct Cost {
  int64_t instructions = 0, cycles = 0, miss_cycles = 0, plan_bytes = 0;

  void add(const Cost& other, int times = 1) {
    instructions += times * other.instructions, cycles += times * other.cycles;
    miss_cycles += times * other.miss_cycles, plan_bytes += times * other.plan_bytes;
  }
  void print(FILE* file) const {
    std::fprintf(file, " %" PRId64 " %" PRId64 " %" PRId64 " %" PRId64, instructions, cycles,
                 miss_cycles, plan_bytes);
  }
};

struct CachedRange {
  unsigned address = 0, bytes = 0;
  int line_cycles = 0;

  bool holds(uint64_t at) const { return at - address < bytes; }
};

// Instructions that always run together, priced once when QEMU translates them. A marker is a
// stretch of its own, and free.
struct Stretch {
  uint64_t begin = 0, end = 0;
  Timing first{}, last{};
  Cost cost{};
  Cost* function = nullptr;
};

struct Counter {
  Cost total;
  const Stretch* latest = nullptr;
  std::vector<Cost> open_regions;  // the total when each began
  std::deque<Stretch> stretches;
  std::map<std::string_view, Cost> functions;
  bool watches_memory = true;
  CacheSimulation cache;
  int line_bytes = 0;  // 0 without a cache
  CachedRange plan, arena;
  FILE* report = nullptr;

  void add(const Stretch& to, Cost cost) { total.add(cost), to.function->add(cost); }
};

// Never destroyed, since QEMU calls back during exit.
Counter& counter = *new Counter;

void on_stretch(unsigned, void* data) {
  const Stretch& stretch = *static_cast<const Stretch*>(data);
  if (!counter.open_regions.empty()) {
    const Stretch& before = *counter.latest;
    Cost cost = stretch.cost;
    if (before.end == stretch.begin) {
      cost.cycles -= overlap_cycles(before.last, stretch.first);
    } else {
      counter.add(before, {0, kRefillCycles});
    }
    counter.add(stretch, cost);
  }
  counter.latest = &stretch;
}

void on_begin(unsigned cpu, void* data) {
  on_stretch(cpu, data);
  counter.open_regions.push_back(counter.total);
}

void on_end(unsigned cpu, void* data) {
  on_stretch(cpu, data);
  if (counter.open_regions.empty()) return;
  Cost cost = counter.total;
  cost.add(counter.open_regions.back(), -1);
  counter.open_regions.pop_back();
  std::fprintf(counter.report, "region %zu", counter.open_regions.size());
  cost.print(counter.report);
  std::fputc('\n', counter.report);
}

// Only the arena is ever written, so that is where lines are written back.
void on_cached_access(unsigned, uint32_t access, uint64_t address, void*) {
  const bool in_plan = counter.plan.holds(address);
  if (!(in_plan || counter.arena.holds(address)) || counter.open_regions.empty()) return;
  const auto [missed, wrote_back] = counter.cache.access(address, qemu_plugin_mem_is_store(access));
  if (!missed) return;
  const int cycles = (in_plan ? counter.plan : counter.arena).line_cycles +
                     (wrote_back ? counter.arena.line_cycles : 0);
  counter.add(*counter.latest, {0, cycles, cycles, in_plan ? counter.line_bytes : 0});
}

template <int kBytes>
void on_access(unsigned, uint32_t, uint64_t address, void*) {
  const int extra = unaligned_cycles(kBytes, address);
  if (extra != 0 && !counter.open_regions.empty()) counter.add(*counter.latest, {0, extra});
}

uint32_t encoding(const QemuInstruction* instruction) {
  const auto* bytes = static_cast<const uint8_t*>(qemu_plugin_insn_data(instruction));
  const uint32_t first = bytes[0] | bytes[1] << 8;
  return is_wide(first) ? first << 16 | bytes[2] | bytes[3] << 8 : first;
}

Stretch& start_stretch(QemuInstruction* instruction, uint32_t bits) {
  const uint64_t address = qemu_plugin_insn_vaddr(instruction);
  const char* name = qemu_plugin_insn_symbol(instruction);
  Stretch& stretch =
      counter.stretches.emplace_back(Stretch{.begin = address,
                                             .end = address,
                                             .first = timing_of(bits),
                                             .function = &counter.functions[name ? name : "?"]});
  const auto callback = bits == kBeginMarker ? on_begin : bits == kEndMarker ? on_end : on_stretch;
  qemu_plugin_register_vcpu_insn_exec_cb(instruction, callback, 0, &stretch);
  return stretch;
}

void on_translation(uint64_t, QemuBlock* block) {
  Stretch* stretch = nullptr;
  for (size_t i = 0; i < qemu_plugin_tb_n_insns(block); ++i) {
    QemuInstruction* instruction = qemu_plugin_tb_get_insn(block, i);
    const uint32_t bits = encoding(instruction);
    if (bits == kBeginMarker || bits == kEndMarker) {
      start_stretch(instruction, bits).end += 4;
      stretch = nullptr;
      continue;
    }
    if (!stretch) stretch = &start_stretch(instruction, bits);
    const Timing timing = timing_of(bits);
    stretch->cost.instructions += 1;
    stretch->cost.cycles += timing.cycles - overlap_cycles(stretch->last, timing);
    stretch->end += bits > 0xFFFF ? 4 : 2;
    stretch->last = timing;
    if (counter.line_bytes > 0) {
      qemu_plugin_register_vcpu_mem_cb(instruction, on_cached_access, 0, kReadsAndWrites, nullptr);
    }
    if (counter.watches_memory && timing.access_bytes > 1) {
      qemu_plugin_register_vcpu_mem_cb(instruction,
                                       timing.access_bytes == 2 ? on_access<2> : on_access<4>, 0,
                                       kReadsAndWrites, nullptr);
    }
  }
}

void on_exit(uint64_t, void*) {
  for (const auto& [name, cost] : counter.functions) {
    if (cost.instructions == 0) continue;
    std::fputs("function", counter.report);
    cost.print(counter.report);
    std::fprintf(counter.report, " %s\n", name.data());
  }
  std::fflush(counter.report);
}

// False if it is none of the known arguments.
bool take_argument(const char* text) {
  const auto take_range = [&](const char* format, CachedRange& range) {
    return std::sscanf(text, format, &range.address, &range.bytes, &range.line_cycles) == 3;
  };
  int bytes = 0, ways = 0;
  if (std::sscanf(text, "cache=%d:%d:%d", &bytes, &counter.line_bytes, &ways) == 3) {
    counter.cache = {bytes, counter.line_bytes, ways};
  } else if (std::strcmp(text, "cycles=off") == 0) {
    counter.watches_memory = false;
  } else {
    return take_range("plan=%u:%u:%d", counter.plan) || take_range("arena=%u:%u:%d", counter.arena);
  }
  return true;
}

}  // namespace

extern "C" {

[[gnu::visibility("default")]] int qemu_plugin_version = 1;

[[gnu::visibility("default")]] int qemu_plugin_install(uint64_t id, const void*, int count,
                                                       char** arguments) {
  if (!std::all_of(arguments, arguments + count, take_argument)) return 1;
  counter.report = std::fopen("counts.txt", "w");
  if (!counter.report) return 1;
  qemu_plugin_register_vcpu_tb_trans_cb(id, on_translation);
  qemu_plugin_register_atexit_cb(id, on_exit, nullptr);
  return 0;
}
}

}  // namespace ocelli::qemu
