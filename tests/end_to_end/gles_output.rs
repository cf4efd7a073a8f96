//! GLSL ES output is as portable as its source. Chromium judges the same files in `.ci/webgl`.

use glsl_compile::{Compiler, Include, IncludeRequest, Options, OutputLanguage, Source, Stage, WebGl};
use pretty_assertions::assert_eq;

use crate::support::{Folder, files_in, stage_of, text};

fn for_gles() -> Options {
    let mut options = Options::default();
    options.target.language = OutputLanguage::GlslEs;
    options
}

fn written(stage: Stage, source: &str, options: &Options) -> String {
    let mut compiler = Compiler::new();
    let program = compiler.build(&[Source::new("a", stage, source)], options).unwrap_or_else(|log| panic!("{log}"));
    compiler.text(&program.modules()[0]).unwrap()
}

fn fragment(source: &str) -> String {
    written(Stage::Fragment, source, &for_gles())
}

/// The tokens that a device sees. Its macros are renamed, since no option may define a name that starts with `GL_`.
fn on_device(output: &str, macros: &[&str]) -> Result<String, String> {
    let mut options = Options::default();
    macros.iter().for_each(|name| options.define(&format!("HAS_{name}"), "1"));
    let renamed = output.replace("def GL_", "def HAS_GL_");
    let seen = Compiler::new().preprocess(&Source::new("a", Stage::Fragment, &renamed), &options);
    seen.map(|(text, _)| text.split_whitespace().collect::<Vec<_>>().join(" ")).map_err(|log| log.to_string())
}

const HIGHP: &str = "GL_FRAGMENT_PRECISION_HIGH";
const DERIVATIVES: &str = "GL_OES_standard_derivatives";

#[test]
fn only_what_differs_between_devices_is_written_twice() {
    let expected = "#version 100
precision mediump float;
precision mediump int;

#ifdef GL_FRAGMENT_PRECISION_HIGH
varying highp vec4 p;
#else
varying vec4 p;
#endif

void main() {
    gl_FragColor = p;
}
";
    let source = "#ifdef GL_FRAGMENT_PRECISION_HIGH\nprecision highp float;\n#else\nprecision mediump float;\n#endif
        varying vec4 p; void main() { gl_FragColor = p; }";
    assert_eq!(fragment(source), expected);
}

#[test]
fn each_device_gets_its_own_side() {
    let output = fragment(include_str!("../webgl/portable/extensions.frag"));
    let lod = "GL_EXT_shader_texture_lod";
    for macros in [&[][..], &[DERIVATIVES], &[lod], &[DERIVATIVES, lod]] {
        let seen = on_device(&output, macros).unwrap();
        assert_eq!(seen.contains("fwidth"), macros.contains(&DERIVATIVES), "{seen}");
        assert_eq!(seen.contains("#extension GL_OES"), macros.contains(&DERIVATIVES), "{seen}");
        assert_eq!(seen.contains("texture2DLodEXT"), macros.contains(&lod), "{seen}");
        assert!(!seen.contains("highp"), "{seen}");
    }
}

#[test]
fn a_device_that_refuses_the_source_refuses_the_output() {
    let output = fragment("#ifndef GL_OES_standard_derivatives\n#error needs \"dFdx\"\n#endif\nvoid main() {}");
    assert!(on_device(&output, &[DERIVATIVES]).is_ok());
    assert!(on_device(&output, &[]).unwrap_err().contains("#error needs dFdx"), "{output}");
}

#[test]
fn a_side_for_an_unknown_extension_is_kept_as_it_is() {
    let source = "#ifdef GL_ACME_magic\n#extension GL_ACME_magic : require\n#define COLOUR gl_MagicACME\n#else
        #define COLOUR vec4(0.25 + 0.25)\n#endif\nvoid main() { gl_FragColor = COLOUR; }";
    let folder = Folder::with(&[("a.frag", source)]);
    let (status, messages) = folder.outcome("--target-env=opengles a.frag");
    assert!(status == 0 && messages.contains("warning[unsupported-extension]"), "{messages}");
    let output = text(&folder.read("a.frag.glsl"));
    assert!(on_device(&output, &[]).unwrap().contains("gl_FragColor = vec4(0.5);"), "{output}");
    let seen = on_device(&output.replace("require", "enable"), &["GL_ACME_magic"]).unwrap();
    assert!(seen.contains("gl_FragColor = gl_MagicACME;") && output.contains("#extension GL_ACME_magic"), "{output}");
}

#[test]
fn too_many_kinds_of_device_are_refused() {
    let tests: String = (0..9).map(|n| format!("#ifdef GL_ACME_feature{n}\n#endif\n")).collect();
    let source = tests + "void main() {}";
    let log = Compiler::new().build(&[Source::new("a", Stage::Fragment, &source)], &for_gles()).unwrap_err();
    assert_eq!(log.messages()[0].code, "limit");
}

#[test]
fn shaders_that_are_linked_later_keep_both_sides_with_their_includes() {
    let find = |request: &IncludeRequest| Ok(Include::new(request.path, format!("#define GREY 0.{}\n", request.path)));
    let source = "#ifdef GL_OES_standard_derivatives\n#include \"25\"\n#else\n#include \"75\"\n#endif
        void main() { gl_FragColor = vec4(GREY); }";
    let (mut compiler, options) = (Compiler::new(), for_gles());
    let fragment = compiler.compile(&Source::new("f", Stage::Fragment, source).with_includes(&find), &options);
    let vertex = compiler.compile(&Source::new("v", Stage::Vertex, "void main() { gl_Position = vec4(1); }"), &options);
    let program = compiler.link(&[&vertex, &fragment], &options).unwrap();
    let [vertex, fragment] = [0, 1].map(|stage| compiler.text(&program.modules()[stage]).unwrap());
    assert!(!vertex.contains("#if"), "{vertex}");
    assert!(on_device(&fragment, &[DERIVATIVES]).unwrap().contains("0.25"), "{fragment}");
    assert!(on_device(&fragment, &[]).unwrap().contains("0.75"), "{fragment}");
}

#[test]
fn highp_is_optional_only_where_the_source_has_none() {
    let projects = |precision| {
        let declarations = format!("uniform sampler2D s; varying mediump vec3 v; uniform {precision} vec4 tint;");
        let output = fragment(&(declarations + "void main() { gl_FragColor = texture2DProj(s, v) * tint; }"));
        [&[HIGHP][..], &[]].map(|macros| on_device(&output, macros).unwrap().contains("highp"))
    };
    assert_eq!(projects("mediump"), [true, false]);
    assert_eq!(projects("highp"), [true, true]);
}

#[test]
fn what_webgl_takes_gives_output_that_it_takes() {
    for (name, source) in files_in("tests/webgl/portable") {
        let (stage, mut options) = (stage_of(&name).unwrap(), for_gles());
        options.webgl = Some(if source.starts_with("#version 300") { WebGl::V2 } else { WebGl::V1 });
        for optimize in [true, false] {
            options.optimize = optimize;
            let output = written(stage, &source, &options);
            let log = Compiler::new().check(&Source::new(&name, stage, &output), &options);
            assert!(!log.has_errors(), "{log}\n{output}");
        }
    }
}

/// Each file's last line says what WebGL 1 and WebGL 2 make of it: `ok`, or the code of the first error.
#[test]
fn webgl_has_rules_of_its_own() {
    for (name, source) in files_in("tests/webgl/rules") {
        let verdict = |webgl| {
            let mut options = Options::default();
            options.webgl = Some(webgl);
            let log = Compiler::new().check(&Source::new(&name, stage_of(&name).unwrap(), &source), &options);
            log.messages().iter().find(|it| it.severity == glsl_compile::Severity::Error).map_or("ok", |it| it.code)
        };
        let verdicts = format!("// webgl1: {}, webgl2: {}", verdict(WebGl::V1), verdict(WebGl::V2));
        assert_eq!(source.lines().last(), Some(&*verdicts), "{name}");
    }
}

#[test]
fn more_than_webgl_promises_is_a_warning() {
    let uniforms = |count| format!("uniform mediump vec4 u[{count}]; void main() {{ gl_FragColor = u[1]; }}");
    let folder = Folder::with(&[("16.frag", &uniforms(16)), ("17.frag", &uniforms(17)), ("225.frag", &uniforms(225))]);
    let warns = |arguments: &str| {
        let (status, messages) = folder.outcome(&format!("--check --target-env={arguments}"));
        assert_eq!(status, 0);
        messages.contains("warning[device-limit]")
    };
    assert_eq!(["webgl1 -Wall 16.frag", "webgl1 17.frag", "webgl2 -Wall 17.frag"].map(warns), [false; 3]);
    assert_eq!(["webgl1 -Wall 17.frag", "webgl1 225.frag", "webgl2 225.frag"].map(warns), [true; 3]);
}

/// Chromium lets this pass, but the specification does not.
#[test]
fn even_a_vertex_shader_indexes_samplers_only_by_constants() {
    let source = "uniform int n; uniform sampler2D s[2]; void main() { gl_Position = texture2D(s[n], vec2(0.0)); }";
    let (status, messages) = Folder::with(&[("a.vert", source)]).outcome("--target-env=webgl1 a.vert");
    assert!(status == 1 && messages.contains("error[index]"), "{messages}");
}
