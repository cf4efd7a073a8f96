//! Shaders as web developers keep them: chunks for an engine, Shadertoy's, and variants under macros.

use crate::support::{Folder, text};

const CHUNK: &str = "void main() {\n    gl_FragColor = vec4(fract(uv.x + time));\n}\n";
const ENGINE: &str = "#version 300 es\nprecision mediump float;\nuniform float time; // range(time, 0, 3600)\n";
const FOR_FRAGMENTS: &str = "in vec2 uv;\nout vec4 colour;\n#define gl_FragColor colour\n";

#[test]
fn preludes_complete_a_chunk_and_messages_keep_their_places() {
    let vertex = "void main() { gl_Position = vec4(time); float uv; }";
    let folder =
        Folder::with(&[("a.frag", CHUNK), ("a.vert", vertex), ("all.glsl", ENGINE), ("engine.frag", FOR_FRAGMENTS)]);
    let preludes = "--prelude all.glsl --prelude engine.frag";
    let (status, messages) =
        folder.outcome(&format!("{preludes} --target-env=webgl2 --message-format=short -MD a.frag a.vert"));
    assert!(status == 0 && messages.starts_with("a.frag:2:") && messages.contains("(all.glsl:3:"), "{messages}");
    assert!(folder.read("a.frag.glsl").starts_with(b"#version 300 es\n"));
    assert!(text(&folder.read("a.frag.glsl.d")).contains("engine.frag"));
    assert!(!text(&folder.read("a.vert.glsl.d")).contains("engine.frag"));

    assert_eq!(folder.outcome(&format!("{preludes} --fix a.frag")).0, 0);
    assert!(text(&folder.read("all.glsl")).contains("uniform highp float time;"));
    let (status, messages) = folder.outcome("--prelude absent.glsl a.frag");
    assert!(status == 1 && messages.contains("cannot include \"absent.glsl\""), "{messages}");
}

#[test]
fn a_template_goes_on_both_sides_of_a_chunk() {
    let parts =
        [("top", "void main() {\nmediump vec4 c = vec4(A);"), ("a.frag", "c *= 0.5;"), ("end", "gl_FragColor = c; }")];
    let written =
        text(&Folder::with(&parts).stdout("--epilogue end --prelude top -DA=0.5 --target-env=webgl1 -o - a.frag"));
    assert!(written.contains("gl_FragColor = vec4(0.25);"), "{written}");
}

#[test]
fn a_shadertoy_shader_has_its_inputs() {
    let toy = "precision mediump float;\nvoid mainImage(out vec4 color, in vec2 at) {
        float t = iTime; // range(iTime, 0, 3600)
        color = texture(iChannel1, vec3(at / iResolution.xy, 1.0)) * fract(t) * float(HW_PERFORMANCE + iFrame);\n}\n";
    let folder = Folder::with(&[("toy.glsl", toy)]);
    let flags = "--shadertoy -DSHADERTOY_CHANNEL1=samplerCube";
    let (status, messages) = folder.outcome(&format!("{flags} --target-env=webgl2 --message-format=short toy.glsl"));
    assert!(status == 0 && messages.starts_with("toy.glsl:"), "{messages}");
    assert!(text(&folder.read("toy.glsl.glsl")).contains("uniform highp samplerCube iChannel1;"));

    let compare = format!("compare {flags} --size 8 --uniform iTime=3000.7 --max-error 8/255 toy.glsl");
    assert_eq!(folder.outcome(&compare).0, 1);
    assert_eq!(folder.outcome(&format!("{flags} --fix toy.glsl")).0, 0);
    assert_eq!(folder.outcome(&compare).0, 0);
}

#[test]
fn the_messages_of_variants_are_merged() {
    let source = "precision mediump float;\nuniform float time; // range(time, 0, 3600)
        uniform float far; // range(far, 0, 5000)\nvoid main() {
        gl_FragColor = vec4(fract(time));\n#if LEVEL > 1\ngl_FragColor.y = fract(far);\n#endif
        #ifdef WRONG\nwrong;\n#endif\n}\n";
    let folder = Folder::with(&[("a.frag", source)]);
    let run = |more: &[&str]| {
        let output = folder.glsl_compile([&["-DLEVEL=0", "--variant=", "--variant=LEVEL=2", "a.frag"], more].concat());
        (output.status.code().unwrap(), text(&output.stderr))
    };
    let (status, messages) = run(&["--variant", "LEVEL=3 FOG"]);
    let counts = ["`time` reaches", "`far` reaches", "only with"].map(|part| messages.matches(part).count());
    assert_eq!((status, counts), (0, [1, 1, 1]), "{messages}");
    assert!(messages.contains("only with --variant `LEVEL=2`, `LEVEL=3 FOG`"), "{messages}");
    assert_eq!(run(&["--variant=WRONG"]).0, 1);
    assert_eq!(run(&["-o", "a.spv"]).0, 2);

    assert_eq!(run(&["--fix"]).0, 0);
    assert_eq!(run(&[]), (0, String::new()));
    assert_eq!(folder.files(), ["a.frag"]);
}
