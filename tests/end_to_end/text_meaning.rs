//! The promises of GLSL that MSL and WGSL do not make by themselves. `tests/suite/text` runs what can be run.

use glsl_compile::OutputLanguage::{self, Msl, Wgsl};
use glsl_compile::{Compiler, Options, Source, Stage};

use crate::text_pipelines::assert_has;

/// The text, or the refusal.
fn write(language: OutputLanguage, stage: Stage, rest: &str) -> String {
    let (mut compiler, mut options) = (Compiler::new(), Options::default());
    options.target.language = language;
    let halves = "#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require";
    let text = format!("#version 320 es\n{halves}\nprecision highp float;\n{rest}");
    let program = compiler.build(&[Source::new("a", stage, &text)], &options).expect("the shader compiles");
    compiler.text(&program.modules()[0]).unwrap_or_else(|log| log.to_string())
}

fn compute(language: OutputLanguage, declarations: &str, body: &str) -> String {
    let main = format!("void main() {{ uint own = gl_GlobalInvocationID.x; {body} }}");
    write(language, Stage::Compute, &format!("layout(local_size_x = 4) in; {declarations} {main}"))
}

fn fragment(language: OutputLanguage, body: &str) -> String {
    write(language, Stage::Fragment, &format!("in vec4 v; in mediump vec4 m; out vec4 o; void main() {{ {body} }}"))
}

const COHERENT: &str = "coherent buffer B { uint flag; uint count; float ready; float data[]; };";
const IMAGE: &str = "layout(r32f) coherent uniform highp image2D map;";
const BEYOND_GROUP: &str = "cannot express a memory barrier that orders `coherent` or `volatile` memory beyond";

#[test]
fn metal_is_told_of_memory_that_threadgroups_share() {
    let text = compute(Msl, COHERENT, "data[own] = 1.0; memoryBarrierBuffer(); barrier(); ready = data[0];");
    assert_has(&text, &["volatile coherent(device) device B& b"]);
    assert_has(&text, &["thread_scope_device);\n    threadgroup_barrier("]);
    let text = compute(Msl, IMAGE, "imageStore(map, ivec2(own), imageLoad(map, ivec2(0)));");
    assert_has(&text, &["texture2d<float, access::read_write, memory_coherence_device> map"]);
    assert!(!compute(Msl, COHERENT, "data[own] = 1.0; atomicAdd(count, 1u);").contains("coherent"));
}

#[test]
fn wgsl_refuses_to_order_memory_between_workgroups() {
    let last_group_sums = "data[own] = 1.0; memoryBarrierBuffer(); barrier();
        if (atomicAdd(count, 1u) == 7u) ready = data[0] + data[7];";
    let flagged = "if (own == 0u) { ready = 7.0; memoryBarrier(); flag = 1u; }
        else if (flag == 1u) { memoryBarrier(); data[own] = ready; }";
    for body in [last_group_sums, flagged] {
        assert_has(&compute(Wgsl, COHERENT, body), &[BEYOND_GROUP]);
    }
    let body = "imageStore(map, ivec2(own), vec4(1.0)); memoryBarrierImage(); imageStore(map, ivec2(9), imageLoad(map, ivec2(0)));";
    assert_has(&compute(Wgsl, IMAGE, body), &[BEYOND_GROUP]);
}

#[test]
fn wgsl_waits_for_an_integer_with_atomics_and_for_nothing_else() {
    let text = compute(Wgsl, COHERENT, "if (own == 0u) flag = 1u; while (flag == 0u) {} count = 1u;");
    assert_has(&text, &["flag: atomic<u32>", "count: u32", "atomicStore(&b.flag, 1u)", "atomicLoad(&b.flag)"]);
    assert_has(&compute(Wgsl, COHERENT, "if (own == 0u) ready = 1.0; while (ready == 0.0) {}"), &["a loop that waits"]);
    let polls = "imageStore(map, ivec2(own), vec4(1.0)); while (imageLoad(map, ivec2(0)).x == 0.0) {}";
    assert_has(&compute(Wgsl, IMAGE, polls), &["a loop that waits"]);
    assert_has(&compute(Wgsl, "volatile buffer B { int x; };", "x += 2;"), &["atomicLoad(&b.x)"]);
}

#[test]
fn coherent_memory_that_one_workgroup_uses_stays_plain_in_wgsl() {
    let sorts = "for (uint i = own; i < count && data[i] > 0.0; i++) data[i] -= 1.0;";
    let swaps = "data[own] = 1.0; memoryBarrierBuffer(); barrier(); ready = data[own ^ 1u];";
    for body in [sorts, swaps] {
        assert_has(&compute(Wgsl, COHERENT, body), &["data: array<f32>"]);
    }
}

#[test]
fn a_vector_whose_lanes_are_stored_apart_is_an_array() {
    let declarations = "buffer B { vec4 lanes; vec4 whole; layout(row_major) mat2 rows; }; shared vec3 tile;";
    let body = "lanes[own] = tile.x; whole = lanes; tile.y = 1.0; rows[own] = vec2(1.0);";
    let text = compute(Wgsl, declarations, body);
    assert_has(
        &text,
        &["lanes: array<f32, 4>", "whole: vec4f", "rows: array<array<f32, 2>, 2>", "tile: array<f32, 3>"],
    );
    let text = compute(Msl, declarations, body);
    assert_has(&text, &["float lanes[4]", "float4 whole", "float rows[2][2]", "float tile[3]"]);
}

#[test]
fn wgsl_shares_the_condition_of_a_barrier_that_comes_from_writable_memory() {
    let in_loop = |qualifier| {
        let declarations = format!("{qualifier} buffer B {{ uint rounds; }}; shared uint s[4];");
        compute(Wgsl, &declarations, "for (uint i = 0u; i < rounds; i++) { s[own] += s[i]; barrier(); }")
    };
    assert_has(&in_loop(""), &["if (!workgroupUniformLoad(&agreed))"]);
    assert!(!in_loop("readonly").contains("agreed"));
    let early = compute(Wgsl, "uniform uint count; shared uint s;", "if (own >= count) return; barrier(); s = 1u;");
    assert_has(&early, &["a condition that depends on the invocation"]);
}

#[test]
fn wgsl_follows_the_condition_of_a_barrier_through_a_private_array() {
    let with_array = |before: &str, after: &str| {
        let rounds = "for (uint i = 0u; i < count; i++) { barrier(); if (kept[i] < count) continue; sums[own]++;";
        let body = format!("uint kept[2] = uint[](0u, 1u); {before} {rounds} {after} }}");
        compute(Wgsl, "uniform uint count; buffer B { uint least; uint sums[]; };", &body)
    };
    let by_invocation = [
        "kept[1] = own;",
        "kept[own] = 2u;",
        "if (own > 1u) kept[count] = 2u;",
        "for (uint j = 0u; j < own; j++) kept[count] = 2u;",
    ];
    for store in by_invocation {
        assert_has(&with_array(store, ""), &["a condition that depends on the invocation"]);
        assert_has(&with_array("", store), &["a condition that depends on the invocation"]);
    }
    assert_has(&with_array("kept[1] = least;", ""), &["workgroupUniformLoad(&agreed)"]);
    let reused = with_array("", "} { kept[count] = own; least = kept[own];");
    assert!(reused.contains("workgroupBarrier()") && !reused.contains("agreed"), "{reused}");
}

#[test]
fn wgsl_hides_each_precise_step_from_the_compiler() {
    let hidden_steps = |text: String| text.matches("bitcast<u32>(").count() + text.matches("bitcast<vec4u>(").count();
    assert_eq!(hidden_steps(fragment(Wgsl, "precise float x = v.x * v.y + v.z; o = vec4(x * v.w);")), 2);
    assert_eq!(hidden_steps(fragment(Wgsl, "float x = v.x * v.y + v.z; o = vec4(x * v.w);")), 0);
    let vertex = |qualifiers| {
        let rest =
            format!("in vec4 p, q; out vec4 x; {qualifiers} void main() {{ gl_Position = p * q + p; x = p - q; }}");
        hidden_steps(write(Wgsl, Stage::Vertex, &rest))
    };
    assert_eq!(["invariant gl_Position;", "invariant x;", "precise gl_Position;"].map(vertex), [0, 1, 2]);
    let local = "in vec4 p; invariant gl_Position; void main() { precise vec4 x = p * p + p; gl_Position = x; }";
    assert_eq!(hidden_steps(write(Wgsl, Stage::Vertex, local)), 2);
}

#[test]
fn metal_keeps_infinities_and_stops_an_old_compiler_that_would_not() {
    let outcome = |body| {
        let text = fragment(Msl, body);
        (text.split_once("math_mode(").unwrap().1.split(')').next().unwrap().to_string(), text.contains("#error"))
    };
    assert_eq!(outcome("o = v * v;"), ("relaxed".into(), false));
    for body in ["o = vec4(isnan(v));", "o = min(v, 1e39);", "o = min(m * m * m * m + m, 65504.0);"] {
        assert_eq!(outcome(body), ("relaxed".into(), true), "{body}");
    }
    assert_eq!(outcome("precise vec4 x = v * v + v; o = x;"), ("safe".into(), true));
}

#[test]
fn metal_uses_the_precise_arc_tangent() {
    assert_has(&fragment(Msl, "o = atan(v, v.yzwx);"), &["precise::atan2(input.v, input.v.yzwx)"]);
    let halves = "in vec4 v; out vec4 o; void main() { o.x = float(atan(float16_t(v.x), float16_t(v.y))); }";
    assert_has(&write(Msl, Stage::Fragment, halves), &["half(precise::atan2(float("]);
}

#[test]
fn a_nan_differs_from_everything_in_wgsl() {
    let text = fragment(Wgsl, "o = vec4(v.x != v.y, bool(v.z), notEqual(v.xy, v.zw));");
    assert_has(&text, &["!(input.v.x == input.v.y)", "!(input.v.z == 0.0)", "!(input.v.xy == input.v.zw)"]);
}
