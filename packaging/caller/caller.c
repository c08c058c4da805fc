/* Reads a plan from standard input, and looks for objects in a black frame. */
#include <ocelli.h>
#include <stdio.h>

static uint32_t plan_words[1 << 20], arena[1 << 20];
static uint8_t pixels[120 * 160];
static ocelli_detector detector;

int main(void) {
  const size_t size = fread(plan_words, 1, sizeof plan_words, stdin);
  const ocelli_memory memory = {arena, sizeof arena, NULL, 0};
  const ocelli_image image = {pixels, 160, 120, OCELLI_GREY, 0, 0};
  ocelli_detection found[16];
  ocelli_plan plan;
  ocelli_error error = ocelli_plan_load(&plan, plan_words, size);
  if (!error) error = ocelli_detector_init(&detector, &plan, &memory);
  if (!error) error = ocelli_detect(&detector, &image, NULL, found, 16);
  if (error) {
    fprintf(stderr, "%s\n", error);
    return 1;
  }
  printf("%zu objects\n", ocelli_detector_count(&detector));
  return 0;
}
