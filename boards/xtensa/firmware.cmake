# Adds the ESP32-S3 to the targets of qemu/firmware.cmake. Debian's compiler is for the ESP8266,
# whose instructions the ESP32-S3 also has, and it borrows the Arm toolchain's headers.

find_program(XTENSA_GCC xtensa-lx106-elf-g++)
if(NOT XTENSA_GCC)
  message(STATUS "No ESP32-S3 firmware will be built: that needs xtensa-lx106-elf-g++")
  return()
endif()

list(APPEND firmware_targets esp32-s3)
set(driver_esp32-s3 ${XTENSA_GCC})
set(compiler_esp32-s3 ${XTENSA_GCC} -DOCELLI_PIE=1 -mtext-section-literals -mno-serialize-volatile
  -fno-tree-loop-distribute-patterns -Wa,--fatal-warnings ${headers}
  -include ${CMAKE_CURRENT_LIST_DIR}/assembler.h)
set(support_esp32-s3 ${CMAKE_CURRENT_LIST_DIR}/runtime.cc)
set(link_esp32-s3 -nostdlib -Wl,--no-relax,--defsym=SMALL_RAM=0x1000000,--defsym=LARGE_RAM=0x2000000)
set(libraries_esp32-s3 -lgcc)
