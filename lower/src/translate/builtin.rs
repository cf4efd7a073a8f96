//! Calls of builtin functions, by the action in their row.

use base::{Alu, Arithmetic, AtomicOp, Code, Direction, InterpolateAt, Type, Value, Vector, VectorType};
use builtins::{Action, Expansion, Function};
use glsl::tree::Expr;
use nir::{InstFlags, Op, Operands};
use smallvec::SmallVec;

use super::place::{Place, Root};
use super::{Leaves, Outcome, Translator, one, refuse};

impl<'a> Translator<'_, '_, 'a> {
    pub(super) fn builtin(&mut self, expr: &Expr<'a>, function: &Function, arguments: &[&Expr<'a>]) -> Outcome<Leaves> {
        let ty = expr.ty.as_vector().unwrap_or(VectorType::NONE);
        let op = match function.action {
            _ if self.shader.types.is_64_bit(expr.ty) => {
                let operands = self.values(arguments)?;
                self.at(expr);
                return Ok(one(self.long_builtin(function.name, expr.ty, &operands)));
            }
            Action::Expand(expansion) => return self.expand(expr, function, arguments, expansion, InstFlags::empty()),
            Action::ExpandFragile(expansion) => {
                return self.expand(expr, function, arguments, expansion, InstFlags::FRAGILE);
            }
            Action::Texture(kind) => return self.texture(expr, kind, function, arguments),
            Action::Atomic(op) => return self.atomic(expr, op, arguments),
            Action::Counter { step } => return self.counter(expr, step, arguments[0]),
            Action::Interpolate(at) => return self.interpolate(expr, at, arguments),
            Action::Alu(op) => {
                let operands = self.values(arguments)?;
                self.at(expr);
                return Ok(one(self.builder.alu(op, &operands)));
            }
            Action::Derivative(derivative) => Op::Derivative(derivative),
            Action::Barrier(barrier) => Op::Barrier(barrier),
            Action::Subgroup(op) => Op::Subgroup(op),
            Action::Print => Op::Print,
            Action::Demote => Op::Demote,
            Action::IsHelper => Op::IsHelper,
            Action::EmitVertex => Op::EmitVertex,
            Action::EndPrimitive => Op::EndPrimitive,
        };
        let operands = self.values(arguments)?;
        self.at(expr);
        Ok(result(expr, self.builder.instruction(op, ty, &operands)))
    }

    fn values(&mut self, arguments: &[&Expr<'a>]) -> Outcome<Operands> {
        let mut values = Operands::new();
        for argument in arguments {
            values.push(self.value(argument)?);
        }
        Ok(values)
    }

    fn expand(
        &mut self,
        expr: &Expr<'a>,
        function: &Function,
        arguments: &[&Expr<'a>],
        expansion: Expansion,
        flags: InstFlags,
    ) -> Outcome<Leaves> {
        let (mut inputs, mut outputs) = (SmallVec::<[Leaves; 4]>::new(), Vec::new());
        for (parameter, &argument) in function.parameters.iter().zip(arguments) {
            match parameter.direction {
                Direction::In => inputs.push(self.leaves(argument)?),
                _ => outputs.push((argument, self.place(argument)?)),
            }
        }
        self.at(expr);
        self.builder.attributes.flags = flags;
        let mut values = expansion(self.builder, &inputs);
        let result_leaves = values.len() - outputs.len();
        for ((argument, place), &value) in outputs.iter().zip(&values[result_leaves..]) {
            self.at(expr);
            self.copy_out(place, argument, one(value))?;
        }
        values.truncate(result_leaves);
        Ok(values)
    }

    fn memory_place(&mut self, argument: &Expr<'a>) -> Outcome<(nir::VariableId, Operands, Place<'a>)> {
        let place = self.place(argument)?;
        match &place.root {
            Root::Memory(variable, path) => Ok((*variable, path.clone(), place)),
            _ => refuse(
                Code::NotInMemory,
                argument.span,
                "this argument must name the variable itself, not a copy".into(),
            ),
        }
    }

    fn atomic(&mut self, expr: &Expr<'a>, op: AtomicOp, arguments: &[&Expr<'a>]) -> Outcome<Leaves> {
        let (variable, path, place) = self.memory_place(arguments[0])?;
        let mut operands = self.values(&arguments[1..])?;
        operands.reverse();
        self.at(expr);
        operands.extend(self.scalar_path(&place, &path));
        let ty = self.builder.type_of(operands[0]);
        Ok(one(self.builder.instruction(Op::Atomic(variable, op), ty, &operands)))
    }

    fn counter(&mut self, expr: &Expr<'a>, step: i8, counter: &Expr<'a>) -> Outcome<Leaves> {
        let (variable, mut operands, _) = self.memory_place(counter)?;
        self.at(expr);
        if step == 0 {
            return Ok(one(self.builder.instruction(Op::Load(variable), VectorType::U32, &operands)));
        }
        let amount = self.builder.constant(Vector { ty: VectorType::U32, lanes: [i32::from(step) as u32, 0, 0, 0] });
        operands.insert(0, amount);
        let old = self.builder.instruction(Op::Atomic(variable, AtomicOp::Add), VectorType::U32, &operands);
        Ok(one(if step < 0 { self.builder.alu(Alu::Add, &[old, amount]) } else { old }))
    }

    fn interpolate(&mut self, expr: &Expr<'a>, at: InterpolateAt, arguments: &[&Expr<'a>]) -> Outcome<Leaves> {
        let (variable, path, place) = self.memory_place(arguments[0])?;
        let mut operands = self.values(&arguments[1..])?;
        operands.extend(path);
        self.at(expr);
        let ty = place.ty.as_vector().unwrap_or(VectorType::NONE);
        let whole = self.builder.instruction(Op::Interpolate(variable, at), ty, &operands);
        let picked = self.pick(&place, whole);
        // The place of a scalar does not say how often a swizzle repeats it.
        let lanes = expr.ty.as_vector().map_or(1, |ty| ty.lanes);
        Ok(one(if self.builder.type_of(picked).lanes < lanes { self.builder.splat(picked, lanes) } else { picked }))
    }
}

/// No leaves for a `void` call.
pub(super) fn result(call: &Expr<'_>, value: Value) -> Leaves {
    if call.ty == Type::Void { Leaves::new() } else { one(value) }
}
