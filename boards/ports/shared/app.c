#include "app.h"

#include <stdio.h>
#include <string.h>

enum { CANDIDATES = 512, LONGEST_RUN_US = 50000 };

struct app {
  ocelli_node node;
  ocelli_detector detector;
  ocelli_detection candidates[CANDIDATES];
  app_port port;
  ocelli_node_config config;
  uint64_t rested_us;
};

static bool parse_key(const char* digits, uint8_t* key) {
  static const char hexadecimal[] = "0123456789abcdef0123456789ABCDEF";
  if (strlen(digits) != (size_t)2 * OCELLI_KEY_BYTES) return false;
  for (int i = 0; i < 2 * OCELLI_KEY_BYTES; ++i) {
    const char* const digit = strchr(hexadecimal, digits[i]);
    if (!digit) return false;
    key[i / 2] = (uint8_t)(key[i / 2] << 4 | (digit - hexadecimal) % 16);
  }
  return true;
}

/* Chips of one batch differ in a few bits, anywhere in their ids. */
static uint32_t id_of_chip(uint64_t chip_id, bool paper_format) {
  return 1 + (uint32_t)(chip_id % (paper_format ? 251U : 4294967291U));
}

/* Less its line end. A serial console wants CR LF. */
static int length_of(const char* line) { return (int)strcspn(line, "\n"); }

static void print_report(void* context, const ocelli_node_report* report) {
  const app* const camera = (const app*)context;
  printf("%.*s", length_of(report->line), report->line);
  const char* name = NULL;
  for (int32_t label = 0; (name = ocelli_detector_label(&camera->detector, label)); ++label) {
    unsigned own = 0, fused = 0;
    for (size_t i = 0; i < report->own_count; ++i) own += report->own[i].label == label;
    for (size_t i = 0; i < report->object_count; ++i) {
      fused += report->objects[i].detection.label == label;
    }
    if (own + fused > 0) printf(" | %s own=%u fused=%u", name, own, fused);
  }
  for (size_t i = 0; i < camera->config.zone_count; ++i) {
    const ocelli_counts counts = report->zones[i];
    name = camera->config.zones[i].name;
    printf(" | %s in=%lu out=%lu inside=%lu", name ? name : "zone", (unsigned long)counts.in,
           (unsigned long)counts.out, (unsigned long)counts.inside);
  }
  printf("\r\n");
  fflush(stdout);
}

static void print_notice(void* context, const char* line, bool is_problem) {
  (void)context;
  printf("%s%.*s\r\n", is_problem ? "Problem: " : "", length_of(line), line);
  fflush(stdout);
}

static ocelli_error start_node(app_init init, app* camera, const ocelli_plan* plan,
                               const ocelli_memory* memory) {
  ocelli_error error = ocelli_detector_init(&camera->detector, plan, memory);
  if (!error) error = init(&camera->node, &camera->port.board, &camera->config);
  if (!error) {
    error = ocelli_node_set_detector(&camera->node, &camera->detector, camera->candidates,
                                     CANDIDATES, memory->arena_bytes + memory->fast_bytes);
  }
  return error ? error : ocelli_node_start(&camera->node);
}

ocelli_error app_start_with(app_init init, app** camera, const app_port* port,
                            const ocelli_node_config* config, const char* key) {
  uint8_t key_bytes[OCELLI_KEY_BYTES] = {0};
  if (*key && !parse_key(key, key_bytes)) {
    return "the fleet key in secrets.h must be 64 hexadecimal digits; `ocelli key` makes one";
  }
  if (!port->plan) return "storage has no model.plan; the export's README says where it goes";
  ocelli_plan plan;
  ocelli_error error = ocelli_plan_load(&plan, port->plan, port->plan_bytes);
  if (error) return error;

  const size_t arena_bytes = ocelli_plan_describe(&plan).arena_bytes;
  const ocelli_memory memory = {port->allocate(arena_bytes), arena_bytes, port->fast,
                                port->fast_bytes};
  app* const made = (app*)port->allocate(sizeof(app));
  if (!memory.arena || !made) return "there is not enough RAM for this model";
  error = ocelli_self_test(port->plan, port->plan_bytes, &memory, port->yield);
  if (error) return error;

  made->port = *port;
  made->port.board.context = made;
  made->port.board.report = print_report;
  made->port.board.notify = print_notice;
  made->config = *config;
  made->config.key = *key ? key_bytes : NULL; /* which the node copies */
  if (!config->id) made->config.id = id_of_chip(port->chip_id, config->paper_format);
  made->rested_us = 0;
  error = start_node(init, made, &plan, &memory);
  made->config.key = NULL;
  if (error) return error;
  printf("Node %lu passed its self-test%s\r\n", (unsigned long)made->config.id,
         *key || config->paper_format ? "" : ", and works alone until secrets.h has a fleet key");
  *camera = made;
  return NULL;
}

void app_step(app* camera) {
  const app_port* const port = &camera->port;
  const bool busy = ocelli_node_step(&camera->node);
  if (busy && port->board.microseconds(camera) - camera->rested_us < LONGEST_RUN_US) return;
  if (!busy) {
    port->idle();
  } else if (port->yield) {
    port->yield();
  }
  camera->rested_us = port->board.microseconds(camera);
}

void app_halt(const app_port* port, ocelli_error error) {
  for (;;) {
    print_notice(NULL, error, true);
    for (int i = 0; i < 500; ++i) port->idle();
  }
}
