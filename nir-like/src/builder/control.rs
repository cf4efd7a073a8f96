//! Branches and loops, and the phis that merge locals after them.

use base::{Arithmetic, IdVec, Order, Value, VectorType, define_id};

use super::locals::Checkpoint;
use super::{Attributes, Builder, Local, Operands};
use crate::{InstFlags, Op};

define_id! {
    /// An arm or loop body. What is made in it is sure to have run for as long as it is open.
    pub(super) Scope
}

struct Frame {
    outer: Scope,
    checkpoint: Checkpoint,
    entered: bool,
    /// Where the first arm's entries start in `Control::merges`.
    first_merge: usize,
    first_arm_ends: bool,
}

#[derive(Default)]
struct LoopFrame {
    /// Those with a phi at the top come first.
    locals: Vec<Local>,
    first_phi: u32,
    phi_count: usize,
    /// The values of the locals with phis on entry, then at each continue.
    at_top: Vec<Value>,
    /// The values of all the locals at each break.
    at_exit: Vec<Value>,
    has_exit: bool,
}

pub(super) struct Control {
    scope: Scope,
    open: IdVec<Scope, bool>,
    frames: Vec<Frame>,
    loops: Vec<LoopFrame>,
    /// A local, and its value at the end of each arm.
    merges: Vec<(Local, [Value; 2])>,
    /// The length of the list when control stopped reaching its end.
    unreachable_from: Option<usize>,
    /// How many values have been carried to the end of an arm or to a jump, for the phis there.
    phi_operands: usize,
}

impl Default for Control {
    fn default() -> Self {
        let (frames, loops, merges) = Default::default();
        Self {
            scope: Scope(0),
            open: IdVec::filled(true, 1),
            frames,
            loops,
            merges,
            unreachable_from: None,
            phi_operands: 0,
        }
    }
}

impl Control {
    pub fn clear(&mut self) {
        self.scope = Scope(0);
        self.open.truncate(1);
        self.frames.clear();
        self.loops.clear();
        self.merges.clear();
        self.unreachable_from = None;
        self.phi_operands = 0;
    }

    #[inline]
    pub fn scope(&self) -> Scope {
        self.scope
    }

    #[inline]
    pub fn is_open(&self, scope: Scope) -> bool {
        self.open[scope]
    }
}

impl Builder {
    /// Whether control can get to the end of the list.
    #[inline]
    pub fn is_reachable(&self) -> bool {
        self.control.unreachable_from.is_none()
    }

    /// How many branches and loops are open.
    #[inline]
    pub fn depth(&self) -> usize {
        self.control.frames.len()
    }

    /// An upper bound on the operands of all phis so far. It can grow as the square of the source.
    #[inline]
    pub fn phi_operands(&self) -> usize {
        self.control.phi_operands
    }

    pub fn begin_if(&mut self, condition: Value) {
        self.marker(Op::If, &[condition]);
        self.open_frame();
    }

    pub fn begin_else(&mut self) {
        let mut frame = self.control.frames.pop().expect("an open if");
        frame.first_arm_ends = self.is_reachable();
        if frame.first_arm_ends {
            for change in self.locals.changes_since(frame.checkpoint) {
                self.control.merges.push((change.local, [self.get(change.local), change.before]));
            }
        }
        self.close_arm(&frame, Op::Else);
        self.control.scope = self.control.open.add(true);
        self.control.frames.push(frame);
    }

    pub fn end_if(&mut self) {
        let frame = self.control.frames.pop().expect("an open if");
        let second_arm_ends = self.is_reachable();
        let mut merges = std::mem::take(&mut self.control.merges);
        if second_arm_ends {
            let first_arm = frame.first_merge..merges.len();
            merges[first_arm.clone()].order_by_key(|&(local, _)| local);
            for change in self.locals.changes_since(frame.checkpoint) {
                match merges[first_arm.clone()].binary_search_by_key(&change.local, |&(local, _)| local) {
                    Ok(at) => merges[frame.first_merge + at].1[1] = self.get(change.local),
                    Err(_) => merges.push((change.local, [change.before, self.get(change.local)])),
                }
            }
        }
        self.close_arm(&frame, Op::EndIf);
        self.control.phi_operands += 2 * (merges.len() - frame.first_merge);
        for (local, values) in merges.drain(frame.first_merge..) {
            let arrivals = &values[usize::from(!frame.first_arm_ends)..=usize::from(second_arm_ends)];
            self.merge(local, arrivals);
        }
        self.control.merges = merges;
        if !frame.first_arm_ends && !second_arm_ends {
            self.stop();
        }
    }

    /// The body may set only its own locals and those listed here. Each round starts with the `carried` ones as the
    /// last round left them, and with the `results` as they were before the loop.
    pub fn begin_loop(&mut self, carried: &[Local], results: &[Local]) {
        self.marker(Op::Loop, &[]);
        self.open_frame();
        let frame = LoopFrame {
            locals: [carried, results].concat(),
            first_phi: self.body.len() as u32,
            phi_count: carried.len(),
            at_top: carried.iter().map(|&local| self.get(local)).collect(),
            ..LoopFrame::default()
        };
        self.control.loops.push(frame);
        for &local in carried {
            let phi = self.phi(local, &[self.get(local)], false);
            self.set(local, phi);
        }
    }

    /// A `Break`, `Continue` or `Discard`.
    pub fn jump(&mut self, jump: Op) {
        if !self.is_reachable() {
            return;
        }
        if let Some(frame) = self.control.loops.last_mut() {
            let values = frame.locals.iter().map(|&local| self.locals.states[local].value);
            match jump {
                Op::Break => frame.at_exit.extend(values),
                Op::Continue => frame.at_top.extend(values.take(frame.phi_count)),
                _ => {}
            }
            self.control.phi_operands += frame.locals.len();
            frame.has_exit |= jump == Op::Break;
        }
        self.marker(jump, &[]);
        self.stop();
    }

    /// Reaching the end of the body continues the loop.
    pub fn end_loop(&mut self) {
        self.jump(Op::Continue);
        let frame = self.control.frames.pop().expect("an open loop");
        let LoopFrame { locals, first_phi, phi_count, at_top, at_exit, has_exit } =
            self.control.loops.pop().expect("an open loop");
        debug_assert!(self.locals.changes_since(frame.checkpoint).iter().all(|change| locals.contains(&change.local)));
        let column = |rows: &[Value], width: usize, index: usize| -> Operands {
            rows.iter().copied().skip(index).step_by(width).collect()
        };
        for index in 0..phi_count {
            self.body.set_operands(Value(first_phi + index as u32), &column(&at_top, phi_count, index));
        }
        self.close_arm(&frame, Op::EndLoop);
        if !has_exit {
            return self.stop();
        }
        for (index, &local) in locals.iter().enumerate() {
            self.merge(local, &column(&at_exit, locals.len(), index));
        }
    }

    pub(super) fn drop_unreachable(&mut self) {
        if let Some(length) = self.control.unreachable_from.take() {
            self.body.truncate(length);
            self.numbering.truncate(length);
        }
    }

    fn stop(&mut self) {
        self.control.unreachable_from.get_or_insert(self.body.len());
    }

    fn marker(&mut self, op: Op, operands: &[Value]) {
        self.append(op, VectorType::NONE, operands, base::Precision::High);
    }

    fn open_frame(&mut self) {
        self.control.frames.push(Frame {
            outer: self.control.scope,
            checkpoint: self.locals.checkpoint(),
            entered: self.is_reachable(),
            first_merge: self.control.merges.len(),
            first_arm_ends: false,
        });
        self.control.scope = self.control.open.add(true);
    }

    fn close_arm(&mut self, frame: &Frame, marker: Op) {
        if frame.entered {
            self.drop_unreachable();
        }
        self.locals.roll_back(frame.checkpoint);
        let closed = std::mem::replace(&mut self.control.scope, frame.outer);
        self.control.open[closed] = false;
        self.marker(marker, &[]);
    }

    fn merge(&mut self, local: Local, arrivals: &[Value]) {
        let agree = arrivals.iter().all(|&value| value == arrivals[0]);
        let value = if agree { arrivals[0] } else { self.phi(local, arrivals, true) };
        if value != self.get(local) {
            self.set(local, value);
        }
    }

    fn phi(&mut self, local: Local, operands: &[Value], is_complete: bool) -> Value {
        let state = self.locals.states[local];
        let attributes = Attributes { precision: state.precision, flags: InstFlags::empty(), source: state.source };
        let outer = std::mem::replace(&mut self.attributes, attributes);
        let precision = if is_complete { self.precision_of_move(operands) } else { state.precision };
        let phi = self.append(Op::Phi, self.type_of(operands[0]), operands, precision);
        self.attributes = outer;
        phi
    }
}
