//! Makes instruction lists. It folds constants, simplifies, numbers values and places phis as they are added, so
//! most of the optimiser's work is done by the time a list exists.

mod control;
mod lanes;
mod locals;
mod numbering;
mod rule_table;
mod rules;

use base::{Alu, AluFlags, Arithmetic, Id, IdVec, Lane, Precision, Storage, TextureKind, Value, Vector, VectorType};
use smallvec::SmallVec;

use crate::{Body, InstFlags, Op, Source, Variable, VariableId};
use control::Control;
pub use locals::Local;
use locals::Locals;
use numbering::Numbering;
pub use rules::Rules;

pub type Operands = SmallVec<[Value; 4]>;

/// What each new instruction is marked with.
#[derive(Clone, Copy, Debug)]
pub struct Attributes {
    pub precision: Precision,
    pub flags: InstFlags,
    pub source: Source,
}

impl Attributes {
    #[inline]
    pub fn of(body: &Body, value: Value) -> Self {
        Self { precision: body[value].precision, flags: body[value].flags, source: body.source(value) }
    }
}

impl Default for Attributes {
    fn default() -> Self {
        Self { precision: Precision::High, flags: InstFlags::empty(), source: Source::NONE }
    }
}

/// Arithmetic goes in through [`Arithmetic`]. Whatever is added where control cannot reach is dropped.
#[derive(Default)]
pub struct Builder {
    pub attributes: Attributes,
    /// Keeps each assignment to something mediump as a `Relax`, and each mediump operation whose constant result does
    /// not fit 16 bits. The list then shows every place where a phone rounds, so that advice can name them all.
    pub keeps_roundings: bool,
    /// Whether it has folded away such an operation since `start`.
    pub has_folded_out_of_range: bool,
    /// Rounds each mediump constant that it folds to 16 bits, as a phone may. Code that is shipped has no need to.
    pub rounds_constants: bool,
    /// Whether no rule may change which operand `min`, `max` or `clamp` gives for a NaN.
    pub keeps_nans: bool,
    /// Translation reads a float variable that has not been set from memory that nothing writes, and does not make it
    /// zero. Text that is written from the list then leaves it to the browser, as the source does.
    pub keeps_unset: bool,
    body: Body,
    rules: Rules,
    numbering: Numbering,
    locals: Locals,
    control: Control,
    /// Whether two loads from one place in the variable always agree.
    is_read_only: IdVec<VariableId, bool>,
}

impl Builder {
    /// Starts an empty list, with room for `expected_length` instructions.
    pub fn start(&mut self, rules: Rules, variables: &[Variable], expected_length: usize) {
        self.attributes = Attributes::default();
        self.has_folded_out_of_range = false;
        self.body.clear();
        self.rules = rules;
        self.body.reserve(expected_length);
        self.numbering.clear(expected_length);
        self.locals.clear();
        self.control.clear();
        self.is_read_only.clear();
        variables.iter().for_each(|variable| self.note_variable(variable));
    }

    /// Tells of a variable that was added to the module after `start`.
    pub fn note_variable(&mut self, variable: &Variable) {
        let is_table = variable.initializer.is_some();
        // Of the loose uniforms that can be loaded, only atomic counters have a binding.
        let is_counter = variable.storage == Storage::Uniform && variable.qualifiers.layout.binding.is_some();
        self.is_read_only.push(is_table || variable.storage.is_read_only() && !is_counter);
    }

    /// Swaps the new list into `body`, and keeps the old one's memory.
    pub fn finish(&mut self, body: &mut Body) {
        self.drop_unreachable();
        std::mem::swap(&mut self.body, body);
    }

    /// The list so far.
    #[inline]
    pub fn body(&self) -> &Body {
        &self.body
    }

    /// For changing the flags and source of an instruction.
    #[inline]
    pub fn body_mut(&mut self) -> &mut Body {
        &mut self.body
    }

    /// Whether a result may differ from the source's in its rounding.
    pub fn allows_inexact_rules(&self) -> bool {
        self.rules == Rules::Inexact
    }

    pub fn undefined(&mut self, ty: VectorType) -> Value {
        self.numbered(Op::Undefined, ty, &[], Precision::Low)
    }

    /// The constant of a path step.
    #[inline]
    pub fn index(&mut self, index: u32) -> Value {
        self.constant(Vector { ty: VectorType::I32, lanes: [index, 0, 0, 0] })
    }

    #[inline]
    pub fn boolean(&mut self, value: bool) -> Value {
        self.constant(Vector { ty: VectorType::BOOL, lanes: [value.into(), 0, 0, 0] })
    }

    /// The truth of a scalar condition, if it is known.
    #[inline]
    pub fn known_condition(&self, condition: Value) -> Option<bool> {
        self.body.as_constant(condition).map(|constant| constant.lanes[0] != 0)
    }

    /// Adds anything but a constant, a phi or control flow.
    pub fn instruction(&mut self, op: Op, ty: VectorType, operands: &[Value]) -> Value {
        let is_pure = match op {
            Op::Alu(op) => return self.alu_typed(op, ty, operands),
            Op::Undefined => return self.undefined(ty),
            Op::Shuffle(shuffle) => {
                let lane = |lane| (operands[shuffle.get(lane).0], shuffle.get(lane).1);
                return self.shuffle(&[lane(0), lane(1), lane(2), lane(3)][..ty.lanes.into()]);
            }
            Op::Derivative(_) if self.body.as_constant(operands[0]).is_some() => {
                return self.constant(Vector::splat(ty, 0.0));
            }
            Op::Long(op) if let Some(constants) = self.constants(operands) => {
                return self.constant(op.evaluate(&constants));
            }
            Op::Load(variable) => self.is_read_only.get(variable.index()) == Some(&true),
            Op::Texture(texture) => !op.has_effect() && texture.kind != TextureKind::Load,
            Op::Subgroup(_) | Op::IsHelper => false,
            _ => !op.has_effect(),
        };
        debug_assert!(!op.is_control() && !matches!(op, Op::Phi | Op::Constant(_)));
        let precision = self.attributes.precision;
        if is_pure { self.numbered(op, ty, operands, precision) } else { self.append(op, ty, operands, precision) }
    }

    fn constants(&self, operands: &[Value]) -> Option<SmallVec<[Vector; 4]>> {
        operands.iter().map(|&operand| self.body.as_constant(operand).copied()).collect()
    }

    /// Adds an instruction that is known to be new and as simple as it gets.
    #[inline]
    pub(crate) fn verbatim(&mut self, op: Op, ty: VectorType, operands: &[Value]) -> Value {
        self.append(op, ty, operands, self.attributes.precision)
    }

    #[inline(always)]
    fn append(&mut self, op: Op, ty: VectorType, operands: &[Value], precision: Precision) -> Value {
        self.numbering.note_scope(self.control.scope());
        self.body.push_with(op, ty, operands, Attributes { precision, ..self.attributes })
    }

    /// Bounds the cost of looking through a `Relax`. Past this many copies in a row, advice names the rest in a second round.
    fn ends_long_chain(&self, value: Value) -> bool {
        const MOST_COPIES: usize = 32;
        let copied = |&copy: &Value| (self.body[copy].op == Op::Alu(Alu::Relax)).then(|| self.body.operands(copy)[0]);
        std::iter::successors(Some(value), copied).nth(MOST_COPIES).is_some()
    }

    fn fold(&mut self, op: Alu, ty: VectorType, operands: &[Value]) -> Value {
        let constants: SmallVec<[Vector; 4]> =
            operands.iter().filter_map(|&operand| self.body.as_constant(operand).copied()).collect();
        let folded = op.evaluate(ty, &constants);
        if self.attributes.precision.is_relaxed() && !folded.fits_16_bits() {
            self.has_folded_out_of_range = true;
            if self.keeps_roundings {
                return self.verbatim(Op::Alu(op), ty, operands);
            }
        }
        if self.rounds_constants && self.attributes.precision.is_relaxed() {
            let narrow = folded.convert(ty.scalar.narrow());
            let is_flushed = |lane| ty.scalar.is_float() && narrow.float(lane).abs() < base::HALF_MIN_NORMAL;
            return self.constant(Vector::from_fn(ty, |lane| if is_flushed(lane) { 0 } else { narrow.lanes[lane] }));
        }
        self.constant(folded)
    }
}

impl Arithmetic for Builder {
    #[inline]
    fn type_of(&self, value: Value) -> VectorType {
        self.body[value].ty
    }

    #[inline]
    fn constant(&mut self, constant: Vector) -> Value {
        self.numbered_constant(constant)
    }

    fn alu_typed(&mut self, op: Alu, ty: VectorType, operands: &[Value]) -> Value {
        let kinds = rules::OperandKinds::of(&self.body, operands);
        if kinds.all_constant() {
            return self.fold(op, ty, operands);
        }
        if op == Alu::Relax {
            if self.keeps_roundings && self.body[operands[0]].op != Op::Undefined && !self.ends_long_chain(operands[0])
            {
                return self.verbatim(Op::Alu(op), ty, operands);
            }
            if self.body[operands[0]].precision.is_relaxed() {
                return operands[0];
            }
        }
        if self.rules != Rules::None {
            if let Some(simpler) = self.apply_rules(op, ty, operands, kinds) {
                return simpler;
            }
            if ty.lanes > 1
                && kinds.all_constant_or_shuffled()
                && !op.is(AluFlags::ACROSS_LANES)
                && let Some(narrower) = self.without_redundant_lanes(op, ty, operands)
            {
                return narrower;
            }
        }
        self.numbered(Op::Alu(op), ty, operands, self.attributes.precision)
    }

    #[inline]
    fn shuffle(&mut self, lanes: &[Lane]) -> Value {
        self.gather_lanes(lanes)
    }
}
