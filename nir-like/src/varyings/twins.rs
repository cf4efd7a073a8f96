//! Finds the scalars of varyings that are always equal, so that only one of them is passed.
//!
//! Filters often compute their coordinates as `uv.xxxy + vec4(-dx, 0.0, dx, -dy)`, where equal lanes sit in different vector
//! operations. So the producer's values are numbered lane by lane here, as the builder numbers them whole.

use base::{Alu, AluFlags, IdVec, Lane, Order, Precision, Scalar, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Class, Varying, leaves};
use crate::interface::first_location;
use crate::{Body, InstFlags, Module, Op};

/// A varying, by its index, and one of its scalars.
pub(super) type VaryingScalar = (usize, usize);

/// Lanes with one number are equal. The lowest bit negates.
type Number = u32;

#[derive(PartialEq, Eq, Hash)]
enum Key {
    Constant(Scalar, u32),
    Operation(Alu, Scalar, Precision, InstFlags, SmallVec<[Number; 3]>),
    /// After a marker, with what each edge brings.
    Phi(Value, Precision, Vec<Number>),
    /// A lane that equals only itself.
    Opaque(Lane),
}

#[derive(Default)]
struct Numbering {
    known: FxHashMap<Key, Number>,
    lanes: IdVec<Value, [Number; 4]>,
    latest_marker: Option<Value>,
}

impl Numbering {
    fn of(body: &Body) -> Self {
        let mut numbering = Self::default();
        for (value, inst) in body.insts() {
            numbering.latest_marker = inst.op.is_control().then_some(value).or(numbering.latest_marker);
            let mut numbers = [0; 4];
            (0..inst.ty.lanes).for_each(|lane| numbers[usize::from(lane)] = numbering.lane(body, value, lane));
            numbering.lanes.push(numbers);
        }
        numbering
    }

    fn number(&mut self, key: Key) -> Number {
        let next = 2 * self.known.len() as Number;
        *self.known.entry(key).or_insert(next)
    }

    fn float(&mut self, scalar: Scalar, float: f32) -> Number {
        self.number(Key::Constant(scalar, float.abs().to_bits())) | Number::from(float.is_sign_negative())
    }

    fn lane(&mut self, body: &Body, value: Value, lane: u8) -> Number {
        let (inst, operands, at) = (body[value], body.operands(value), usize::from(lane));
        match (inst.op, body.as_constant(value)) {
            (_, Some(constant)) if inst.ty.scalar.is_float() => self.float(inst.ty.scalar, constant.float(at) as f32),
            (_, Some(constant)) => self.number(Key::Constant(inst.ty.scalar, constant.lanes[at])),
            (Op::Shuffle(shuffle), _) => self.lanes[operands[shuffle.get(at).0]][usize::from(shuffle.get(at).1)],
            (Op::Alu(op), _) if !op.is(AluFlags::ACROSS_LANES) && op.vector_operands() == operands.len() => {
                let operands = operands.iter().map(|&operand| self.lanes[operand][at]).collect();
                self.operation(op, &inst, operands)
            }
            (Op::Phi, _) if let Some(marker) = self.latest_marker.filter(|&marker| body[marker].op != Op::Loop) => {
                let edges = operands.iter().map(|&operand| self.lanes[operand][at]).collect();
                self.number(Key::Phi(marker, inst.precision, edges))
            }
            _ => self.number(Key::Opaque((value, lane))),
        }
    }

    /// Signs move outwards, and terms of 0 and factors of 1 drop out. Nothing is regrouped, so no rounding changes.
    fn operation(&mut self, op: Alu, inst: &crate::Inst, mut operands: SmallVec<[Number; 3]>) -> Number {
        let (scalar, mut sign) = (inst.ty.scalar, 0);
        if scalar.is_float() && !inst.flags.contains(InstFlags::EXACT) {
            let [zero, one] = [0.0, 1.0].map(|float| self.float(scalar, float));
            match (op, &mut operands[..]) {
                (Alu::Neg, &mut [a]) => return a ^ 1,
                (Alu::Sub, [_, b]) => {
                    *b ^= 1;
                    return self.operation(Alu::Add, inst, operands);
                }
                (Alu::Add, &mut [a, b]) if b & !1 == zero => return a,
                (Alu::Add, &mut [a, b]) if a & !1 == zero => return b,
                (Alu::Mul | Alu::Div | Alu::Relax, all) => {
                    all.iter_mut().for_each(|it| sign ^= std::mem::replace(it, *it & !1) & 1)
                }
                _ => {}
            }
            match (op, &operands[..]) {
                (Alu::Mul | Alu::Div, &[a, b]) if b == one => return a | sign,
                (Alu::Mul, &[a, b]) if a == one => return b | sign,
                (Alu::Mul | Alu::Relax, all) if all.contains(&zero) => return zero,
                _ => {}
            }
        }
        if op.is(AluFlags::COMMUTATIVE) {
            operands[..2].order();
        }
        self.number(Key::Operation(op, scalar, inst.precision, inst.flags, operands)) | sign
    }
}

/// Each scalar that `is_passed` and that always equals an earlier one, with that one.
pub(super) fn find(
    varyings: &[Varying],
    producer: &Module,
    consumer: &Module,
    is_passed: impl Fn(VaryingScalar) -> bool,
) -> FxHashMap<VaryingScalar, VaryingScalar> {
    let numbering = Numbering::of(&producer.body);
    // Stores with no marker, jump or emitted vertex between them run together or not at all.
    let mut count = 0;
    let stretch_of = |(_, inst): (Value, &crate::Inst)| {
        count += u32::from(inst.op.is_control() || inst.op == Op::EmitVertex);
        count
    };
    let stretches: IdVec<Value, u32> = producer.body.insts().map(stretch_of).collect();

    let (mut originals, mut twins) = (FxHashMap::default(), FxHashMap::default());
    for (index, varying) in varyings.iter().enumerate() {
        let (output, input) = (&producer.variables[varying.output], &consumer.variables[varying.input]);
        let has_location = first_location(producer, output).or(first_location(consumer, input)).is_some();
        let classes =
            leaves(producer, output).into_iter().zip(leaves(consumer, input)).flat_map(|((_, given), (ty, taken))| {
                std::iter::repeat_n((Class::of(ty, &given, &taken), given.precision, taken.precision), ty.lanes.into())
            });
        for (scalar, (class, stored)) in classes.zip(varying.stored_lanes(producer)).enumerate() {
            if !is_passed((index, scalar)) {
                continue;
            }
            let event =
                |&(store, (value, lane)): &(Value, Lane)| (stretches[store], numbering.lanes[value][usize::from(lane)]);
            let history: Vec<_> = stored.iter().map(event).collect();
            let original = *originals.entry((class, history)).or_insert((index, scalar));
            if original != (index, scalar) && (!has_location || original.0 == index) {
                twins.insert((index, scalar), original);
            }
        }
    }
    twins
}
