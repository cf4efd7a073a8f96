//! Converts from OpenGL's coordinates: the position of each vertex, and the place within a point.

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

/// Makes each read of `gl_PointCoord.y` give 1 minus it.
pub(super) fn mirror_point_coord(module: &mut Module, workspace: &mut Workspace) {
    let is_point_coord = |id: &VariableId| module.variables[*id].qualifiers.system == Some(SystemValue::PointCoord);
    let Some(input) = module.variables.ids().find(|id| is_point_coord(id) && module.variables[*id].is_used) else {
        return;
    };
    rewrite(module, workspace, |rewriter, value| {
        if rewriter.old[value].op != Op::Load(input) {
            return None;
        }
        let path = rewriter.mapped_operands(value);
        let builder = &mut *rewriter.builder;
        let given = builder.instruction(Op::Load(input), VectorType::new(Scalar::F32, 2), &[]);
        let [x, y] = [0, 1].map(|lane| builder.lane(given, lane));
        let one = builder.number_like(y, 1.0);
        let y = builder.alu(Alu::Sub, &[one, y]);
        let Some(&lane) = path.first() else { return Some(builder.compose(&[x, y])) };
        let zero = builder.number_like(lane, 0.0);
        let is_x = builder.alu(Alu::Equal, &[lane, zero]);
        Some(builder.alu(Alu::Select, &[is_x, x, y]))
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
