//! Array sizes that are computed from specialisation constants.

use base::{Alu, Scalar, SizeFormula, SizeStep, Vector, VectorType};

use super::Draft;
use crate::text::spelling::{self, Spelling};

/// `scalar` is the type of the operands. A constant expression can call no helper, so this is the usual operator.
fn operator(op: Alu, scalar: Scalar) -> &'static str {
    match spelling::usual(op, VectorType::new(scalar, 1)) {
        Spelling::Prefix(operator) | Spelling::Infix(operator) => operator,
        _ => unreachable!("a size is computed with operators, and `{op}` is none"),
    }
}

impl Draft<'_> {
    pub(super) fn computed_size(&mut self, formula: &SizeFormula) -> String {
        let number = |this: &mut Self, scalar, lane| format!("{}", this.constant(&Vector::from_lanes(scalar, &[lane])));
        let profile = self.profile;
        let (text, _) = formula.fold(|step, operands: &[(String, Scalar)]| match (step, operands) {
            (SizeStep::Number { scalar, lane }, _) => number(self, scalar, lane),
            (SizeStep::Constant { scalar, constant_id, default }, _) => {
                self.spec_constants.get(&constant_id).cloned().unwrap_or_else(|| number(self, scalar, default))
            }
            (SizeStep::Apply { scalar, op: Alu::Convert }, [(a, _)]) => {
                format!("{}({a})", self.type_name(VectorType::new(scalar, 1)))
            }
            // Not every target can negate an unsigned number.
            (SizeStep::Apply { scalar, op: Alu::Neg }, [(a, _)]) => format!("({} - {a})", number(self, scalar, 0)),
            (SizeStep::Apply { op: op @ (Alu::ShiftLeft | Alu::ShiftRight), scalar }, [(a, _), (b, _)])
                if profile.shifts_only_by_unsigned =>
            {
                format!("({a} {} {}({b}))", operator(op, scalar), self.scalar_name(Scalar::U32))
            }
            (_, [(condition, _), (a, _), (b, _)]) if !profile.has_choice_operator => {
                format!("select({b}, {a}, {condition})")
            }
            (SizeStep::Apply { op, .. }, [(a, scalar)]) => format!("({}{a})", operator(op, *scalar)),
            (SizeStep::Apply { op, .. }, [(a, scalar), (b, _)]) => format!("({a} {} {b})", operator(op, *scalar)),
            (SizeStep::Apply { .. }, _) => format!("({} ? {} : {})", operands[0].0, operands[1].0, operands[2].0),
        });
        text
    }
}
