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
    table_keyword: "constant",
    has_brace_initializers: true,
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
    entry.parameters.extend(resources::declare(draft));
    internal::declare_own_memory(draft);
    entry.write_body(draft, &mut operations::MslOperations)?;
    let signature = signature(draft, &entry);
    draft.finish(&heading(draft), &signature)
}

fn heading(draft: &Draft) -> Vec<String> {
    let pragmas = math_modes(draft).iter().map(|mode| format!("#pragma METAL fp {mode}"));
    ["#include <metal_stdlib>", "using namespace metal;"].map(String::from).into_iter().chain(pragmas).collect()
}

/// By default Metal reorders arithmetic, and assumes that no number is infinite or NaN.
fn math_modes(draft: &Draft) -> &'static [&'static str] {
    let insts = || draft.module.body.insts().map(|(_, inst)| inst);
    if insts().any(|inst| inst.flags.contains(InstFlags::EXACT)) {
        &["math_mode(safe)", "contract(off)"]
    } else if draft.spelled.non_finite || insts().any(|inst| matches!(inst.op, Op::Alu(Alu::IsNan | Alu::IsInf))) {
        &["math_mode(relaxed)"]
    } else {
        &[]
    }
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
