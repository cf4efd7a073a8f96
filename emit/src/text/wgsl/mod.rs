//! The WebGPU Shading Language.

mod operations;
mod resources;
mod stage_io;
mod syntax;
mod texture;

use base::{Diagnostic, Stage};

use super::draft::Draft;
use super::interface::{self, Entry, internal};
use super::profile::{Profile, SharedMemory, SpecialisedLengths, SplitArrays};
use stage_io::Attributes;

pub static PROFILE: Profile = Profile {
    split_arrays: SplitArrays::All,
    specialised_lengths: SpecialisedLengths::OutermostOfSharedMemory,
    shared_memory: SharedMemory::Global("var<workgroup>"),
    has_atomic_types: true,
    has_non_finite_tables: false,
    has_choice_operator: false,
    shifts_only_by_unsigned: true,
    checks_constant_arguments: true,
    derivative_x: "dpdx",
    derivative_y: "dpdy",
    // It allows 127 levels of braces.
    most_depth: 120,
    ..Profile::usual("WGSL", write, &syntax::WgslSyntax, &syntax::NAMES)
};

fn write(draft: &mut Draft) -> Result<String, Diagnostic> {
    interface::refuse_other_stages(draft)?;
    draft.for_each_variable(internal::is_spec_constant, |draft, id| {
        internal::declare_spec_constant(draft, id);
        // An expression of constants is evaluated early, and fails then even if it would never run.
        internal::copy_spec_constant(draft, id, "var");
    });
    let mut attributes = Attributes::default();
    let mut entry = interface::stage_io::declare(draft, &mut attributes);
    resources::declare(draft);
    internal::declare_own_memory(draft);
    entry.write_body(draft, &mut operations::WgslOperations)?;
    let signature = signature(draft, &entry);
    draft.finish(&heading(draft, &attributes), &signature)
}

fn heading(draft: &Draft, attributes: &Attributes) -> Vec<String> {
    let extensions = draft.spelled.half_floats.get().then_some(&"f16").into_iter().chain(&attributes.extensions);
    let mut lines: Vec<String> = extensions.map(|name| format!("enable {name};")).collect();
    if draft.module.language.stage == Stage::Fragment {
        // GLSL lets a shader sample in any branch.
        lines.push("diagnostic(off, derivative_uniformity);".into());
    }
    lines
}

fn signature(draft: &mut Draft, entry: &Entry) -> String {
    if draft.module.layout.early_fragment_tests {
        draft.refuse("`early_fragment_tests`");
    }
    let attributes = match draft.module.language.stage {
        Stage::Compute => format!("@compute @workgroup_size({})", interface::workgroup_size(draft)),
        stage => format!("@{stage}"),
    };
    let result = entry.output_type().map_or(String::new(), |ty| format!(" -> {ty}"));
    format!("{attributes}\nfn main({}){result}", entry.parameter_list())
}
