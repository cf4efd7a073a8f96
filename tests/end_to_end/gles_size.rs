//! GLSL ES output stays small, and means the same: repeated code is a function, and text can be minified.

use fastrand::Rng;
use glsl_compile::compare::{self, Pair, Picture, Setup};
use glsl_compile::{Compiler, Options, OutputLanguage, Source, Stage, WebGl};

use crate::support::{Folder, text};

fn written(source: &str, change: impl Fn(&mut Options)) -> String {
    let (mut compiler, mut options) = (Compiler::new(), Options::default());
    options.target.language = OutputLanguage::GlslEs;
    change(&mut options);
    let program = compiler.build(&[Source::new("a.frag", Stage::Fragment, source)], &options);
    compiler.text(&program.unwrap_or_else(|log| panic!("{log}\n{source}")).modules()[0]).unwrap()
}

fn picture_at_32_bits(fragment: &str) -> Picture {
    let mut setup = Setup::default();
    setup.size = [8, 8];
    let pair =
        Pair::build(&mut Compiler::new(), &[Source::new("a.frag", Stage::Fragment, fragment)], &compare::phone());
    let [wide, ..] = pair.unwrap_or_else(|log| panic!("{log}\n{fragment}")).compare(&setup).unwrap().pictures;
    wide
}

fn has_function(output: &str) -> bool {
    output.contains(" part(")
}

/// `%` stands for any value in scope, and `@` for an earlier function. Every value stays between -2 and 2.
const STATEMENTS: [&str; 11] = [
    "a = sin(% * 1.3 + %.yzx) * cos(%);",
    "b = mix(%, %.zxy, 0.5 + 0.5 * sin(%.x));",
    "rest = clamp(% * % - %.y, -1.0, 1.0);",
    "if (%.x > %.y + 0.013) { a = sin(a + %); } else { b = cos(%) * 0.7; }",
    "if (%.z > 0.61) return sin(% + %);",
    "for (int i = 0; i < 20; i++) { a = sin(a * 0.3 + table[i / 5] + %); if (a.x > 0.93) break; }",
    "for (int i = 0; i < 2; i++) b = @(b, % * 0.9, rest);",
    "b = texture2D(image, %.xy * 0.2 + 0.5).rgb * sin(%);",
    "a = @(%, %, rest);",
    "b = @(%, sin(%), a);",
    "if (%.y > 0.1) a = @(%, %, b);",
];

fn shader(seed: u64) -> String {
    let mut random = Rng::with_seed(seed);
    let mut text =
        "precision mediump float; varying vec3 v; uniform vec3 tint; uniform vec3 table[4]; uniform sampler2D image;
        vec3 f0(vec3 a, vec3 b, out vec3 rest) { rest = sin(a * b); return cos(a + b.yzx); }\n"
            .to_string();
    for function in 1..3 {
        let precision = ["", "highp "][random.usize(..2)];
        text += &format!("vec3 f{function}({precision}vec3 a, vec3 b, out vec3 rest) {{\nrest = b;\n");
        for _ in 0..6 {
            for letter in STATEMENTS[random.usize(..STATEMENTS.len())].chars() {
                match letter {
                    '%' => text += ["a", "b", "a", "b", "rest", "v", "tint", "vec3(0.3, 0.6, 0.1)"][random.usize(..8)],
                    '@' => text += &format!("f{}", random.usize(..function)),
                    _ => text.push(letter),
                }
            }
            text.push('\n');
        }
        text += "return sin(a + b * rest);\n}\n";
    }
    text + "void main() { vec3 r, s, t, u;
        vec3 sum = f2(v, tint, r) + f2(v.zxy, r, s) + f2(tint * v, v.yxz, t) + f1(r, s, u) + f2(u, vec3(0.4), u);
        gl_FragColor = vec4(0.5 + 0.07 * (sum + t + v), 1.0); }"
}

#[test]
fn functions_and_minified_text_draw_what_the_source_does() {
    let mut with_functions = 0;
    for seed in 0..40 {
        let source = shader(seed);
        let expected = picture_at_32_bits(&source);
        assert!(expected.pixels.iter().any(|pixel| *pixel != expected.pixels[0]), "{source}");
        for minify in [false, true] {
            let output = written(&source, |options| options.minify = minify);
            with_functions += usize::from(has_function(&output));
            let drawn = picture_at_32_bits(&output);
            let mut channels = drawn.pixels.iter().flatten().zip(expected.pixels.iter().flatten());
            assert!(channels.all(|(drawn, expected)| drawn.abs_diff(*expected) <= 1), "{source}\n{output}");
            // A loop that moves to a function must keep Appendix A there.
            written(&output, |options| options.webgl = Some(WebGl::V1));
        }
    }
    assert!(with_functions >= 30, "{with_functions}");
}

fn with_lights(count: usize) -> String {
    let calls: String = (0..count).map(|light| format!("sum += shade(normal, lights[{light}]);\n")).collect();
    format!(
        "precision mediump float; varying vec3 normal; uniform vec4 lights[16];
        vec3 shade(vec3 n, vec4 light) {{
            float facing = max(dot(n, light.xyz), 0.0), rim = 1.0 - facing * facing;
            vec3 sheen = mix(light.zyx, n * n, rim) * rim + abs(n - light.yxz) * 0.25;
            return min(sheen * light.w + facing * light.xyz, cross(n, sheen) + 0.5);
        }}
        void main() {{ vec3 sum = vec3(0.0); {calls} gl_FragColor = vec4(sum, 1.0); }}"
    )
}

#[test]
fn a_function_that_is_called_often_stays_a_function() {
    let [once, often] = [1, 16].map(|count| written(&with_lights(count), |_| {}));
    assert!(!has_function(&once), "{once}");
    // The first copy also computes what the others share, and so may stay in place.
    assert!(often.matches("cross(").count() <= 2, "{often}");
    assert!(often.len() < 4 * once.len(), "{often}");
}

#[test]
fn minified_text_keeps_the_interface_and_each_device_side() {
    let folder = Folder::with(&[("a.frag", include_str!("../webgl/portable/guard.frag"))]);
    assert_eq!(folder.outcome("--target-env=webgl1 --minify a.frag"), (0, String::new()));
    let expected = "#version 100
precision mediump float;precision mediump int;
#ifdef GL_FRAGMENT_PRECISION_HIGH
varying highp vec4 p;
#else
varying vec4 p;
#endif
void main(){gl_FragColor=p*p;}
";
    assert_eq!(text(&folder.read("a.frag.glsl")), expected);
}
