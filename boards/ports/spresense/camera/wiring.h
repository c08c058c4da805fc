/* Where the link and the plan are. */
#ifndef CAMERA_WIRING_H_
#define CAMERA_WIRING_H_

/* The console, which the USB socket carries to `ocelli hub --serial`. For a radio or another camera
 * on D0 and D1, use "/dev/ttyS2". */
#define LINK_DEVICE "/dev/ttyS0"
#define LINK_BAUD 115200

/* After `ocelli export --storage`. An SD card is at /mnt/sd0. */
#define PLAN_FILE "/mnt/spif/model.plan"

#endif /* CAMERA_WIRING_H_ */
