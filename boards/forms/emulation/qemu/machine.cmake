# Gives the example what it needs to start in QEMU, and runs it there as a test.
set(here ${CMAKE_CURRENT_LIST_DIR})
include(${here}/boards/qemu/memory.cmake)

add_library(machine OBJECT ${here}/start.cc ${here}/boards/qemu/machine.cc)
target_include_directories(machine PRIVATE ${here} src)
target_compile_options(machine PRIVATE ${OCELLI_FLAGS})

target_compile_definitions(ocelli PRIVATE OCELLI_PLAN_SECTION=".plan")
target_link_libraries(example PRIVATE machine)
target_link_options(example PRIVATE -nostartfiles ${memory_${OCELLI_QEMU_MACHINE}}
  -T${here}/boards/qemu/link.ld -Wl,--gc-sections,-z,noexecstack)

add_test(NAME self_test COMMAND qemu-system-arm -M ${OCELLI_QEMU_MACHINE} -semihosting
  -display none -monitor none -serial none -kernel $<TARGET_FILE:example>)
