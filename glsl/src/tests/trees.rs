//! What the checker builds and says, beyond its verdict.

use base::{Diagnostics, Dialect, Stage, limits};
use bumpalo::Bump;
use expect_test::{Expect, expect};
use pretty_assertions::assert_eq;

use super::compile;
use crate::{Options, tree};

/// The printed tree, or else each diagnostic with its labels and help.
fn outcome(stage: Stage, dialect: Dialect, source: &str) -> String {
    let (arena, mut diagnostics) = (Bump::new(), Diagnostics::default());
    let shader = compile(&arena, source, (stage, dialect), &Options::default(), &mut diagnostics);
    if let (Some(shader), false) = (shader, diagnostics.has_errors()) {
        return tree::print(&shader);
    }
    // Offsets count from 1.
    let text = |span: base::Span| &source[span.start as usize - 1..span.end as usize - 1];
    let mut lines = String::new();
    for diagnostic in diagnostics.as_slice() {
        lines += &format!("{}: {}\n", text(diagnostic.span).chars().take(40).collect::<String>(), diagnostic.message);
        diagnostic.labels.iter().for_each(|label| lines += &format!("  {}: {}\n", text(label.span), label.message));
        diagnostic.help.iter().for_each(|help| lines += &format!("  help: {help}\n"));
    }
    lines
}

fn check(stage: Stage, source: &str, expected: Expect) {
    expected.assert_eq(&outcome(stage, Dialect::Gles, source));
}

#[test]
fn the_tree_has_every_statement_and_conversion() {
    let source = "#version 310 es
        #extension GL_EXT_shader_implicit_conversions : enable
        precision mediump float;
        layout(binding = 1, row_major) uniform Light { highp mat2 turn; };
        flat in int mode;
        out vec4 color;
        float gain = 2.0;
        float scale(inout float x) { precision lowp float; float y = x++; return y * mode; }
        void main() {
            for (int i = 0; bool more = i < 2; ++i) if (more) continue; else discard;
            do color.xy *= turn; while (false);
            switch (mode) { case -1: default: color = vec4(scale(gain)); case 2: break; }
        }";
    check(
        Stage::Fragment,
        source,
        expect![[r#"
        fragment shader, GLSL ES 3.10, gles dialect
        shared block Light
          layout(row_major) highp mat2 turn
        uniform_block layout(binding = 1) Light Light
        in flat mediump int mode
        out mediump vec4 color
        private mediump float gain
        initialize
          declare private mediump float gain
            literal : float = 2.0
        function mediump float scale(inout mediump float x)
          declare lowp float y
            ++ after : float
              x : float
          return
            * : float
              y : float
              construct : float
                mode : int
        function void main()
          declare mediump int i
            literal : int = 0
          declare bool more
          loop
            while
              = : bool
                more : bool
                < : bool
                  i : int
                  literal : int = 2
            do
              if
                more : bool
              then
                continue
              else
                discard
            step
              ++ before : int
                i : int
          loop
            do
              *= : vec2
                .xy : vec2
                  color : vec4
                .turn : mat2
                  Light : Light
            while
              literal : bool = false
          switch
            mode : int
            case -1, default
              = : vec4
                color : vec4
                construct : vec4
                  scale() : float
                    gain : float
            case 2
              break
    "#]],
    );
}

#[test]
fn constants_are_selected_from_aggregates() {
    let source = "#version 300 es
        struct S { bool b; vec2 v[2]; int i; };
        const S s = S(true, vec2[](vec2(1, 2), vec2(3, 4)), 5);
        const S t[] = S[](S(false, s.v, 0), s);
        const vec3 picked = t[1].v[1].yxy;
        const int last = t[1].i + t.length();
        const bvec3 compared = bvec3(t[0] == s, t[0].v == s.v, t[1] != s);
        const float chosen = s.b && !t[0].b ? (mat2(1, 2, 3, 4) * s.v[0])[1] : 0.0;";
    let tree = outcome(Stage::Vertex, Dialect::Gles, source);
    let values: Vec<&str> = tree.lines().rev().take(4).filter_map(|line| line.split(" = ").nth(1)).collect();
    assert_eq!(values, ["10.0", "(false, true, false)", "7", "(4.0, 3.0, 4.0)"]);
}

#[test]
fn late_sizes_reach_earlier_uses() {
    let source = "#version 320 es
        #extension GL_EXT_clip_cull_distance : enable
        in float a[];
        void main() { gl_ClipDistance[2] = a[0] + gl_in[1].gl_CullDistance[0]; }
        layout(lines) in;";
    check(
        Stage::Geometry,
        source,
        expect![[r#"
        geometry shader, GLSL ES 3.20, gles dialect
        shared block gl_PerVertex
          highp vec4 gl_Position
          highp float[] gl_ClipDistance
          highp float[] gl_CullDistance
        shared block gl_PerVertex
          highp vec4 gl_Position
          highp float[1] gl_CullDistance
        in highp float[2] a
        out highp float[3] gl_ClipDistance
        in gl_PerVertex[2] gl_in
        function void main()
          = : float
            [] : float
              gl_ClipDistance : float[3]
              literal : int = 2
            + : float
              [] : float
                a : float[2]
                literal : int = 0
              [] : float
                .gl_CullDistance : float[1]
                  [] : gl_PerVertex
                    gl_in : gl_PerVertex[2]
                    literal : int = 1
                literal : int = 0
    "#]],
    );
}

#[test]
fn counters_follow_each_other_and_members_inherit() {
    let source = "#version 310 es
        layout(binding = 1, offset = 8) uniform atomic_uint a[2], b;
        layout(binding = 0) uniform atomic_uint c;
        layout(binding = 1) uniform atomic_uint d;
        layout(std430, row_major) buffer;
        coherent buffer B { mat2 m; readonly layout(column_major) mat2 n[]; } data;";
    check(
        Stage::Compute,
        source,
        expect![[r#"
        compute shader, GLSL ES 3.10, gles dialect
        std430 block B
          layout(row_major) coherent highp mat2 m
          coherent readonly highp mat2[] n
        uniform layout(binding = 1, offset = 8) highp atomic_uint[2] a
        uniform layout(binding = 1, offset = 16) highp atomic_uint b
        uniform layout(binding = 0, offset = 0) highp atomic_uint c
        uniform layout(binding = 1, offset = 20) highp atomic_uint d
        buffer coherent B data
    "#]],
    );
}

#[test]
fn what_depends_on_a_specialisation_constant_is_computed_at_run_time() {
    let source = "#version 310 es
        layout(local_size_x_id = 7, local_size_y = 2) in;
        layout(constant_id = 3) const int count = 4;
        const int twice = count * 2;
        shared float a[count], b[gl_WorkGroupSize.x], c[gl_WorkGroupSize.y];";
    expect![[r#"
        compute shader, GLSL ES 3.10, vulkan dialect
        spec_constant layout(constant_id = 3) highp int count = 4
        private highp int twice
        shared highp float[4] a
        const highp uvec3 gl_WorkGroupSize = (1, 2, 1)
        spec_constant layout(constant_id = 7) highp uint gl_WorkGroupSize.x = 1
        const highp uint gl_WorkGroupSize.y = 2
        const highp uint gl_WorkGroupSize.z = 1
        shared highp float[1] b
        shared highp float[2] c
        initialize
          declare private highp int twice
            * : int
              count : int
              literal : int = 2
    "#]]
    .assert_eq(&outcome(Stage::Compute, Dialect::Vulkan, source));
}

#[test]
fn a_builtin_fragment_output_that_is_only_redeclared_is_no_output() {
    let source = "invariant gl_FragColor, gl_FragData; void main() { gl_FragData[0] = vec4(0); }";
    let tree = outcome(Stage::Fragment, Dialect::Gles, source);
    let outputs: Vec<&str> = tree.lines().filter(|line| line.starts_with("out ")).collect();
    assert_eq!(outputs, ["out layout(location = 0) invariant mediump vec4[1] gl_FragData"]);
}

#[test]
fn one_run_reports_each_mistake_once_with_a_way_out() {
    let source = "#version 300 es
        uniform sampler2D albedo;
        uniform highp float scale;
        in vec2 uv;
        float bias = 2.0 * scale;
        void main() {
            vec4 texel = texture2D(albedo, uv);
            gl_FragColor = texture(albdeo, uv) * texel;
            scale = max(uv.x, 0) + uv.y * 2;
        }";
    check(
        Stage::Fragment,
        source,
        expect![[r#"
        vec2: `vec2` has no precision, and `float` has no default
          help: add `precision mediump float;` or `precision highp float;` before this
        2.0 * scale: the initialiser of the global `bias` must be a constant expression
          scale: `scale` is not `const`
          help: assign it at the start of `main`
        texture2D: `texture2D` was removed after GLSL ES 1.00
          help: use `texture`
        gl_FragColor: `gl_FragColor` was removed after GLSL ES 1.00
          help: declare an output, such as `out vec4 color;`
        albdeo: the variable `albdeo` is not declared
          help: did you mean `albedo`?
        scale: cannot assign to `scale`: it is a uniform
          scale: declared here
        max(uv.x, 0): no overload of `max` takes `(float, int)`
          help: this is not converted implicitly: write `0.0`
        uv.y * 2: `*` cannot be applied to `float` and `int`
          help: this is not converted implicitly: write `2.0`
    "#]],
    );
}

#[test]
fn a_link_error_points_into_both_stages() {
    let (arena, mut diagnostics, options) = (Bump::new(), Diagnostics::default(), Options::default());
    let sources = [
        (Stage::Fragment, "struct S { lowp float x; }; uniform S s; void main() { s; }"),
        (Stage::Vertex, "struct S { float x; }; uniform S s; void main() { s; }"),
    ];
    let shaders =
        sources.map(|(stage, text)| compile(&arena, text, (stage, Dialect::Gles), &options, &mut diagnostics).unwrap());
    let [error] = &crate::link(&shaders.each_ref(), false, &options)[..] else { panic!("one error was expected") };
    let (other_stage, label) = error.other.as_ref().unwrap();
    let member = |index: usize| sources[index].1.find('x').unwrap() as u32 + 1;
    assert_eq!((error.stage, error.diagnostic.span.start), (Some(Stage::Fragment), member(0)));
    assert_eq!((*other_stage, label.span.start), (Stage::Vertex, member(1)));
}

#[test]
fn versions_must_agree_and_programs_must_not_interleave() {
    let (arena, mut diagnostics, options) = (Bump::new(), Diagnostics::default(), Options::default());
    let mut shader = |stage, version: &str| {
        let layout =
            if stage == Stage::Geometry { "layout(points) in; layout(points, max_vertices = 1) out;" } else { "" };
        let source = format!("#version {version} es\n{layout} void main() {{}}");
        compile(&arena, &source, (stage, Dialect::Gles), &options, &mut diagnostics).unwrap()
    };
    let [vertex, geometry, fragment] = [Stage::Vertex, Stage::Geometry, Stage::Fragment].map(|it| shader(it, "320"));
    let older = shader(Stage::Fragment, "300");
    assert!(crate::link(&[&vertex, &older], false, &options)[0].diagnostic.message.contains("one version"));
    assert_eq!(crate::validate_pipeline(&[&[&vertex, &geometry], &[&older]]), []);
    assert!(crate::validate_pipeline(&[&[&vertex, &fragment], &[&geometry]])[0].diagnostic.message.contains("between"));
}

/// `count` lines, each made from its number and the one before.
fn chain(count: u32, line: impl Fn(u32, u32) -> String) -> String {
    (1..=count).map(|index| line(index, index - 1) + "\n").collect()
}

#[test]
fn types_constants_and_overloads_cannot_grow_without_bound() {
    let first = "#version 310 es\nstruct S0 { mat4 m; }; const S0 c0 = S0(mat4(1));\n";
    let nested = chain(limits::TYPE_DEPTH + 10, |n, m| format!("struct S{n} {{ S{m} a; }};"));
    let doubled = chain(60, |n, m| format!("struct S{n} {{ S{m} a, b; }};"));
    let constants = chain(20, |n, m| format!("struct S{n} {{ S{m} a, b; }}; const S{n} c{n} = S{n}(c{m}, c{m});"));
    let overloads = chain(limits::OVERLOADS + 1, |n, _| format!("void f(int[{n}]);"));
    let errors = [nested, doubled, constants, overloads]
        .map(|text| outcome(Stage::Vertex, Dialect::Gles, &format!("{first}{text}")));
    expect![[r#"
        S64: arrays and structs are nested past the limit of 64 levels
        S21: `S21` is larger than the limit of 16777216 scalars in a type
        S20(c19, c19): constant arrays and structs pass the limit of 16777216 scalars in all
        f: `f` passes the limit of 1024 overloads
    "#]]
    .assert_eq(&errors.concat());
}

#[test]
fn deep_shaders_fit_a_small_stack() {
    let sum = format!("uniform float u; void main() {{ gl_Position.x = u{}; }}", " + u".repeat(20_000));
    let branches = format!("uniform int u; void main() {{ {} {{}} }}", "if (u == 1) {} else ".repeat(1000));
    let calls = format!(
        "void f0() {{}}\n{} void main() {{ f5000(); }}",
        chain(5000, |n, m| format!("void f{n}() {{ f{m}(); }}"))
    );
    let run = move || {
        [sum, branches, calls]
            .map(|source| outcome(Stage::Vertex, Dialect::Gles, &source).contains("function void main"))
    };
    assert_eq!(std::thread::Builder::new().stack_size(256 << 10).spawn(run).unwrap().join().unwrap(), [true; 3]);
}
