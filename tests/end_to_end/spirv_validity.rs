//! Whatever the compiler writes, `spirv-val` accepts and `spirv-as` can rebuild.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use base::{Alu, Scalar, Vector, VectorType};
use nir::{Body, Module, Op};
use pretty_assertions::assert_eq;

use crate::support::{Folder, has_tool, in_repository, stage_of, succeeded, text};

const EVERYTHING: &str = "--lower-precision all --lower float,int,io,uniforms,textures,derivatives";

/// The shaders in `folder` and in each folder below it, folder by folder.
fn shaders_under(folder: &Path) -> Vec<Vec<PathBuf>> {
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort_unstable();
    let mut groups: Vec<_> = paths.iter().filter(|path| path.is_dir()).flat_map(|path| shaders_under(path)).collect();
    paths.retain(|path| stage_of(path).is_some());
    groups.extend((!paths.is_empty()).then_some(paths));
    groups
}

fn showcase() -> Vec<PathBuf> {
    shaders_under(&in_repository("tests/shaders")).concat()
}

/// What one run writes for each shader that compiles, and its diagnostics.
fn compile(flags: &str, shaders: &[PathBuf], extension: &str) -> (Vec<(PathBuf, Vec<u8>)>, String) {
    let folder = Folder::with(&[]);
    let output = folder
        .glsl_compile(flags.split_whitespace().chain(["-w"]).map(Path::new).chain(shaders.iter().map(|path| &**path)));
    assert!(matches!(output.status.code(), Some(0 | 1)), "{flags}: {}", text(&output.stderr));
    let read = |shader: &PathBuf| {
        let name = format!("{}.{extension}", shader.file_name()?.display());
        Some((shader.clone(), fs::read(folder.path(&name)).ok()?))
    };
    (shaders.iter().filter_map(read).collect(), text(&output.stderr))
}

fn compile_all(flags: &str, shaders: &[PathBuf], extension: &str) -> Vec<(PathBuf, Vec<u8>)> {
    let (outputs, diagnostics) = compile(flags, shaders, extension);
    assert_eq!(outputs.len(), shaders.len(), "{flags}: {diagnostics}");
    outputs
}

fn validate(environment: &str, module: &[u8]) -> Result<(), String> {
    let folder = Folder::with(&[]);
    folder.write("a.spv", module);
    let output = folder.run("spirv-val", ["--target-env", environment, "a.spv"]);
    if output.status.success() { Ok(()) } else { Err(text(&output.stderr) + &text(&output.stdout)) }
}

#[track_caller]
fn assert_valid(environment: &str, flags: &str, outputs: impl IntoIterator<Item = (PathBuf, Vec<u8>)>) {
    for (shader, module) in outputs {
        if let Err(complaint) = validate(environment, &module) {
            panic!("{} with {flags}: {complaint}", shader.display());
        }
    }
}

#[test]
fn every_test_shader_that_compiles_is_valid_in_every_mode() {
    if !has_tool("spirv-val") {
        return;
    }
    let mut seen = HashSet::new();
    for shaders in shaders_under(&in_repository("tests")) {
        for flags in ["--lower-precision none", "--lower-precision auto", "--lower-precision all", EVERYTHING] {
            let (outputs, _) = compile(flags, &shaders, "spv");
            assert_valid("vulkan1.1", flags, outputs.into_iter().filter(|(_, module)| seen.insert(module.clone())));
        }
    }
    assert!(seen.len() > 100, "only {} modules were checked", seen.len());
}

#[test]
fn each_target_and_option_gives_valid_modules() {
    if !has_tool("spirv-val") {
        return;
    }
    let cases = [
        ("vulkan1.0", format!("--target-env=vulkan1.0 --dialect gles {EVERYTHING}")),
        ("vulkan1.1", "-O0 -g --lower-precision none".into()),
        ("vulkan1.1", format!("--strip --use-storage-input-output-16 false --set-per-kind {EVERYTHING}")),
        ("vulkan1.2", "--target-env=vulkan1.2 --dialect gles --invert-y --depth-zero-to-one".into()),
        ("vulkan1.3", "--target-env=vulkan1.3 --dialect gles --polyfill all".into()),
    ];
    let (vulkan, gles): (Vec<_>, Vec<_>) =
        showcase().into_iter().partition(|path| path.file_stem().unwrap() == "vulkan");
    for (environment, flags) in cases {
        assert_valid(environment, &flags, compile_all(&flags, &gles, "spv"));
        assert_valid(environment, &flags, compile_all(&flags.replace("gles", "vulkan"), &vulkan, "spv"));
    }
}

#[test]
fn debug_names_need_no_16_bit_arithmetic() {
    if !has_tool("spirv-val") {
        return;
    }
    let source = "#version 300 es\nprecision mediump float; uniform sampler2D s; uniform vec2 uv; out vec4 color;\n\
                  void main() { vec4 texel = texture(s, uv); color = texel; }";
    let folder = Folder::with(&[("a.frag", source)]);
    validate("vulkan1.1", &folder.stdout(&format!("-g -o - {EVERYTHING} a.frag"))).unwrap();
}

#[test]
fn a_linked_program_of_five_stages_is_valid() {
    if !has_tool("spirv-val") {
        return;
    }
    let stages: Vec<_> = showcase().into_iter().filter(|path| path.file_stem().unwrap() == "patch").collect();
    assert_eq!(stages.len(), 5);
    for storage in ["true", "false"] {
        let flags = format!("--link --invert-y --use-storage-input-output-16 {storage} {EVERYTHING}");
        assert_valid("vulkan1.1", &flags, compile_all(&flags, &stages, "spv"));
    }
}

fn to_bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// Assembles `assembly`, and checks that it is `module` but for the numbers of the ids.
#[track_caller]
fn assert_assembles_to(assembly: &str, module: &[u8]) {
    let folder = Folder::with(&[("a.spvasm", assembly)]);
    succeeded(folder.run("spirv-as", ["--target-env", "vulkan1.1", "a.spvasm", "-o", "rebuilt.spv"]));
    folder.write("direct.spv", module);
    // The assembler numbers ids in order of appearance, so a trip through both tools gives a canonical form.
    succeeded(folder.run("spirv-dis", ["--raw-id", "direct.spv", "-o", "b.spvasm"]));
    succeeded(folder.run("spirv-as", ["--target-env", "vulkan1.1", "b.spvasm", "-o", "canonical.spv"]));
    let [rebuilt, canonical] = ["rebuilt.spv", "canonical.spv"].map(|name| folder.read(name));
    assert!(rebuilt == canonical, "this assembles to another module:\n{assembly}");
}

#[test]
fn the_assembly_text_means_the_same_as_the_binary() {
    if !has_tool("spirv-as") {
        return;
    }
    let flags = format!("-g {EVERYTHING}");
    let texts = compile_all(&format!("{flags} --emit spvasm"), &showcase(), "spvasm");
    for ((_, module), (_, assembly)) in compile_all(&flags, &showcase(), "spv").iter().zip(texts) {
        assert_assembles_to(&text(&assembly), module);
    }
}

fn write(body: Body) -> Vec<u32> {
    let module = Module { body, ..nir::text::parse("").unwrap() };
    emit::spirv::write(&module, &emit::spirv::Options::default()).unwrap()
}

#[test]
fn every_opcode_is_valid_at_every_type_that_it_accepts() {
    if !has_tool("spirv-val") {
        return;
    }
    let types: Vec<_> =
        Scalar::ALL.iter().flat_map(|&scalar| (1..=4).map(move |lanes| VectorType::new(scalar, lanes))).collect();
    let mut body = Body::default();
    for &alu in Alu::ALL {
        let before = body.len();
        for (&ty, &result) in types.iter().flat_map(|ty| types.iter().map(move |result| (ty, result))) {
            let (test, int) = (ty.with_scalar(Scalar::Bool), VectorType::I32);
            let lists = [
                &[ty; 3][..alu.arity().min(3)],
                &[test, ty, ty],
                &[ty, ty.with_scalar(Scalar::I32)],
                &[ty, int, int],
                &[ty, ty, int, int],
            ];
            if let Some(operands) = lists.iter().find(|operands| alu.accepts(result, operands)) {
                let operands: Vec<_> = operands.iter().map(|&ty| body.push(Op::Undefined, ty, &[])).collect();
                body.push(Op::Alu(alu), result, &operands);
            }
        }
        assert!(body.len() > before, "no form of {alu} was tried");
    }
    assert_eq!(validate("vulkan1.1", &to_bytes(&write(body))), Ok(()));
}

#[test]
fn awkward_literals_survive_the_assembly_text() {
    if !has_tool("spirv-as") {
        return;
    }
    let mut body = Body::default();
    let numbers =
        [0.1, -0.0, -1.0, 6e-8, 1e-40, 1e-45, 65504.0, 3.4e38, 4e9, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];
    for &scalar in Scalar::ALL.iter().filter(|&&scalar| scalar != Scalar::Bool) {
        for number in numbers {
            let ty = VectorType::new(scalar, 1);
            let constant = body.push_constant(Vector::splat(ty, number));
            body.push(Op::Alu(Alu::Neg), ty, &[constant]);
        }
    }
    let module = write(body);
    assert_assembles_to(&emit::spirv::disassemble(&module), &to_bytes(&module));
}
