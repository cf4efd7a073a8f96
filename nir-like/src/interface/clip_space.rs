//! Converts from OpenGL's coordinates: the position of each vertex, and the place within a point.

use base::{Alu, Arithmetic, Scalar, SystemValue, Value, Vector, VectorType};

use super::Options;
use super::orientation::Surface;
use super::vertices::{at_each_vertex, find_builtin};
use crate::{Builder, InstFlags, Module, Op, Operands, VariableId, Workspace, rewrite};

const VEC4: VectorType = VectorType::new(Scalar::F32, 4);

pub(super) fn convert(module: &mut Module, options: &Options, surface: Option<Surface>, workspace: &mut Workspace) {
    let Some((output, member, qualifiers)) = find_builtin(module, SystemValue::Position) else { return };
    at_each_vertex(module, workspace, |builder| {
        builder.attributes.flags.set(InstFlags::EXACT, qualifiers.invariant || qualifiers.precise);
        let mut operands: Operands = member.map(|member| builder.index(member)).into_iter().collect();
        let position = builder.instruction(Op::Load(output), VEC4, &operands);
        let mut position = converted(builder, position, options);
        if let Some(surface) = surface {
            let xy = builder.swizzle(position, &[0, 1]);
            let xy = surface.to_framebuffer(builder, xy);
            let y = if options.rows_oppose_y { builder.alu(Alu::Neg, &[xy]) } else { xy };
            position = builder.shuffle(&[(xy, 0), (y, 1), (position, 2), (position, 3)]);
        }
        operands.insert(0, position);
        builder.instruction(Op::Store(output), VectorType::NONE, &operands);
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
