//! `examples/driver.c` covers ordinary use from C.

use std::ffi::CStr;
use std::mem::offset_of;
use std::ptr::{null, null_mut};

use expect_test::expect_file;

use crate::compiler::*;
use crate::include::*;
use crate::options::*;
use crate::program::*;
use crate::resources::*;

#[test]
fn the_header_is_current() {
    let folder = env!("CARGO_MANIFEST_DIR");
    let config = cbindgen::Config::from_file(format!("{folder}/cbindgen.toml")).unwrap();
    let bindings = cbindgen::Builder::new().with_config(config).with_src(format!("{folder}/src/lib.rs"));
    let mut header = Vec::new();
    bindings.generate().unwrap().write(&mut header);
    expect_file![format!("{folder}/include/glsl_compile.h")].assert_eq(&String::from_utf8(header).unwrap());
}

#[test]
fn null_and_unknown_arguments_are_refused() {
    let (compiler, options, name) = (glslcomp_compiler_new(), glslcomp_options_new(), c"a".as_ptr());
    unsafe {
        assert!(glslcomp_compile(null_mut(), options, 0, name, name, 1).is_null());
        assert!(glslcomp_compile(compiler, null(), 0, name, name, 1).is_null());
        assert!(glslcomp_compile(compiler, options, 6, name, name, 1).is_null());
        assert!(glslcomp_build(compiler, options, 0, null(), name, 1).is_null());
        assert!(glslcomp_build(compiler, options, 0, name, null(), 1).is_null());
        assert!(glslcomp_link(compiler, options, [null()].as_ptr(), 1).is_null());
        assert!(!glslcomp_shader_is_valid(null()) && *glslcomp_shader_log(null()) == 0);
        assert!(!glslcomp_program_is_valid(null()) && *glslcomp_program_log(null()) == 0);
        assert!(glslcomp_program_spirv(null(), 0, null_mut()).is_null());
        assert!(glslcomp_program_reflection(null()).is_null());
        assert_eq!(glslcomp_program_input_location(null(), name), -1);

        assert!(glslcomp_options_set(options, c"strip".as_ptr(), c"true".as_ptr()));
        assert!(!glslcomp_options_set(options, c"strip".as_ptr(), c"yes".as_ptr()));
        assert!(!glslcomp_options_set(options, c"stripe".as_ptr(), c"true".as_ptr()));
        assert!(glslcomp_options_set_limit(options, c"max_compute_work_group_size".as_ptr(), 2, 8));
        assert!(!glslcomp_options_set_limit(options, c"max_draw_buffers".as_ptr(), 1, 8));
        assert!((*options).options.strip);
        assert_eq!((*options).options.target.limits.max_compute_work_group_size[2], 8);

        let empty = glslcomp_link(compiler, options, null(), 0);
        assert!(!empty.is_null() && !glslcomp_program_is_valid(empty));
        glslcomp_program_free(empty);
        glslcomp_options_free(options);
        glslcomp_compiler_free(compiler);
    }
}

#[test]
fn a_panic_stops_at_the_boundary_and_leaves_the_compiler_usable() {
    let (compiler, options, source) = (glslcomp_compiler_new(), glslcomp_options_new(), c"void main() {}");
    unsafe {
        assert!(run::<u8>(compiler, |_| panic!("on purpose")).is_null());
        let program = glslcomp_build(compiler, options, 0, c"a".as_ptr(), source.as_ptr(), source.count_bytes());
        assert!(glslcomp_program_is_valid(program));
        glslcomp_program_free(program);
        glslcomp_options_free(options);
        glslcomp_compiler_free(compiler);
    }
}

/// Programs that were built with an earlier header rely on these.
#[test]
fn no_field_moves() {
    let word = size_of::<usize>();
    assert_eq!([offset_of!(GlslcompInclude, text), offset_of!(GlslcompInclude, length)], [word, 2 * word]);
    let request = [offset_of!(GlslcompIncludeRequest, from), offset_of!(GlslcompIncludeRequest, angle_brackets)];
    assert_eq!(request, [word, 2 * word]);
}

#[test]
fn a_place_is_written_at_the_size_that_the_caller_knows() {
    let source = c"#version 310 es
        layout(set = 2, binding = 3, row_major) uniform B { vec4 first; mat2 m[5]; } b[2];
        void main() { gl_Position = b[1].m[0][0].xyxy; }";
    let (compiler, options) = (glslcomp_compiler_new(), glslcomp_options_new());
    unsafe {
        let program = glslcomp_build(compiler, options, 0, c"a".as_ptr(), source.as_ptr(), source.count_bytes());
        let written = |words: usize| {
            let mut place = [99_u32; 11];
            assert!(glslcomp_program_find_uniform(program, c"B[1].m".as_ptr(), place.as_mut_ptr().cast(), 4 * words));
            place
        };
        assert_eq!(written(2), [2, 3, 99, 99, 99, 99, 99, 99, 99, 99, 99]);
        assert_eq!(written(10), [2, 3, 1, 176, 16, 32, 16, 32, 1, 0, 99]);
        glslcomp_program_free(program);
        glslcomp_options_free(options);
        glslcomp_compiler_free(compiler);
    }
}

#[test]
fn a_driver_binds_captures_and_asks_as_opengl_does() {
    const UNIFORM: u32 = 0x92E1;
    let source = c"#version 310 es
        in vec4 p; out vec2 uv; layout(location = 7, binding = 2) uniform sampler2D maps[2]; uniform vec2 scale;
        void main() { uv = textureLod(maps[1], p.xy * scale, 0.0).xy; gl_Position = p; }";
    let (compiler, device) = (glslcomp_compiler_new(), glslcomp_options_new());
    unsafe {
        let options = glslcomp_options_copy(device);
        assert!(glslcomp_options_bind_attribute(options, c"p".as_ptr(), 5));
        assert!(glslcomp_options_set_feedback(options, [c"uv".as_ptr()].as_ptr(), 1, false));
        assert!((*device).options.link.feedback.is_empty());
        let program = glslcomp_build(compiler, options, 0, c"a".as_ptr(), source.as_ptr(), source.count_bytes());
        let property = |property| {
            let mut values = [99; 3];
            (glslcomp_program_resource_property(program, UNIFORM, 0, property, values.as_mut_ptr(), 2), values)
        };
        assert_eq!([UNIFORM, 0x92F4, 1].map(|it| glslcomp_program_resource_count(program, it)), [2, 1, -1]);
        assert_eq!(CStr::from_ptr(glslcomp_program_resource_name(program, UNIFORM, 0)), c"maps[0]");
        assert_eq!(
            [c"maps", c"scale", c"map"].map(|it| glslcomp_program_resource_index(program, UNIFORM, it.as_ptr())),
            [0, 1, -1]
        );
        assert_eq!(glslcomp_program_resource_location(program, UNIFORM, c"maps[1]".as_ptr()), 8);
        assert_eq!(glslcomp_program_resource_location(program, 0x92E3, c"p".as_ptr()), 5);
        let (gl_type, gl_offset, by_vertex, by_fragment, gl_buffer_binding) = (0x92FA, 0x92FC, 0x9306, 0x930A, 0x9302);
        assert_eq!([gl_type, gl_offset, by_vertex, by_fragment].map(|it| property(it).1[0]), [0x8B5E, -1, 1, 0]);
        assert_eq!(property(GLSLCOMP_INITIAL_UNITS), (2, [2, 3, 99]));
        assert_eq!(property(gl_buffer_binding), (-1, [99; 3]));
        let mut place = GlslcompPlace::default();
        assert!(glslcomp_program_resource_place(program, UNIFORM, 0, &raw mut place, size_of_val(&place)));
        assert_eq!(place.binding, 2);
        glslcomp_program_free(program);
        [options, device].into_iter().for_each(|options| glslcomp_options_free(options));
        glslcomp_compiler_free(compiler);
    }
}

#[test]
fn text_outputs_and_the_fields_of_messages() {
    let (compiler, options) = (glslcomp_compiler_new(), glslcomp_options_new());
    unsafe {
        assert!(glslcomp_options_set(options, c"language".as_ptr(), c"wgsl".as_ptr()));
        assert!(glslcomp_options_set(options, c"extensions".as_ptr(), c"none".as_ptr()));
        let build =
            |source: &CStr| glslcomp_build(compiler, options, 4, c"a".as_ptr(), source.as_ptr(), source.count_bytes());
        let (good, bad) =
            (build(c"void main() {}"), build(c"\n#extension GL_EXT_frag_depth : require\nvoid main() {}"));
        assert!(CStr::from_ptr(glslcomp_program_text(good, 4)).to_str().unwrap().contains("@fragment"));
        assert!(glslcomp_program_spirv(good, 4, null_mut()).is_null() && glslcomp_program_text(bad, 4).is_null());
        assert!(glslcomp_program_message(good, 0).is_null() && glslcomp_program_message(bad, 1).is_null());
        let message = &*glslcomp_program_message(bad, 0);
        assert_eq!([message.code, message.file].map(|it| CStr::from_ptr(it)), [c"unsupported-extension", c"a"]);
        assert_eq!((message.is_error, message.line, message.end_line), (true, 2, 2));
        [good, bad].into_iter().for_each(|program| glslcomp_program_free(program));
        glslcomp_options_free(options);
        glslcomp_compiler_free(compiler);
    }
}
