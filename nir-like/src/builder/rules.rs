//! Matches the algebraic rules against an instruction that is about to be added.

use base::{Alu, AluFlags, Arithmetic, Precision, Scalar, Value, Vector, VectorType};

use super::rule_table::RULES;
use super::{Builder, Operands};
use crate::{Body, InstFlags, Op};

/// Which algebraic rules a builder may use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rules {
    #[default]
    None,
    /// Those that change no bit of any result.
    Exact,
    /// Also those that may change a float's rounding, the sign of a zero, or what becomes of a NaN or infinity.
    Inexact,
}

/// What a pattern binds: `x`, `y` and `z` anything, `k` and `l` constants, and `b` a bool.
#[derive(Clone, Copy, PartialEq)]
#[expect(non_camel_case_types, reason = "the rule table writes these as variables")]
pub(super) enum Hole {
    x,
    y,
    z,
    k,
    l,
    b,
}

pub(super) enum Pattern {
    Hole(Hole),
    /// A constant with this in every lane. A bool is 0 or 1.
    Number(f64),
    Op(Alu, &'static [Pattern]),
}

pub(super) struct Rule {
    #[cfg(test)]
    pub name: &'static str,
    /// For floats. On other types every rule is exact.
    pub licence: Rules,
    /// Judges the scalar type of the last operand.
    pub applies_to: fn(Scalar) -> bool,
    pub root: Alu,
    pub operands: &'static [Pattern],
    pub replacement: Pattern,
    /// What must be among the operands, so that most rules are passed over without a look.
    pub needs: u64,
}

const CONSTANT: u64 = 1 << 63;
const SHUFFLE: u64 = 1 << 62;
const OTHER: u64 = 1 << 61;
/// Two neighbouring operands are the same value.
const REPEAT: u64 = 1 << 60;
/// A constant that starts with 0, with 1, or with another number that some rule names.
const ZERO: u64 = 1 << 59;
const ONE: u64 = 1 << 58;
const NAMED_NUMBER: u64 = 1 << 57;
const ANY_CONSTANT: u64 = CONSTANT | ZERO | ONE | NAMED_NUMBER;

/// Opcodes share bits, which only sends a rule to the matcher in vain.
const fn opcode_bit(op: Alu) -> u64 {
    1 << (op as u32 % 57)
}

const fn number_bit(number: f64) -> u64 {
    match number {
        0.0 => ZERO,
        1.0 => ONE,
        -1.0 | 0.5 | 2.0 => NAMED_NUMBER,
        _ => 0,
    }
}

pub(super) const fn needs(operands: &[Pattern]) -> u64 {
    let [first, rest @ ..] = operands else { return 0 };
    needs(rest)
        | match (first, rest) {
            (Pattern::Op(op, _), _) => opcode_bit(*op),
            (Pattern::Number(number), _) => CONSTANT | number_bit(*number),
            (Pattern::Hole(Hole::k | Hole::l), _) => CONSTANT,
            (Pattern::Hole(a), [Pattern::Hole(b), ..]) if *a as u8 == *b as u8 => REPEAT,
            _ => 0,
        }
}

/// The kinds of instruction that some operands are.
#[derive(Clone, Copy)]
pub(super) struct OperandKinds(u64);

impl OperandKinds {
    #[inline]
    pub fn of(body: &Body, operands: &[Value]) -> Self {
        let (mut kinds, mut previous) = (0, None);
        for &operand in operands {
            kinds |= match body[operand].op {
                Op::Alu(op) => opcode_bit(op),
                Op::Shuffle(_) => SHUFFLE,
                _ => body.as_constant(operand).map_or(OTHER, |constant| CONSTANT | number_bit(constant.float(0))),
            };
            kinds |= if previous.replace(operand) == Some(operand) { REPEAT } else { 0 };
        }
        Self(kinds)
    }

    #[inline]
    pub fn all_constant(self) -> bool {
        self.0 & !(REPEAT | ANY_CONSTANT) == 0
    }

    #[inline]
    pub fn all_constant_or_shuffled(self) -> bool {
        self.0 & !(REPEAT | ANY_CONSTANT | SHUFFLE) == 0
    }
}

/// For each opcode, where its rules start and end.
static RULES_BY_ROOT: [(u8, u8); Alu::ALL.len()] = {
    let (mut ranges, mut at) = ([(0, 0); Alu::ALL.len()], 0);
    while at < RULES.len() {
        let range = &mut ranges[RULES[at].root as usize];
        assert!(range.1 == 0 || range.1 as usize == at, "the rules of an opcode stand together");
        *range = (if range.1 == 0 { at as u8 } else { range.0 }, at as u8 + 1);
        at += 1;
    }
    ranges
};

#[derive(Clone, Copy)]
struct Match {
    holes: [Option<Value>; 6],
    /// The most that any matched instruction asks for.
    precision: Precision,
    flags: InstFlags,
}

impl Match {
    fn operands(&mut self, body: &Body, op: Alu, patterns: &[Pattern], operands: &[Value]) -> bool {
        let orders: &[[usize; 3]] = if op.is(AluFlags::COMMUTATIVE) { &[[0, 1, 2], [1, 0, 2]] } else { &[[0, 1, 2]] };
        let before = *self;
        orders.iter().any(|order| {
            *self = before;
            patterns.iter().zip(order).all(|(pattern, &at)| self.value(body, pattern, operands[at]))
        })
    }

    fn value(&mut self, body: &Body, pattern: &Pattern, value: Value) -> bool {
        match *pattern {
            Pattern::Number(number) => body.as_constant(value).is_some_and(|known| known.floats().all(|x| x == number)),
            Pattern::Hole(hole) => {
                let fits = match hole {
                    Hole::k | Hole::l => body.as_constant(value).is_some(),
                    Hole::b => body[value].ty.scalar == Scalar::Bool,
                    _ => true,
                };
                fits && *self.holes[hole as usize].get_or_insert(value) == value
            }
            Pattern::Op(op, patterns) => {
                if body[value].op != Op::Alu(op) {
                    return false;
                }
                self.precision = self.precision.max(body[value].precision);
                self.flags |= body[value].flags;
                self.operands(body, op, patterns, body.operands(value))
            }
        }
    }
}

impl Builder {
    #[inline]
    pub(super) fn apply_rules(
        &mut self,
        op: Alu,
        ty: VectorType,
        operands: &[Value],
        kinds: OperandKinds,
    ) -> Option<Value> {
        let (start, end) = RULES_BY_ROOT[op as usize];
        let mut candidates = RULES[start.into()..end.into()].iter().filter(|rule| rule.needs & !kinds.0 == 0);
        candidates.find_map(|rule| self.apply_rule(rule, ty, operands))
    }

    #[inline(never)]
    fn apply_rule(&mut self, rule: &Rule, ty: VectorType, operands: &[Value]) -> Option<Value> {
        let scalar = self.type_of(*operands.last()?).scalar;
        let outer = self.attributes;
        let mut found = Match { holes: [None; 6], precision: outer.precision, flags: outer.flags };
        if !(rule.applies_to)(scalar) || !found.operands(&self.body, rule.root, rule.operands, operands) {
            return None;
        }
        let is_allowed = self.rules == Rules::Inexact && !self.keeps_nans && !found.flags.contains(InstFlags::EXACT);
        if rule.licence == Rules::Inexact && scalar.is_float() && !is_allowed {
            return None;
        }
        // Merging operations of two precisions would raise the lower, and take its 16-bit work away.
        if found.precision > outer.precision && matches!(rule.replacement, Pattern::Op(..)) {
            return None;
        }
        self.attributes.flags = found.flags;
        // What a rule folds is not in the source.
        let source_folding = (std::mem::take(&mut self.keeps_roundings), self.has_folded_out_of_range);
        let replacement = self.build(&rule.replacement, &found, ty);
        (self.keeps_roundings, self.has_folded_out_of_range) = source_folding;
        self.attributes = outer;
        replacement.filter(|&value| self.type_of(value) == ty)
    }

    /// `None` if it would fold constants into one that does not fit 16 bits, or that has left its type's range.
    fn build(&mut self, pattern: &Pattern, found: &Match, ty: VectorType) -> Option<Value> {
        match *pattern {
            Pattern::Hole(hole) => found.holes[hole as usize],
            Pattern::Number(number) => Some(self.constant(Vector::splat(ty, number))),
            Pattern::Op(op, patterns) => {
                let operands = patterns.iter().map(|part| self.build(part, found, ty)).collect::<Option<Operands>>()?;
                let value = self.alu(op, &operands);
                let is_sound = |folded: &Vector| folded.fits_16_bits() && !self.has_left_range(folded, &operands);
                self.body.as_constant(value).is_none_or(is_sound).then_some(value)
            }
        }
    }

    /// Whether floats that are neither zero nor infinite were folded to one that is.
    fn has_left_range(&self, folded: &Vector, operands: &[Value]) -> bool {
        let is_extreme = |constant: &Vector, lane| !constant.float(lane).is_normal();
        let constants = || operands.iter().filter_map(|&operand| self.body.as_constant(operand));
        let has_left = |lane| is_extreme(folded, lane) && !constants().any(|constant| is_extreme(constant, lane));
        folded.ty.scalar.is_float() && (0..folded.ty.lanes.into()).any(has_left)
    }
}

#[cfg(test)]
#[path = "rule_tests.rs"]
mod tests;
