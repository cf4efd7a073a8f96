//! What the walker asks a target to write. Operands arrive already spelled, so a target never walks the body.

use base::{Alu, ArrayLength, AtomicOp, Barrier, Scalar, Value, VectorType};

use super::texture::Call;
use crate::text::draft::{Draft, Home};
use crate::text::expr::Expr;
use crate::text::spelling::Spelling;

/// What is done to an atomic counter.
#[derive(Clone, Copy, PartialEq)]
pub enum CounterUse {
    Read,
    Increment,
    /// It gives the new value, unlike the others.
    Decrement,
}

pub trait Operations {
    /// `ty` is the type of the first operand.
    fn spelling(&self, op: Alu, ty: VectorType) -> Spelling;

    /// The operands that a function also takes as scalars, if it gets all of them so.
    fn scalar_operands(&self, _op: Alu) -> &'static [usize] {
        &[]
    }

    /// The function that chooses each lane of a vector by the lanes of a condition, if there is one for this type.
    fn select_function(&self, draft: &Draft, ty: VectorType) -> Option<&'static str>;

    /// Between a float type and an integer type.
    fn bitcast(&self, draft: &mut Draft, expr: Expr, to: Scalar) -> Expr;

    /// An operation that has only an effect gives an empty expression, or the last of its statements.
    fn texture(&mut self, draft: &mut Draft, call: Call) -> Expr;

    /// What the `If` at `branch` tests, given its condition.
    fn condition(&self, _draft: &mut Draft, _branch: Value, condition: Expr) -> Expr {
        condition
    }

    /// `run` is all the barriers that stand next to each other.
    fn barriers(&self, draft: &mut Draft, run: &[Barrier]);

    /// Gives the old value. The last of the `arguments` is the data, and any before it the comparand.
    fn atomic(&self, draft: &mut Draft, place: &Expr, op: AtomicOp, arguments: &[Expr]) -> Expr;

    /// A plain read of a scalar that has an atomic type.
    fn atomic_load(&self, place: &Expr) -> Expr {
        place.clone()
    }

    /// A plain write of a scalar that has an atomic type.
    fn atomic_store(&self, place: &Expr, value: &Expr) -> String {
        format!("{place} = {value}")
    }

    /// Only a module that has not been laid out has atomic counters.
    fn atomic_counter(&self, draft: &mut Draft, counter: Expr, _usage: CounterUse) -> Expr {
        draft.refuse("an atomic counter that has not been laid out");
        counter
    }

    /// The length of an array as an `int`, unless it follows from the size of a buffer in bytes.
    fn array_length(&self, draft: &mut Draft, _array: &Expr, length: ArrayLength) -> Expr {
        declared_length(draft, length)
    }
}

/// The length with which an array was declared, as an `int`.
pub fn declared_length(draft: &mut Draft, length: ArrayLength) -> Expr {
    let length = draft.length(length, Home::default()).expect("the length of a runtime array comes from its buffer");
    draft.convert(Expr::atom(length, VectorType::U32), Scalar::I32)
}

/// What some barriers order, for a target in which they are one call.
pub struct Fence {
    /// It waits for the other invocations.
    pub waits: bool,
    pub shared: bool,
    pub buffers: bool,
    pub images: bool,
}

impl Fence {
    /// It waits if `run` does, and orders the memory that the barriers in `ordering` do.
    pub fn of(draft: &Draft, run: &[Barrier], ordering: &[Barrier]) -> Self {
        let has = |kinds: &[Barrier]| ordering.iter().any(|barrier| kinds.contains(barrier));
        let waits = run.contains(&Barrier::Execution);
        let is_all = has(&[Barrier::Memory, Barrier::Group]);
        let has_workgroup = draft.module.language.stage == base::Stage::Compute;
        Self {
            waits,
            shared: has_workgroup && (waits || is_all || has(&[Barrier::Shared])),
            buffers: is_all || has(&[Barrier::Buffer, Barrier::AtomicCounter]),
            images: is_all || has(&[Barrier::Image]),
        }
    }

    /// Of the words for shared memory, buffers and images, those that apply.
    pub fn words(&self, shared: &'static str, buffers: &'static str, images: &'static str) -> Vec<&'static str> {
        let rows = [(self.shared, shared), (self.buffers, buffers), (self.images, images)];
        rows.into_iter().filter_map(|(applies, word)| applies.then_some(word)).collect()
    }
}

/// The last word of the name of an atomic function, in most targets.
pub fn atomic_word(op: AtomicOp) -> &'static str {
    match op {
        AtomicOp::Add => "Add",
        AtomicOp::Min => "Min",
        AtomicOp::Max => "Max",
        AtomicOp::And => "And",
        AtomicOp::Or => "Or",
        AtomicOp::Xor => "Xor",
        AtomicOp::Exchange => "Exchange",
        AtomicOp::CompareExchange => "CompareExchange",
    }
}
