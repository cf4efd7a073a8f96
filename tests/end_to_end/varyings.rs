//! What linking does to varyings. `tests/suite/driver` checks the values that they carry.

use glsl_compile::{Compiler, Options, Program, Source, Stage};
use pretty_assertions::assert_eq;

fn link(options: &Options, stages: &[(Stage, &str)]) -> Program {
    let texts: Vec<_> =
        stages.iter().map(|(_, text)| format!("#version 320 es\nprecision highp float;\n{text}")).collect();
    let sources: Vec<_> = stages.iter().zip(&texts).map(|((stage, _), text)| Source::new("a", *stage, text)).collect();
    Compiler::new().build(&sources, options).unwrap()
}

/// The location, type and name of each of a stage's own outputs.
fn outputs(program: &Program, stage: Stage) -> Vec<String> {
    let reflection = program.module(stage).unwrap().reflect();
    let fields = reflection.outputs().map(|output| output.field());
    let mut outputs: Vec<_> =
        fields.filter_map(|it| Some(format!("{} {} {}", it.location()?, it.type_name(), it.name()))).collect();
    outputs.sort_unstable();
    outputs
}

/// Both stages declare `varyings`, in which `io` stands for the direction.
fn pair(options: &Options, varyings: &str, statements: &str, colour: &str) -> Program {
    let vertex = format!(
        "in vec4 p; uniform vec4 u; {} void main() {{ gl_Position = p; {statements} }}",
        varyings.replace("io ", "out ")
    );
    let fragment = format!("{} out vec4 o; void main() {{ o = vec4({colour}); }}", varyings.replace("io ", "in "));
    link(options, &[(Stage::Vertex, &vertex), (Stage::Fragment, &fragment)])
}

fn passed(varyings: &str, statements: &str, colour: &str) -> Vec<String> {
    outputs(&pair(&Options::default(), varyings, statements, colour), Stage::Vertex)
}

#[test]
fn what_is_not_read_goes_with_its_code() {
    let program = pair(&Options::default(), "io vec3 dead; io vec4 a;", "dead = normalize(p.xyz); a = sin(p);", "a.w");
    assert_eq!(outputs(&program, Stage::Vertex), ["0 float a"]);
    let [vertex, fragment] = [0, 1].map(|at| program.modules()[at].stats());
    assert_eq!((vertex.float32, vertex.varying_outputs, fragment.varying_inputs), (1, 1, 1));
}

#[test]
fn constants_and_cheap_expressions_of_uniforms_are_not_passed() {
    assert_eq!(passed("io vec4 a, b, c;", "a = vec4(1.0); b = u; c = u * u.x + 2.0;", "a + b + c"), [""; 0]);
    assert_eq!(passed("io vec2 a;", "a = vec2(u.x, p.x);", "a, a"), ["0 float a"]);
    assert_eq!(passed("io float a;", "a = dot(u, u.yzwx);", "a"), ["0 float a"]);
    let program = pair(&Options::default(), "io vec4 a;", "a = u;", "a");
    assert_eq!(program.modules()[1].reflect().find_data("u").map(|it| it.offset()), Some(0));
    assert_eq!(program.opengl().unwrap().uniforms[0].stages, [Stage::Vertex]);
}

#[test]
fn duplicates_merge_only_if_they_are_interpolated_alike() {
    assert_eq!(passed("io vec2 a, b;", "a = p.xy; b = p.yx;", "a, b"), ["0 vec2 a"]);
    let taps = "a = p.xxxy + vec4(-u.x, 0.0, u.x, -u.y); b = vec4(p.x - u.x, p.x, u.x + p.x, p.y + u.y);";
    assert_eq!(passed("io vec4 a, b;", taps, "a * b"), ["0 vec4 a", "1 float b"]);
    // The sum and difference round, and so are not `p.x`.
    assert_eq!(passed("io vec2 a;", "a = vec2(p.x, p.x + 1e7 - 1e7);", "a, a"), ["0 vec2 a"]);
    assert_eq!(passed("io vec2 a;", "a = vec2(p.x, -p.x);", "a, a"), ["0 vec2 a"]);
    assert_eq!(passed("io vec2 a; flat io vec2 b;", "a = b = p.xy;", "a, b"), ["0 vec2 a", "1 vec2 b"]);
}

#[test]
fn short_vectors_share_locations_within_their_class() {
    let varyings = "io float a; io vec3 b; io vec2 c, d; io mediump float e; io mat2 m;";
    let statements = "a = p.x; b = p.yzw; c = -p.xy; d = -p.zw; e = sin(p.x); m = mat2(cos(p));";
    let expected = ["0 vec4 b_a", "1 vec4 c_d", "2 float e", "3 vec4 m"];
    assert_eq!(passed(varyings, statements, "a + e, b + vec3(m * (c + d), 0.0)"), expected);
}

#[test]
fn forty_floats_take_ten_locations_even_without_optimisation() {
    let each = |text: &str| (0..40).map(|n| text.replace('#', &n.to_string())).collect::<String>();
    for optimize in [true, false] {
        let mut options = Options::default();
        options.optimize = optimize;
        let program = pair(&options, &each("io float v#;"), &each("v# = p.x + #.5;"), &(each("v# + ") + "0.0"));
        assert_eq!(outputs(&program, Stage::Vertex).len(), 10);
    }
}

#[test]
fn halves_share_a_component_in_pairs() {
    let mut options = Options::default();
    options.target.capabilities.io = true;
    options.safe_builtins = false;
    let program = pair(&options, "io mediump float a, b;", "a = p.x; b = p.y;", "a, b, a, b");
    assert_eq!(outputs(&program, Stage::Vertex), ["0 f16vec2 a_b"]);
    assert_eq!(program.modules()[0].stats().varying_outputs, 1);
}

#[test]
fn what_others_can_see_keeps_its_meaning() {
    let (varyings, statements) = ("io float a, b, dead;", "a = p.x; b = 1.0; dead = p.y;");
    let with = |change: fn(&mut Options)| {
        let mut options = Options::default();
        change(&mut options);
        outputs(&pair(&options, varyings, statements, "a + b"), Stage::Vertex)
    };
    let as_written = ["0 float a", "1 float b", "2 float dead"];
    assert_eq!(with(|_| {}), ["0 float a"]);
    assert_eq!(with(|options| options.separable = true), as_written);
    assert_eq!(with(|options| options.link.optimize_varyings = false), as_written);
    assert_eq!(with(|options| options.link.feedback = vec!["dead".into(), "b".into()]), as_written);

    let explicit =
        "layout(location = 5) io float a; layout(location = 2) io float b; layout(location = 0) io float dead;";
    assert_eq!(passed(explicit, "a = b = dead = p.x;", "a + b"), ["2 float b", "5 float a"]);
    let mut vulkan = Options::default();
    vulkan.dialect = glsl_compile::Dialect::Vulkan;
    assert_eq!(outputs(&pair(&vulkan, explicit, statements, "a + b"), Stage::Vertex).len(), 3);

    assert_eq!(passed("io float a;", "a = u.x;", "a"), [""; 0]);
    let invariant =
        "in vec4 p; uniform vec4 u; invariant out float a; out float b; void main() { a = u.x * u.y; b = p.x; }";
    let fragment = "in float a, b; out vec2 o; void main() { o = vec2(a, b); }";
    let program = link(&Options::default(), &[(Stage::Vertex, invariant), (Stage::Fragment, fragment)]);
    assert_eq!(outputs(&program, Stage::Vertex), ["0 float a", "1 float b"]);
    // Naming it makes the shader run for each sample.
    assert_eq!(passed("sample io float a;", "a = 1.0;", "a"), ["0 float a"]);
}

#[test]
fn constants_go_forwards_and_death_goes_backwards_through_every_stage() {
    let vertex = "in vec4 p; out float a, b, one, dead; void main() { a = p.x; b = p.y; one = 1.0; dead = p.z; }";
    let geometry = "layout(points) in; layout(points, max_vertices = 2) out;
        in float a[], b[], one[], dead[]; out float sum, two, unread, turn;
        void main() { for (int i = 0; i < 2; i++) {
            sum = a[0] + b[0]; two = one[0] * 2.0; unread = dead[0]; turn = float(i); EmitVertex();
        } }";
    let fragment = "in float sum, two, turn; out vec3 o; void main() { o = vec3(sum, two, turn); }";
    let program =
        link(&Options::default(), &[(Stage::Vertex, vertex), (Stage::Geometry, geometry), (Stage::Fragment, fragment)]);
    assert_eq!(outputs(&program, Stage::Vertex), ["0 vec2 a_b"]);
    assert_eq!(outputs(&program, Stage::Geometry), ["0 vec2 sum_turn"]);
}
