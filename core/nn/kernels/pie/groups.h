// Takes a layer's output channels eight at a time, for convolutions of both kinds.
#pragma once

#include "core/nn/kernels/kernel_set.h"
#include "core/nn/kernels/pie/loops.h"

namespace ocelli::nn::pie {

inline bool is_aligned(const void* pointer, int32_t step) {
  return (reinterpret_cast<uintptr_t>(pointer) | step) % kLanes == 0;
}

class Groups {
 public:
  // Whether the job's weights are whole, and its scratch has this much to spare for inputs.
  static bool accepts(const FilterJob& job, int32_t taps, int64_t input_bytes);

  // `loop` is an index of ocelli_pie_loops.
  Groups(const FilterJob& job, int32_t taps, int32_t loop);

  // The rest of the scratch, which is aligned to a vector.
  int8_t* spare() const { return spare_; }
  int32_t spare_bytes() const { return spare_bytes_; }

  // Widens the next group. After the last it returns false, and then starts over.
  bool next();
  int32_t first_channel() const { return first_channel_; }

  // Makes the group's channels of some rows of evenly spaced pixels. `output` is the first pixel's
  // channel 0, and the steps are those of the input.
  struct Pixels {
    const int8_t* input;
    int8_t* output;
    int32_t width;
    int32_t rows = 1;
  };
  void make(const Pixels& pixels);

  // For a depthwise layer, in bytes of its slab.
  void set_steps(const Slab& slab, int32_t x_stride, int32_t width);

 private:
  void make_by_detour(const int8_t* input, int8_t* output, int32_t pixels);

  Pass pass_{};
  const void* const* loops_;
  const uint8_t *records_, *record_;
  const portable::Channel *all_slow_, *slow_end_;
  const portable::Channel *slow_, *next_slow_;  // of this group, and after it
  int8_t *detour_, *spare_;
  int32_t spare_bytes_;
  int32_t channels_, first_channel_ = -kLanes;
  int32_t pixel_bytes_, zero_point_;
  int32_t pixel_step_, row_step_ = 0;
  Finish usual_finish_;
};

bool accepts_matmul(const FilterJob& job);
void matmul(const FilterJob& job);
bool accepts_depthwise(const FilterJob& job);
void depthwise(const FilterJob& job);

}  // namespace ocelli::nn::pie
