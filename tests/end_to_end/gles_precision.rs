//! What GLSL ES output draws, on the least forgiving phone and on a desktop.

use glsl_compile::compare::{self, Comparison, Pair, Setup};
use glsl_compile::{Compiler, LowerPrecision, Options, OutputLanguage, Source, Stage};

use crate::support::files_in;

fn for_gles() -> Options {
    let mut options = Options::default();
    options.target.language = OutputLanguage::GlslEs;
    options.separable = true;
    options
}

fn linked(sources: &[(Stage, &str)], options: &Options) -> Vec<String> {
    let sources: Vec<_> = sources.iter().map(|&(stage, text)| Source::new(stage.name(), stage, text)).collect();
    let mut compiler = Compiler::new();
    let program = compiler.build_program(&sources, options).unwrap_or_else(|log| panic!("{log}"));
    program.modules().iter().map(|module| compiler.text(module).unwrap()).collect()
}

fn output(fragment: &str, options: &Options) -> String {
    linked(&[(Stage::Fragment, fragment)], options).remove(0)
}

/// At 32 bits, and on the phone.
fn draw(fragment: &str, uniforms: &[(&str, f32)]) -> Comparison {
    let source = Source::new("a.frag", Stage::Fragment, fragment);
    let mut setup = Setup::default();
    setup.size = [32, 32];
    uniforms.iter().for_each(|&(name, value)| setup.inputs.set(name, &[value.into()]));
    Pair::build(&mut Compiler::new(), &[source], &compare::phone()).unwrap().compare(&setup).unwrap()
}

const SCROLL: &str = "precision mediump float; uniform float time; varying vec2 uv;
    void main() { gl_FragColor = vec4(fract(uv.x + time)) * vec4(0.9, 0.8, 0.7, 1.0) + vec4(0.1, 0.1, 0.1, 0.0); }";

#[test]
fn what_breaks_on_a_phone_is_written_so_that_it_does_not() {
    let cases = [
        "gl_FragColor = vec4(fract(uv.x + time));",
        "gl_FragColor = vec4(normalize(vec3(uv * 400.0 + 200.0, 1.0)), 1.0);",
        "float sum = 0.0; for (int i = 0; i < 300; i++) sum += 1.0 + uv.x * 0.1; gl_FragColor = vec4(sum - 300.0) / 30.0;",
    ];
    for body in cases {
        let source = format!("precision mediump float; uniform float time; varying vec2 uv; void main() {{ {body} }}");
        let written = output(&source, &for_gles());
        let uniforms = if body.contains("time") { &[("time", 3600.3)][..] } else { &[] };
        let [before, after] = [&source, &written].map(|text| draw(text, uniforms).figures.visibly_off);
        assert!(before > 0 && after == 0, "{before} {after}\n{written}");
    }
}

#[test]
fn highp_does_not_spread_to_the_colour() {
    let phone_stats = |lower_precision| {
        let mut options = for_gles();
        options.lower_precision = lower_precision;
        let written = output(SCROLL, &options);
        let program = Compiler::new().build(&[Source::new("a", Stage::Fragment, &written)], &compare::phone());
        let stats = program.unwrap().modules()[0].stats();
        (stats.float32, stats.float16)
    };
    let modes = [LowerPrecision::Auto, LowerPrecision::All, LowerPrecision::None];
    assert_eq!(modes.map(phone_stats), [(2, 8), (0, 10), (10, 0)]);
}

#[test]
fn a_uniform_is_raised_only_by_linking() {
    let declarations = ["uniform float time;", "uniform Clock { float time; };", "buffer Clock { float time; };"];
    for declaration in declarations {
        let source = format!(
            "#version 310 es\nprecision mediump float; {declaration} in float x; out float o;
            void main() {{ o = fract(x + time); }}"
        );
        for (lower_precision, emulates) in
            [(LowerPrecision::Auto, false), (LowerPrecision::None, false), (LowerPrecision::All, true)]
        {
            let (mut compiler, mut options) = (Compiler::new(), for_gles());
            (options.lower_precision, options.target.emulate_mediump) = (lower_precision, emulates);
            let alone = compiler.build(&[Source::new("a", Stage::Fragment, &source)], &options).unwrap();
            let is_raised = |text: &str| match emulates {
                true => !text.contains("mediump float time;"),
                false => text.contains("highp float time;"),
            };
            assert!(!is_raised(&compiler.text(&alone.modules()[0]).unwrap()), "{declaration}");
            assert_eq!(is_raised(&output(&source, &options)), !emulates, "{declaration}");
        }
    }
}

#[test]
fn linked_stages_agree_on_a_raised_uniform_on_every_device() {
    let shared = "struct Clock { lowp float tint; mediump float time; }; uniform Clock clock; varying mediump vec2 uv;";
    let vertex = format!("{shared} attribute vec4 p; void main() {{ gl_Position = p; uv = p.xy * clock.tint; }}");
    let fragment = format!("{shared} void main() {{ gl_FragColor = vec4(fract(uv.x + clock.time)); }}");
    let written = linked(&[(Stage::Vertex, &vertex), (Stage::Fragment, &fragment)], &for_gles());
    for (has_highp, stand_in) in [(true, "GL_ES"), (false, "LACKING")] {
        let seen: Vec<_> = written.iter().map(|text| text.replace("GL_FRAGMENT_PRECISION_HIGH", stand_in)).collect();
        let mut options = for_gles();
        options.lower_precision = LowerPrecision::All;
        let relinked = linked(&[(Stage::Vertex, &seen[0]), (Stage::Fragment, &seen[1])], &options);
        assert_eq!(relinked[1].contains("highp float time;"), has_highp, "{}", written[1]);
        assert_eq!(relinked[1].contains("highp"), has_highp, "{}", written[1]);
    }
}

#[test]
fn separable_programs_still_fit_together() {
    let vertex =
        "#version 310 es\nin vec4 p; out mediump vec2 uv, tint; void main() { gl_Position = p; uv = tint = p.xy; }";
    let fragment = "#version 310 es\nprecision mediump float; in vec2 uv, tint; out vec2 o;
        void main() { o = fract(uv * 900.0) * tint; }";
    let (mut compiler, options) = (Compiler::new(), for_gles());
    let [vertex, fragment] = [(Stage::Vertex, vertex), (Stage::Fragment, fragment)].map(|(stage, text)| {
        compiler.compile(&Source::new("a", stage, &linked(&[(stage, text)], &options)[0]), &options)
    });
    let log = compiler.validate_pipeline(&[&[&vertex], &[&fragment]], &options);
    assert!(!log.has_errors(), "{log}");
}

#[test]
fn loops_and_indices_that_keep_appendix_a_keep_their_meaning() {
    for (name, source) in files_in("tests/webgl/portable").into_iter().filter(|(name, _)| name.ends_with(".frag")) {
        let [before, after] = [&source, &output(&source, &for_gles())].map(|text| draw(text, &[]).pictures);
        let differences = before[0].pixels.as_flattened().iter().zip(after[0].pixels.as_flattened());
        assert!(differences.map(|(a, b)| a.abs_diff(*b)).max() <= Some(1), "{name}");
    }
}

#[test]
fn a_desktop_draws_emulated_output_as_the_phone_draws_its_source() {
    // The colours show the last bits of `x`, and whether it is infinite.
    let body = "uniform highp float scale; uniform highp float unit;
        void main() {
            mediump float x = (uv.x * 32.0 + uv.y * 1024.0 - 500.0) * scale;
            mediump vec2 y = normalize(vec2(x * 0.3, x + 0.7));
            highp float wide = x;
            COLOUR = vec4(abs(wide) > 1e6 ? 1.0 : fract(wide / unit), y * y, 1.0);
        }";
    let headings = [
        "#define COLOUR gl_FragColor\nvarying highp vec2 uv;",
        "#version 300 es\nin highp vec2 uv; out highp vec4 COLOUR;",
    ];
    let mut options = for_gles();
    options.target.emulate_mediump = true;
    for source in headings.map(|heading| [heading, body].concat()) {
        let emulated = output(&source, &options);
        // Subnormals, plain numbers, ties, and overflow.
        for (scale, unit) in [(1e-8, 3.7e-7), (0.013, 0.011), (6.0, 7.3), (150.0, 117.0)] {
            let uniforms = [("scale", scale), ("unit", unit)];
            let [desktop, phone, _] = draw(&source, &uniforms).pictures;
            let [drawn, ..] = draw(&emulated, &uniforms).pictures;
            assert!(drawn.pixels == phone.pixels && drawn.pixels != desktop.pixels, "{scale}\n{emulated}");
        }
    }
}
