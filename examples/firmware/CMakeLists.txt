cmake_minimum_required(VERSION 3.20)
project(firmware C)
include(npu.cmake)

set(BOARD corstone-300 CACHE STRING "One of npu-compile --list-boards")
set(SMALL_MODEL "${CMAKE_CURRENT_BINARY_DIR}/small.tflite" CACHE FILEPATH "A model that runs wholly on the NPU")
set(LARGE_MODEL "${CMAKE_CURRENT_BINARY_DIR}/large.tflite" CACHE FILEPATH "Another")

add_executable(firmware main.c)
npu_add_model(firmware small "${SMALL_MODEL}" FLAGS --board ${BOARD} --self-test --verify)
npu_add_model(firmware large "${LARGE_MODEL}" FLAGS --board ${BOARD} --self-test --verify)
npu_add_shared_arena(firmware shared small large)

# The rest stands in for what a real project has: its trained models, and the board's driver.
cmake_path(GET NPU_COMPILE PARENT_PATH tools)
find_program(NPU_RUN npu-run HINTS "${tools}" REQUIRED)
find_program(NPU_PYTHON NAMES python python3 NAMES_PER_DIR HINTS "${tools}" REQUIRED)
set(make_model "${CMAKE_CURRENT_SOURCE_DIR}/../make_model.py")
set(build "${CMAKE_CURRENT_BINARY_DIR}")
add_custom_command(OUTPUT small.tflite COMMAND "${NPU_PYTHON}" "${make_model}" small.tflite VERBATIM)
add_custom_command(OUTPUT large.tflite COMMAND "${NPU_PYTHON}" "${make_model}" large.tflite --size 64 VERBATIM)
add_custom_command(
  OUTPUT host/ethosu_host_driver.c host/ethosu_driver.h
  COMMAND "${CMAKE_COMMAND}" -E rm -rf host
  COMMAND "${NPU_RUN}" --write-host-driver host
  DEPENDS "${NPU_RUN}"
  VERBATIM)
find_package(Threads REQUIRED)
target_sources(firmware PRIVATE "${build}/host/ethosu_host_driver.c")
target_include_directories(firmware PRIVATE "${build}/host")
target_link_libraries(firmware PRIVATE Threads::Threads)

enable_testing()
add_test(NAME self_test COMMAND firmware)
set_tests_properties(self_test PROPERTIES ENVIRONMENT "NPU_RUN=${NPU_RUN}")
