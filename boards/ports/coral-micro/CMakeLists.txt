cmake_minimum_required(VERSION 3.18)

set(CORALMICRO ${CMAKE_CURRENT_LIST_DIR}/coralmicro CACHE PATH "A checkout of the coralmicro SDK")
if(NOT EXISTS ${CORALMICRO}/cmake)
  message(FATAL_ERROR "Pass -DCORALMICRO=/path/to/coralmicro; see README.md")
endif()
if(NOT CMAKE_TOOLCHAIN_FILE)
  set(CMAKE_TOOLCHAIN_FILE ${CORALMICRO}/cmake/toolchain-arm-none-eabi-gcc.cmake)
endif()
project(camera)
set(CMAKE_CXX_STANDARD 17)

add_subdirectory(${CORALMICRO} coralmicro)

add_subdirectory(ocelli)
target_compile_options(ocelli PRIVATE ${CM7_C_FLAGS})

# The SDK leaves room in ITCM for the kernels alone, so the rest of the core goes to OCRAM.
file(READ ${CORALMICRO}/libs/nxp/rt1176-sdk/MIMXRT1176xxxxx_cm7_ram.ld script)
set(placement [[
  .ocelli_kernels : { *libocelli.a:*arm_dsp_*(.text .text.* .rodata .rodata.*) } > m_text
  .ocelli : { *libocelli.a:*(.text .text.* .rodata .rodata.*) ocelli_free_ocram = .; } > m_ocram
]])
string(REPLACE ".edgefast_bluetooth_text :" "${placement}.edgefast_bluetooth_text :" script "${script}")
file(WRITE ${PROJECT_BINARY_DIR}/camera.ld "${script}")

# The flashing tool puts DATA into the board's file system.
add_executable_m7(camera camera/board.cc camera/app.c camera/udp.c
  LINKER_SCRIPT ${PROJECT_BINARY_DIR}/camera.ld DATA ocelli/model.plan)
target_include_directories(camera PRIVATE ${CORALMICRO})
target_link_libraries(camera ocelli libs_base-m7_freertos libs_base-m7_wifi)
set_target_properties(camera PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
