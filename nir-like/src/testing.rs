//! What the tests of the passes share.

use expect_test::Expect;

use crate::{Module, Workspace, text, validate};

/// Parses `source`, runs `pass`, and compares the instructions that come out. Both modules must be valid.
#[track_caller]
pub fn check(source: &str, pass: impl FnOnce(&mut Module, &mut Workspace), expected: Expect) {
    let mut module = text::parse(source).unwrap();
    validate(&module).unwrap();
    pass(&mut module, &mut Workspace::default());
    validate(&module).unwrap();
    let printed = text::print(&module);
    expected.assert_eq(&printed.split_once("\n\n").map_or("", |(_, body)| body).replace(" (mediump)", ""));
}
