//! The instruction list. A pass reads one list and builds the next, so there are no use lists to keep up.

use std::ops::{Index, IndexMut};

use base::{Alu, IdVec, Lane, OriginId, Precision, Reason, Span, Value, Vector, VectorType, define_id};

use crate::{Attributes, Op};

define_id!(pub ConstantId);

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct InstFlags: u8 {
        /// It feeds a `precise` or `invariant` result: no inexact rule may touch it, and nothing may fuse it.
        const EXACT = 1;
        /// A step of a builtin whose steps may leave the 16-bit range although its result would fit.
        const FRAGILE = 2;
        /// A builtin that may have 16 bits only in a longer form, whose steps stay in range.
        const LONG_FORM = 4;
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Inst {
    pub op: Op,
    pub ty: VectorType,
    /// The least that the source allows for the operation. For a comparison or conversion, that is the precision of
    /// its numbers; for a load or sample, of its result. Its width is in `ty` and its operands' types.
    pub precision: Precision,
    pub flags: InstFlags,
    first_operand: u32,
    operand_count: u32,
}

const _: () = assert!(size_of::<Inst>() == 20);

/// Where an instruction came from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Source {
    /// The expression.
    pub span: Span,
    /// Why it has its precision.
    pub reason: Reason,
    /// The variable that it was first assigned to, which gives it a name.
    pub variable: Option<OriginId>,
}

impl Source {
    pub const NONE: Self = Self { span: Span::NONE, reason: Reason::NONE, variable: None };
}

/// Instructions in program order. A [`Value`] is the index of the instruction that gives it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Body {
    insts: IdVec<Value, Inst>,
    sources: IdVec<Value, Source>,
    operands: Vec<Value>,
    constants: IdVec<ConstantId, Vector>,
}

impl Body {
    #[inline]
    pub fn len(&self) -> usize {
        self.insts.len()
    }

    pub fn is_empty(&self) -> bool {
        self.insts.is_empty()
    }

    /// Empties the list and keeps its memory.
    pub fn clear(&mut self) {
        self.insts.clear();
        self.sources.clear();
        self.operands.clear();
        self.constants.clear();
    }

    pub(crate) fn reserve(&mut self, length: usize) {
        self.insts.reserve(length);
        self.sources.reserve(length);
        self.operands.reserve(2 * length);
        self.constants.reserve(length / 8);
    }

    pub fn values(&self) -> impl DoubleEndedIterator<Item = Value> + ExactSizeIterator + use<> {
        self.insts.ids()
    }

    pub fn insts(&self) -> impl DoubleEndedIterator<Item = (Value, &Inst)> + ExactSizeIterator {
        self.insts.entries()
    }

    #[inline]
    pub fn operands(&self, value: Value) -> &[Value] {
        let inst = &self.insts[value];
        let first = inst.first_operand as usize;
        &self.operands[first..first + inst.operand_count as usize]
    }

    /// The path of a memory access; empty for any other instruction.
    #[inline]
    pub fn path(&self, value: Value) -> &[Value] {
        self[value].op.access().map_or(&[], |(_, skipped)| &self.operands(value)[skipped..])
    }

    #[inline]
    pub fn source(&self, value: Value) -> Source {
        self.sources[value]
    }

    #[inline]
    pub fn source_mut(&mut self, value: Value) -> &mut Source {
        &mut self.sources[value]
    }

    #[inline]
    pub fn as_constant(&self, value: Value) -> Option<&Vector> {
        if let Op::Constant(id) = self[value].op { Some(&self.constants[id]) } else { None }
    }

    /// What a `Relax` or a chain of them holds, or else the value itself.
    #[inline(always)]
    pub fn unrelaxed(&self, mut value: Value) -> Value {
        while let Inst { op: Op::Alu(Alu::Relax), first_operand, .. } = self[value] {
            value = self.operands[first_operand as usize];
        }
        value
    }

    /// The instruction that computes a lane. It is one step away at most, since no shuffle reads another.
    #[inline(always)]
    pub(crate) fn trace(&self, (value, lane): Lane) -> Lane {
        let Op::Shuffle(shuffle) = self[value].op else { return (value, lane) };
        let (operand, lane) = shuffle.get(lane.into());
        (self.operands(value)[operand], lane)
    }

    /// Whether it is a constant, perhaps rounded.
    #[inline]
    pub fn is_constant(&self, value: Value) -> bool {
        matches!(self[self.unrelaxed(value)].op, Op::Constant(_))
    }

    /// Whether the source lets an instruction round its numbers to 16 bits.
    #[inline]
    pub fn may_narrow(&self, value: Value) -> bool {
        let inst = &self[value];
        inst.precision.is_relaxed() && inst.ty.lanes > 0 && !matches!(inst.op, Op::Constant(_) | Op::Undefined)
    }

    /// Whether it is a move that brings a highp value down to mediump. Dropping unused lanes can leave that to a shuffle.
    pub fn is_narrowing(&self, value: Value) -> bool {
        let is_highp = |&operand: &Value| match self[operand].op {
            Op::Constant(_) | Op::Undefined => false,
            Op::Shuffle(_) if self.may_narrow(operand) => self.is_narrowing(operand),
            _ => !self.may_narrow(operand),
        };
        matches!(self[value].op, Op::Shuffle(_) | Op::Alu(Alu::Relax)) && self.operands(value).iter().any(is_highp)
    }

    /// Whether it is `x - floor(x)`.
    #[inline]
    pub(crate) fn is_written_out_fract(&self, value: Value) -> bool {
        let (Op::Alu(Alu::Sub), &[x, whole]) = (self[value].op, self.operands(value)) else { return false };
        let whole = self.unrelaxed(whole);
        matches!(self[whole].op, Op::Alu(Alu::Floor | Alu::Trunc))
            && self.unrelaxed(self.operands(whole)[0]) == self.unrelaxed(x)
    }

    /// For a `mod` that is written out, as `x - m * floor(x / m)` or with a reciprocal: `x`, `m` and the `floor`.
    #[inline]
    pub(crate) fn as_written_out_mod(&self, value: Value) -> Option<[Value; 3]> {
        let operands_of = |value: Value, op| (self[value].op == Op::Alu(op)).then(|| self.operands(value));
        let &[dividend, multiple] = operands_of(value, Alu::Sub)? else { return None };
        let &[a, b] = operands_of(multiple, Alu::Mul)? else { return None };
        [[dividend, b, self.unrelaxed(a)], [dividend, a, self.unrelaxed(b)]].into_iter().find(|&[.., floor]| {
            matches!(self[floor].op, Op::Alu(Alu::Floor | Alu::Trunc))
                && self.operands(self.operands(floor)[0]).contains(&dividend)
        })
    }

    /// How many loops each instruction is in.
    pub fn loop_depths(&self) -> impl Iterator<Item = u16> {
        let mut depth = 0;
        self.insts.iter().map(move |inst| {
            depth = depth + u16::from(matches!(inst.op, Op::Loop)) - u16::from(matches!(inst.op, Op::EndLoop));
            depth
        })
    }

    /// Whether it is a phi that takes a value from an earlier round of its loop.
    #[inline]
    pub fn is_loop_phi(&self, value: Value) -> bool {
        self[value].op == Op::Phi && self.operands(value).iter().any(|&operand| operand >= value)
    }

    /// The phis that follow a marker.
    pub fn phis_after(&self, marker: Value) -> impl Iterator<Item = Value> {
        (marker.0 + 1..self.len() as u32).map(Value).take_while(|&value| self[value].op == Op::Phi)
    }

    /// Appends an instruction as it is, highp and without a source. Passes go through the builder instead.
    #[inline]
    pub fn push(&mut self, op: Op, ty: VectorType, operands: &[Value]) -> Value {
        self.push_with(op, ty, operands, Attributes::default())
    }

    #[inline(always)]
    pub(crate) fn push_with(&mut self, op: Op, ty: VectorType, operands: &[Value], attributes: Attributes) -> Value {
        let (first_operand, operand_count) = self.store_operands(operands);
        let Attributes { precision, flags, source } = attributes;
        self.sources.push(source);
        self.insts.add(Inst { op, ty, precision, flags, first_operand, operand_count })
    }

    pub(crate) fn truncate(&mut self, length: usize) {
        self.insts.truncate(length);
        self.sources.truncate(length);
    }

    /// Drops instructions that no kept one uses, and closes the gaps.
    pub(crate) fn retain(&mut self, keeps: impl Fn(Value) -> bool, renumbering: &mut Vec<Value>) {
        renumbering.clear();
        let mut kept = 0;
        renumbering.extend(self.values().map(|value| {
            let place = Value(kept);
            kept += u32::from(keeps(value));
            place
        }));
        for value in self.values().filter(|&value| keeps(value)) {
            let (inst, place) = (self.insts[value], renumbering[value.0 as usize]);
            for operand in &mut self.operands[inst.first_operand as usize..][..inst.operand_count as usize] {
                *operand = renumbering[operand.0 as usize];
            }
            (self.insts[place], self.sources[place]) = (inst, self.sources[value]);
        }
        self.truncate(kept as usize);
    }

    /// Whether a phi can only ever hold its first operand.
    pub(crate) fn is_unchanging_phi(&self, phi: Value) -> bool {
        let operands = self.operands(phi);
        operands.iter().all(|&operand| operand == phi || operand == operands[0])
    }

    pub fn push_constant(&mut self, constant: Vector) -> Value {
        let id = self.constants.add(constant);
        self.push(Op::Constant(id), constant.ty, &[])
    }

    /// Changes one operation, wherever it occurs, into another that takes the same operands.
    pub fn replace_op(&mut self, old: Op, new: Op) {
        self.insts.iter_mut().filter(|inst| inst.op == old).for_each(|inst| inst.op = new);
    }

    pub(crate) fn set_operands(&mut self, value: Value, operands: &[Value]) {
        let stored = self.store_operands(operands);
        let inst = &mut self.insts[value];
        (inst.first_operand, inst.operand_count) = stored;
    }

    #[inline(always)]
    fn store_operands(&mut self, operands: &[Value]) -> (u32, u32) {
        let first = self.operands.len() as u32;
        // Nearly every list is this short, and a call to copy it would cost more than the copy.
        match *operands {
            [] => {}
            [a] => self.operands.push(a),
            [a, b] => self.operands.extend_from_slice(&[a, b]),
            _ => self.operands.extend_from_slice(operands),
        }
        (first, operands.len() as u32)
    }
}

impl Index<Value> for Body {
    type Output = Inst;

    #[inline]
    fn index(&self, value: Value) -> &Inst {
        &self.insts[value]
    }
}

impl IndexMut<Value> for Body {
    #[inline]
    fn index_mut(&mut self, value: Value) -> &mut Inst {
        &mut self.insts[value]
    }
}
