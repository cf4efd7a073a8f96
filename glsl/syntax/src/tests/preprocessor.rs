use base::{Diagnostics, Dialect, Extension, ExtensionSet, SourceMap, Version};
use bumpalo::Bump;
use expect_test::expect;
use pretty_assertions::assert_eq;

use super::{describe, parse_with, permissive, strict};
use crate::ast::PragmaKind;
use crate::{MacroOption, Options, Preprocessed, preprocess};

fn run(text: &str, options: &Options<'_>, show: impl FnOnce(&Preprocessed<'_>, &SourceMap) -> String) -> String {
    let (arena, mut sources, mut diagnostics) = (Bump::new(), SourceMap::default(), Diagnostics::default());
    match preprocess(&arena, &mut sources, "main", text, options, &mut diagnostics) {
        Some(output) if !diagnostics.has_errors() => show(&output, &sources),
        _ => describe(&sources, &diagnostics),
    }
}

/// The tokens with a space between them, or the errors.
fn tokens_with(text: &str, options: &Options<'_>) -> String {
    run(text, options, |output, _| output.tokens.iter().map(|it| it.text(&output.names)).collect::<Vec<_>>().join(" "))
}

#[track_caller]
fn check(cases: &[(&str, &str)]) {
    for (text, expected) in cases {
        assert_eq!(tokens_with(text, &strict()), *expected, "in {text:?}");
    }
}

#[test]
fn macros_are_replaced_as_in_cpp() {
    check(&[
        ("#define A B + 1\n#define B 2\nA", "2 + 1"),
        ("#define F(a, b) b a\nF((1, 2), )", "( 1 , 2 )"),
        ("#define F (a) a\nF(1)", "( a ) a ( 1 )"),
        ("#define F() 1\nF F()\nF\n(\n)", "F 1 1"),
        ("#define A A + B\n#define B A\nA B", "A + A A + B"),
        ("#define F(x) x F\nF(F)(1)(2)", "F F ( 1 ) ( 2 )"),
        ("#define F(a) a * G\n#define G(a) F(a)\nF(2)(9)", "2 * 9 * G"),
        ("#define CALL(f) f(1)\n#define G(x) [x]\nCALL(G)", "[ 1 ]"),
        ("#define PAIR 1, 2\n#define G(a, b) b\n#define F(x) G(x)\nF(PAIR)", "2"),
        ("#define IGNORE(x)\n#define G(a, b)\nIGNORE(G(1)) end", "end"),
        ("#define F(a, b) a b\nF(1,\n#ifdef X\n2\n#else\n3\n#endif\n)", "1 3"),
        ("#define F(x) x\nF\n#undef F\n(1)", "F ( 1 )"),
        ("#define e 5\n1e 1e+e 0xe+e", "1e 1e + 5 0xe + 5"),
        ("#define A /* two\nlines */ 1\nA/**/A", "1 1"),
    ]);
}

#[test]
fn bad_definitions_and_calls_are_refused() {
    check(&[
        ("#define A (1 + 2)\n#define A  (1 /**/ + 2) \nA", "( 1 + 2 )"),
        ("#define A 1+2\n#define A 1 +2", "2:9: `A` is defined again with a different replacement [`#undef A` first]"),
        ("#define F(a, a)", "1:14: two parameters have this name"),
        ("#define F(a b)", "1:13: expected `,` or `)` in the macro's parameters"),
        ("#define F(a,", "1:12: expected the name of a parameter"),
        ("#define GL_MINE", "1:9: macro names that start with `GL_` are reserved"),
        ("#undef __LINE__", "1:8: `__LINE__` is predefined, and cannot be undefined"),
        ("#define", "1:1: expected the name of a macro"),
        ("#define F(a) a\nF(1, 2)", "2:1: `F` takes 1 argument, not 2"),
        ("#define F(a) a\nF(1", "2:1: the arguments of `F` have no closing `)`"),
        ("#defin A", "1:1: unknown directive `#defin`"),
        ("#error stop /* now */ here", "1:1: #error stop here"),
        ("a /* b", "1:3: this comment is never closed"),
    ]);
}

#[test]
fn conditions_follow_the_rules_of_cpp_integers() {
    let holds = [
        "2 + 3 * 4 == 14 && 10 - 4 - 3 == 3 && -7 / 2 == -3 && 1 << 4 >> 2 == 4",
        "(5 & 6 | 8 ^ 1) == 13 && ~0 == -1 && !0 && 010 == 8 && 0x10 == 16",
        "-1 < 1 && -1 > 1u && 4u > 2u",
        "1 || UNDEFINED / 0",
        "defined GL_ES && !defined(OTHER) && __VERSION__ == 100",
        "(-9223372036854775807 - 1) / -1 != 0",
    ];
    for condition in holds {
        check(&[(&format!("#if {condition}\nyes\n#else\nno\n#endif"), "yes")]);
    }
    check(&[
        ("#define D defined(X)\n#define X\n#if D\nyes\n#endif", "yes"),
        ("#if 1 / 0\n#endif", "1:7: division by zero"),
        ("#if 1.0\n#endif", "1:5: `1.0` is not an integer that the preprocessor can use"),
        ("#if (1\n#endif", "1:6: expected `)` before the end of the line"),
        ("#if 1 ? 2 : 3\n#endif", "1:7: expected an operator or the end of the line, found `?`"),
        ("#if defined\n#endif", "1:5: expected `NAME` or `(NAME)` after `defined`"),
    ]);
}

#[test]
fn skipped_text_is_searched_only_for_conditionals() {
    check(&[
        ("#if 0\n#bad '\n#if X\n#else\n#endif\n#elif 1\na\n#elif 1 / 0\nb\n#else\nc\n#endif", "a"),
        ("#if 0\n/*\n#endif\n*/ // /*\nx #else\n /* c */ # /* d */ else\na\n#endif", "a"),
        ("#if 0\r#else\ra\r#endif", "a"),
        ("#if 0\n#else\n#else\n#endif", "3:1: `#else` cannot follow `#else`"),
        ("#endif", "1:1: `#endif` has no `#if` before it"),
        ("\n#ifdef A", "2:1: this conditional has no `#endif`"),
    ]);
}

#[test]
fn line_numbers_count_joined_lines_and_follow_the_directive() {
    check(&[
        ("#version 300 es\nfl\\\no\\\r\nat __LINE__ // \\\nhidden\n__LINE__", "float 4 6"),
        ("#version 300 es\n#def\\\nine F\\\n(x) x\nF(1)\n#bad", "6:1: unknown directive `#bad`"),
        ("// \\\nshown", "shown"),
        ("#define N 7\n#line N * 2 3\n__LINE__ __FILE__\n#line 1\n\n__LINE__ __FILE__", "14 3 2 3"),
        ("#line 40 \"other\"\n#bad", "40:1: unknown directive `#bad`"),
        ("#define F(a) __LINE__ a\nF(__LINE__\n)", "3 2"),
        ("#line -1", "1:1: the numbers of `#line` must be between 0 and 2147483647"),
    ]);
}

#[test]
fn versions() {
    check(&[
        ("// c\n#version 320 es\n__VERSION__", "320"),
        ("\u{feff}#version 100\n__VERSION__\0", "100"),
        ("#version 300", "1:1: version 300 needs the word `es` [write `#version 300 es`]"),
        (
            "#version 100 es",
            "1:1: unknown version [the versions are `100`, `300 es`, `310 es` and `320 es`, and for Vulkan `140` to `460`]",
        ),
        ("#version 100\n#version 100", "2:1: a shader has only one `#version`"),
    ]);
    assert!(tokens_with("#version 450 core", &strict()).contains("is desktop GLSL"));
    assert_eq!(tokens_with("#version 450\n__VERSION__", &Options { version: Some(Version::Es310), ..strict() }), "310");
}

#[test]
fn a_comment_before_the_version_is_a_warning_after_1_00() {
    let warnings = |text| {
        let mut diagnostics = Diagnostics::default();
        assert!(preprocess(&Bump::new(), &mut SourceMap::default(), "", text, &strict(), &mut diagnostics).is_some());
        diagnostics.as_slice().len()
    };
    assert_eq!(
        ["// c\n#version 300 es", "\n#version 310 es", " #version 300 es", "\n#version 100"].map(warnings),
        [1, 1, 0, 0]
    );
}

#[test]
fn permissive_mode_accepts_what_strict_mode_names() {
    let cases = [
        ("#define A\n#version 300 es\n__VERSION__", "300", "`#version` must come before"),
        ("#define J(a, b) a ## b\n#define xy 1\n#define x 2\nJ(x, y) J(, x) J(<, =)", "1 2 <=", "no `##` operator"),
        ("#define A 1 \\\n + 2\nA", "1 + 2", "cannot continue a line"),
        ("a\n#extension all : warn", "a", "must come before any code"),
        ("#if X\na\n#else\nb\n#endif", "b", "`X` is not defined"),
        ("#if 1\na\n#endif A", "a", "unexpected text"),
    ];
    for (text, tokens, error) in cases {
        assert_eq!(tokens_with(text, &permissive()), tokens);
        assert!(tokens_with(text, &strict()).contains(error), "{text}");
    }
    assert!(
        tokens_with("#define J(a) a ## +\nJ(x)", &permissive()).ends_with("`##` makes `x+`, which is not one token")
    );
}

#[test]
fn the_callers_macros_apply_in_order() {
    let define = |text: &str| MacroOption::Define(text.into());
    let macros =
        [define("A 1"), define("A 2"), define("B 3"), MacroOption::Undefine("B".into()), define("F(x) -x\n#error")];
    assert_eq!(tokens_with("A B F(1) __LINE__", &Options { macros: &macros, ..strict() }), "2 B - 1 # error 1");
    assert_eq!(tokens_with("VULKAN", &strict()), "VULKAN");
    assert_eq!(tokens_with("VULKAN", &Options { dialect: Dialect::Vulkan, ..strict() }), "100");
}

#[test]
fn includes() {
    check(&[
        ("a\n#include \"one.h\" // c\n#include <one.h>\n__LINE__", "a one one 4"),
        ("#include \"once.h\"\n#include \"once.h\"", "once"),
        ("#include \"none.h\"", "1:1: cannot include \"none.h\": no such file"),
        ("#include \"open.h\"", "1:1: this conditional has no `#endif`"),
        ("#if 1\n#include \"close.h\"\n#endif", "1:1: `#endif` has no `#if` before it"),
        ("#include one.h", "1:1: expected `\"file\"` or `<file>`, and nothing else, after `#include`"),
    ]);
}

#[test]
fn extensions_bring_what_they_imply() {
    let sets = |lines: &str| {
        let text = format!("#version 310 es\n{lines}");
        parse_with(&text, &strict(), |unit| (unit.language.extensions, unit.warned_extensions))
    };
    let both = ExtensionSet::of(&[Extension::GeometryShader, Extension::IoBlocks]);
    assert_eq!(sets("#extension GL_OES_geometry_shader:require"), Ok((both, ExtensionSet::NONE)));
    assert_eq!(sets("#extension GL_EXT_geometry_shader : warn"), Ok((both, both)));
    assert_eq!(sets("#extension GL_EXT_gpu_shader5 : enable\n#extension all : disable"), Ok(Default::default()));
    assert_eq!(sets("#extension GL_unknown : enable"), Ok(Default::default()));
    assert_eq!(sets("#extension GL_unknown : require"), Err("2:1: `GL_unknown` is not supported".into()));
    assert_eq!(sets("#extension all : enable"), Err("2:1: `all` can only be `warn` or `disable`".into()));
    check(&[("GL_EXT_frag_depth GL_EXT_gpu_shader5", "1 GL_EXT_gpu_shader5")]);
}

#[test]
fn pragmas_are_kept_without_replacement() {
    let text = "#define all 1\n#pragma STDGL invariant( all )\n#pragma range(a.b, -1.5, 1e3)\n#pragma range(x, 2, 1)";
    let expected = [
        PragmaKind::InvariantAll,
        PragmaKind::Range { name: "a.b", low: -1.5, high: 1000.0 },
        PragmaKind::Other("range(x, 2, 1)"),
    ];
    parse_with(text, &strict(), |unit| assert_eq!(unit.pragmas.iter().map(|it| it.kind).collect::<Vec<_>>(), expected))
        .unwrap();
}

#[test]
fn printed_text_keeps_directives_and_line_numbers() {
    let text = "#version 300 es\n#extension all : warn\n#define N -1\n#pragma debug(on)\n\n  a[N]=-N;// c\n\
                #include \"one.h\"\nb\n#line 50\nc";
    let printed = run(text, &strict(), |output, sources| output.to_text(sources));
    expect![[r#"
        #version 300 es
        #extension all : warn

        #pragma debug(on)

          a[-1]=- -1;
        #line 2
        one
        #line 8
        b
        #line 50
        c
    "#]]
    .assert_eq(&printed);
    assert_eq!(tokens_with(&printed, &strict()), tokens_with(text, &strict()));
}
