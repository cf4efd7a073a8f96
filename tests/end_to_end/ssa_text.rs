//! What `--emit nir` writes can be read back.

use std::fs;

use pretty_assertions::assert_eq;

use crate::support::{Folder, in_repository, succeeded, text};

#[test]
fn the_text_of_every_feature_parses_to_a_valid_module_that_prints_the_same() {
    let (folder, mut checked) = (Folder::with(&[]), 0);
    for shader in fs::read_dir(in_repository("tests/shaders")).unwrap().map(|entry| entry.unwrap().path()) {
        let flags = ["--emit", "nir", "-o", "-", "-w", "--lower-precision", "all", "--pack-pairs"];
        let printed = text(&succeeded(folder.glsl_compile(flags.into_iter().chain(shader.to_str()))).stdout);
        let module = nir::text::parse(&printed).unwrap_or_else(|fault| panic!("{}: {fault}", shader.display()));
        assert_eq!(nir::validate(&module), Ok(()), "{}", shader.display());
        assert_eq!(nir::text::print(&module), printed);
        checked += 1;
    }
    assert!(checked > 5);
}
