//! Removes dead code and dead lanes, and turns cheap branches into selects.

use base::{AluFlags, Arithmetic, Lane, Order, Value, VectorType};
use smallvec::SmallVec;

use super::{Liveness, remove_dead_code};
use crate::{Body, Module, Op, Operands, Pass, Rewriter, Rules, Workspace, run_pass};

/// The most scalar operations that both arms of a branch may hold, if they are to run unconditionally.
const MOST_FLATTENED_COST: u32 = 8;

struct Simplify<'s> {
    liveness: &'s Liveness,
    /// In order.
    flattened: Vec<Value>,
}

pub fn simplify(module: &mut Module, workspace: &mut Workspace) {
    let mut liveness = std::mem::take(&mut workspace.liveness);
    liveness.find(module);
    let mut pass = Simplify { flattened: cheap_branches(module, &liveness), liveness: &liveness };
    let body = &module.body;
    let is_worthwhile = !pass.flattened.is_empty() || body.values().any(|value| pass.improves(body, value));
    if is_worthwhile {
        run_pass(module, workspace, Rules::Inexact, &mut pass);
    } else {
        liveness.sweep_away(&mut module.body);
    }
    workspace.liveness = liveness;
    if is_worthwhile {
        remove_dead_code(module, workspace);
    }
}

/// The branches whose arms are cheap, and safe to run whatever the condition.
fn cheap_branches(module: &Module, liveness: &Liveness) -> Vec<Value> {
    const NEVER: u32 = MOST_FLATTENED_COST + 1;
    let body = &module.body;
    let (mut cheap, mut open) = (Vec::new(), SmallVec::<[(Value, u32); 8]>::new());
    for (value, inst) in body.insts() {
        if open.is_empty() && inst.op != Op::If || liveness.lanes(value) == 0 {
            continue;
        }
        let cost = match inst.op {
            Op::If => {
                open.push((value, 0));
                0
            }
            Op::EndIf => {
                let (branch, cost) = open.pop().expect("an open if");
                cheap.extend((cost < NEVER).then_some(branch));
                cost + 1
            }
            // Some targets trap on a division by zero that the condition was there to avoid.
            Op::Alu(base::Alu::Div | base::Alu::Rem) if inst.ty.scalar.is_int() => NEVER,
            Op::Alu(op) => op.cost() * u32::from(body[body.operands(value)[0]].ty.lanes),
            Op::Load(variable) if module.variables[variable].storage.is_read_only() => {
                let is_in_bounds = body.operands(value).iter().all(|&step| body.as_constant(step).is_some());
                if is_in_bounds { 0 } else { NEVER }
            }
            Op::Constant(_) | Op::Undefined | Op::Shuffle(_) | Op::Phi | Op::Else => 0,
            _ => NEVER,
        };
        if let Some((_, total)) = open.last_mut() {
            *total = (*total + cost).min(NEVER);
        }
    }
    cheap.order();
    cheap
}

/// How many leading operands of an instruction go lane by lane into its result.
fn lane_wise_operands(body: &Body, value: Value) -> usize {
    let is_stored_narrow = |it: Value| matches!(body[it].op, Op::Load(_)) && body[it].ty.scalar.is_small();
    match body[value].op {
        // A device that only stores 16-bit values cannot pick lanes until they are converted.
        Op::Alu(base::Alu::Convert) if is_stored_narrow(body.operands(value)[0]) => 0,
        Op::Alu(op) if !op.is(AluFlags::ACROSS_LANES) => op.vector_operands(),
        Op::Phi | Op::Derivative(_) => body.operands(value).len(),
        _ => 0,
    }
}

impl Simplify<'_> {
    fn has_dead_lanes(&self, body: &Body, value: Value) -> bool {
        let all = (1 << body[value].ty.lanes) - 1;
        self.liveness.lanes(value) & all != all
    }

    fn improves(&self, body: &Body, value: Value) -> bool {
        self.liveness.is_named(value)
            && match body[value].op {
                Op::Constant(_) | Op::Undefined => false,
                _ if self.liveness.lanes(value) == 0 => true,
                Op::Phi if body.is_unchanging_phi(value) => true,
                _ => self.has_dead_lanes(body, value) && lane_wise_operands(body, value) > 0,
            }
    }

    fn live_lanes(&self, body: &Body, value: Value) -> SmallVec<[u8; 4]> {
        let (mask, mut live) = (self.liveness.lanes(value), SmallVec::new());
        (0..body[value].ty.lanes).filter(|lane| mask >> lane & 1 != 0).for_each(|lane| live.push(lane));
        live
    }

    /// The lanes of `operand` that the live lanes of `user` read.
    fn shrink(&self, rewriter: &mut Rewriter<'_>, user: Value, operand: Value) -> Value {
        let new = rewriter.mapped(operand);
        rewriter.builder.swizzle(new, &self.live_lanes(rewriter.old, user))
    }

    /// Puts the live lanes back in their old places. Users take them out again, so this shuffle dies.
    fn spread(&self, rewriter: &mut Rewriter<'_>, value: Value, new: Value) -> Value {
        let live = self.live_lanes(rewriter.old, value);
        let place = |lane| live.iter().position(|&other| other == lane).unwrap_or(0) as u8;
        rewriter.builder.swizzle(new, &[0, 1, 2, 3].map(place)[..rewriter.old[value].ty.lanes.into()])
    }
}

impl Pass for Simplify<'_> {
    fn instruction(&mut self, rewriter: &mut Rewriter<'_>, value: Value) -> Value {
        let (old, operands) = (rewriter.old, rewriter.old.operands(value));
        if !self.has_dead_lanes(old, value) {
            return rewriter.copy(value);
        }
        let (live, lane_wise) = (self.live_lanes(old, value), lane_wise_operands(old, value));
        let new = if let Op::Shuffle(shuffle) = old[value].op {
            let sources = live.iter().map(|&lane| shuffle.get(lane.into()));
            let picks: SmallVec<[Lane; 4]> = sources.map(|(at, lane)| (rewriter.mapped(operands[at]), lane)).collect();
            rewriter.builder.shuffle(&picks)
        } else if lane_wise > 0 {
            let shrink = |(at, &operand)| match at < lane_wise {
                true => self.shrink(rewriter, value, operand),
                false => rewriter.mapped(operand),
            };
            let operands: Operands = operands.iter().enumerate().map(shrink).collect();
            rewriter.builder.instruction(old[value].op, old[value].ty.with_lanes(live.len() as u8), &operands)
        } else {
            return rewriter.copy(value);
        };
        self.spread(rewriter, value, new)
    }

    fn keeps(&self, value: Value) -> bool {
        self.liveness.lanes(value) != 0
    }

    fn flattens(&self, branch: Value) -> bool {
        self.flattened.binary_search(&branch).is_ok()
    }

    fn phi_type(&self, old: &Body, phi: Value) -> VectorType {
        old[phi].ty.with_lanes(self.live_lanes(old, phi).len() as u8)
    }

    fn phi_operand(&mut self, rewriter: &mut Rewriter<'_>, phi: Value, operand: Value) -> Value {
        self.shrink(rewriter, phi, operand)
    }

    fn phi_result(&mut self, rewriter: &mut Rewriter<'_>, phi: Value, new: Value) -> Value {
        self.spread(rewriter, phi, new)
    }
}
