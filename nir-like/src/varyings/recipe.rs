//! A scalar that one stage computes from constants and uniforms, in a form that another stage can compute too.

use base::{Alu, AluFlags, Arithmetic, Lane, Precision, Vector, VectorType};
use smallvec::SmallVec;

use crate::{Body, Builder, InstFlags, Op, Operands, Source, VariableId};

/// What a later stage may spend on one scalar in place of interpolating it: three uniforms and five simple operations.
const BUDGET: u32 = 14;
const COST_OF_A_UNIFORM: u32 = 3;

#[derive(Clone, PartialEq)]
pub(super) enum Recipe {
    Constant(Vector),
    /// One lane of a load, or of an operation.
    Step {
        action: Action,
        ty: VectorType,
        lane: u8,
        precision: Precision,
        flags: InstFlags,
    },
}

#[derive(Clone, PartialEq)]
pub(super) enum Action {
    Load(VariableId, Vec<Vector>),
    /// Each operand lists its lanes.
    Alu(Alu, Vec<Vec<Recipe>>),
}

impl Recipe {
    /// `None` if the lane depends on anything but constants and variables that `is_shared`, or costs too much.
    pub fn of(body: &Body, lane: Lane, is_shared: &mut dyn FnMut(VariableId) -> bool) -> Option<Self> {
        Self::within(&mut { BUDGET }, body, lane, is_shared)
    }

    fn within(
        budget: &mut u32,
        body: &Body,
        lane: Lane,
        is_shared: &mut dyn FnMut(VariableId) -> bool,
    ) -> Option<Self> {
        let (value, lane) = body.trace(lane);
        let (inst, operands) = (body[value], body.operands(value));
        if let Some(constant) = body.as_constant(value) {
            return Some(Self::Constant(Vector::from_lanes(inst.ty.scalar, &[constant.lanes[usize::from(lane)]])));
        }
        let step = |action, ty, lane| Self::Step { action, ty, lane, precision: inst.precision, flags: inst.flags };
        match inst.op {
            Op::Load(variable) if is_shared(variable) => {
                *budget = budget.checked_sub(COST_OF_A_UNIFORM)?;
                let path = operands.iter().map(|&index| body.as_constant(index).copied()).collect::<Option<_>>()?;
                Some(step(Action::Load(variable, path), inst.ty, lane))
            }
            // A branch that is left behind may be what keeps the divisor from zero.
            Op::Alu(Alu::Div | Alu::Rem) if inst.ty.scalar.is_int() => None,
            Op::Alu(op) => {
                *budget = budget.checked_sub(if op == Alu::Relax { 0 } else { op.cost().max(1) })?;
                let lane_wise = if op.is(AluFlags::ACROSS_LANES) { 0 } else { op.vector_operands() };
                let mut parts = Vec::new();
                for (position, &operand) in operands.iter().enumerate() {
                    let lanes = if position < lane_wise { lane..lane + 1 } else { 0..body[operand].ty.lanes };
                    parts.push(
                        lanes.map(|it| Self::within(budget, body, (operand, it), is_shared)).collect::<Option<_>>()?,
                    );
                }
                let (ty, lane) = if lane_wise > 0 { (inst.ty.with_lanes(1), 0) } else { (inst.ty, lane) };
                Some(step(Action::Alu(op, parts), ty, lane))
            }
            _ => None,
        }
    }

    /// Points each load at the variable that stands for its own in the other stage. `None` if there is none.
    pub fn moved(mut self, counterpart: &mut dyn FnMut(VariableId) -> Option<VariableId>) -> Option<Self> {
        self.redirect(counterpart).map(|()| self)
    }

    fn redirect(&mut self, counterpart: &mut dyn FnMut(VariableId) -> Option<VariableId>) -> Option<()> {
        match self {
            Self::Constant(_) => {}
            Self::Step { action: Action::Load(variable, _), .. } => *variable = counterpart(*variable)?,
            Self::Step { action: Action::Alu(_, operands), .. } => {
                operands.iter_mut().flatten().try_for_each(|part| part.redirect(counterpart))?
            }
        }
        Some(())
    }

    /// The steps keep their precisions. Spans and declarations are each stage's own, so they have none.
    pub fn build(&self, builder: &mut Builder) -> Lane {
        let (action, ty, lane, precision, flags) = match self {
            Self::Constant(constant) => return (builder.constant(*constant), 0),
            Self::Step { action, ty, lane, precision, flags } => (action, ty, lane, precision, flags),
        };
        let (op, operands): (Op, Operands) = match action {
            Action::Load(variable, path) => {
                (Op::Load(*variable), path.iter().map(|&it| builder.constant(it)).collect())
            }
            Action::Alu(op, operands) => {
                let operand = |parts: &Vec<Self>| {
                    let lanes: SmallVec<[Lane; 4]> = parts.iter().map(|part| part.build(builder)).collect();
                    builder.shuffle(&lanes)
                };
                (Op::Alu(*op), operands.iter().map(operand).collect())
            }
        };
        let outer = builder.attributes;
        builder.attributes = crate::Attributes { precision: *precision, flags: *flags, source: Source::NONE };
        let value = builder.instruction(op, *ty, &operands);
        builder.attributes = outer;
        (value, *lane)
    }
}
