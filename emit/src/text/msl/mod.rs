//! The Metal Shading Language.

mod operations;
mod resources;
mod stage_io;
mod syntax;
mod texture;

use base::{Alu, Diagnostic, Stage};
use nir::{InstFlags, Op};

use super::draft::Draft;
use super::interface::{self, Entry, internal};
use super::profile::{MOST_DEPTH_FOR_CLANG, Profile, SharedMemory, SpecialisedLengths};

pub static PROFILE: Profile = Profile {
    specialised_lengths: SpecialisedLengths::Nowhere,
    shared_memory: SharedMemory::InEntryPoint("threadgroup"),
    has_atomic_types: true,
    stores_whole_vectors: true,
    table_keyword: "constant",
    // The constructor of a matrix is no constant expression.
    has_matrix_tables: false,
    has_brace_initializers: true,
    has_half_textures: true,
    has_16_bit_integers: true,
    promotes_16_bit_integers: true,
    has_16_bit_derivatives: true,
    float_suffix: "f",
    derivative_x: "dfdx",
    derivative_y: "dfdy",
    discard: "discard_fragment()",
    most_depth: MOST_DEPTH_FOR_CLANG,
    ..Profile::usual("MSL", write, &syntax::MslSyntax, &syntax::NAMES)
};

fn write(draft: &mut Draft) -> Result<String, Diagnostic> {
    interface::refuse_other_stages(draft)?;
    draft.for_each_variable(internal::is_spec_constant, internal::declare_spec_constant);
    let mut entry = interface::stage_io::declare(draft, &mut stage_io::Attributes);
    let arguments = resources::declare(draft);
    entry.parameters.extend(arguments.parameters);
    internal::declare_own_memory(draft);
    entry.write_body(draft, &mut operations::MslOperations { has_coherent_memory: arguments.has_coherent_memory })?;
    let signature = signature(draft, &entry);
    draft.finish(&heading(draft), &signature)
}

/// The version that has the pragmas, fences and device coherence.
const METAL_3_2: &str = "metal3.2";

/// An older compiler would ignore the pragmas in silence.
const FAST_MATH_GUARD: &str = r#"#if defined(__FAST_MATH__) && __METAL_VERSION__ < 320
#error "This shader needs Metal 3.2, or fast math turned off."
#endif"#;

/// By default Metal reorders arithmetic, and assumes that no number is infinite or NaN. Any shader may make an infinity
/// and clamp it again, so that assumption is always dropped.
fn heading(draft: &Draft) -> Vec<String> {
    let insts = || draft.module.body.insts().map(|(_, inst)| inst);
    let is_exact = insts().any(|inst| inst.flags.contains(InstFlags::EXACT));
    let tests_for_extremes = insts().any(|inst| matches!(inst.op, Op::Alu(Alu::IsNan | Alu::IsInf)));
    let mut lines = vec!["#include <metal_stdlib>", "using namespace metal;"];
    if is_exact {
        lines.extend(["#pragma METAL fp math_mode(safe)", "#pragma METAL fp contract(off)"]);
    } else {
        lines.push("#pragma METAL fp math_mode(relaxed)");
    }
    lines.extend((is_exact || tests_for_extremes || draft.spelled.extreme_floats).then_some(FAST_MATH_GUARD));
    lines.into_iter().map(String::from).collect()
}

fn signature(draft: &mut Draft, entry: &Entry) -> String {
    let parameters = entry.parameter_list();
    let stage = draft.module.language.stage;
    if stage == Stage::Compute {
        let size = interface::workgroup_size(draft);
        return format!("// Dispatch with threadgroups of ({size}).\nkernel void main0({parameters})");
    }
    let early = if draft.module.layout.early_fragment_tests { "[[early_fragment_tests]]\n" } else { "" };
    format!("{early}{stage} {} main0({parameters})", entry.output_type().unwrap_or("void"))
}
