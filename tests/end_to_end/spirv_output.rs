//! What the SPIR-V writer puts in a module, and what it leaves out.

use pretty_assertions::assert_eq;

use crate::assembly::Assembly;
use crate::support::{Folder, text};

const SCALED: &str = "#version 310 es
precision mediump float;
uniform sampler2D unused;
in vec3 tint, ignored;
in float gain;
out vec3 colour;
void main() {
    vec3 bright = fract(tint) * gain;
    colour = sqrt(bright) + bright;
}
";

#[test]
fn a_product_with_a_scalar_needs_no_splat() {
    let assembly = Assembly::of("", "a.frag", SCALED);
    assert_eq!(assembly.after("OpVectorTimesScalar").len(), 1);
    assert!(assembly.after("OpCompositeConstruct").is_empty() && assembly.after("OpVectorShuffle").is_empty());
}

#[test]
fn inputs_and_resources_that_the_source_never_names_are_left_out() {
    let assembly = Assembly::of("", "a.frag", SCALED);
    assert_eq!(assembly.after("OpEntryPoint"), ["Fragment %main \"main\" %tint %gain %colour"]);
    assert_eq!(assembly.after("OpVariable").len(), 3);
}

#[test]
fn values_are_marked_relaxed_only_when_nothing_is_lowered() {
    let marks = |flags| Assembly::of(flags, "a.frag", SCALED).0.matches("RelaxedPrecision").count();
    // Three variables, of which `tint` feeds a `fract` and so needs 32 bits; then two loads and four operations.
    assert_eq!([marks("--lower-precision auto"), marks("--lower-precision none")], [2, 9]);
}

#[test]
fn only_the_capabilities_in_use_are_declared() {
    assert_eq!(Assembly::of("--lower-precision none", "a.frag", SCALED).capabilities(), [""; 0]);
    assert_eq!(Assembly::of("--lower-precision all", "a.frag", SCALED).capabilities(), ["Float16"]);
    let copy = "#version 310 es
        #extension GL_EXT_shader_16bit_storage : require
        layout(local_size_x = 1) in;
        layout(std430, binding = 0) buffer Data { float16_t small; float large; };
        void main() { large = float(small); }";
    assert_eq!(Assembly::of("", "a.comp", copy).capabilities(), ["StorageBuffer16BitAccess"]);
    let old = Assembly::of("--target-env=vulkan1.0", "a.comp", copy);
    assert_eq!(old.after("OpExtension"), ["\"SPV_KHR_16bit_storage\""]);
    assert_eq!(old.after("OpDecorate %Data"), ["BufferBlock"]);
}

#[test]
fn only_what_feeds_a_precise_result_may_not_be_contracted() {
    let source = "#version 320 es
        in float a, b, c; precise out float exact; out float loose;
        void main() { exact = a * b + c; loose = a * c - b; }";
    let assembly = Assembly::of("", "a.vert", source);
    let marked = assembly.after("OpDecorate").into_iter().filter_map(|rest| rest.strip_suffix(" NoContraction"));
    let opcodes: Vec<_> = marked.map(|id| assembly.definition(id).split(' ').next().unwrap()).collect();
    assert_eq!(opcodes, ["OpFMul", "OpFAdd"]);
}

#[test]
fn strip_removes_names_and_g_adds_lines() {
    let stripped = Assembly::of("--strip", "a.frag", SCALED);
    assert!(stripped.after("OpName").is_empty() && stripped.after("OpLine").is_empty());
    let debug = Assembly::of("-g", "a.frag", SCALED);
    let lines: Vec<_> = debug.after("OpLine").iter().map(|rest| rest.split(' ').nth(1).unwrap()).collect();
    assert!(lines.contains(&"8") && lines.contains(&"9"), "{}", debug.0);
    assert_eq!(debug.after("OpString"), ["\"a.frag\""]);
    assert!(debug.0.contains("vec3 bright = fract(tint) * gain;"));
}

#[test]
fn what_spirv_cannot_express_is_refused_by_name() {
    let members: String = (0..16_384).map(|index| format!("float m{index};")).collect();
    let cases = [
        (&*format!("buffer Data {{ {members} }};"), "m0", "more than 16,383 members"),
        ("in f16vec2 v;", "interpolateAtCentroid(v).x", "use `--use-storage-input-output-16 false`"),
        (
            "layout(constant_id = 0) const int N = 2; uniform sampler2D maps[N][3];",
            "texture(maps[0][1], vec2(0)).x",
            "`maps[2][3]` must become one array",
        ),
    ];
    for (declarations, value, cause) in cases {
        let source = format!(
            "#version 320 es
            #extension GL_EXT_shader_explicit_arithmetic_types : require
            precision highp float;
            {declarations} out float o; void main() {{ o = float({value}); }}"
        );
        let folder = Folder::with(&[("a.frag", &source)]);
        let output = folder.glsl_compile(["--message-format", "short", "a.frag"]);
        assert_eq!(output.status.code(), Some(1));
        assert!(text(&output.stderr).contains(cause), "{}", text(&output.stderr));
        assert!(!folder.path("a.frag.spv").exists());
    }
}

#[test]
fn a_long_chain_of_else_if_is_not_deeply_nested() {
    let links: String = (0..2000).map(|k| format!("if (k == {k}) o = texture(t, vec2({k}.0)); else ")).collect();
    let source = format!(
        "#version 300 es\nuniform highp int k; uniform sampler2D t; out lowp vec4 o; void main() {{ {links} discard; }}"
    );
    let (mut open_merges, mut deepest) = (Vec::new(), 0);
    let assembly = Assembly::of("", "a.frag", &source);
    for line in assembly.0.lines() {
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            ["OpSelectionMerge", merge, _] => open_merges.push(merge),
            [label, "=", "OpLabel"] => _ = open_merges.pop_if(|merge| *merge == label),
            _ => {}
        }
        deepest = deepest.max(open_merges.len());
    }
    assert!((2..=20).contains(&deepest), "{deepest} levels");
}

#[test]
fn a_16_bit_value_that_is_only_stored_gets_no_debug_name() {
    let source =
        "#version 310 es\nin mediump float x;\nout mediump float y;\nvoid main() { y = fract(sin(x) * 31000.7); }";
    let assembly = Assembly::of("-g --lower float,io", "a.frag", source);
    assert!(!assembly.after("OpCapability").contains(&"Float16"));
    let narrowed = assembly.0.lines().find(|line| line.contains("OpFConvert")).unwrap().split_whitespace().next();
    assert!(assembly.after("OpName").iter().all(|name| name.split(' ').next() != narrowed));
}

#[test]
fn frag_data_reaches_its_highest_index_without_an_extension() {
    let assembly = Assembly::of("", "a.frag", "void main() { gl_FragData[2] = vec4(1.0); }");
    let length = assembly.after("OpTypeArray")[0].rsplit(' ').next().unwrap();
    assert_eq!(assembly.definition(length), "OpConstant %uint 3");
}

#[test]
fn point_coord_is_mirrored_only_where_opengl_and_the_target_differ() {
    let cases = [
        ("300", "", true),
        ("300", "--invert-y", false),
        ("310", "", false),
        ("310", "--dialect gles", true),
        ("300", "--emit msl", false),
        ("300", "--emit msl --invert-y", true),
        ("300", "--emit glsl --target-env=opengles", false),
    ];
    for (version, flags, is_mirrored) in cases {
        let source = format!("#version {version} es\nout highp vec2 place; void main() {{ place = gl_PointCoord; }}");
        let emit = if flags.contains("--emit") { "" } else { "--emit glsl" };
        let output = Folder::with(&[("a.frag", &source)])
            .stdout(format!("-o - a.frag {emit} {flags}").replace("  ", " ").trim());
        assert_eq!(String::from_utf8(output).unwrap().contains(" - "), is_mirrored, "{version} {flags}");
    }
}
