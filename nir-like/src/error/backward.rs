//! The backward pass, which gives each value its tolerance and judges it by that.

use base::{Alu, IdVec, Scalar, Storage, Value};
use rustc_hash::FxHashMap;

use super::demands::Site;
use super::estimate::{Estimate, LARGEST, ROUNDING, SMALLEST, Traits};
use super::formulas::{self, Formula};
use super::forward::Forward;
use super::risk::{self, Arrival, Confidence, Fault, Risk};
use super::rounds::Rounds;
use super::sinks;
use super::tolerance::{COLOUR_ERROR, Cause, Consumer, Doubt, Tolerance};
use crate::analysis::{Cycle, CycleKind, Loops};
use crate::ranges::padded_to_three;
use crate::{Body, Module, Op, VariableId};

/// A tolerance that is tightened this often from an earlier instruction is taken to shrink in every round.
const MOST_TIGHTENINGS: u8 = 4;
/// After this many sweeps, everything that a loop or an array carries is doubted.
const MOST_SWEEPS: usize = 16;
/// Rounding errors in a sum partly cancel, and the early terms are small.
const SHARE_OF_ROUNDINGS: f32 = 1.0 / 4.0;
/// The roundings of this many rounds add up to what a colour bears.
const MOST_PLAIN_ROUNDS: f32 = COLOUR_ERROR / ROUNDING / SHARE_OF_ROUNDINGS;

#[derive(Clone, Copy)]
struct State {
    tolerance: Tolerance,
    /// Whether its operands have yet to hear of its tolerance.
    is_pending: bool,
    tightenings: u8,
    /// The operation that reads its bits, if only moves lie between.
    bit_reader: Option<Value>,
}

impl State {
    const UNUSED: Self = Self { tolerance: Tolerance::ANYTHING, is_pending: true, tightenings: 0, bit_reader: None };

    /// Takes in a use that the sweep has passed, and says whether it must go there again.
    fn tighten_late(&mut self, demand: &Tolerance, at: Value) -> bool {
        let doubt = self.tolerance.doubt;
        let is_news = self.tolerance.tighten(demand);
        self.tightenings = self.tightenings.saturating_add(is_news.into());
        if self.tightenings >= MOST_TIGHTENINGS {
            self.tolerance = self.tolerance.doubting(Doubt::Any, Consumer { cause: Cause::Feedback, at });
        }
        is_news && (self.tightenings < MOST_TIGHTENINGS || doubt != Doubt::Any)
    }
}

#[derive(Default)]
pub(super) struct Backward {
    pub risks: IdVec<Value, Option<Risk>>,
    /// The operations that are harmless only in a longer form.
    pub needs_long_form: IdVec<Value, bool>,
    values: IdVec<Value, State>,
    /// What the loads of each variable can bear. It is pending once the sweep has passed a store.
    variables: IdVec<VariableId, State>,
    /// Whether a later stage reads each variable.
    is_awaited: IdVec<VariableId, bool>,
    /// By the first member of a cycle: how often it goes round, and the step that a warning should point at.
    repetitions: FxHashMap<Value, (Rounds, Value)>,
    is_stale: bool,
}

/// Which instructions are judged.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scope {
    Relaxed,
    Everything,
}

/// What a sweep reads.
#[derive(Clone, Copy)]
struct Stage<'s> {
    module: &'s Module,
    body: &'s Body,
    loops: &'s Loops,
    forward: &'s Forward,
    scope: Scope,
}

impl Stage<'_> {
    #[inline]
    fn judges(&self, value: Value) -> bool {
        self.scope == Scope::Everything || self.body[value].precision.is_relaxed()
    }

    /// Whether its tolerance matters to anything that is judged.
    #[inline]
    fn follows(&self, value: Value) -> bool {
        self.scope == Scope::Everything || self.forward.estimates[value].traits.contains(Traits::DOWNSTREAM)
    }
}

impl Backward {
    /// `awaited` has what the next stage can bear in this one's outputs.
    pub fn run(
        &mut self,
        module: &Module,
        loops: &Loops,
        forward: &Forward,
        scope: Scope,
        awaited: &[(VariableId, Tolerance)],
    ) {
        let stage = &Stage { module, body: &module.body, loops, forward, scope };
        self.reset(stage, awaited);
        for sweeps in 1..=MOST_SWEEPS {
            if sweeps == MOST_SWEEPS {
                self.doubt_all_that_is_carried(stage.body);
            }
            self.is_stale = false;
            self.variables.iter_mut().for_each(|variable| variable.is_pending = false);
            for value in stage.body.values().rev() {
                let is_pending = std::mem::take(&mut self.values[value].is_pending);
                if is_pending && stage.follows(value) || matches!(stage.body[value].op, Op::Store(_)) {
                    self.visit(stage, value);
                }
            }
            if !self.is_stale {
                break;
            }
        }
    }

    pub fn of_variable(&self, variable: VariableId) -> Tolerance {
        self.variables[variable].tolerance
    }

    fn reset(&mut self, &Stage { module, body, loops, forward, .. }: &Stage<'_>, awaited: &[(VariableId, Tolerance)]) {
        fn refill<I: base::Id, T: Clone>(table: &mut IdVec<I, T>, item: T, length: usize) {
            table.clear();
            table.resize(length, item);
        }
        refill(&mut self.risks, None, body.len());
        refill(&mut self.needs_long_form, false, body.len());
        refill(&mut self.values, State::UNUSED, body.len());
        refill(&mut self.variables, State::UNUSED, module.variables.len());
        refill(&mut self.is_awaited, false, module.variables.len());
        for &(output, tolerance) in awaited {
            (self.variables[output].tolerance, self.is_awaited[output]) = (tolerance, true);
        }
        self.repetitions.clear();
        let changing = loops.cycles().iter().filter(|cycle| cycle.kind != CycleKind::Choice);
        self.repetitions.extend(changing.map(|cycle| (cycle.members[0], repetition(body, loops, forward, cycle))));
    }

    fn doubt_all_that_is_carried(&mut self, body: &Body) {
        for (at, inst) in body.insts() {
            let carried = match inst.op {
                Op::Phi if body.is_loop_phi(at) => body.operands(at),
                Op::Store(_) => &body.operands(at)[..1],
                _ => continue,
            };
            for &value in carried {
                let state = &mut self.values[value];
                state.tolerance = state.tolerance.doubting(Doubt::Any, Consumer { cause: Cause::Feedback, at });
                state.is_pending = true;
            }
        }
    }

    #[inline]
    fn visit(&mut self, stage: &Stage<'_>, value: Value) {
        let Stage { module, body, loops, forward, .. } = *stage;
        let (inst, operands) = (&body[value], body.operands(value));
        let estimates = match inst.op {
            Op::Constant(_) | Op::Undefined => return,
            _ if operands.is_empty() => [&Estimate::NONE; 3],
            _ => padded_to_three(operands, &forward.estimates),
        };
        let mut site = Site { body, forward, value, estimates, result: self.values[value].tolerance };
        if matches!(inst.op, Op::Alu(Alu::Add | Alu::Sub)) {
            site.resolve_added_constant();
        }
        let is_judged = stage.judges(value);
        if is_judged {
            self.risks[value] = self.judge(stage, value, &site.result);
        }
        match inst.op {
            Op::Alu(op) => {
                for position in (0..operands.len()).filter(|&position| is_judged || stage.follows(operands[position])) {
                    let demand = self.in_every_round(stage, value, position, site.demand(op, position));
                    self.ask(stage, value, operands[position], demand);
                }
            }
            Op::Shuffle(_) | Op::Phi => {
                operands.iter().for_each(|&operand| self.ask(stage, value, operand, site.result));
            }
            Op::Derivative(_) => self.ask(stage, value, operands[0], site.of_derivative()),
            Op::Long(_) => operands.iter().for_each(|&operand| self.pass(stage, value, operand, sinks::index(value))),
            // What one invocation gives, another gets. The other operands say which.
            Op::Subgroup(_) => {
                for (position, &operand) in operands.iter().enumerate() {
                    let is_data = position == 0 && body[operand].ty == inst.ty;
                    self.pass(stage, value, operand, if is_data { site.result } else { sinks::index(value) });
                }
            }
            Op::If if loops.is_steering(value) => self.pass(stage, value, operands[0], sinks::loop_exit(value)),
            Op::Texture(texture) => {
                for (role, &operand) in texture.operands().zip(operands) {
                    let demand = sinks::of_texture_operand(module, (value, texture), role, &forward.estimates[operand]);
                    self.pass(stage, value, operand, demand);
                }
            }
            op if let Some((variable, before_path)) = op.access() => {
                self.visit_access(stage, value, variable, before_path)
            }
            _ => {}
        }
    }

    /// The error of a factor counts once for each round that it multiplies the same value.
    #[inline]
    fn in_every_round(&self, stage: &Stage<'_>, user: Value, position: usize, demand: Tolerance) -> Tolerance {
        let Stage { body, loops, .. } = *stage;
        let Some(cycle) = loops.cycle_of(user) else { return demand };
        let is_factor = matches!((body[user].op, position), (Op::Alu(Alu::Mul | Alu::Div), _) | (Op::Alu(Alu::Mix), 2));
        let is_carried =
            loops.cycle_of(body.operands(user)[position]).is_some_and(|it| it.members[0] == cycle.members[0]);
        let Some(&(rounds, _)) = self.repetitions.get(&cycle.members[0]).filter(|_| is_factor && !is_carried) else {
            return demand;
        };
        let consumer = Consumer { cause: Cause::Feedback, at: user };
        let compounded = demand
            .magnified_by(consumer)
            .with_errors(demand.absolute / rounds.typical, demand.relative / rounds.typical);
        match cycle.kind == CycleKind::Product && rounds.most.is_infinite() {
            true => compounded.guessed_if(true).doubting(Doubt::Any, consumer),
            false => compounded.guessed_if(rounds.is_guess),
        }
    }

    fn visit_access(&mut self, stage: &Stage<'_>, access: Value, id: VariableId, before_path: usize) {
        let Stage { module, body, forward, .. } = *stage;
        let (variable, operands) = (&module.variables[id], body.operands(access));
        for &step in operands[before_path..].iter().filter(|&&step| body.as_constant(step).is_none()) {
            self.pass(stage, access, step, sinks::index(access));
        }
        match body[access].op {
            Op::Store(_) => {
                let mut demand = self.variables[id].tolerance;
                // Its consumers are in another body, or in another part of this one.
                if variable.storage == Storage::Output {
                    (demand.consumer.at, demand.doubter.at) = (access, access);
                }
                if !self.is_awaited[id] {
                    let estimate = &forward.estimates[operands[0]];
                    demand.tighten(&sinks::of_write(module, variable, access, estimate).for_size(estimate.size()));
                }
                if forward.rounds_of_store(access) > MOST_PLAIN_ROUNDS {
                    demand = demand.doubting(Doubt::Any, Consumer { cause: Cause::Sum, at: access });
                }
                self.variables[id].is_pending = true;
                self.ask(stage, access, operands[0], demand);
            }
            Op::Atomic(..) => {
                operands[..before_path].iter().for_each(|&data| self.pass(stage, access, data, sinks::index(access)))
            }
            _ => {
                let (demand, state) = (self.values[access].tolerance, &mut self.variables[id]);
                match state.is_pending {
                    true => self.is_stale |= state.tighten_late(&demand, access),
                    false => _ = state.tolerance.tighten(&demand),
                }
            }
        }
    }

    /// Hands a tolerance to an operand.
    #[inline]
    fn pass(&mut self, stage: &Stage<'_>, user: Value, operand: Value, demand: Tolerance) {
        self.pass_sized(user, operand, &demand.for_size(stage.forward.estimates[operand].size()));
    }

    #[inline(always)]
    fn pass_sized(&mut self, user: Value, operand: Value, demand: &Tolerance) {
        let state = &mut self.values[operand];
        if operand < user {
            state.is_pending |= state.tolerance.tighten(demand);
        } else if state.tighten_late(demand, user) {
            (state.is_pending, self.is_stale) = (true, true);
        }
    }

    /// For an operand that `user` takes at its own width, and so rounds if it has 16 bits.
    #[inline]
    fn ask(&mut self, stage: &Stage<'_>, user: Value, operand: Value, demand: Tolerance) {
        let Stage { body, forward, .. } = *stage;
        let (scalar, estimate) = (body[operand].ty.scalar, &forward.estimates[operand]);
        let risk = match body.as_constant(operand) {
            Some(_) if scalar == Scalar::Bool || !stage.judges(user) => return,
            Some(constant) => {
                risk::of_constant(constant, estimate, &demand).map(|it| Risk { operand: Some(operand), ..it })
            }
            None => {
                let sized = demand.for_size(estimate.size());
                self.pass_sized(user, operand, &sized);
                let is_move = is_move(body[user].op);
                if demand.consumer == (Consumer { cause: Cause::Bits, at: user }) {
                    self.values[operand].bit_reader = Some(user);
                } else if is_move && self.values[user].bit_reader.is_some() {
                    self.values[operand].bit_reader = self.values[user].bit_reader;
                }
                let is_first_rounding =
                    estimate.traits.contains(Traits::UNROUNDED) && !matches!(body[user].op, Op::Shuffle(_));
                // A shuffle takes only some lanes, and its own estimate is of those.
                let is_settled = self.risks[user].is_some() && !is_first_rounding;
                if is_settled || matches!(body[user].op, Op::Shuffle(_)) || !stage.judges(user) {
                    return;
                }
                risk::of_number(scalar, estimate, &sized, Arrival::Computed).map(|risk| match is_first_rounding {
                    true => Risk { operand: Some(operand), ..risk },
                    false => Risk::possible(
                        if risk.fault == Fault::Unvouched { risk.fault } else { Fault::Operand },
                        risk.consumer,
                    ),
                })
            }
        };
        if risk.is_none() {
            return;
        }
        // A constant that is lost explains the result better than the result's own risk does.
        let is_lost = |risk: &Risk| {
            body.as_constant(operand).is_some()
                && (risk.fault != Fault::Rounding || risk.consumer.cause == Cause::Divisor)
        };
        self.risks[user] = match (risk, self.risks[user]) {
            (Some(new), Some(old)) if is_lost(&new) && new.confidence >= old.confidence => Some(new),
            (new, old) => Risk::graver(old, new),
        };
    }

    /// The risk in an instruction's own result and inner steps.
    #[inline]
    fn judge(&mut self, stage: &Stage<'_>, value: Value, tolerance: &Tolerance) -> Option<Risk> {
        let Stage { body, loops, forward, .. } = *stage;
        let (inst, estimate) = (&body[value], &forward.estimates[value]);
        if inst.ty.lanes == 0 || inst.ty.scalar == Scalar::Bool {
            return None;
        }
        let repeated = loops.cycle_of(value).and_then(|cycle| self.repetitions.get(&cycle.members[0]));
        let own = repeated.map_or(*tolerance, |&(rounds, step)| in_cycle(tolerance, rounds, step, inst.ty.scalar));
        let has_overflowed = |&operand: &Value| forward.estimates[operand].size() > LARGEST && body.may_narrow(operand);
        let arrival = match inst.op {
            // Its constant is judged exactly, as an operand.
            Op::Alu(Alu::Relax) if body.as_constant(body.operands(value)[0]).is_some() => return None,
            _ if estimate.extreme.size <= LARGEST => Arrival::Computed,
            _ if body.is_narrowing(value) => Arrival::Narrowed,
            op if is_move(op) || estimate.size() > LARGEST && body.operands(value).iter().any(has_overflowed) => {
                Arrival::Inherited
            }
            _ => Arrival::Computed,
        };
        let mut risk = risk::of_number(inst.ty.scalar, estimate, &own, arrival);
        // Whatever multiplies an input that is declared this small must be huge.
        if matches!(inst.op, Op::Load(_)) && (f32::MIN_POSITIVE..SMALLEST).contains(&estimate.proven.magnitude()) {
            risk = Some(Risk::measured(Fault::Underflow, Confidence::Certain, tolerance.consumer));
        }
        // Drivers unroll and bound loops by their counters, which gain nothing at 16 bits.
        if repeated.is_some() && inst.ty.scalar.is_int() {
            risk = risk.or(Some(Risk::possible(Fault::Rounding, own.doubter)));
        }
        if let Some(at) = self.values[value].bit_reader {
            risk = Risk::graver(risk, risk::of_bits(inst.ty.scalar, estimate, Consumer { cause: Cause::Bits, at }));
        }
        let formula = formulas::of(body, forward, value, tolerance);
        self.needs_long_form[value] = formula == Formula::NeedsLongForm;
        if formula == Formula::Unsafe {
            risk = risk.or(Some(Risk::possible(Fault::Formula, tolerance.consumer)));
        }
        if formulas::overflowing_length(body, forward, value).is_some() {
            let saturates = inst.op == Op::Alu(Alu::Length) && tolerance.ceiling * tolerance.ceiling <= LARGEST;
            let is_guess = forward.estimates[body.operands(value)[0]].is_guessed();
            let confidence = if saturates || is_guess { Confidence::Likely } else { Confidence::Certain };
            risk = Risk::graver(risk, Some(Risk::measured(Fault::Formula, confidence, tolerance.consumer)));
        }
        match estimate.traits.contains(Traits::UNROUNDED) {
            true => risk.map(|risk| Risk { confidence: Confidence::Possible, ..risk }),
            false => risk,
        }
    }
}

/// Whether the result has the very bits of an operand.
fn is_move(op: Op) -> bool {
    matches!(op, Op::Shuffle(_) | Op::Phi | Op::Alu(Alu::Relax | Alu::Select))
}

fn repetition(body: &Body, loops: &Loops, forward: &Forward, cycle: &Cycle) -> (Rounds, Value) {
    let phis = cycle.members.iter().filter(|&&member| body.is_loop_phi(member));
    let mut tops: crate::Operands = phis.map(|&phi| loops.starting_at(phi).top).collect();
    tops.dedup();
    let rounds = tops.iter().fold(Rounds::ONCE, |rounds, &top| rounds.times(forward.rounds_of(top)));
    let step = cycle.members.iter().copied().find(|&member| !is_move(body[member].op));
    // An iteration may as well forget its errors as keep them.
    (
        Rounds { is_guess: rounds.is_guess || cycle.kind == CycleKind::Iteration, ..rounds },
        step.unwrap_or(cycle.members[0]),
    )
}

/// The tolerance for one rounding of a value that is rounded again in every round. What is added in is not affected.
fn in_cycle(tolerance: &Tolerance, rounds: Rounds, step: Value, scalar: Scalar) -> Tolerance {
    let ends_loop = tolerance.consumer.cause == Cause::LoopExit;
    let consumer = Consumer { cause: Cause::Sum, at: if ends_loop { tolerance.consumer.at } else { step } };
    let count = |rounds: f32| (rounds * SHARE_OF_ROUNDINGS).max(1.0);
    let mut own = tolerance.with_errors(tolerance.absolute, tolerance.relative / count(rounds.typical));
    if tolerance.harm() < 1.0 || ends_loop || scalar.is_int() {
        (own.consumer, own.is_guess) = (consumer, false);
    }
    let is_bounded = tolerance.harm() * count(rounds.most) <= 1.0 && scalar.is_float();
    let own = own.guessed_if(rounds.is_guess);
    if is_bounded { own } else { own.doubting(Doubt::Any, consumer) }
}
