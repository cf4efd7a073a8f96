//! Keeps `precise` and `invariant` in a target whose compilers may always fuse and reorder arithmetic.
//!
//! The bits of each exact result go through an exclusive or with a zero that is known only at run time. No compiler can
//! see a sum or product behind that, so each is rounded where the source rounds it.

use std::borrow::Cow;

use base::{Alu, Arithmetic, Precision, Scalar, Stage, SystemValue, Value, VectorType};
use nir::{Builder, InstFlags, Module, Op, VariableId, Workspace};

use crate::text::dependencies::dependencies;

/// A builtin input, and a number that its first lane never is.
struct Witness {
    system: SystemValue,
    name: &'static str,
    ty: VectorType,
    never: f64,
}

impl Witness {
    fn of(stage: Stage) -> Self {
        let (system, name, ty, never) = match stage {
            Stage::Fragment => (SystemValue::FragCoord, "gl_FragCoord", VectorType::F32.with_lanes(4), -1.0),
            Stage::Compute => (SystemValue::NumWorkgroups, "gl_NumWorkGroups", VectorType::U32.with_lanes(3), 0.0),
            // As an unsigned number, this index restarts a strip.
            _ => (SystemValue::VertexIndex, "gl_VertexIndex", VectorType::I32, -1.0),
        };
        Self { system, name, ty, never }
    }

    fn zero(&self, builder: &mut Builder, input: VariableId) -> Value {
        let whole = builder.instruction(Op::Load(input), self.ty, &[]);
        let first = builder.lane(whole, 0);
        let never = builder.number_like(first, self.never);
        let is_never = builder.alu(Alu::Equal, &[first, never]);
        builder.convert(is_never, Scalar::U32)
    }
}

pub(super) fn hide_results(module: &mut Cow<'_, Module>) {
    let body = &module.body;
    let is_exact = |value: Value| {
        let may_fuse =
            matches!(body[value].op, Op::Alu(Alu::Add | Alu::Sub | Alu::Mul | Alu::Div | Alu::Fma | Alu::Dot));
        may_fuse && body[value].ty.scalar.is_float() && body[value].flags.contains(InstFlags::EXACT)
    };
    if !body.values().any(is_exact) {
        return;
    }
    // The target has its own way to make the position invariant, but not precise.
    let is_position = |id: VariableId| module.variables[id].qualifiers.system == Some(SystemValue::Position);
    let stores_position = |value: &Value| matches!(body[*value].op, Op::Store(id) if is_position(id));
    let is_kept = dependencies(body, body.values().filter(stores_position).filter(|_| !module.has_precise));
    let is_hidden: Vec<bool> = body.values().map(|value| is_exact(value) && !is_kept[value]).collect();
    if !is_hidden.contains(&true) {
        return;
    }
    let module = module.to_mut();
    let witness = Witness::of(module.language.stage);
    let input = super::builtin_input(module, witness.system, witness.name, witness.ty.into());
    nir::rewrite(module, &mut Workspace::default(), |rewriter, value| {
        let result = is_hidden[value.0 as usize].then(|| rewriter.copy(value))?;
        let ty = rewriter.old[value].ty;
        let builder = &mut *rewriter.builder;
        builder.attributes.precision = Precision::High;
        let name = builder.attributes.source.variable.take();
        let zero = witness.zero(builder, input);
        let zeros = builder.splat(zero, ty.lanes);
        let wide = builder.convert(result, Scalar::F32);
        let bits = builder.bitcast(wide, Scalar::U32);
        let same_bits = builder.alu(Alu::Xor, &[bits, zeros]);
        builder.attributes.source.variable = name;
        let same = builder.bitcast(same_bits, Scalar::F32);
        Some(builder.convert(same, ty.scalar))
    });
}
