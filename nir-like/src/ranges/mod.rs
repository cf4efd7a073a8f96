//! Value ranges.
//!
//! [`RangeTable::next`] uses only constants, opcodes, loop bounds and the range of lowp, so code may depend on what it
//! finds. Its bounds are those of 32-bit arithmetic, for results that the language defines; at 16 bits each operation
//! may pass them by its own rounding. The error analysis fills a second table through [`RangeTable::transfer`].

mod interval;
#[cfg(test)]
mod tests;
mod transfer;

use std::ops::{Index, IndexMut};

use base::{Alu, IdVec, Precision, Scalar, Value};

use crate::analysis::Loops;
use crate::{Body, Op};
pub use interval::Interval;
pub use transfer::{range_of_constant, range_of_type};

/// The range of each lane. Those beyond the value's own mean nothing.
pub type Lanes = [Interval; 4];

/// The range of the first `count` lanes together.
#[inline]
pub fn hull_of(&[a, b, c, d]: &Lanes, count: u8) -> Interval {
    match count {
        0 | 1 => a,
        2 => a.hull(b),
        3 => a.hull(b).hull(c),
        _ => a.hull(b).hull(c).hull(d),
    }
}

/// What a table has for the first three operands. The last one stands in for those that are missing.
#[inline(always)]
pub(crate) fn padded_to_three<'t, T>(operands: &[Value], table: &'t IdVec<Value, T>) -> [&'t T; 3] {
    match *operands {
        [a] => [&table[a]; 3],
        [a, b] => [&table[a], &table[b], &table[b]],
        _ => [&table[operands[0]], &table[operands[1]], &table[operands[2]]],
    }
}

/// What a lowp float can be relied on to hold.
const LOWP: Interval = Interval::new(-2.0, 2.0);

/// The ranges of the first values of a body.
#[derive(Default)]
pub struct RangeTable(IdVec<Value, Lanes>);

impl RangeTable {
    /// Forgets every value and keeps the memory.
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Adds the next value.
    #[inline]
    pub fn push(&mut self, lanes: Lanes) {
        self.0.push(lanes);
    }

    /// The proven bounds of the first value that is not in the table. `is_lowp_meant` says that a lowp on it is the
    /// author's word, and not the language's default for a sampler.
    #[inline]
    pub fn next(&self, body: &Body, loops: &Loops, value: Value, is_lowp_meant: bool) -> Lanes {
        let inst = &body[value];
        let lanes = if inst.op == Op::Phi { self.of_phi(body, loops, value) } else { self.transfer(body, value) };
        let is_stored = matches!(inst.op, Op::Load(_) | Op::Texture(_) | Op::Alu(Alu::Relax));
        match inst.ty.scalar {
            Scalar::F32 if is_stored && inst.precision == Precision::Low && is_lowp_meant => {
                lanes.map(|x| x.clamp(LOWP))
            }
            Scalar::F32 | Scalar::Bool => lanes,
            Scalar::I32 => unless_wrapped(lanes, Scalar::I32, Interval::new(-2e9, 2e9)),
            Scalar::U32 => unless_wrapped(lanes, Scalar::U32, Interval::new(0.0, 4e9)),
            _ if matches!(inst.op, Op::Constant(_)) => lanes,
            explicit => [range_of_type(explicit); 4],
        }
    }

    fn of_phi(&self, body: &Body, loops: &Loops, phi: Value) -> Lanes {
        let operands = body.operands(phi);
        if operands.iter().all(|&operand| operand < phi) {
            return self.join(operands);
        }
        [self.of_counter(body, loops, phi).unwrap_or(Interval::EVERYTHING); 4]
    }

    /// The ranges that hold any one of `values`.
    pub fn join(&self, values: &[Value]) -> Lanes {
        let both = |a: Lanes, b: Lanes| [0, 1, 2, 3].map(|lane| a[lane].hull(b[lane]));
        values.iter().map(|&value| self[value]).reduce(both).unwrap_or([Interval::EVERYTHING; 4])
    }

    fn of_counter(&self, body: &Body, loops: &Loops, phi: Value) -> Option<Interval> {
        let counter = loops.counter(phi).filter(|_| body[phi].ty.lanes == 1)?;
        let known = |value| {
            if value < phi { Some(self[value][0]) } else { Some(range_of_constant(body.as_constant(value)?)[0]) }
        };
        let step = counter.steady_step()?;
        let step = match step.op {
            Alu::Add => known(step.amount)?,
            Alu::Sub => -known(step.amount)?,
            _ => return None,
        };
        let limit = counter.limit?;
        let (start, last) = (self[counter.start][0], known(limit.bound)? + step);
        let range = match limit.is_upper? {
            true if step.low >= 0.0 => Interval::new(start.low, start.high.max(last.high)),
            false if step.high <= 0.0 => Interval::new(start.low.min(last.low), start.high),
            _ => return None,
        };
        Some(range.padded())
    }
}

/// An integer that may have wrapped could be anything.
fn unless_wrapped(lanes: Lanes, scalar: Scalar, safe: Interval) -> Lanes {
    lanes.map(|lane| if lane.is_within(safe) { lane } else { range_of_type(scalar) })
}

impl Index<Value> for RangeTable {
    type Output = Lanes;

    #[inline]
    fn index(&self, value: Value) -> &Lanes {
        &self.0[value]
    }
}

impl IndexMut<Value> for RangeTable {
    #[inline]
    fn index_mut(&mut self, value: Value) -> &mut Lanes {
        &mut self.0[value]
    }
}
