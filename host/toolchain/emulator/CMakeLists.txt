ocelli_library(TEST_RUN firmware aarch64_infer)
