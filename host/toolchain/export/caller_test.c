/* What firmware_test.sh builds against an export, to see it refuse what it was built without. */
#include <stdio.h>
#include <string.h>

#include "ocelli_model.h"

/* A plan that runs kernels which the export lacks. */
__asm__(
    ".pushsection .plan, \"a\"\n .balign 4\n"
    "other_plan: .incbin \"" OCELLI_PLAN_FILE
    ".other\"\n"
    ".popsection");
extern const uint32_t other_plan[] __asm__("other_plan");

static uint32_t arena[OCELLI_MODEL_ARENA_BYTES / 4 + 1], fast[OCELLI_MODEL_FAST_BYTES / 4 + 1];
static const ocelli_memory memory = {arena, sizeof arena, fast, sizeof fast};

static bool says(ocelli_error error, const char* words) {
  puts(error ? error : "no error");
  return words ? error && strstr(error, words) : !error;
}

int main(void) {
  static ocelli_detector detector;
  static ocelli_detection found[4];
  const ocelli_image grey = {arena, 8, 8, OCELLI_GREY, 0, 0};
  ocelli_plan plan;
  return !(
      says(ocelli_self_test(ocelli_model_plan, OCELLI_MODEL_PLAN_BYTES, &memory, NULL), NULL) &&
      says(ocelli_plan_load(&plan, other_plan, 1 << 21), "--all-kernels") &&
      says(ocelli_plan_load(&plan, ocelli_model_plan, OCELLI_MODEL_PLAN_BYTES), NULL) &&
      says(ocelli_detector_init(&detector, &plan, &memory), NULL) &&
      says(ocelli_detect(&detector, &grey, NULL, found, 4), "--pixels"));
}
