//! Array sizes that depend on specialisation constants.

use base::{Alu, ArrayLength, Code, Scalar, SizeFormula, SizeStep, Storage, limits};

use super::Checker;
use crate::tree::{BinaryOp, Expr, ExprKind, UnaryOp};

/// Turns one lane of an expression into steps.
struct Writer<'w, 'a, 'c> {
    checker: &'w Checker<'a, 'c>,
    steps: Vec<SizeStep>,
    /// The nodes that may still be visited. Each `const` can double the expression that it stands for.
    fuel: usize,
}

impl<'a> Checker<'a, '_> {
    /// The length that an integer over specialisation constants gives, and its value under their defaults.
    pub(super) fn specialized_length(&mut self, size: &'a Expr<'a>) -> Option<(ArrayLength, i64)> {
        let mut writer = Writer { checker: self, steps: Vec::new(), fuel: limits::SIZE_FORMULA };
        let (is_written, Writer { steps, fuel, .. }) = (writer.lane(size, 0).is_some(), writer);
        if let (true, &[SizeStep::Constant { scalar, constant_id, default }]) = (is_written, &steps[..]) {
            return Some((ArrayLength::Specialized { constant_id, default }, scalar.lane_to_int(default)));
        }
        if fuel == 0 || steps.len() > limits::SIZE_FORMULA {
            let limit = limits::SIZE_FORMULA;
            let message = format!("this size has more than the limit of {limit} steps over specialisation constants");
            return self.error(Code::Limit, size.span, message).fail();
        }
        let Some(formula) = SizeFormula::new(steps).filter(|_| is_written) else {
            let message =
                "a size can be computed from a specialisation constant only by operators on `int`, `uint` and `bool`";
            return self.error(Code::NotConstant, size.span, message).fail();
        };
        let value = formula.value(|_| None);
        Some((ArrayLength::Computed { formula: self.types.add_formula(formula), default: value as u32 }, value))
    }
}

fn scalar_of(expr: &Expr<'_>) -> Option<Scalar> {
    Some(expr.ty.as_vector()?.scalar)
}

/// The opcode, and whether it takes the operands the other way round.
fn opcode(op: BinaryOp) -> (Alu, bool) {
    use BinaryOp::*;
    let alu = match op {
        Add => Alu::Add,
        Subtract => Alu::Sub,
        Multiply => Alu::Mul,
        Divide => Alu::Div,
        Remainder => Alu::Rem,
        ShiftLeft => Alu::ShiftLeft,
        ShiftRight => Alu::ShiftRight,
        BitAnd => Alu::And,
        BitOr => Alu::Or,
        BitXor | LogicalXor => Alu::Xor,
        Less | Greater => Alu::Less,
        LessEqual | GreaterEqual => Alu::LessEqual,
        Equal => Alu::Equal,
        NotEqual => Alu::NotEqual,
    };
    (alu, matches!(op, Greater | GreaterEqual))
}

impl<'a> Writer<'_, 'a, '_> {
    /// A scalar stands for every lane.
    fn lane(&mut self, expr: &'a Expr<'a>, lane: u8) -> Option<()> {
        self.fuel = self.fuel.checked_sub(1)?;
        let (checker, ty) = (self.checker, expr.ty.as_vector()?);
        let (scalar, lane) = (ty.scalar, lane.min(ty.lanes - 1));
        let op = match expr.kind {
            _ if let Some(lanes) = expr.constant => {
                self.steps.push(SizeStep::Number { scalar, lane: lanes[usize::from(lane)] });
                return Some(());
            }
            ExprKind::Variable(id) if checker.variables[id].storage == Storage::SpecConstant => {
                let variable = &checker.variables[id];
                let (constant_id, default) = (variable.qualifiers.layout.constant_id?, variable.constant?[0]);
                self.steps.push(SizeStep::Constant { scalar, constant_id, default });
                return Some(());
            }
            ExprKind::Variable(id) => return self.deeper(checker.specialized_values.get(&id)?, lane),
            ExprKind::Swizzle(base, picks) => return self.deeper(base, picks[usize::from(lane)]),
            ExprKind::Index(base, index) => return self.deeper(base, index.constant?[0] as u8),
            ExprKind::Length(array) => return self.length(checker.as_array(array.ty)?.1),
            ExprKind::Construct(arguments) => return self.argument(arguments, lane, scalar),
            ExprKind::Unary(UnaryOp::Plus, operand) => return self.deeper(operand, lane),
            ExprKind::Unary(op, operand) => {
                self.deeper(operand, lane)?;
                if op == UnaryOp::Negate { Alu::Neg } else { Alu::Not }
            }
            // Comparing vectors takes all their lanes.
            ExprKind::Binary(_, left, _) if left.ty.as_vector()?.lanes > ty.lanes => return None,
            ExprKind::Binary(op, left, right) => {
                let (op, is_swapped) = opcode(op);
                let [first, second] = if is_swapped { [right, left] } else { [left, right] };
                self.deeper(first, lane)?;
                self.deeper(second, lane)?;
                self.convert(scalar_of(second)?, scalar_of(first)?);
                op
            }
            ExprKind::And(left, right) | ExprKind::Or(left, right) => {
                self.deeper(left, lane).and_then(|()| self.deeper(right, lane))?;
                if let ExprKind::And(..) = expr.kind { Alu::And } else { Alu::Or }
            }
            ExprKind::Conditional(parts) => {
                parts.iter().try_for_each(|part| self.deeper(part, lane))?;
                Alu::Select
            }
            _ => return None,
        };
        self.steps.push(SizeStep::Apply { scalar, op });
        Some(())
    }

    fn deeper(&mut self, expr: &'a Expr<'a>, lane: u8) -> Option<()> {
        base::with_stack(|| self.lane(expr, lane))
    }

    /// The lane of a constructor's arguments that becomes `lane` of its result.
    fn argument(&mut self, arguments: &[&'a Expr<'a>], mut lane: u8, to: Scalar) -> Option<()> {
        let (last, earlier) = arguments.split_last()?;
        let mut chosen = last;
        for argument in earlier {
            let Some(later) = lane.checked_sub(argument.ty.as_vector()?.lanes) else {
                chosen = argument;
                break;
            };
            lane = later;
        }
        self.deeper(chosen, lane)?;
        self.convert(scalar_of(chosen)?, to);
        Some(())
    }

    fn length(&mut self, length: ArrayLength) -> Option<()> {
        match length {
            ArrayLength::Computed { formula, .. } => self.steps.extend(self.checker.types[formula].steps()),
            ArrayLength::Specialized { constant_id, default } => {
                let mut variables = self.checker.variables.iter();
                let constant = variables.find(|it| it.qualifiers.layout.constant_id == Some(constant_id))?;
                self.steps.push(SizeStep::Constant { scalar: constant.ty.as_vector()?.scalar, constant_id, default });
            }
            ArrayLength::Fixed(_) | ArrayLength::Runtime => return None,
        }
        self.convert(self.steps.last()?.scalar(), Scalar::I32);
        Some(())
    }

    fn convert(&mut self, from: Scalar, to: Scalar) {
        let (number, apply) =
            (|scalar, lane| SizeStep::Number { scalar, lane }, |op| SizeStep::Apply { scalar: to, op });
        match (from, to) {
            _ if from == to => {}
            (Scalar::Bool, _) => self.steps.extend([number(to, 1), number(to, 0), apply(Alu::Select)]),
            (_, Scalar::Bool) => self.steps.extend([number(from, 0), apply(Alu::NotEqual)]),
            _ => self.steps.push(apply(Alu::Convert)),
        }
    }
}
