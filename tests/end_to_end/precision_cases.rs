//! Each file of `tests/cases/precision` marks an operation and the least precision that the specification gives it.

use crate::assembly::Assembly;
use crate::support::{Folder, files_in, in_repository, text};

/// The result type of each instruction that `op` names.
fn result_types<'a>(assembly: &'a Assembly, op: &str) -> Vec<&'a str> {
    let (opcodes, extended): (&[&str], _) = match op {
        "fmul" => (&["OpFMul", "OpVectorTimesScalar"], None),
        "fadd" => (&["OpFAdd"], None),
        "imul" => (&["OpIMul"], None),
        "ishl" => (&["OpShiftLeftLogical"], None),
        "bit_count" => (&["OpBitCount"], None),
        "ddx" => (&["OpDPdx"], None),
        "fasin" => (&["OpExtInst"], Some(" Asin ")),
        "fsin" => (&["OpExtInst"], Some(" Sin ")),
        "fpow" => (&["OpExtInst"], Some(" Pow ")),
        _ => panic!("no SPIR-V is known for {op}"),
    };
    let instructions = opcodes.iter().flat_map(|opcode| assembly.after(opcode));
    let wanted = instructions.filter(|rest| extended.is_none_or(|name| rest.contains(name)));
    wanted.map(|rest| rest.split(' ').next().unwrap()).collect()
}

#[test]
fn under_all_each_marked_operation_has_its_least_width() {
    let (mut count, mut wrong) = (0, Vec::new());
    for (name, source) in &files_in("tests/cases/precision") {
        let mark = source.lines().find_map(|line| line.strip_prefix("// op: ")).unwrap();
        let (op, precision) = mark.split_once("  spec minimum: ").unwrap();
        let assembly = Assembly::of("--lower-precision all", name, source);
        let types = result_types(&assembly, op);
        // Vulkan has no 16-bit derivative.
        let is_narrow = precision != "highp" && op != "ddx";
        let is_right = |ty: &&str| (ty.ends_with("half") || ty.ends_with("short")) == is_narrow;
        if types.is_empty() || !types.iter().all(is_right) {
            wrong.push(format!("{name}: {op} should be {precision}, but has the types {types:?}"));
        }
        count += 1;
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
    assert!(count >= 30);
}

fn case(name: &str) -> String {
    std::fs::read_to_string(in_repository("tests/cases/precision").join(name)).unwrap()
}

#[test]
fn under_all_a_derivative_is_narrow_where_the_target_has_one() {
    let folder = Folder::with(&[("a.frag", &case("derivative.frag"))]);
    for (capabilities, ty) in [("float", "f32"), ("float,derivatives", "f16")] {
        let ssa = text(&folder.stdout(&format!("--lower-precision all --lower {capabilities} --emit nir a.frag -o -")));
        let derivative = ssa.lines().find(|line| line.contains("= ddx")).unwrap();
        assert!(derivative.contains(ty), "{ssa}");
    }
}

#[test]
fn under_all_a_literal_that_does_not_fit_becomes_infinity() {
    let assembly = Assembly::of("--lower-precision all", "a.frag", &case("literal_out_of_range.frag"));
    let factor = assembly.after("OpFMul")[0].rsplit(' ').next().unwrap();
    assert_eq!(assembly.definition(factor), "OpConstant %half 0x1p+16");
}
