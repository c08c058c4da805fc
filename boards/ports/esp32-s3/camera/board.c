/* An ESP32-S3 with PSRAM and a camera: Wi-Fi, an LED and records in flash. It builds in ESP-IDF and
 * as part of an Arduino sketch. */
#include <string.h>

#include "app.h"
#include "driver/gpio.h"
#include "esp_camera.h"
#include "esp_event.h"
#include "esp_heap_caps.h"
#include "esp_mac.h"
#include "esp_netif.h"
#include "esp_partition.h"
#include "esp_random.h"
#include "esp_timer.h"
#include "esp_wifi.h"
#include "freertos/FreeRTOS.h"
#include "freertos/task.h"
#include "nvs_flash.h"
#include "ocelli_model.h"
#include "secrets.h"
#include "settings.h"
#include "udp.h"
#include "wiring.h"

enum { STACK_BYTES = 16 * 1024, RAM_FOR_WIFI = 48 * 1024 };

static const char* const record_keys[] = {"boots", "calibration"};
static nvs_handle_t records;

static uint64_t microseconds(void* context) { return esp_timer_get_time(); }

/* The driver fills the other buffer while the node reads this one. */
static bool capture(void* context, ocelli_image* image) {
  static camera_fb_t* frame;
  if (frame) esp_camera_fb_return(frame);
  frame = esp_camera_available_frames() ? esp_camera_fb_get() : NULL;
  if (!frame) return false;
  *image = (ocelli_image){frame->buf, frame->width,   frame->height, OCELLI_RGB565_BIG_ENDIAN,
                          0,          CAMERA_ROTATION};
  return true;
}

static size_t load(void* context, int32_t record, uint8_t* bytes, size_t capacity) {
  return nvs_get_blob(records, record_keys[record], bytes, &capacity) == ESP_OK ? capacity : 0;
}

static bool store(void* context, int32_t record, const uint8_t* bytes, size_t size) {
  return nvs_set_blob(records, record_keys[record], bytes, size) == ESP_OK &&
         nvs_commit(records) == ESP_OK;
}

/* Truly random while the radio is on, and only then does it matter. */
static bool entropy(void* context, uint8_t* bytes, size_t size) {
  esp_fill_random(bytes, size);
  return true;
}

static void set_led(void* context, bool on) { gpio_set_level(LED_PIN, on == LED_ON_LEVEL); }

static void* allocate_psram(size_t bytes) {
  return heap_caps_aligned_alloc(16, bytes, MALLOC_CAP_SPIRAM);
}

/* Internal RAM is several times faster than PSRAM, but Wi-Fi needs some of it for each packet. */
static void* allocate(size_t bytes) {
  const uint32_t internal = MALLOC_CAP_INTERNAL | MALLOC_CAP_8BIT;
  const bool room = heap_caps_get_free_size(internal) > bytes + RAM_FOR_WIFI;
  void* const memory = room ? heap_caps_aligned_alloc(16, bytes, internal) : NULL;
  return memory ? memory : allocate_psram(bytes);
}

static void idle(void) { vTaskDelay(pdMS_TO_TICKS(10)); }

/* The watchdog resets a core whose idle task never runs. */
static void let_others_run(void) { vTaskDelay(1); }

static void join_network(void* context, esp_event_base_t base, int32_t event, void* data) {
  if (event == WIFI_EVENT_STA_START || event == WIFI_EVENT_STA_DISCONNECTED) esp_wifi_connect();
}

static ocelli_error open_link(ocelli_board* board, const ocelli_node_config* config) {
  if (!*OCELLI_WIFI_NAME) return NULL;
  wifi_init_config_t driver = WIFI_INIT_CONFIG_DEFAULT();
  driver.nvs_enable = false;
  wifi_config_t network = {.sta = {.ssid = OCELLI_WIFI_NAME, .password = OCELLI_WIFI_PASSWORD}};
  nvs_flash_init(); /* only for the radio's calibration, which it can do without */
  /* A sleeping radio misses the broadcasts by which cameras find each other. */
  if (esp_netif_init() != ESP_OK || esp_event_loop_create_default() != ESP_OK ||
      !esp_netif_create_default_wifi_sta() || esp_wifi_init(&driver) != ESP_OK ||
      esp_event_handler_register(WIFI_EVENT, ESP_EVENT_ANY_ID, join_network, NULL) != ESP_OK ||
      esp_wifi_set_mode(WIFI_MODE_STA) != ESP_OK ||
      esp_wifi_set_config(WIFI_IF_STA, &network) != ESP_OK || esp_wifi_start() != ESP_OK ||
      esp_wifi_set_ps(WIFI_PS_NONE) != ESP_OK) {
    return "cannot turn Wi-Fi on";
  }
  board->transmit = udp_link_transmit;
  board->receive = udp_link_receive;
  return udp_link_open(config);
}

static ocelli_error open_camera(void) {
  const camera_config_t config = {CAMERA_PINS,
                                  .xclk_freq_hz = 16000000,
                                  .pixel_format = PIXFORMAT_RGB565,
                                  .frame_size = CAMERA_FRAME_SIZE,
                                  .fb_count = 2,
                                  .fb_location = CAMERA_FB_IN_PSRAM,
                                  .grab_mode = CAMERA_GRAB_LATEST};
  if (esp_camera_init(&config) == ESP_OK) return NULL;
  return "cannot start the camera; check the pins in wiring.h, and that PSRAM is on";
}

static void find_plan(app_port* port) {
#if OCELLI_MODEL_BUILT_IN
  port->plan = ocelli_model_plan;
  port->plan_bytes = sizeof ocelli_model_plan;
  port->predicted_ms = OCELLI_MODEL_MILLISECONDS;
#else
  const esp_partition_t* const partition =
      esp_partition_find_first(ESP_PARTITION_TYPE_DATA, ESP_PARTITION_SUBTYPE_ANY, "model");
  esp_partition_mmap_handle_t mapping;
  if (partition && esp_partition_mmap(partition, 0, partition->size, ESP_PARTITION_MMAP_DATA,
                                      &port->plan, &mapping) == ESP_OK) {
    port->plan_bytes = partition->size;
  }
#endif
}

static void run_camera(void* parameter) {
  app_port port = {.board = {.microseconds = microseconds, .capture = capture, .entropy = entropy},
                   .allocate = allocate,
                   .allocate_external = allocate_psram,
                   .idle = idle,
                   .yield = let_others_run};
  esp_efuse_mac_get_default((uint8_t*)&port.chip_id);
  find_plan(&port);
  if (nvs_flash_init_partition("records") == ESP_OK &&
      nvs_open_from_partition("records", "ocelli", NVS_READWRITE, &records) == ESP_OK) {
    port.board.load = load;
    port.board.store = store;
  }
  if (LED_PIN >= 0 && gpio_reset_pin(LED_PIN) == ESP_OK &&
      gpio_set_direction(LED_PIN, GPIO_MODE_OUTPUT) == ESP_OK) {
    port.board.set_led = set_led;
  }

  ocelli_node_config config = {0};
  configure(&config);
  const app_init init = app_init_for(&config);
  app* camera = NULL;
  ocelli_error error = open_link(&port.board, &config);
  if (!error) error = open_camera();
  if (!error) error = app_start_with(init, &camera, &port, &config, OCELLI_FLEET_KEY);
  if (error) app_halt(&port, error);
  for (;;) app_step(camera);
}

/* Wi-Fi and the camera's driver have core 0. */
void start_camera(void) {
  xTaskCreatePinnedToCore(run_camera, "camera", STACK_BYTES, NULL, 1, NULL, 1);
}

#ifndef ARDUINO
void app_main(void) { start_camera(); }
#endif
