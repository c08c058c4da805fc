// Random numbers that are the same for a seed with every standard library.
#pragma once

#include <random>

namespace ocelli::simulator {

class RandomSource {
 public:
  RandomSource(uint32_t seed, uint32_t stream) : engine_(uint64_t{seed} << 32 | stream) {}

  uint64_t bits() { return engine_(); }
  // In [0, limit).
  double below(double limit) { return static_cast<double>(engine_() >> 11) * 0x1p-53 * limit; }
  bool happens(double share) { return share > 0 && below(1) < share; }

 private:
  std::mt19937_64 engine_;
};

}  // namespace ocelli::simulator
