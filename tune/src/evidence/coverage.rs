//! The code that the samples say too little about: they hardly reach it, or its values come close to overflowing.
//!
//! It is found on the 32-bit program and kept by source span, since every other compile numbers its values differently.

use base::{Alu, HALF_MAX, IdVec, Span, Value};
use nir::{Body, Op, Structure};
use rustc_hash::{FxHashMap, FxHashSet};

use super::survey::Seen;

/// The instructions between two markers, by the span of the branch or loop and the marker that comes first.
pub type Region = (Span, Op);

/// The region of each instruction; `None` before the first marker.
pub fn regions(body: &Body) -> impl Iterator<Item = Option<Region>> {
    let (structure, mut current) = (Structure::of(body), None);
    body.insts().map(move |(value, inst)| {
        let opener = match inst.op {
            Op::If | Op::Loop => Some(value),
            Op::Else => Some(structure.partner(structure.partner(value))),
            Op::EndIf | Op::EndLoop => Some(structure.partner(value)),
            _ => None,
        };
        current = opener.map(|opener| (body.source(opener).span, inst.op)).or(current);
        current
    })
}

/// Those in which no copy of the code ran `enough` times.
pub fn unreached_regions(body: &Body, seen: &IdVec<Value, Seen>, enough: u32) -> FxHashSet<Region> {
    let mut most_runs = FxHashMap::<Region, u32>::default();
    for ((value, inst), region) in body.insts().zip(regions(body)) {
        if let Some(region) = region.filter(|_| inst.ty.lanes > 0) {
            let most = most_runs.entry(region).or_default();
            *most = seen[value].runs.max(*most);
        }
    }
    most_runs.into_iter().filter(|&(_, runs)| runs < enough).map(|(region, _)| region).collect()
}

/// The expressions of a short branch that has become a select, if that hardly ever takes them. With `weighs`, also
/// those whose weight in a product or a mix is nearly always zero.
pub fn unchosen_expressions(body: &Body, seen: &IdVec<Value, Seen>, enough: u32, weighs: bool) -> FxHashSet<Span> {
    let mut matters = IdVec::<Value, bool>::filled(false, body.len());
    let mut pending: Vec<Value> =
        body.values().filter(|&it| body[it].op.has_effect() || body[it].op.is_control()).collect();
    while let Some(user) = pending.pop() {
        if std::mem::replace(&mut matters[user], true) {
            continue;
        }
        for (position, &operand) in body.operands(user).iter().enumerate() {
            let of_operand = |position: usize| seen[body.operands(user)[position]];
            let is_taken = match (body[user].op, position) {
                (Op::Alu(Alu::Select), 1) => of_operand(0).others >= enough,
                (Op::Alu(Alu::Select), 2) => of_operand(0).zeros >= enough,
                _ if !weighs => true,
                (Op::Alu(Alu::Mul), _) if !body.is_constant(body.operands(user)[position ^ 1]) => {
                    of_operand(position ^ 1).others >= enough || of_operand(position).others < enough
                }
                (Op::Alu(Alu::Mix), 0 | 1) if body.is_constant(body.operands(user)[2]) => true,
                (Op::Alu(Alu::Mix), 0) => of_operand(2).not_ones >= enough,
                (Op::Alu(Alu::Mix), 1) => of_operand(2).others >= enough,
                _ => true,
            };
            pending.extend(is_taken.then_some(operand));
        }
    }
    let spans = |wanted: bool| {
        let values = matters.entries().filter(move |&(_, &matters)| matters == wanted);
        values.map(|(value, _)| body.source(value).span).collect::<FxHashSet<_>>()
    };
    &spans(false) - &spans(true)
}

/// Whether the squares of its operand are summed inside it.
pub fn sums_squares(op: Op) -> bool {
    matches!(op, Op::Alu(Alu::Length | Alu::Normalize))
}

/// The expressions that would overflow if their numbers were `headroom` times as large, each with whether that would
/// happen only inside it.
pub fn large_expressions(body: &Body, seen: &IdVec<Value, Seen>, headroom: f32) -> impl Iterator<Item = (Span, bool)> {
    body.insts().filter(|(_, inst)| !matches!(inst.op, Op::Constant(_))).filter_map(move |(value, inst)| {
        let is_large =
            |size: f32| size * headroom > if inst.ty.scalar.is_float() { HALF_MAX as f32 } else { i16::MAX.into() };
        let is_large_inside = sums_squares(inst.op) && is_large(seen[body.operands(value)[0]].largest.powi(2));
        let is_large = is_large(seen[value].largest);
        (is_large || is_large_inside).then(|| (body.source(value).span, !is_large))
    })
}
