//! What an application tells the linker, what a device tells the compiler, and what a back end can read.

use glsl_compile::ssa::{self, Opcode};
use glsl_compile::{Compiler, Options, Source, Stage};
use pretty_assertions::assert_eq;

use crate::assembly::Assembly;
use crate::support::{Folder, text};

const VERTEX: &str = "#version 300 es
    layout(location = 1) in vec4 fixed_place; in mat3 frame; in vec4 p; struct S { float f; };
    out vec3 n; out float list[3]; out S s; out mat4 big[9];
    void main() { gl_Position = p + fixed_place; n = frame[0]; list[1] = s.f = p.x; }";
const FRAGMENT: &str = "#version 300 es\n out mediump vec4 a, b[2]; void main() { a = b[0] = b[1] = vec4(1.0); }";

#[track_caller]
fn assert_refused(flags: &str, cause: &str) {
    let folder = Folder::with(&[("a.vert", VERTEX), ("a.frag", FRAGMENT)]);
    let (status, log) = folder.outcome(&format!("--link --bind-output a=0 --bind-output b=1 {flags} a.vert a.frag"));
    assert!(status == 1 && log.contains(cause), "{flags}: {log}");
}

#[test]
fn bound_locations_hold_unless_the_source_gives_its_own() {
    let flags = "--link --bind-attribute p=9 --bind-attribute p=0 --bind-attribute fixed_place=7 --bind-attribute absent=0 \
                 --bind-output a=3 --bind-output b[0]=1";
    let ([vertex, fragment], _) = Assembly::of_all(flags, [("a.vert", VERTEX), ("a.frag", FRAGMENT)]);
    assert_eq!(["p", "fixed_place", "frame"].map(|name| vertex.location(name)), [0, 1, 2]);
    assert_eq!(["a", "b"].map(|name| fragment.location(name)), [3, 1]);
}

#[test]
fn bindings_that_opengl_refuses() {
    assert_refused("--bind-attribute frame=0", "`frame` and `fixed_place` both have location 1");
    assert_refused("--bind-attribute frame=30", "needs 33 locations, but the limit is 32");
    assert_refused("--bind-attribute gl_VertexID=0", "cannot be bound");
    assert_refused("--bind-output a=2", "`b` and `a` both have location 2");
    assert_refused("--bind-output a=1,1", "the limit is 1");
    assert_refused("--emit glsl --target-env=opengles", "leaves it to the application");

    let mut options = Options::default();
    options.target.limits.max_vertex_attribs = 5;
    options.link.bind_attribute("p", 3);
    let log = Compiler::new().build(&[Source::new("a", Stage::Vertex, VERTEX)], &options).unwrap_err();
    assert!(log.to_string().contains("no room for `frame`"), "{log}");
}

#[test]
fn feedback_is_decorated_with_its_buffer_stride_and_offset() {
    let places = |flags: &str, names: [&str; 2]| {
        let assembly = Assembly::of(flags, "a.vert", VERTEX);
        assert_eq!(
            (assembly.after("OpExecutionMode %main"), assembly.capabilities()),
            (vec!["Xfb"], vec!["TransformFeedback"])
        );
        names.map(|name| {
            ["XfbBuffer", "XfbStride", "Offset"]
                .map(|it| assembly.after(&format!("OpDecorate %{name} {it}")).concat())
                .join(" ")
        })
    };
    assert_eq!(places("--feedback n,gl_Position", ["n", "gl_Position"]), ["0 28 0", "0 28 12"]);
    assert_eq!(places("--feedback n,list --feedback-mode separate", ["n", "list"]), ["0 12 0", "1 12 0"]);
    // What is captured is the position that the shader wrote, and not the converted one.
    assert_eq!(places("--feedback gl_Position --invert-y", ["gl_Feedback0", "gl_Position"]), ["0 16 0", "  "]);
}

#[test]
fn feedback_that_opengl_refuses() {
    assert_refused("--feedback missing", "the vertex shader has no such output");
    assert_refused("--feedback list[3]", "no such output");
    assert_refused("--feedback n,n", "named more than once");
    assert_refused("--feedback list,list[1]", "named more than once");
    assert_refused("--feedback s", "name each of its members");
    assert_refused("--feedback big", "144 components in a buffer, but the limit is 128");
    assert_refused("--feedback big[0] --feedback-mode separate", "the limit is 4");
    assert_refused("--feedback n,list[0],list[1],list[2],s.f --feedback-mode separate", "5 buffers");
    assert_refused("--feedback n --emit wgsl", "only SPIR-V can express transform feedback");
}

#[test]
fn macros_and_errors_follow_the_device() {
    let defined = |flags: &str, name: &str| {
        let folder = Folder::with(&[("a.frag", &format!("#ifdef {name}\nyes\n#endif"))]);
        text(&folder.stdout(&format!("-E {flags} a.frag"))).contains("yes")
    };
    let listed = "--extensions GL_OES_depth24,GL_EXT_frag_depth";
    assert_eq!(["", listed, "--extensions none"].map(|flags| defined(flags, "GL_EXT_frag_depth")), [true, true, false]);
    assert_eq!(
        ["GL_OES_texture_3D", "GL_GOOGLE_include_directive", "GL_ES"].map(|it| defined(listed, it)),
        [false, true, true]
    );
    assert_eq!(["", "--fragment-highp false"].map(|flags| defined(flags, "GL_FRAGMENT_PRECISION_HIGH")), [true, false]);

    let slope = "void main() { gl_FragColor = dFdx(gl_FragCoord); }";
    let io_blocks = "#version 310 es\n#extension GL_EXT_shader_io_blocks : require\nvoid main() {}";
    let cases = [
        (
            "--extensions none",
            &*format!("#extension GL_OES_standard_derivatives : enable\n{slope}"),
            "the device lacks",
        ),
        ("--extensions none", &format!("#extension all : warn\n{slope}"), "`dFdx`"),
        ("--extensions GL_OES_shader_io_blocks", io_blocks, "the device lacks `GL_EXT_shader_io_blocks`"),
        ("--highest-version 300es", io_blocks, "its highest version is GLSL ES 3.00"),
        (
            "--fragment-highp false",
            "#define P highp\nuniform P float x; void main() {}",
            "no `highp` in fragment shaders",
        ),
    ];
    for (flags, source, cause) in cases {
        let folder = Folder::with(&[("a.frag", source)]);
        assert_eq!(folder.outcome("a.frag").0, 0);
        let (status, log) = folder.outcome(&format!("{flags} a.frag"));
        assert!(status == 1 && log.contains(cause), "{flags}: {log}");
    }
}

#[test]
fn nothing_is_narrowed_below_what_the_device_promises() {
    let source =
        "precision mediump float; uniform int i; varying vec4 a; void main() { gl_FragColor = a * a * float(i * i); }";
    let capabilities =
        |flags| Assembly::of(&format!("--lower-precision all {flags}"), "a.frag", source).capabilities().join(" ");
    assert_eq!(capabilities("--mediump-float 14,14,10"), "Float16 Int16");
    assert_eq!(capabilities("--mediump-float 127,127,23 --lower float,int,uniforms,io"), "Int16");
    assert_eq!(capabilities("--mediump-int 31,30,0"), "Float16");
}

#[test]
fn robust_code_can_be_written_in_every_language() {
    let source =
        "uniform int i; uniform vec4 u[4]; void main() { float t[40]; t[i] = 1.0; gl_Position = u[i] * t[i + 1]; }";
    let folder = Folder::with(&[("a.vert", source)]);
    for flags in ["spvasm", "glsl", "glsl --target-env=opengles", "hlsl", "msl", "wgsl"] {
        let has_last_index =
            |robust| text(&folder.stdout(&format!("{robust} -o - --emit {flags} a.vert"))).contains("39");
        assert_eq!(["", "--robust"].map(has_last_index), [false, true], "{flags}");
    }
}

#[test]
fn a_back_end_reads_all_it_needs_from_the_instructions() {
    let source = "#version 310 es
        precision highp float;
        layout(row_major) uniform B { float first; mat2x3 m; };
        layout(binding = 3) uniform highp sampler2DArrayShadow map;
        coherent readonly buffer D { float d; };
        uniform float pad, gain; flat in vec4 v; out float o;
        void main() { o = texture(map, v * sin(gain)) + m[1].z + d; }";
    let program =
        Compiler::new().build(&[Source::new("a.frag", Stage::Fragment, source)], &Options::default()).unwrap();
    let code = program.modules()[0].ssa();
    let variable = |name| code.variables().find(|variable| variable.name() == name).unwrap();
    let matrix = variable("B").ty().member(1).unwrap();
    assert_eq!(
        (matrix.offset, matrix.ty.stride(), matrix.ty.child(0).unwrap().stride()),
        (Some(16), Some(4), Some(16))
    );
    assert_eq!(variable("gain").in_default_block(), Some((0, 0, 4)));
    assert_eq!(variable("v").qualifiers().interpolation(), ssa::Interpolation::Flat);
    let memory = variable("D").ty().member(0).unwrap().qualifiers.memory();
    assert!(memory.coherent && memory.readonly && !memory.writeonly);

    let sample =
        code.instructions().find(|it| matches!(it.opcode(), Opcode::Texture(ssa::TextureAccess::Sample))).unwrap();
    let Opcode::Handle(map) = sample.operand_for(ssa::TextureOperand::Texture).unwrap().opcode() else {
        panic!("no handle")
    };
    assert!(map.ty().opaque().is_some_and(|it| it.is_arrayed && it.is_shadow) && map.qualifiers().unit() == Some(3));
    let sine = code.instructions().find(|it| matches!(it.opcode(), Opcode::Arithmetic(ssa::Arithmetic::Sin))).unwrap();
    assert_eq!((sine.is_uniform(), sample.is_uniform()), (true, false));
    assert_eq!(
        sine.place().map(|place| (place.line, place.excerpt[place.range].to_owned())),
        Some((7, "sin(gain)".into()))
    );
}

#[test]
fn robust_glsl_keeps_to_what_its_version_and_stage_allow() {
    let skinned = "attribute vec4 p; attribute float bone; uniform mat4 bones[20], steps[40];
        void main() { gl_Position = bones[int(bone)] * p; for (int i = 0; i < 40; i++) gl_Position *= steps[i]; }";
    let patch = "#version 320 es\nlayout(vertices = 3) out;
        void main() { gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position; }";
    let folder = Folder::with(&[("a.vert", skinned), ("b.tesc", patch)]);
    for (file, environment) in [("a.vert", "webgl1"), ("b.tesc", "opengles")] {
        assert_eq!(folder.outcome(&format!("--robust --target-env={environment} {file}")), (0, String::new()));
        assert!(text(&folder.read(&format!("{file}.glsl"))).contains("clamp("));
        let again = format!("--check --no-neighbours --target-env={environment} {file}.glsl");
        assert_eq!(folder.outcome(&again), (0, String::new()));
    }
}
