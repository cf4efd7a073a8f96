use expect_test::expect;

use super::{errors, parse_with, permissive};

#[test]
fn one_run_reports_each_mistake_once() {
    let text = "#version 300 es
struct S { float a; vec2 ; };
layout(std430) buffer B { float x; } b;
float f(float sample) { return 1.0; }
attribute vec2 p;
void main() {
    float x = 1.0
    float y = (x + 2.0;
    if (x > ) { y = 2.0; } else { y = 3.0; }
    for (int i = 0 i < 3; i++) { y += 1.0; }
    float z[2] = {1.0, 2.0};
    y = (float) 3;
    y = 1f + é;
    y = é;
    vec4 in = y;
    y = x.size();
    (S) t;
    y = x }
};";
    expect![[r#"
        2:26: expected a name, found `;`
        3:25: expected `;`, `=`, `,` or `(`, found `{` [as a keyword, `buffer` needs `#version 310 es`]
        4:15: `sample` is a reserved word in GLSL ES 3.00 [as a keyword, `sample` needs `#version 320 es` or `#extension GL_OES_shader_multisample_interpolation : require`]
        5:1: `attribute` is a reserved word in GLSL ES 3.00 [write `in`, as `attribute` ended with GLSL ES 1.00]
        7:15: expected `;` before `float`
        8:23: expected `,` or `)`, found `;`
        9:13: expected an expression, found `)`
        10:20: expected `;`, found `i`
        11:18: GLSL ES has no initialiser lists: write a constructor, such as `float[](1.0, 2.0)`
        12:15: expected `(`, found `)` [GLSL has no casts: write `float(value)`]
        13:9: `1f` needs a decimal point to be a float
        14:9: the character U+00E9 can only be in a comment
        15:10: expected a name, found the keyword `in`
        16:11: the only method is `length`
        17:5: expected `;` or an operator after this expression
        18:9: expected `;` before `}`
        19:1: expected a declaration, found `}`
        19:2: a `;` cannot stand alone outside a function"#]].assert_eq(&errors(text));
}

#[test]
fn an_unclosed_brace_is_named() {
    expect!["3:1: expected `}` before the end of the file"].assert_eq(&errors("void f() {\n  if (a) {\n}"));
    expect!["2:10: expected `;`, found `{` [a function cannot be defined inside another: is a `}` missing above?]"]
        .assert_eq(&errors("void f() {\nvoid g() {}"));
    expect!["1:9: expected a name before the end of the file"].assert_eq(&errors("uniform float"));
}

#[test]
fn permissive_mode_accepts_a_semicolon_after_a_function() {
    assert_eq!(parse_with("void f() {};", &permissive(), |unit| unit.declarations.len()), Ok(1));
}

/// `parse_with` asserts that there is either a tree or an error.
#[test]
fn random_token_soup_never_panics() {
    let pieces: Vec<&str> = "( ) [ ] { } ; , . ? : = + ++ * a b F 1 1.0 08 é float void struct if else for do while \
        return const layout precision highp \n \n \\\n /* */ // ## \n#define \n#define|F(a,b) \n#undef \n#if \n#ifdef \
        \n#else \n#elif \n#endif defined \n#line \" \n#include|\"one.h\"\n __LINE__ \n#version|300|es\n"
        .split(' ')
        .collect();
    let mut random = fastrand::Rng::with_seed(1);
    let mut accepted = 0;
    for _ in 0..4000 {
        let vocabulary = &pieces[..random.usize(20..=pieces.len())];
        let soup: Vec<&str> = (0..random.usize(..24)).filter_map(|_| random.choice(vocabulary).copied()).collect();
        let prefix = ["", "void f() {", "#version 300 es\n#define F(a, b) a ## b F\n"][random.usize(..3)];
        let text = prefix.to_owned() + &soup.join(" ").replace('|', " ");
        accepted += usize::from(parse_with(&text, &permissive(), |_| ()).is_ok());
    }
    assert!((50..2000).contains(&accepted), "{accepted}");
}
