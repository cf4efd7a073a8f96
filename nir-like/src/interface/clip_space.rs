//! Converts the position of each vertex from OpenGL's clip space.

use base::{Alu, Arithmetic, Qualifiers, Scalar, Stage, Storage, SystemValue, Value, Vector, VectorType};

use super::Options;
use crate::{Builder, InstFlags, Module, Op, Operands, VariableId, Workspace, rewrite};

const VEC4: VectorType = VectorType::new(Scalar::F32, 4);

/// The output that holds the position, the member if it is a block, and the position's qualifiers.
fn find_position(module: &Module) -> Option<(VariableId, Option<u32>, Qualifiers)> {
    let is_position = |qualifiers: &Qualifiers| qualifiers.system == Some(SystemValue::Position);
    let mut outputs = module.variables.entries().filter(|(_, variable)| variable.storage == Storage::Output);
    outputs.find_map(|(id, output)| match module.block_of(output) {
        Some(block) => {
            let mut members = module.types[block].members.iter().zip(0..);
            members
                .find(|(member, _)| is_position(&member.qualifiers))
                .map(|(member, at)| (id, Some(at), member.qualifiers))
        }
        None => is_position(&output.qualifiers).then_some((id, None, output.qualifiers)),
    })
}

pub(super) fn convert(module: &mut Module, options: &Options, workspace: &mut Workspace) {
    let Some((output, member, qualifiers)) = find_position(module) else { return };
    let emits = module.language.stage == Stage::Geometry;
    if !emits {
        // The end of the other stages is like the emission of their one vertex.
        module.body.push(Op::EmitVertex, VectorType::NONE, &[]);
    }
    rewrite(module, workspace, |rewriter, value| {
        if rewriter.old[value].op != Op::EmitVertex {
            return None;
        }
        let builder = &mut *rewriter.builder;
        builder.attributes.flags.set(InstFlags::EXACT, qualifiers.invariant || qualifiers.precise);
        let mut operands: Operands = member.map(|member| builder.index(member)).into_iter().collect();
        let position = builder.instruction(Op::Load(output), VEC4, &operands);
        operands.insert(0, converted(builder, position, options));
        let store = builder.instruction(Op::Store(output), VectorType::NONE, &operands);
        (!emits).then_some(store)
    });
}

fn converted(builder: &mut Builder, position: Value, options: &Options) -> Value {
    let [x, mut y, mut z, w] = [0, 1, 2, 3].map(|lane| builder.shuffle(&[(position, lane)]));
    if options.invert_y {
        y = builder.alu(Alu::Neg, &[y]);
    }
    if options.depth_zero_to_one {
        let operands = [builder.alu(Alu::Add, &[z, w]), builder.constant(Vector::splat(VectorType::F32, 0.5))];
        z = builder.alu(Alu::Mul, &operands);
    }
    builder.shuffle(&[x, y, z, w].map(|lane| (lane, 0)))
}
