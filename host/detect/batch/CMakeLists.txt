ocelli_library(TEST_RUN firmware)
