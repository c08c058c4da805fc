/* Which board this is. For another, add its pins. */
#ifndef CAMERA_WIRING_H_
#define CAMERA_WIRING_H_

#define BOARD_XIAO_SENSE 1

#if BOARD_XIAO_SENSE
#define CAMERA_PINS                                                                        \
  .pin_pwdn = -1, .pin_reset = -1, .pin_xclk = 10, .pin_sccb_sda = 40, .pin_sccb_scl = 39, \
  .pin_d7 = 48, .pin_d6 = 11, .pin_d5 = 12, .pin_d4 = 14, .pin_d3 = 16, .pin_d2 = 18,      \
  .pin_d1 = 17, .pin_d0 = 15, .pin_vsync = 38, .pin_href = 47, .pin_pclk = 13
#define LED_PIN 21
#define LED_ON_LEVEL 0
#else /* Espressif's ESP32-S3-EYE, and the WROOM camera boards that copy its pins */
#define CAMERA_PINS                                                                               \
  .pin_pwdn = -1, .pin_reset = -1, .pin_xclk = 15, .pin_sccb_sda = 4, .pin_sccb_scl = 5,          \
  .pin_d7 = 16, .pin_d6 = 17, .pin_d5 = 18, .pin_d4 = 12, .pin_d3 = 10, .pin_d2 = 8, .pin_d1 = 9, \
  .pin_d0 = 11, .pin_vsync = 6, .pin_href = 7, .pin_pclk = 13
#define LED_PIN -1 /* none */
#define LED_ON_LEVEL 1
#endif

/* Small objects want FRAMESIZE_VGA. */
#define CAMERA_FRAME_SIZE FRAMESIZE_QVGA

#endif /* CAMERA_WIRING_H_ */
