//! HLSL for shader model 6.2.

mod byte_buffer;
mod operations;
mod resources;
mod signature;
mod stage_io;
mod syntax;
mod texture;

use base::{Diagnostic, Stage};

use super::draft::Draft;
use super::interface::{self, Entry, internal};
use super::profile::{MOST_DEPTH_FOR_CLANG, Profile, SharedMemory, SplitArrays};
use operations::HlslOperations;

pub static PROFILE: Profile = Profile {
    // glslang's HLSL reader has no arrays of byte-address buffers.
    split_arrays: SplitArrays::OfStorageBlocks,
    shared_memory: SharedMemory::Global("groupshared"),
    table_keyword: "static const",
    has_brace_initializers: true,
    // glslang's HLSL reader converts `half` only to and from `float`, and gives every intrinsic a 32-bit result.
    converts_halves_through_floats: true,
    casts_half_results: true,
    // Its buffers hold matrices as arrays, and DXIL has only scalars.
    has_matrix_products: false,
    has_64_bit_literals: true,
    has_precise: |_| true,
    float_suffix: "f",
    splats_by_cast: true,
    derivative_x: "ddx",
    derivative_y: "ddy",
    most_depth: MOST_DEPTH_FOR_CLANG,
    ..Profile::usual("HLSL", write, &syntax::HlslSyntax, &syntax::NAMES)
};

fn write(draft: &mut Draft) -> Result<String, Diagnostic> {
    interface::refuse_other_stages(draft)?;
    draft.for_each_variable(internal::is_spec_constant, |draft, id| {
        internal::declare_spec_constant(draft, id);
        // An expression of constants is evaluated early, and fails then even if it would never run.
        let ty = draft.type_name(internal::spec_constant_type(&draft.module.variables[id]));
        internal::copy_spec_constant(draft, id, &ty);
    });
    let mut entry = interface::stage_io::declare(draft, &mut stage_io::Semantics::default());
    resources::declare(draft);
    internal::declare_own_memory(draft);
    let mut operations = HlslOperations::default();
    entry.write_body(draft, &mut operations)?;
    let signature = signature(draft, &entry);
    let heading = heading(draft, &operations);
    draft.finish(&heading, &signature)
}

fn heading(draft: &mut Draft, operations: &HlslOperations) -> Vec<String> {
    let mut lines = Vec::new();
    if draft.spelled.half_floats.get() {
        lines.push("// Shader model 6.2. Compile with -enable-16bit-types, which makes `half` 16 bits wide.".into());
        draft.requirements.add_feature("Native16BitShaderOpsSupported");
    }
    if operations.samples_integers {
        lines.push("// This shader needs shader model 6.7, to sample an integer texture.".into());
        draft.requirements.add_feature("AdvancedTextureOpsSupported");
    }
    lines
}

fn signature(draft: &mut Draft, entry: &Entry) -> String {
    let attribute = if draft.module.language.stage == Stage::Compute {
        format!("[numthreads({})]\n", interface::workgroup_size(draft))
    } else if draft.module.layout.early_fragment_tests {
        "[earlydepthstencil]\n".into()
    } else {
        String::new()
    };
    format!("{attribute}{} main({})", entry.output_type().unwrap_or("void"), entry.parameter_list())
}
