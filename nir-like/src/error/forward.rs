//! The forward pass, which gives each value its [`Estimate`].

use base::{Alu, IdVec, OriginKind, Precision, Scalar, Storage, Value};
use rustc_hash::FxHashMap;

use super::estimate::{Estimate, Hint, LARGEST, SMALLEST, Traits};
use super::extreme::Extreme;
use super::inputs::Contents;
use super::rounds::{Growth, Rounds};
use super::typical::{self, Basis, HUGE, around_zero};
use crate::analysis::{CycleKind, Loops};
use crate::ranges::{Interval, Lanes, RangeTable, hull_of, padded_to_three};
use crate::{Body, Inst, Module, Op, VariableId};

/// A varying whose range another stage only guessed counts as an unknown one, up to this size.
pub(super) const ORDINARY_VARYING: f32 = 4.0;
/// Each sweep follows a value once more round a loop or through an array.
const MOST_SWEEPS: usize = 4;

#[derive(Default)]
pub(super) struct Forward {
    pub estimates: IdVec<Value, Estimate>,
    pub proven: RangeTable,
    pub typical: RangeTable,
    /// By the top of each loop.
    rounds: FxHashMap<Value, Rounds>,
    /// For each phi of a loop whose end has been seen: what a round does to each lane, and its estimate then.
    carried: FxHashMap<Value, ([Growth; 4], Estimate)>,
    /// The innermost loop around each loop, and around each store of something that was computed from memory.
    enclosing_loops: FxHashMap<Value, Value>,
    pub contents: IdVec<VariableId, Option<Contents>>,
    /// Whether this sweep has passed a load of each variable.
    pub is_loaded: IdVec<VariableId, bool>,
    /// Whether this sweep has found something that an earlier instruction should have known.
    pub is_stale: bool,
}

/// The parts of an estimate that depend on the kind of instruction.
pub(super) struct Draft {
    pub typical: Lanes,
    pub extreme: Extreme,
    pub grain: f32,
    pub traits: Traits,
}

impl Forward {
    /// `arriving` has what the stage before stored in this one's inputs.
    pub fn run(
        &mut self,
        module: &Module,
        loops: &Loops,
        hint_of: &dyn Fn(Value) -> Hint,
        arriving: &[(VariableId, Contents)],
    ) {
        self.rounds.clear();
        self.carried.clear();
        self.enclosing_loops.clear();
        self.contents.clear();
        self.contents.resize(module.variables.len(), None);
        arriving.iter().for_each(|&(input, contents)| self.contents[input] = Some(contents));
        for _ in 0..MOST_SWEEPS {
            self.sweep(module, loops, hint_of);
            if !self.is_stale {
                break;
            }
        }
    }

    pub fn stored(&self, variable: VariableId) -> Option<Contents> {
        self.contents[variable]
    }

    pub fn rounds_of(&self, top: Value) -> Rounds {
        self.rounds.get(&top).copied().unwrap_or(Rounds::UNKNOWN)
    }

    /// How often a store may build on what it has stored before, as `sums[bin] += weight` does.
    pub fn rounds_of_store(&self, store: Value) -> f32 {
        let tops = std::iter::successors(self.enclosing_loops.get(&store), |top| self.enclosing_loops.get(top));
        tops.map(|&top| self.rounds_of(top).most).product()
    }

    fn sweep(&mut self, module: &Module, loops: &Loops, hint_of: &dyn Fn(Value) -> Hint) {
        let (body, mut open_loops) = (&module.body, Vec::new());
        self.estimates.clear();
        self.proven.clear();
        self.typical.clear();
        self.is_loaded.clear();
        self.is_loaded.resize(module.variables.len(), false);
        self.is_stale = false;
        for (value, inst) in body.insts() {
            if inst.ty.lanes > 0 && inst.ty.scalar != Scalar::Bool {
                self.add_number(module, loops, value, hint_of);
                continue;
            }
            self.proven.push([Interval::UNIT; 4]);
            self.typical.push([Interval::UNIT; 4]);
            self.estimates.push(Estimate { grain: 1.0, traits: Traits::DOWNSTREAM, ..Estimate::NONE });
            if let Some(&top) = open_loops.last().filter(|_| inst.op == Op::Loop || self.is_update(body, value)) {
                self.enclosing_loops.insert(value, top);
            }
            match inst.op {
                Op::Store(variable) => self.store(module, variable, value),
                Op::Alu(Alu::Less | Alu::LessEqual) => self.note_comparison(body, loops, value),
                Op::Loop => open_loops.push(value),
                Op::EndLoop => open_loops.pop().into_iter().for_each(|top| self.close_loop(body, loops, top)),
                _ => {}
            }
        }
    }

    fn is_update(&self, body: &Body, store: Value) -> bool {
        let (Op::Store(_), &[stored, ..]) = (body[store].op, body.operands(store)) else { return false };
        let is_copy = matches!(body[body.unrelaxed(stored)].op, Op::Load(_));
        self.estimates[stored].traits.contains(Traits::REMEMBERED) && !is_copy
    }

    /// A value that is compared with a constant may be used only on one side of it, which ranges do not follow.
    fn note_comparison(&mut self, body: &Body, loops: &Loops, comparison: Value) {
        let &[a, b] = body.operands(comparison) else { return };
        let Some((side, _)) = [(a, b), (b, a)].into_iter().find(|&(_, other)| body.as_constant(other).is_some()) else {
            return;
        };
        let tested = if body[side].op == Op::Alu(Alu::Abs) { body.operands(side)[0] } else { side };
        if loops.cycle_of(tested).is_none() {
            self.estimates[tested].traits |= Traits::GUESSED;
        }
    }

    #[inline]
    fn add_number(&mut self, module: &Module, loops: &Loops, value: Value, hint_of: &dyn Fn(Value) -> Hint) {
        let (body, inst) = (&module.body, &module.body[value]);
        let origin = body.source(value).reason.origin().filter(|_| inst.precision.is_relaxed());
        let is_predeclared = origin.is_some_and(|origin| module.origins[origin].kind == OriginKind::Predeclared);
        let mut proven = self.proven.next(body, loops, value, !is_predeclared);
        let mut draft = match inst.op {
            Op::Constant(_) => return self.add_constant(body, value, proven),
            Op::Alu(op) => self.of_arithmetic(body, value, op),
            Op::Shuffle(_) => self.of_shuffle(body, value),
            Op::Phi => self.of_phi(body, loops, value),
            Op::Derivative(_) => {
                let Estimate { extreme, traits, .. } = self.estimates[body.operands(value)[0]];
                let traits = (traits - Traits::OF_SIZE - Traits::UNROUNDED) | Traits::GUESSED;
                let typical = typical::transfer(&self.typical, body, value).0;
                Draft { typical, extreme: extreme.with_size(1.0), grain: 0.0, traits }
            }
            Op::Undefined => return self.add_constant(body, value, [Interval::point(0.0); 4]),
            _ => {
                let (mut draft, hint) = (self.of_input(module, value), hint_of(value));
                draft.traits |= hint.traits;
                if let Some(range) = hint.range {
                    (proven, draft.typical) = ([range; 4], [range; 4]);
                    draft.traits -= Traits::GUESSED;
                }
                draft
            }
        };
        // The only predeclared mediump is that of an integer.
        if is_predeclared && inst.precision == Precision::Medium {
            draft.traits |= Traits::UNVOUCHED;
        } else if !inst.precision.is_relaxed() || inst.ty.scalar.is_float() {
            draft.traits -= Traits::UNVOUCHED;
        }
        let may_carry_rounding = match inst.op {
            Op::Alu(_) | Op::Shuffle(_) => false,
            Op::Load(variable) => {
                let storage = module.variables[variable].storage;
                let is_varying = storage == Storage::Input && self.contents[variable].is_some();
                let is_own = storage.is_private() || storage == Storage::Shared;
                draft.traits.set(Traits::REMEMBERED, is_own && module.variables[variable].initializer.is_none());
                let is_indexed = body.path(value).iter().any(|&step| body.as_constant(step).is_none());
                !storage.is_read_only() || is_varying || is_indexed
            }
            _ => true,
        };
        if may_carry_rounding || inst.precision.is_relaxed() {
            draft.traits |= Traits::DOWNSTREAM;
        }
        self.add(inst.ty.lanes, proven, draft);
    }

    fn add_constant(&mut self, body: &Body, value: Value, lanes: Lanes) {
        let own = &lanes[..body[value].ty.lanes.into()];
        let range = own.iter().fold(own[0], |all, &lane| all.hull(lane));
        let grain = own.iter().map(|lane| typical::grain_of_number(lane.low)).fold(HUGE, f32::min);
        // An infinity is one at either width.
        let typical = lanes.map(|lane| if lane.is_finite() { lane } else { Interval::UNIT });
        self.proven.push(lanes);
        self.typical.push(typical);
        let typical = self.typical.hull(body, value);
        let extreme = Extreme::constant(typical.magnitude());
        self.estimates.push(Estimate { proven: range, typical, extreme, grain, traits: Traits::empty() });
    }

    #[inline]
    fn add(&mut self, lanes: u8, proven: Lanes, draft: Draft) {
        let Draft { mut typical, extreme, grain, mut traits } = draft;
        for (lane, proven) in typical.iter_mut().zip(proven) {
            *lane = lane.clamp(proven).clamp(around_zero(HUGE));
        }
        self.proven.push(proven);
        self.typical.push(typical);
        let (proven, typical) = (hull_of(&proven, lanes), hull_of(&typical, lanes));
        if proven.is_finite() {
            traits -= Traits::OF_SIZE;
        }
        if proven.high.is_finite() {
            traits -= Traits::CLOCK | Traits::PERHAPS_CLOCK;
        }
        if proven.least_magnitude() >= SMALLEST {
            traits -= Traits::PRODUCT;
        }
        let extreme = extreme.with_size(extreme.size.min(proven.magnitude()).min(HUGE).max(typical.magnitude()));
        self.estimates.push(Estimate { proven, typical, extreme, grain, traits });
    }

    #[inline]
    fn of_arithmetic(&self, body: &Body, value: Value, op: Alu) -> Draft {
        let operands = body.operands(value);
        let [a, b, c] = padded_to_three(operands, &self.estimates);
        let (typical, basis) = typical::transfer(&self.typical, body, value);
        let mut traits = traits_after(&body[value], op, [a, b, c]);
        let mut extreme = Extreme::after(op, value, [a, b, c]);
        match basis {
            Basis::Operands => {}
            Basis::Guess => traits |= Traits::GUESSED,
            Basis::Opcode => {
                traits -= Traits::GUESSED | Traits::PRODUCT | Traits::OF_SIZE;
                extreme.size = 0.0;
            }
        }
        Draft { typical, extreme, grain: typical::grain(body, value, op, [a.grain, b.grain, c.grain]), traits }
    }

    fn of_shuffle(&self, body: &Body, value: Value) -> Draft {
        let Op::Shuffle(shuffle) = body[value].op else { unreachable!("the caller has matched a shuffle") };
        let mut picked = [0; 4];
        for (operand, lane) in (0..body[value].ty.lanes.into()).map(|lane| shuffle.get(lane)) {
            picked[operand] |= 1 << lane;
        }
        let mut draft = self.merged(body.operands(value), |position, extreme| extreme.of_lanes(picked[position]));
        draft.typical = self.typical.transfer(body, value);
        draft
    }

    /// For a value that is one of `operands`, or is made of their lanes. Its typical range is left to the caller.
    #[inline]
    fn merged(&self, operands: &[Value], pick: impl Fn(usize, Extreme) -> Extreme) -> Draft {
        let (extreme, traits) = (Extreme::constant(0.0), Traits::empty());
        let mut draft = Draft { typical: [Interval::UNIT; 4], extreme, grain: HUGE, traits };
        for (position, estimate) in operands.iter().map(|&operand| &self.estimates[operand]).enumerate() {
            draft.extreme = draft.extreme.larger(pick(position, estimate.extreme));
            draft.grain = draft.grain.min(estimate.grain);
            draft.traits |= estimate.traits;
        }
        draft
    }

    fn of_phi(&self, body: &Body, loops: &Loops, phi: Value) -> Draft {
        let is_carried = body.is_loop_phi(phi);
        let operands = if is_carried { &body.operands(phi)[..1] } else { body.operands(phi) };
        let mut draft = self.merged(operands, |_, extreme| extreme);
        draft.typical = self.typical.join(operands);
        draft.traits -= Traits::UNROUNDED;
        if is_carried && let Some((growth, last)) = self.carried.get(&phi) {
            let rounds = self.rounds_of(loops.starting_at(phi).top);
            draft.typical.iter_mut().zip(growth).for_each(|(lane, growth)| *lane = growth.from(*lane, rounds.typical));
            draft.extreme = draft.extreme.larger(last.extreme);
            draft.grain = draft.grain.min(last.grain);
            draft.traits |= last.traits;
        }
        draft
    }

    /// Gives the phis what later rounds bring. Code after the loop sees that at once, and the loop in the next sweep.
    fn close_loop(&mut self, body: &Body, loops: &Loops, top: Value) {
        let rounds = Rounds::of_loop(body, loops, top, &self.proven, &self.typical);
        self.rounds.insert(top, rounds);
        for phi in body.phis_after(top).filter(|&phi| body.is_loop_phi(phi) && body[phi].ty.scalar != Scalar::Bool) {
            let (later, old) = (&body.operands(phi)[1..], self.estimates[phi]);
            let (kind, after) = (loops.cycle_of(phi).map(|cycle| cycle.kind), self.typical.join(later));
            let Draft { mut extreme, grain, mut traits, .. } = self.merged(later, |_, extreme| extreme);
            let earlier = self.carried.get(&phi).copied();
            let mut growth = [0, 1, 2, 3].map(|lane| Growth::between(kind, self.typical[phi][lane], after[lane]));
            // Only a counted sum or product grows by a known law. Interval arithmetic would blow up the rest.
            if let Some((earlier, last)) = earlier.filter(|_| kind == Some(CycleKind::Iteration)) {
                (growth, extreme) = (earlier, last.extreme);
            }
            if rounds.is_guess && kind.is_some() {
                traits |= Traits::GUESSED;
            }
            self.carried.insert(phi, (growth, Estimate { extreme, grain, traits: traits - Traits::UNROUNDED, ..old }));

            let draft = self.of_phi(body, loops, phi);
            self.typical[phi] = draft.typical;
            let typical = self.typical.hull(body, phi);
            let extreme = draft.extreme.with_size(draft.extreme.size.min(old.proven.magnitude()));
            let new = Estimate { typical, extreme, grain: draft.grain, traits: old.traits | draft.traits, ..old };
            self.is_stale |= earlier.is_none() || (new.size() > LARGEST) != (old.size() > LARGEST);
            self.estimates[phi] = new;
        }
    }
}

/// What a result is made from, before its range has a say.
#[inline]
fn traits_after(inst: &Inst, op: Alu, [a, b, c]: [&Estimate; 3]) -> Traits {
    use Alu::*;
    let mut traits = (a.traits | b.traits | c.traits) - Traits::UNROUNDED;
    let (grow_together, are_unbounded) =
        (a.extreme.shares_input(b.extreme), !a.proven.is_finite() && !b.proven.is_finite());
    let outweighs =
        |large: &Estimate, small: &Estimate| !large.is_guessed() && large.size() > ORDINARY_VARYING * small.size();
    match op {
        Mul | Dot | Cross | Fma if !a.proven.is_point() && !b.proven.is_point() => {
            traits |= Traits::PRODUCT;
            traits.set(Traits::FAR, (a.traits & b.traits).contains(Traits::FAR));
            if grow_together && are_unbounded {
                traits |= Traits::SQUARED;
            }
        }
        Pow | Exp | Exp2 => traits |= Traits::PRODUCT,
        Sqrt | InverseSqrt | Log | Log2 => traits -= Traits::PRODUCT | Traits::SQUARED,
        // Intervals take the two sides to be unrelated.
        Sub if grow_together && a.size().min(b.size()) > ORDINARY_VARYING => traits |= Traits::GUESSED,
        // A guess about a small term does not decide the size of a sum.
        Add | Sub if outweighs(a, b) || outweighs(b, a) => traits -= Traits::GUESSED,
        // As in `gl_FragCoord.xy / resolution`.
        Div if a.traits.contains(Traits::UNROUNDED) => traits -= Traits::TUNABLE,
        _ => {}
    }
    let is_highp_offset = op == Sub && inst.ty.lanes == 3 && !inst.precision.is_relaxed();
    if is_highp_offset && are_unbounded && !traits.contains(Traits::SAMPLED) {
        traits |= Traits::FAR;
    }
    match op {
        Normalize => traits | Traits::COSINE,
        Dot | Relax | Neg | Abs | Min | Max | Clamp | Saturate => traits,
        _ => traits - Traits::COSINE,
    }
}
