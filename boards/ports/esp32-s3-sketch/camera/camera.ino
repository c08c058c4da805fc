// board.c has the whole camera, in a task of its own.
#include <ocelli_model.h>

extern "C" void start_camera(void);

void setup() { start_camera(); }

void loop() { delay(1000); }
