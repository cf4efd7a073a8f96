//! Loads, stores and atomic operations.

use base::{ArrayLength, AtomicOp, InterpolateAt, Precision, Scalar, Type, Value, VectorType};
use nir::VariableId;

use super::place::Place;
use super::{CounterUse, Walker};
use crate::text::expr::Expr;
use crate::text::plan::Form;

impl Walker<'_, '_> {
    pub(super) fn load(&mut self, value: Value, variable: VariableId) -> Expr {
        let ty = self.body[value].ty;
        if let Some(bytes) = self.draft.accesses[variable].bytes {
            let address = self.repeatable_address(value, variable, ty);
            return bytes.load(self.draft, &address, ty);
        }
        if self.is_counter(value, variable) {
            return self.use_counter(value, variable, CounterUse::Read).at(Some(Precision::High));
        }
        let Place { mut parts, is_atomic, is_packed, precision } = self.place(value, variable);
        if is_atomic {
            parts.iter_mut().for_each(|part| *part = self.target.atomic_load(part));
        }
        let stored = ty.with_scalar(parts[0].ty.scalar);
        let loaded = match &parts[..] {
            [_] if is_packed && ty.lanes > 1 => Expr::call(self.draft.type_name(stored), &parts, stored),
            [whole] => whole.first_lanes(ty.lanes),
            lanes => self.draft.construct(stored, lanes),
        };
        let precision = precision.or(self.module.variables[variable].qualifiers.precision);
        self.draft.convert(loaded, ty.scalar).at(precision)
    }

    pub(super) fn store(&mut self, at: Value, variable: VariableId) {
        let value = self.body.operands(at)[0];
        if let Some(bytes) = self.draft.accesses[variable].bytes {
            let address = self.repeatable_address(at, variable, self.body[value].ty);
            let stored = self.expr(value);
            return bytes.store(self.draft, &address, stored);
        }
        let Place { mut parts, is_atomic, .. } = self.place(at, variable);
        let mut stored = self.expr_as(value, parts[0].ty.scalar);
        if parts[0].ty.lanes > stored.ty.lanes {
            // Not every target can assign to a swizzle.
            parts = (0..stored.ty.lanes).map(|lane| parts[0].lane(lane)).collect();
        }
        if parts.len() > 1 {
            stored = self.draft.repeatable(stored);
        }
        for (part, lane) in parts.iter().zip(0..) {
            let stored = if parts.len() > 1 { &stored.lane(lane) } else { &stored };
            self.draft.line(if is_atomic {
                self.target.atomic_store(part, stored)
            } else {
                format!("{part} = {stored}")
            });
        }
    }

    pub(super) fn atomic(&mut self, value: Value, variable: VariableId, op: AtomicOp) -> Expr {
        let ty = self.body[value].ty;
        let operands = self.body.operands(value);
        // Arithmetic on a result that nothing reads would be written as a statement.
        let is_read = self.plan.forms[value] == Form::Held;
        if ty.scalar.is_16_bit() {
            self.draft.refuse("an atomic operation on 16 bits");
        }
        if self.is_counter(value, variable) {
            if self.body.as_constant(operands[0]).is_some_and(|step| step.lanes[0] == 1) {
                return self.use_counter(value, variable, CounterUse::Increment);
            }
            let new = self.use_counter(value, variable, CounterUse::Decrement);
            return if is_read { new.infix("+", &self.draft.number(ty, 1.0)) } else { new };
        }
        let comparand = (op == AtomicOp::CompareExchange).then(|| self.expr_as(operands[1], ty.scalar));
        let arguments: Vec<Expr> = comparand.into_iter().chain([self.expr_as(operands[0], ty.scalar)]).collect();
        if let Some(bytes) = self.draft.accesses[variable].bytes {
            let address = self.address(value, variable);
            let old = bytes.atomic(self.draft, &address, op, &arguments);
            return if is_read { self.draft.convert(old, ty.scalar) } else { old };
        }
        let place = self.place(value, variable).parts.remove(0).typed(ty);
        self.target.atomic(self.draft, &place, op, &arguments)
    }

    fn is_counter(&self, value: Value, variable: VariableId) -> bool {
        self.type_along(variable, self.body.path(value)).opaque().is_some()
    }

    fn use_counter(&mut self, value: Value, variable: VariableId, usage: CounterUse) -> Expr {
        let counter = self.picked(value, variable).expr;
        self.target.atomic_counter(self.draft, counter, usage).typed(self.body[value].ty)
    }

    pub(super) fn array_length(&mut self, value: Value, variable: VariableId) -> Expr {
        let array = self.picked(value, variable);
        let Type::Array(id) = array.ty else { unreachable!("the path leads to an array") };
        let length = self.module.types[id].length;
        let access = &self.draft.accesses[variable];
        let bytes = access.bytes;
        let has_size_in_bytes = bytes.is_some() || access.byte_count.is_some();
        if length != ArrayLength::Runtime || !has_size_in_bytes {
            return self.target.array_length(self.draft, &array.expr, length);
        }
        let address = self.address(value, variable);
        let mut size = match bytes {
            Some(bytes) => bytes.size(self.draft, &address.buffer),
            None => address.buffer.clone().typed(VectorType::U32),
        };
        if address.constant > 0 {
            size = size.infix("-", &address.of_lane(0));
        }
        let count = size.infix("/", &self.draft.number(VectorType::U32, address.stride.into()));
        self.draft.convert(count, Scalar::I32)
    }

    pub(super) fn interpolate(&mut self, value: Value, variable: VariableId, at: InterpolateAt) -> Expr {
        let name = match at {
            InterpolateAt::Centroid => "interpolateAtCentroid",
            InterpolateAt::Sample => "interpolateAtSample",
            InterpolateAt::Offset => "interpolateAtOffset",
        };
        let ty = self.body[value].ty;
        if !self.profile.has_interpolation_functions || ty.scalar.is_16_bit() {
            let which = if self.profile.has_interpolation_functions { " of a 16-bit input" } else { "" };
            self.draft.point_at(self.body.source(value).span);
            self.draft.refuse(format_args!("`{name}`{which}"));
        }
        let Place { mut parts, precision, .. } = self.place(value, variable);
        if at != InterpolateAt::Centroid {
            let operand = self.body.operands(value)[0];
            parts.push(self.expr_as(operand, self.body[operand].ty.scalar.wide()));
        }
        Expr::call(name, &parts, ty).at(precision)
    }
}
