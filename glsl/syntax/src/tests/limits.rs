use base::limits;

use super::errors;

#[track_caller]
fn assert_refused(text: &str, what: &str) {
    let errors = errors(text);
    assert!(errors.contains(what) && errors.contains("the limit is") && errors.lines().count() == 1, "{errors}");
}

fn nested(open: &str, middle: &str, close: &str, levels: u32) -> String {
    [open.repeat(levels as usize), middle.into(), close.repeat(levels as usize)].concat()
}

#[test]
fn depth_is_capped_where_nodes_are_built() {
    let function = |body: String| format!("void f() {{ {body} }}");
    assert_eq!(errors(&function(nested("{", "", "}", limits::STATEMENT_DEPTH))), "");
    assert_refused(&function(nested("{", "", "}", limits::STATEMENT_DEPTH + 1)), "statements are nested");
    assert_refused(&function(nested("if (a) ; else ", ";", "", limits::STATEMENT_DEPTH + 1)), "statements are nested");
    assert_refused(&function(nested("!", "a;", "", limits::EXPRESSION_DEPTH)), "expression is nested");
    assert_refused(&nested("struct { ", "int a;", " } a;", limits::TYPE_DEPTH + 1), "structs are nested");
}

#[test]
fn the_preprocessor_caps_its_own_recursion() {
    let levels = limits::PREPROCESSOR_DEPTH + 1;
    assert_refused(&format!("#if {}\n#endif", nested("(", "1", ")", levels)), "nested too deeply");
    assert_refused(&format!("#define F(x) x\n{}", nested("F(", "F", ")", levels)), "nested too deeply");
    assert_refused("#include \"self.h\"", "`#include` is nested too deeply");
    assert_refused(&"a".repeat(limits::TOKEN_LENGTH + 1), "too many characters");
    assert_refused(&" ".repeat(limits::SOURCE_BYTES + 1), "too many bytes");
}

#[test]
fn macros_that_double_run_out_of_budget() {
    let definitions: String = (1..=60).map(|n| format!("#define M{n} M{0} M{0}\n", n - 1)).collect();
    let unused = "a ".repeat(1000);
    assert_refused(&format!("#define DROP(x)\n#define M0 DROP({unused})\n{definitions}M60"), "too many tokens");
}
