//! Declarations, and edits of their precision.

use glsl_compile::edit::{self, DeclarationId, DeclarationKind, Declarations, NoEdit, Precision};
use glsl_compile::{Compiler, Include, IncludeRequest, Options, Source, Stage};
use pretty_assertions::assert_eq;

use crate::support::files_in;

const HEADER: &str = "#version 310 es\nprecision mediump float;\n";

fn options() -> Options {
    let mut options = Options::default();
    options.permissive = true;
    options.define("GIVEN", "uniform mediump float");
    options
}

fn declarations(main: &[u8], included: &[u8]) -> Declarations {
    let find = |_: &IncludeRequest<'_>| Ok(Include::new("included", included));
    let source = Source::new("main", Stage::Fragment, main).with_includes(&find);
    Compiler::new().declarations(&source, &options()).unwrap_or_else(|log| panic!("{log}"))
}

fn ids(declarations: &Declarations, names: &str) -> Vec<DeclarationId> {
    let id = |name| declarations.list().iter().find(|it| it.name == name).unwrap().id;
    names.split_whitespace().map(id).collect()
}

fn precisions(declarations: &Declarations) -> Vec<Precision> {
    declarations.list().iter().map(|it| it.precision).collect()
}

/// Both files after the named declarations are made highp. Only those may have changed their precision.
#[track_caller]
fn raise(main: &[u8], included: &[u8], names: &str) -> Result<[Vec<u8>; 2], NoEdit> {
    let before = declarations(main, included);
    let changes: Vec<_> = ids(&before, names).into_iter().map(|id| (id, Precision::High)).collect();
    let edits = before.edits(&changes)?;
    let edited = |name, bytes| edit::apply(bytes, edits.iter().filter(|it| it.range.file == name)).unwrap();
    let files = [edited("main", main), edited("included", included)];
    let mut expected = precisions(&before);
    changes.iter().for_each(|&(id, precision)| expected[id.0 as usize] = precision);
    assert_eq!(precisions(&declarations(&files[0], &files[1])), expected);
    Ok(files)
}

/// Each case is a text, the names to raise in it, and the result.
#[track_caller]
fn check(cases: &[(&str, &str, &str)]) {
    for (text, names, expected) in cases {
        let [edited, _] = raise(format!("{HEADER}{text}").as_bytes(), b"", names).expect(text);
        assert_eq!(String::from_utf8(edited).unwrap(), format!("{HEADER}{expected}"));
    }
}

#[test]
fn a_list_is_split_only_where_it_must_be() {
    check(&[
        ("uniform  vec2 a; // float a", "a", "uniform  highp vec2 a; // float a"),
        ("lowp /* why */ flat in int a;", "a", "highp /* why */ flat in int a;"),
        ("float a, b;", "a b", "highp float a, b;"),
        ("float a, b, c;", "a", "highp float a; float b, c;"),
        ("float a, b, c;", "b c", "float a; highp float b, c;"),
        ("lowp float a,b[2],c;", "b", "lowp float a;highp float b[2];lowp float c;"),
        (
            "const float a = min(1., 2.), // x\n  b = a;",
            "b",
            "const float a = min(1., 2.); // x\n  const highp float b = a;",
        ),
        ("struct S { vec2[2] a, b; } s, t;", "b", "struct S { vec2[2] a; highp vec2[2] b; } s, t;"),
        (
            "uniform B { layout(row_major) mat2 a, b; };",
            "b",
            "uniform B { layout(row_major) mat2 a; layout(row_major) highp mat2 b; };",
        ),
        ("void f() { for (int a = 0, b = 1;;); }", "a b", "void f() { for (highp int a = 0, b = 1;;); }"),
        ("uniform sampler2D a;", "a", "uniform highp sampler2D a;"),
    ]);
}

#[test]
fn a_member_of_a_struct_that_a_result_defines_is_edited() {
    let text = "struct S { lowp float a; } f() { return S(0.0); }";
    assert_eq!(raise(text.as_bytes(), b"", "a").unwrap()[0], text.replace("lowp", "highp").as_bytes());
}

#[test]
fn prototypes_keep_in_step() {
    check(&[(
        "float f(in float, float y);\nfloat f(mediump float z, float);\nfloat f(float x, float y) { return x; }",
        "f x",
        "highp float f(in highp float, float y);\nhighp float f(highp float z, float);\n\
         highp float f(highp float x, float y) { return x; }",
    )]);
}

#[test]
fn a_macro_is_edited_at_its_use_if_it_can_be() {
    check(&[
        ("#define D(n) float n\nD(a); D(b);", "b", "#define D(n) float n\nD(a); highp D(b);"),
        (
            "#define U(t, n) uniform t n\nU(vec2, a); U(vec2, b);",
            "a",
            "#define U(t, n) uniform t n\nU(highp vec2, a); U(vec2, b);",
        ),
        ("#define P lowp\nP float a; P float b;", "a", "#define P lowp\nhighp float a; P float b;"),
        ("#define P() lowp\nP()float a;", "a", "#define P() lowp\nhighp float a;"),
        ("#define half4 mediump vec4\nhalf4 a, b;", "a", "#define half4 mediump vec4\nhighp vec4 a; half4 b;"),
        ("#define U uniform vec4\nU a; U b;", "b", "#define U uniform vec4\nU a; uniform highp vec4 b;"),
        ("#define V(n) in lowp vec2 n;\nV(a) V(b)", "a b", "#define V(n) in highp vec2 n;\nV(a) V(b)"),
        ("#define V(n) in vec2 v_##n;\nV(a)", "v_a", "#define V(n) in highp vec2 v_##n;\nV(a)"),
        ("#define TWO float a, b;\nTWO", "b", "#define TWO float a; highp float b;\nTWO"),
        ("#define TWO float a; float b;\nTWO", "b", "#define TWO float a; highp float b;\nTWO"),
        ("#define float lowp float\nfloat a;", "a", "#define float highp float\nfloat a;"),
    ]);
}

#[test]
fn what_shares_its_text_is_refused_with_its_ties() {
    let cases = [
        ("#define V(n) in lowp vec2 n;\nV(a) V(b)", "b"),
        ("#define BOTH(t) t a; t b;\nBOTH(float)", "b"),
        ("void f() { for (int a = 0, b = 1;;); }", "b"),
        ("void f() { if (true) float a, b; }", "b"),
        ("#if 1\nvec2\n#else\nvec3\n#endif\na, b;", "b"),
        ("#if 1\n#define T lowp vec2\n#else\n#define T lowp vec3\n#endif\nT a; T b;", "b"),
        ("#define ZERO(t, n) t n = t(0);\nZERO(vec2, a)", ""),
        ("#define NAMED(t, n) t n; bool n##t;\nNAMED(vec2, a)", ""),
        ("#define highp mediump\nfloat a;", ""),
        ("GIVEN a;", ""),
    ];
    for (text, tied) in cases {
        let text = format!("{HEADER}{text}");
        let (found, refusal) = (declarations(text.as_bytes(), b""), raise(text.as_bytes(), b"", "a").expect_err(&text));
        assert_eq!((refusal.stuck, refusal.tied), (ids(&found, "a"), ids(&found, tied)), "{text}");
    }
}

#[test]
fn offsets_are_right_through_line_directives_and_continuations() {
    check(&[
        ("#line 900 \"other\"\nfloat a;", "a", "#line 900 \"other\"\nhighp float a;"),
        ("med\\\niump float a;", "a", "highp float a;"),
        ("float a,\\\r\nb,\\\nc;", "b", "float a;\\\r\nhighp float b;\\\nfloat c;"),
        ("#define D(n) uniform \\\nfloat n\nD(a);", "a", "#define D(n) uniform \\\nhighp float n\nD(a);"),
    ]);
}

#[test]
fn every_other_byte_stays_in_each_encoding_and_in_an_included_file() {
    type Encode = fn(&str) -> Vec<u8>;
    fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
        format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect()
    }
    let encodings: [Encode; 6] = [
        |text| text.into(),
        |text| format!("\u{feff}{text}").into(),
        |text| format!("\u{feff}\u{feff}{text}\0").into(),
        |text| text.chars().map(|it| u8::try_from(it).unwrap_or(0xf0)).collect(),
        |text| utf16(text, u16::to_le_bytes),
        |text| utf16(text, u16::to_be_bytes),
    ];
    let main = "#version 300 es\r\n// é 😀\r\n#include \"it\"\r\nlowp float a, /* ß */ b;\r\n";
    let included = "/* déjà 😀 */ uniform lowp vec2 c;\r\n";
    let edited = [main.replace("a, /* ß */ b", "a; /* ß */ highp float b"), included.replace("lowp", "highp")];
    for (encode, encode_included) in encodings.iter().zip(encodings.iter().cycle().skip(1)) {
        let files = raise(&encode(main), &encode_included(included), "b c").unwrap();
        assert_eq!(files, [encode(&edited[0]), encode_included(&edited[1])]);
    }
}

#[test]
fn a_file_that_is_included_twice_is_edited_for_both_or_neither() {
    let main = format!("{HEADER}#define N a\n#include \"it\"\n#undef N\n#define N b\n#include \"it\"\n");
    assert_eq!(raise(main.as_bytes(), b"float N;", "a b").unwrap()[1], b"highp float N;");
    assert_eq!(raise(main.as_bytes(), b"float N;", "a").unwrap_err().tied.len(), 1);
}

#[test]
fn a_declaration_knows_its_default_its_siblings_and_its_prototypes() {
    let text =
        format!("{HEADER}int f(int);\nint f(int x) {{ precision lowp float; vec2 a, b[2]; return x; }}\nfloat c;");
    let found = declarations(text.as_bytes(), b"");
    let describe = |it: &edit::Declaration| {
        let prototypes: Vec<_> = it.prototypes.iter().map(|at| &text[at.bytes.clone()]).collect();
        let (follows, qualifier) = (it.follows.map(|id| id.0), it.qualifier.clone().unwrap());
        format!(
            "{} {} {}/{} follows {follows:?}, sibling of {}, qualifier {}:{}..{}, prototypes {prototypes:?}\n",
            it.precision,
            it.type_name,
            it.owner,
            it.name,
            it.first_sibling.0,
            qualifier.line,
            qualifier.column,
            qualifier.end_column
        )
    };
    expect_test::expect![[r#"
        mediump float / follows None, sibling of 0, qualifier 2:11..18, prototypes []
        mediump int /f follows None, sibling of 1, qualifier 4:1..1, prototypes ["f"]
        mediump int f/x follows None, sibling of 2, qualifier 4:7..7, prototypes ["int"]
        lowp float f/ follows None, sibling of 3, qualifier 4:26..30, prototypes []
        lowp vec2 f/a follows Some(3), sibling of 4, qualifier 4:38..38, prototypes []
        lowp vec2 f/b follows Some(3), sibling of 4, qualifier 4:38..38, prototypes []
        mediump float /c follows Some(0), sibling of 6, qualifier 5:1..1, prototypes []
    "#]]
    .assert_eq(&found.list().iter().map(describe).collect::<String>());
    assert_eq!(found.list()[0].kind, DeclarationKind::Default);

    let edits = found.edits(&[(DeclarationId(3), Precision::High), (DeclarationId(5), Precision::Low)]).unwrap();
    let expected = text.replace("lowp float; vec2 a, b", "highp float; vec2 a; lowp vec2 b");
    assert_eq!(edit::apply(text.as_bytes(), &edits).unwrap(), expected.as_bytes());
}

#[test]
fn unknown_ids_and_edits_that_do_not_fit_are_errors() {
    let (text, unknown) = (format!("{HEADER}float a;"), [(DeclarationId(2), Precision::High)]);
    let found = declarations(text.as_bytes(), b"");
    assert_eq!(found.edits(&unknown).unwrap_err().stuck, [DeclarationId(2)]);
    let source = Source::new("a", Stage::Fragment, &text).with_precisions(&unknown);
    assert!(!Compiler::new().compile(&source, &options()).is_valid());

    let edits = |precision| found.edits(&[(DeclarationId(1), precision)]).unwrap();
    assert!(edit::apply(b"short", &edits(Precision::High)).is_err());
    assert!(edit::apply(text.as_bytes(), &[edits(Precision::High), edits(Precision::Low)].concat()).is_err());
}

#[test]
fn an_override_compiles_as_its_edits_do() {
    let (mut compiler, mut random, mut compared) = (Compiler::new(), fastrand::Rng::with_seed(1), 0);
    let mut options = Options::default();
    options.lower_precision = glsl_compile::LowerPrecision::All;
    for (name, text) in [files_in("tests/cases/precision"), files_in("tests/cases/hazards")].concat() {
        let stage = if name.ends_with(".vert") { Stage::Vertex } else { Stage::Fragment };
        let source = Source::new(&name, stage, &text);
        let Ok(found) = compiler.declarations(&source, &options) else { continue };
        let choose = |it: &edit::Declaration| Some((it.id, *Precision::ALL.get(random.usize(..6))?));
        let changes: Vec<_> = found.list().iter().filter_map(choose).collect();
        let Ok(edits) = found.edits(&changes) else { continue };
        let edited = edit::apply(text.as_bytes(), &edits).unwrap();
        let [overridden, edited] =
            [source.with_precisions(&changes), Source::new(&name, stage, &edited)].map(|source| {
                let program = compiler.build(&[source], &options).unwrap_or_else(|log| panic!("{log}"));
                compiler.spirv(&program.modules()[0]).unwrap()
            });
        assert_eq!(overridden, edited, "{name}");
        compared += 1;
    }
    assert!(compared >= 35, "{compared}");
}

#[test]
fn a_warning_carries_the_edits_that_cure_it_in_every_stage() {
    let vertex = "uniform mediump float scale; void main() { gl_Position = vec4(scale); }";
    let fragment = "#define BOTH uniform mediump float scale, shade;\nBOTH\n\
                    void main() { gl_FragColor = vec4(scale * 100000.0, shade, 0, 1); }";
    let build = |vertex: &[u8], fragment: &[u8]| {
        let sources = [Source::new("v", Stage::Vertex, vertex), Source::new("f", Stage::Fragment, fragment)];
        Compiler::new().build(&sources, &Options::default()).unwrap().log().messages().to_vec()
    };
    let [warning] = &build(vertex.as_bytes(), fragment.as_bytes())[..] else { panic!("there is not one warning") };
    let edited =
        |name, text: &str| edit::apply(text.as_bytes(), warning.edits.iter().filter(|it| it.range.file == name));
    let (new_vertex, new_fragment) = (edited("v", vertex).unwrap(), edited("f", fragment).unwrap());
    assert_eq!(new_vertex, vertex.replace("mediump", "highp").as_bytes());
    assert_eq!(
        new_fragment,
        fragment.replace("mediump float scale,", "highp float scale; uniform mediump float").as_bytes()
    );
    assert_eq!(build(&new_vertex, &new_fragment), []);
}

#[test]
fn advice_keeps_apart_two_variables_of_one_macro() {
    let text = "precision mediump float; uniform float x;\n#define BOTH float a = x * 100000.0; float b = a * 2.0;\n\
                void main() { BOTH gl_FragColor = vec4(b / 100000.0); }";
    let program = Compiler::new().build(&[Source::new("f", Stage::Fragment, text)], &Options::default()).unwrap();
    let help = program.log().messages()[0].help.as_deref().unwrap();
    assert!(help.contains("`a`") && help.contains("`b`"), "{help}");
}
