/* Runs the self-test and then, if the model is a detector, looks at one frame. */
#include <stdio.h>

#include "ocelli_model.h"

static uint32_t arena[OCELLI_MODEL_ARENA_BYTES / 4 + 1];
static uint32_t fast[OCELLI_MODEL_FAST_BYTES / 4 + 1]; /* belongs in DTCM */
static const ocelli_memory memory = {arena, sizeof arena, fast, sizeof fast};

#if OCELLI_MODEL_BUILT_IN
#define PLAN ocelli_model_plan
#else
/* Stands in for a partition of flash, or a file that has been read into RAM. */
__asm__(
    ".pushsection .plan, \"a\"\n .balign 16\n"
    "stored_plan: .incbin \"" OCELLI_PLAN_FILE
    "\"\n"
    ".popsection");
extern const uint32_t stored_plan[] __asm__("stored_plan");
#define PLAN stored_plan
#endif

static ocelli_error look_at_a_frame(void) {
  static uint8_t black[64 * 64 * 3];
  static ocelli_detector detector;
  static ocelli_detection found[100];
  const ocelli_image image = {black, 64, 64, OCELLI_MODEL_PIXEL_FORMAT, 0, 0};

  ocelli_plan plan;
  ocelli_error error = ocelli_plan_load(&plan, PLAN, OCELLI_MODEL_PLAN_BYTES);
  if (!error) error = ocelli_detector_init(&detector, &plan, &memory);
  if (!error) error = ocelli_detect(&detector, &image, NULL, found, 100);
  for (size_t i = 0; !error && i < ocelli_detector_count(&detector); ++i) {
    puts(ocelli_detector_label(&detector, found[i].label));
  }
  return error;
}

int main(void) {
  ocelli_error error = ocelli_self_test(PLAN, OCELLI_MODEL_PLAN_BYTES, &memory, NULL);
  if (!error && OCELLI_MODEL_IS_DETECTOR) error = look_at_a_frame();
  puts(error ? error : "The self-test passed.");
  return error != NULL;
}
