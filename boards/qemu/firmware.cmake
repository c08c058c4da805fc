# Cross-compiles core/ and the firmware programs as steps of the main build, so that they share its
# jobs and are never stale. `firmware` makes them all, as share/ocelli/firmware/TARGET/NAME.elf.

find_program(ARM_GCC arm-none-eabi-g++)
find_program(ARM_AR arm-none-eabi-ar)
find_program(ARM_CLANG NAMES clang++-16 clang++)
if(NOT OCELLI_FIRMWARE OR NOT ARM_GCC OR NOT ARM_CLANG)
  message(STATUS "No firmware will be built: that needs OCELLI_FIRMWARE, arm-none-eabi-g++ and clang++")
  macro(ocelli_firmware)
  endmacro()
  macro(ocelli_firmware_done)
    add_custom_target(firmware)
    add_custom_target(clang_tidy_firmware)
  endmacro()
  return()
endif()

set(arm_targets cortex-m4 cortex-m7 cortex-m55 portable)
set(cpu_cortex-m4 -mcpu=cortex-m4 -mfpu=fpv4-sp-d16)
set(cpu_cortex-m7 -mcpu=cortex-m7 -mfpu=fpv5-sp-d16)
set(cpu_cortex-m55 -mcpu=cortex-m55)
set(cpu_portable ${cpu_cortex-m4} -DOCELLI_PORTABLE)
include(${CMAKE_CURRENT_LIST_DIR}/memory.cmake)
set(ram_cortex-m4 ${memory_mps2-an386})
set(ram_cortex-m7 ${memory_mps2-an500})
set(ram_cortex-m55 ${memory_mps3-an547})
set(ram_portable ${ram_cortex-m4})

set(arm_abi -mthumb -mfloat-abi=hard)
set(arm_flags ${arm_abi} -std=c++17 -O2 -Wall -Wextra -Wshadow -Werror -Wdouble-promotion
  -ffp-contract=off -fno-math-errno -fno-exceptions -fno-rtti -fno-threadsafe-statics
  -ffunction-sections -fdata-sections -I${PROJECT_SOURCE_DIR} -I${PROJECT_SOURCE_DIR}/core)

# Clang compiles for Helium, since GCC 12 makes neither low-overhead loops nor tail predication.
# It borrows GCC's C and C++ headers, and its size of enums.
execute_process(COMMAND ${ARM_GCC} ${cpu_cortex-m55} ${arm_abi} -E -v -xc++ /dev/null
  OUTPUT_QUIET ERROR_VARIABLE search_list)
string(REGEX MATCHALL "\n /[^ \n]*arm-none-eabi/include[^ \n]*" headers "${search_list}")
list(TRANSFORM headers REPLACE "\n " "-isystem")
set(clang_flags --target=arm-none-eabi -fshort-enums -fomit-frame-pointer -nostdinc++ ${headers})

# Appends to the list `objects`. Sources that only firmware compiles get a clang-tidy step here.
function(ocelli_arm_compile target source)
  set(flags ${cpu_${target}} ${arm_flags})
  set(command ${ARM_GCC} -Wno-psabi ${flags})
  if(target STREQUAL "cortex-m55")
    set(command ${ARM_CLANG} ${clang_flags} ${flags})
    file(STRINGS ${source} conditional REGEX "^#if.*__ARM_FEATURE")
    if(conditional OR source MATCHES "/boards/qemu/")
      list(APPEND command TIDY ${clang_flags} ${flags})
    endif()
  endif()
  ocelli_cross_compile(${target} ${source} ${command})
  set(objects ${objects} PARENT_SCOPE)
endfunction()

get_target_property(core_sources ocelli_core SOURCES)
foreach(target IN LISTS arm_targets)
  set(objects)
  foreach(source IN LISTS core_sources)
    ocelli_arm_compile(${target} ${source})
  endforeach()
  add_custom_command(OUTPUT ${target}/libocelli.a
    COMMAND ${CMAKE_COMMAND} -E rm -f ${target}/libocelli.a
    COMMAND ${ARM_AR} qcs ${target}/libocelli.a ${objects}
    DEPENDS ${objects}
    VERBATIM)
  set(objects)
  ocelli_arm_compile(${target} ${CMAKE_CURRENT_LIST_DIR}/machine.cc)
  set(machine_${target} ${objects})
endforeach()

function(ocelli_firmware name source)
  set(targets ${ARGN})
  if(NOT targets)
    set(targets ${arm_targets})
  endif()
  cmake_path(ABSOLUTE_PATH source NORMALIZE)
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/link.ld)
  foreach(target IN LISTS targets)
    set(objects ${machine_${target}})
    ocelli_arm_compile(${target} ${source})
    set(elf ${firmware_folder}/${target}/${name}.elf)
    add_custom_command(OUTPUT ${elf}
      COMMAND ${ARM_GCC} ${cpu_${target}} ${arm_abi} -nostartfiles ${ram_${target}} -T ${script}
              -Wl,--gc-sections,-z,noexecstack ${objects} ${target}/libocelli.a -o ${elf}
      DEPENDS ${objects} ${target}/libocelli.a ${script}
      COMMENT "Linking ${name}.elf for ${target}"
      VERBATIM)
    set_property(DIRECTORY APPEND PROPERTY images ${elf})
  endforeach()
endfunction()

function(ocelli_firmware_done)
  get_property(images DIRECTORY PROPERTY images)
  add_custom_target(firmware ALL DEPENDS ${images})
  add_dependencies(firmware ocelli_cycles)
  ocelli_tidy_target(clang_tidy_firmware)
  add_dependencies(clang_tidy_firmware firmware)
endfunction()
