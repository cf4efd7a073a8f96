cmake_minimum_required(VERSION 3.20)
project(shaders NONE)

# Written for glslc: only this name differs.
find_program(GLSL_COMPILER glsl-compile REQUIRED)

foreach(shader sprite.vert sprite.frag)
    set(source "${CMAKE_CURRENT_SOURCE_DIR}/shaders/${shader}")
    set(output "${CMAKE_CURRENT_BINARY_DIR}/${shader}.spv")
    add_custom_command(
        OUTPUT "${output}"
        COMMAND "${GLSL_COMPILER}" -O --target-env=vulkan1.1 -MD -MF "${output}.d" -o "${output}" "${source}"
        MAIN_DEPENDENCY "${source}"
        DEPFILE "${output}.d"
        VERBATIM)
    list(APPEND outputs "${output}")
endforeach()

add_custom_target(shaders ALL DEPENDS ${outputs})
