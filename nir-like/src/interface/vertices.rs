//! Adds code where a stage hands a vertex on, and finds the builtins that it hands on.

use base::{Qualifiers, Stage, Storage, SystemValue, VectorType};

use crate::{Builder, Module, Op, VariableId, Workspace, rewrite};

/// Builds `finish` before each vertex that a geometry shader emits, and at the end of any other stage.
pub(crate) fn at_each_vertex(module: &mut Module, workspace: &mut Workspace, mut finish: impl FnMut(&mut Builder)) {
    let emits = module.language.stage == Stage::Geometry;
    if !emits {
        // The end of the other stages is like the emission of their one vertex.
        module.body.push(Op::EmitVertex, VectorType::NONE, &[]);
    }
    rewrite(module, workspace, |rewriter, value| {
        if rewriter.old[value].op != Op::EmitVertex {
            return None;
        }
        let attributes = rewriter.builder.attributes;
        finish(rewriter.builder);
        rewriter.builder.attributes = attributes;
        (!emits).then(|| rewriter.builder.boolean(false))
    });
}

/// The output that holds a builtin, the member if it is a block, and the builtin's qualifiers.
pub(super) fn find_builtin(module: &Module, system: SystemValue) -> Option<(VariableId, Option<u32>, Qualifiers)> {
    let is_it = |qualifiers: &Qualifiers| qualifiers.system == Some(system);
    let mut outputs = module.variables.entries().filter(|(_, variable)| variable.storage == Storage::Output);
    outputs.find_map(|(id, output)| match module.block_of(output) {
        Some(block) => {
            let mut members = module.types[block].members.iter().zip(0..);
            members.find(|(member, _)| is_it(&member.qualifiers)).map(|(member, at)| (id, Some(at), member.qualifiers))
        }
        None => is_it(&output.qualifiers).then_some((id, None, output.qualifiers)),
    })
}
