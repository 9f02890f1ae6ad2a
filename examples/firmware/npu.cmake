# Compiles models as a part of a CMake build. Copy this file into your project, and include() it.
#
#   npu_add_model(<target> <name> <model> [FLAGS <flag>...] [DEPENDS <file>...])
#     Adds <name>.c and <name>.h to the target. They are written again when the model, a flag, the compiler or one of
#     the DEPENDS files changes; list your .ini and calibration files there.
#
#   npu_add_shared_arena(<target> <name> <model name>...)
#     Adds <name>.h, which sizes one arena for those models.

cmake_minimum_required(VERSION 3.20)
find_program(NPU_COMPILE npu-compile REQUIRED)

function(npu_add_model target name model)
  cmake_parse_arguments(PARSE_ARGV 3 given "" "" "FLAGS;DEPENDS")
  if(given_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "npu_add_model: put FLAGS or DEPENDS before ${given_UNPARSED_ARGUMENTS}")
  endif()
  cmake_path(ABSOLUTE_PATH model)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/npu/${target}")
  add_custom_command(
    OUTPUT "${folder}/${name}.c" "${folder}/${name}.h"
    COMMAND "${NPU_COMPILE}" "${model}" -o "${folder}/${name}.c" ${given_FLAGS}
    DEPENDS "${model}" "${NPU_COMPILE}" ${given_DEPENDS}
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    COMMENT "Compiling the model ${name}"
    VERBATIM)
  target_sources(${target} PRIVATE "${folder}/${name}.c" "${folder}/${name}.h")
  target_include_directories(${target} PRIVATE "${folder}")
endfunction()

function(npu_add_shared_arena target name)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/npu/${target}")
  list(TRANSFORM ARGN REPLACE "(.+)" "${folder}/\\1.h" OUTPUT_VARIABLE headers)
  add_custom_command(
    OUTPUT "${folder}/${name}.h"
    COMMAND "${NPU_COMPILE}" --shared-arena ${headers} -o "${folder}/${name}.h"
    DEPENDS ${headers}
    COMMENT "Sizing the arena ${name}"
    VERBATIM)
  target_sources(${target} PRIVATE "${folder}/${name}.h")
endfunction()
