//! The WebGPU Shading Language.

mod coherence;
mod limits;
mod operations;
mod resources;
mod stage_io;
mod syntax;
mod texture;
mod uniformity;

use base::{Diagnostic, Stage};
use indexmap::IndexSet;

use super::draft::Draft;
use super::interface::{self, Entry, internal};
use super::profile::{Profile, SharedMemory, SpecialisedLengths, SplitArrays};
pub use resources::move_large_push_constants;
use stage_io::Attributes;

pub static PROFILE: Profile = Profile {
    split_arrays: SplitArrays::All,
    specialised_lengths: SpecialisedLengths::OutermostOfSharedMemory,
    shared_memory: SharedMemory::Global("var<workgroup>"),
    has_atomic_types: true,
    stores_whole_vectors: true,
    has_non_finite_tables: false,
    always_fuses: true,
    has_unordered_inequality: false,
    has_choice_operator: false,
    shifts_only_by_unsigned: true,
    checks_constant_arguments: true,
    derivative_x: "dpdx",
    derivative_y: "dpdy",
    // It allows 127 levels of braces.
    most_depth: 120,
    ..Profile::usual("WGSL", write, &syntax::WgslSyntax, &syntax::NAMES)
};

/// What `enable` names, and the feature of the device that allows it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Extension {
    name: &'static str,
    feature: &'static str,
}

const F16: Extension = Extension { name: "f16", feature: "shader-f16" };
const CLIP_DISTANCES: Extension = Extension { name: "clip_distances", feature: "clip-distances" };
const DUAL_SOURCE_BLENDING: Extension = Extension { name: "dual_source_blending", feature: "dual-source-blending" };
const PRIMITIVE_INDEX: Extension = Extension { name: "primitive_index", feature: "primitive-index" };

fn write(draft: &mut Draft) -> Result<String, Diagnostic> {
    interface::refuse_other_stages(draft)?;
    draft.for_each_variable(internal::is_spec_constant, |draft, id| {
        internal::declare_spec_constant(draft, id);
        // An expression of constants is evaluated early, and fails then even if it would never run.
        internal::copy_spec_constant(draft, id, "var");
    });
    let mut attributes = Attributes::default();
    let mut entry = interface::stage_io::declare(draft, &mut attributes);
    coherence::keep_or_refuse(draft);
    let mut demands = attributes.demands;
    resources::declare(draft, &mut demands);
    internal::declare_own_memory(draft);
    let agreement = uniformity::Agreement::declare(draft, &mut entry);
    demands.note_workgroup(draft, agreement.is_some());
    demands.report(&mut draft.requirements);
    entry.write_body(draft, &mut operations::WgslOperations { agreement })?;
    let signature = signature(draft, &entry);
    let heading = heading(draft, &attributes.extensions);
    draft.finish(&heading, &signature)
}

fn heading(draft: &mut Draft, for_attributes: &IndexSet<Extension>) -> Vec<String> {
    let mut lines = Vec::new();
    for extension in draft.spelled.half_floats.get().then_some(&F16).into_iter().chain(for_attributes) {
        lines.push(format!("enable {};", extension.name));
        draft.requirements.add_feature(extension.feature);
    }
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
