/* The C interface of glsl-compile, a GLSL ES compiler.
 *
 * An object is used by one thread at a time, but any number may read a const one. Each has a free function, which
 * accepts NULL. A pointer that an object gives out lives as long as the object. Text is UTF-8.
 *
 * Later releases add functions, option names and constants, and add fields at the end of structs. A program that was
 * built with this header keeps working with them.
 *
 * Generated from capi/src. To refresh it: UPDATE_EXPECT=1 cargo test -p glsl-compile-c */

#ifndef GLSL_COMPILE_H
#define GLSL_COMPILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// A property that OpenGL lacks: the unit of each element of a sampler or image, until the application changes it.
#define GLSLCOMP_INITIAL_UNITS 65536

// Working memory that is reused from one shader to the next. Keep one for each thread.
typedef struct GlslcompCompiler GlslcompCompiler;

// How to compile, and for what.
typedef struct GlslcompOptions GlslcompOptions;

// The stages of a program, which agree on every location, binding and offset.
typedef struct GlslcompProgram GlslcompProgram;

// One stage that has been checked. It does not depend on the compiler, options or text that made it.
typedef struct GlslcompShader GlslcompShader;

// One of the `GLSLCOMP_STAGE_` constants.
typedef uint32_t GlslcompStage;

// One error or warning. Lines and columns count from 1, and the end is just past the text that it is about.
typedef struct {
    bool is_error;
    // A stable name for the kind of problem, such as "half-overflow".
    const char *code;
    // What is wrong, in words that may change between releases.
    const char *text;
    // The way out, or an empty string.
    const char *help;
    const char *file;
    uint32_t line;
    uint32_t column;
    uint32_t end_line;
    uint32_t end_column;
} GlslcompMessage;

// One `#include` directive. It lives until the callback returns.
typedef struct {
    // What stands between the quotes or angle brackets. It comes from the shader: trust it no more than that.
    const char *path;
    // The name of the file that holds the directive.
    const char *from;
    // Whether the form is `<path>`.
    bool angle_brackets;
} GlslcompIncludeRequest;

// A file that an include callback has found. It starts as zeros. What it points to must outlast the callback, and may
// be freed at the next call of the callback or when the compile has returned.
typedef struct {
    // Its name in messages and for `#pragma once`. NULL keeps the path as written.
    const char *name;
    // It need not end in NUL.
    const char *text;
    size_t length;
} GlslcompInclude;

// Fills in `found` and returns true, or returns false if there is no such file.
typedef bool (*GlslcompIncludeCallback)(void *context, const GlslcompIncludeRequest *request, GlslcompInclude *found);

// Where a uniform, a buffer variable, a block or a sampler is. Push constants have set and binding 0.
typedef struct {
    uint32_t set;
    uint32_t binding;
    // Which element of the binding's array of descriptors.
    uint32_t descriptor;
    // The bytes of the whole block; 0 for a sampler or image.
    uint32_t block_size;
    // Bytes from the start of the block.
    uint32_t offset;
    // Bytes between the elements of an array; otherwise 0.
    uint32_t array_stride;
    // Bytes between the columns of a matrix, or its rows if it is row-major; otherwise 0.
    uint32_t matrix_stride;
    // The width in which each number is stored, 16 or 32; 0 for what is not numbers.
    uint32_t bits;
    // 1 for a row-major matrix; otherwise 0.
    uint32_t row_major;
} GlslcompPlace;

#define GLSLCOMP_STAGE_VERTEX 0

#define GLSLCOMP_STAGE_TESS_CONTROL 1

#define GLSLCOMP_STAGE_TESS_EVALUATION 2

#define GLSLCOMP_STAGE_GEOMETRY 3

#define GLSLCOMP_STAGE_FRAGMENT 4

#define GLSLCOMP_STAGE_COMPUTE 5

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

GlslcompCompiler *glslcomp_compiler_new(void);

void glslcomp_compiler_free(GlslcompCompiler *compiler);

// Checks one stage, as `glCompileShader` does. `name` appears in messages, and `source` need not end in NUL.
// A shader with errors is still returned; NULL means a bad argument or a fault in the compiler.
GlslcompShader *glslcomp_compile(GlslcompCompiler *compiler,
                                 const GlslcompOptions *options,
                                 GlslcompStage stage,
                                 const char *name,
                                 const char *source,
                                 size_t length);

// Whether it compiled without errors.
bool glslcomp_shader_is_valid(const GlslcompShader *shader);

// A `file:line:column: severity: text` line for each error and warning. Never NULL.
const char *glslcomp_shader_log(const GlslcompShader *shader);

// One message of its log; NULL past the last.
const GlslcompMessage *glslcomp_shader_message(const GlslcompShader *shader, size_t index);

void glslcomp_shader_free(GlslcompShader *shader);

// Links stages, given in any order, and generates their code. The shaders may be freed afterwards.
// A program with errors is still returned; NULL means a bad argument or a fault in the compiler.
GlslcompProgram *glslcomp_link(GlslcompCompiler *compiler,
                               const GlslcompOptions *options,
                               const GlslcompShader *const *shaders,
                               size_t count);

// Compiles one stage to code with no other stage in mind, as the command line does. The arguments are those of
// `glslcomp_compile`, and the result is like that of `glslcomp_link`.
GlslcompProgram *glslcomp_build(GlslcompCompiler *compiler,
                                const GlslcompOptions *options,
                                GlslcompStage stage,
                                const char *name,
                                const char *source,
                                size_t length);

// Allows `#include`, or with NULL forbids it again. The callback is the only way in which a file is ever read.
void glslcomp_options_set_include_callback(GlslcompOptions *options, GlslcompIncludeCallback callback, void *context);

// The defaults are those of the command line.
GlslcompOptions *glslcomp_options_new(void);

void glslcomp_options_free(GlslcompOptions *options);

// Sets one option. Returns false, and changes nothing, for an unknown name or value.
//
// As on the command line: dialect, lower-precision, lower, polyfill, extensions, mediump-float, mediump-int.
// language: "spirv", "glsl", "glsl-es", "hlsl", "msl" or "wgsl".
// "true" or "false": permissive, separable, optimize, safe-builtins, strip, debug-info, use-storage-input-output-16,
// scalarize, pack-pairs, set-per-kind, invert-y, depth-zero-to-one, no-warnings, all-warnings, warnings-as-errors,
// robust, runtime-orientation, default-point-size, optimize-varyings, fragment-highp, minify.
// The name of a warning: enable-warning, disable-warning.
// version and highest-version ("1.00", "3.00", "3.10" or "3.20") and spirv-version ("1.0" to "1.6").
bool glslcomp_options_set(GlslcompOptions *options, const char *name, const char *value);

// Sets a limit of the device, such as "max_draw_buffers". `index` is 0, or the axis of a limit that has three.
// Returns false if there is no such limit.
bool glslcomp_options_set_limit(GlslcompOptions *options, const char *name, size_t index, int32_t value);

// Acts as `#define name value` before the first line. Returns false for NULL.
bool glslcomp_options_define(GlslcompOptions *options, const char *name, const char *value);

// As `glBindAttribLocation`, for the programs that are linked with these options. Returns false for NULL.
bool glslcomp_options_bind_attribute(GlslcompOptions *options, const char *name, uint32_t location);

// As `glBindFragDataLocationIndexedEXT`. Returns false for NULL.
bool glslcomp_options_bind_output(GlslcompOptions *options, const char *name, uint32_t location, uint32_t index);

// As `glTransformFeedbackVaryings`. Returns false, and changes nothing, for NULL.
bool glslcomp_options_set_feedback(GlslcompOptions *options, const char *const *names, size_t count, bool is_separate);

// A copy that can be changed on its own, so that each program can start from the options of its device.
GlslcompOptions *glslcomp_options_copy(const GlslcompOptions *options);

// Whether it linked without errors.
bool glslcomp_program_is_valid(const GlslcompProgram *program);

// A `file:line:column: severity: text` line for each error and warning. Never NULL.
const char *glslcomp_program_log(const GlslcompProgram *program);

// One message of its log; NULL past the last.
const GlslcompMessage *glslcomp_program_message(const GlslcompProgram *program, size_t index);

// The code of one stage, if the option "language" asks for text. NULL if the program lacks the stage or is not valid.
const char *glslcomp_program_text(const GlslcompProgram *program, GlslcompStage stage);

// The SPIR-V of one stage, and in `word_count` its length. NULL and 0 if the program lacks the stage or is not valid.
const uint32_t *glslcomp_program_spirv(const GlslcompProgram *program, GlslcompStage stage, size_t *word_count);

// The whole interface, as the JSON that `glsl-compile --reflect` writes. NULL if the program is not valid.
const char *glslcomp_program_reflection(const GlslcompProgram *program);

// Looks up a name as OpenGL spells it, such as "tint", "lights[1].colour", "Block.member" or "albedo", in any stage.
// Returns false, and leaves `place` alone, if there is none. `place_size` is `sizeof *place`: exactly so many bytes are
// written, with zeros for any fields that this release does not know.
bool glslcomp_program_find_uniform(const GlslcompProgram *program,
                                   const char *name,
                                   GlslcompPlace *place,
                                   size_t place_size);

// The location of an input of the first stage, or -1.
int32_t glslcomp_program_input_location(const GlslcompProgram *program, const char *name);

// The location of an output of the last stage, or -1.
int32_t glslcomp_program_output_location(const GlslcompProgram *program, const char *name);

void glslcomp_program_free(GlslcompProgram *program);

// GL_ACTIVE_RESOURCES of one of OpenGL's interfaces, such as GL_UNIFORM. It is -1 if there is no such interface, or if the
// program is not valid or has over a million resources.
int32_t glslcomp_program_resource_count(const GlslcompProgram *program,
                                        uint32_t gl_interface);

// As `glGetProgramResourceName`. NULL if there is no such resource.
const char *glslcomp_program_resource_name(const GlslcompProgram *program, uint32_t gl_interface, size_t index);

// As `glGetProgramResourceIndex`, but -1 if there is none.
int32_t glslcomp_program_resource_index(const GlslcompProgram *program, uint32_t gl_interface, const char *name);

// As `glGetProgramResourceLocation`, `glGetUniformLocation`, `glGetAttribLocation` and `glGetFragDataLocation`.
int32_t glslcomp_program_resource_location(const GlslcompProgram *program, uint32_t gl_interface, const char *name);

// As `glGetProgramResourceiv` for one property, such as GL_TYPE. It writes at most `capacity` values, and returns how
// many there are; -1 if there is no such resource, or it has no such property.
int32_t glslcomp_program_resource_property(const GlslcompProgram *program,
                                           uint32_t gl_interface,
                                           size_t index,
                                           uint32_t property,
                                           int32_t *values,
                                           size_t capacity);

// Where the code reads a uniform outside blocks, a block, or a buffer of atomic counters. `place` is written as by
// `glslcomp_program_find_uniform`, but with a `block_size` of 0. Returns false for any other resource.
bool glslcomp_program_resource_place(const GlslcompProgram *program,
                                     uint32_t gl_interface,
                                     size_t index,
                                     GlslcompPlace *place,
                                     size_t place_size);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* GLSL_COMPILE_H */
