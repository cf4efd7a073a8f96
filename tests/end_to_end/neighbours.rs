//! Stages that are compiled apart, and the locations that unused variables take.

use pretty_assertions::assert_eq;

use crate::assembly::Assembly;
use crate::support::{Folder, text};

const VERTEX: &str =
    "uniform mat4 mvp; uniform sampler2D height; attribute vec4 pos; varying vec4 colour; varying vec2 uv;
    void main() { gl_Position = mvp * pos; colour = texture2D(height, pos.xy); uv = pos.zw; }";
const FRAGMENT: &str = "precision mediump float; uniform vec4 tint; uniform sampler2D map; varying vec2 uv;
    void main() { gl_FragColor = tint * texture2D(map, uv); }";

fn assembly(folder: &Folder, arguments: &str) -> Assembly {
    Assembly(text(&folder.stdout(&format!("-S -o - {arguments}"))))
}

/// The location of `uv`, the binding of `map` and the offset of `tint`.
fn numbers(fragment: &Assembly) -> [u32; 3] {
    [fragment.location("uv"), fragment.slot("map")[1], fragment.offsets("gl_DefaultUniformBlock")[0].1]
}

const ALONE: [u32; 3] = [0, 1, 0];
const BESIDE: [u32; 3] = [0, 2, 64];

#[test]
fn stages_with_one_stem_share_a_layout_however_they_are_spelt() {
    for [vertex, fragment] in
        [["a.vert", "a.frag"], ["d/a.b.vs", "d/a.b.fsh"], ["a.vert.glsl", "a.frag.glsl"], ["A.VERT", "A.FRAG"]]
    {
        let folder = Folder::with(&[(vertex, VERTEX), (fragment, FRAGMENT)]);
        let vertex = assembly(&folder, vertex);
        assert_eq!([vertex.location("uv"), vertex.location("colour"), vertex.slot("height")[1]], [0, 1, 1]);
        assert_eq!(numbers(&assembly(&folder, fragment)), BESIDE);
        assert_eq!(numbers(&assembly(&folder, &format!("--no-neighbours {fragment}"))), ALONE);
    }
}

#[test]
fn a_batch_writes_what_separate_commands_do() {
    let folder = Folder::with(&[]);
    let names: Vec<_> = (0..10).flat_map(|n| [format!("{n}.vert"), format!("{n}.frag")]).collect();
    names.iter().zip([VERTEX, FRAGMENT].iter().cycle()).for_each(|(name, source)| folder.write(name, source));
    folder.stdout(&format!("--out-dir out {}", names.join(" ")));
    for name in ["7.vert", "7.frag"] {
        assert_eq!(folder.read(&format!("out/{name}.spv")), folder.stdout(&format!("-o - {name}")));
    }
}

#[test]
fn neighbours_change_numbers_and_never_code() {
    let folder = Folder::with(&[("a.vert", VERTEX), ("a.frag", FRAGMENT)]);
    let code = |arguments: String| {
        let lines = assembly(&folder, &arguments).0;
        lines.lines().filter(|line| !line.contains("Decorate")).map(String::from).collect::<Vec<_>>()
    };
    for name in ["a.vert", "a.frag"] {
        let flags = format!("--invert-y --lower float,io,uniforms {name}");
        assert_eq!(code(flags.clone()), code(format!("--no-neighbours {flags}")));
    }
}

#[test]
fn a_neighbour_that_does_not_compile_or_link_is_ignored() {
    for vertex in ["not a shader", &VERTEX.replace("uv", "other")] {
        let folder = Folder::with(&[("a.vert", vertex), ("a.frag", FRAGMENT)]);
        assert_eq!(folder.outcome("-Werror a.frag"), (0, String::new()));
        assert_eq!(numbers(&assembly(&folder, "a.frag")), ALONE);
    }
    let geometry = "#version 320 es\nlayout(points) in; layout(points, max_vertices = 1) out; void main() {}";
    let folder = Folder::with(&[("a.vert", VERTEX), ("a.geom", geometry), ("a.frag", FRAGMENT)]);
    assert_eq!(numbers(&assembly(&folder, "a.frag")), BESIDE);
}

#[test]
fn a_neighbour_that_was_read_is_a_dependency_and_is_never_overwritten() {
    let explicit = "#version 310 es\nlayout(set = 0, binding = 0) uniform B { highp vec4 v; }; void main() {}";
    let files = [
        ("a.vert", "#include \"v.h\""),
        ("v.h", VERTEX),
        ("a.frag", FRAGMENT),
        ("b.vert", VERTEX),
        ("b.frag", explicit),
    ];
    let folder = Folder::with(&files);
    folder.stdout("-MD a.frag b.frag");
    assert_eq!(text(&folder.read("a.frag.spv.d")), "a.frag.spv: a.frag a.vert v.h\n");
    assert_eq!(folder.stdout("-M a.frag"), folder.read("a.frag.spv.d"));
    assert_eq!(text(&folder.read("b.frag.spv.d")), "b.frag.spv: b.frag\n");
    assert_eq!(folder.outcome("-o a.vert a.frag").0, 2);
    assert_eq!(text(&folder.read("a.vert")), files[0].1);
}

#[test]
fn unused_attributes_and_varyings_give_way_where_locations_run_short() {
    let unused =
        |keyword: &str, count| (0..count).map(|n| format!("{keyword} mediump vec4 {keyword}{n};")).collect::<String>();
    let sources = |count| {
        let varyings = unused("varying", count) + "varying mediump vec4 z;";
        let vertex = format!(
            "{} attribute vec4 p; {varyings} void main() {{ gl_Position = z = p; }}",
            unused("attribute", count)
        );
        (vertex, format!("{varyings} void main() {{ gl_FragColor = z; }}"))
    };
    for (flags, count, expected) in
        [("", 40, 0), ("--link", 40, 0), ("--link -O0", 40, 0), ("--separable", 40, 0), ("", 3, 3)]
    {
        let (vertex, fragment) = sources(count);
        let ([vertex, fragment], _) = Assembly::of_all(flags, [("a.vert", &vertex), ("a.frag", &fragment)]);
        assert_eq!([vertex.location("p"), vertex.location("z"), fragment.location("z")], [expected; 3], "{flags}");
        assert_eq!(vertex.0.contains("varying0"), count == 3);
    }
}
