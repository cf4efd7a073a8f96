//! Invocations that run together, and the control flow that parts and joins them.
//!
//! Each invocation has its own place in the instruction list, and those that are furthest back run. As control flow is
//! structured, the others are then waiting exactly where the running ones will rejoin them.

use base::{Alu, Derivative, Scalar, Value, Vector, VectorType};
use nir::Op;

use super::program::{MOST_WORDS, Port, Program, ZERO_ROW};
use super::rounding::Round;
use super::{Lanes, Memory, Trap};

/// The place of an invocation that was discarded or never started.
const STOPPED: u32 = u32::MAX;

/// Rows of one word for each invocation.
pub(super) struct Rows {
    pub words: Vec<u32>,
    pub width: usize,
}

impl Rows {
    #[inline]
    pub fn row(&self, row: u32) -> &[u32] {
        &self.words[row as usize * self.width..][..self.width]
    }

    #[inline]
    pub fn row_mut(&mut self, row: u32) -> &mut [u32] {
        &mut self.words[row as usize * self.width..][..self.width]
    }

    #[inline]
    pub fn get(&self, row: u32, invocation: usize) -> u32 {
        self.words[row as usize * self.width + invocation]
    }

    #[inline]
    pub fn set(&mut self, row: u32, invocation: usize, word: u32) {
        self.words[row as usize * self.width + invocation] = word;
    }

    /// Writes one invocation's lanes to the first four rows.
    #[inline]
    pub fn set_lanes(&mut self, invocation: usize, lanes: Lanes) {
        (0..).zip(lanes).for_each(|(row, lane)| self.set(row, invocation, lane));
    }
}

/// Called after an instruction, with that and a value that an observer is to see.
pub(super) type Watcher<'w> = &'w mut dyn FnMut(&Wave<'_>, Value, Value);

pub(super) struct Wave<'p> {
    pub program: &'p Program<'p>,
    pub rows: Rows,
    /// Four rows in which an instruction builds its result.
    pub result: Rows,
    pub shared: Vec<u32>,
    /// Fragments that run only to give their neighbours derivatives.
    pub is_helper: Vec<bool>,
    /// Where each fragment is.
    pub pixels: Vec<[u32; 2]>,
    /// All ones for each invocation that is running.
    mask: Vec<u32>,
    /// Whether any invocation is waiting, so that its values must be kept.
    is_diverged: bool,
    places: Vec<u32>,
}

impl<'p> Wave<'p> {
    pub fn new(program: &'p Program<'p>, width: usize) -> Result<Self, Trap> {
        let words = width.checked_mul(program.row_count as usize + 4).filter(|&words| words <= MOST_WORDS);
        let mut rows = Rows { words: vec![0; words.ok_or(Trap::TooLarge)?], width };
        for (&lane, &row) in &program.constants {
            rows.row_mut(row).fill(lane);
        }
        Ok(Self {
            program,
            rows,
            result: Rows { words: vec![0; 4 * width], width },
            shared: vec![0; program.shared_words as usize],
            is_helper: vec![false; width],
            pixels: vec![[0; 2]; width],
            mask: vec![0; width],
            is_diverged: false,
            places: vec![STOPPED; width],
        })
    }

    /// A wave for up to `wanted` independent invocations: whole quads, and fewer of them if the program is large.
    pub fn for_batches(program: &'p Program<'p>, wanted: usize) -> Result<Self, Trap> {
        const WIDEST: usize = 64;
        const COMFORTABLE_WORDS: usize = 1 << 22;
        let width = wanted.min(COMFORTABLE_WORDS / program.row_count as usize).clamp(1, WIDEST);
        Self::new(program, width.next_multiple_of(4))
    }

    pub fn width(&self) -> usize {
        self.rows.width
    }

    /// Readies the first `count` invocations, with every variable zero.
    pub fn start(&mut self, count: usize) {
        let width = self.width();
        self.rows.words[..self.program.variable_rows as usize * width].fill(0);
        self.shared.fill(0);
        self.places[..count].fill(0);
        self.places[count..].fill(STOPPED);
    }

    /// Sets an input from 32-bit lanes, which are rounded if the input has 16 bits.
    #[inline]
    pub fn set_input(&mut self, port: &Port, invocation: usize, mut lanes: Lanes) {
        if port.component > 0 {
            lanes.rotate_left(port.component.into());
        }
        let wide = Vector { ty: port.ty.wide(), lanes };
        let lanes = if port.ty.scalar.is_16_bit() { self.program.rounding.narrow(wide).lanes } else { lanes };
        for (row, &lane) in (port.first_row..).zip(&lanes[..port.ty.lanes.into()]) {
            self.rows.set(row, invocation, lane);
        }
    }

    #[inline]
    pub fn output(&self, port: &Port, invocation: usize) -> Vector {
        Vector::from_fn(port.ty, |lane| self.rows.get(port.first_row + lane as u32, invocation))
    }

    /// Unused lanes are zero.
    #[inline]
    pub fn lanes(&self, value: Value, invocation: usize) -> Lanes {
        let [x, y, z, w] = self.program.rows[value];
        let get = |row| self.rows.get(row, invocation);
        [get(x), get(y), get(z), get(w)]
    }

    #[inline]
    pub fn vector(&self, value: Value, invocation: usize) -> Vector {
        Vector { ty: self.program.module.body[value].ty, lanes: self.lanes(value, invocation) }
    }

    #[inline]
    pub fn is_running(&self, invocation: usize) -> bool {
        self.mask[invocation] != 0
    }

    pub fn was_discarded(&self, invocation: usize) -> bool {
        self.places[invocation] == STOPPED
    }

    #[inline]
    pub fn for_each_running(&mut self, mut action: impl FnMut(&mut Self, usize)) {
        for invocation in 0..self.width() {
            if self.is_running(invocation) {
                action(self, invocation);
            }
        }
    }

    pub fn run(&mut self, resources: &mut Memory<'_>, mut watcher: Option<Watcher<'_>>) -> Result<(), Trap> {
        let program = self.program;
        let body = &program.module.body;
        self.set_subgroup_inputs();
        let mut place = self.regroup();
        for steps in 0_u64.. {
            if place as usize >= body.len() {
                break;
            }
            let value = Value(place);
            let inst = &body[value];
            if inst.op.is_control() {
                if inst.op == Op::EndLoop && steps > program.step_budget {
                    let span = body.source(program.structure.partner(value)).span;
                    return Err(Trap::OutOfSteps { budget: program.step_budget, span });
                }
                self.steer(value);
                place = self.regroup();
                continue;
            }
            self.execute(value, resources);
            match (&mut watcher, &program.watched) {
                (Some(watcher), Some(watched)) => watched[value].iter().for_each(|&seen| watcher(self, value, seen)),
                (Some(watcher), None) if inst.ty.lanes > 0 => watcher(self, value, value),
                _ => {}
            }
            place += 1;
        }
        Ok(())
    }

    /// Sets running the invocations that are furthest back, and gives their place.
    fn regroup(&mut self) -> u32 {
        let first = self.places.iter().fold(STOPPED, |first, &place| first.min(place));
        self.is_diverged = false;
        for (mask, &place) in self.mask.iter_mut().zip(&self.places) {
            *mask = if place == first { u32::MAX } else { 0 };
            self.is_diverged |= (place != first) & (place != STOPPED);
        }
        first
    }

    /// Gives each running invocation its next place after a marker or jump.
    fn steer(&mut self, marker: Value) {
        let (body, structure) = (&self.program.module.body, &self.program.structure);
        let partner = structure.partner(marker);
        let next = match body[marker].op {
            Op::If => {
                let conditions = self.rows.row(self.program.rows[body.operands(marker)[0]][0]);
                for ((place, &mask), &condition) in self.places.iter_mut().zip(&self.mask).zip(conditions) {
                    let taken = if condition != 0 { marker.0 } else { partner.0 };
                    *place = blend(*place, taken + 1, mask);
                }
                return;
            }
            Op::Else => self.take_edge(partner, 0),
            Op::EndIf => self.take_edge(marker, 1),
            Op::Loop => self.take_edge(marker, 0),
            Op::Break => self.take_edge(structure.partner(partner), structure.edge(marker)),
            Op::Continue => {
                // It waits at the end of the loop, so that all start the next round together.
                self.take_edge(partner, structure.edge(marker));
                structure.partner(partner).0
            }
            Op::EndLoop => partner.0 + 1,
            _ => STOPPED,
        };
        self.places.iter_mut().zip(&self.mask).for_each(|(place, &mask)| *place = blend(*place, next, mask));
    }

    /// Hands the phis after `marker` their operands for an edge, and gives the place after the marker.
    fn take_edge(&mut self, marker: Value, edge: usize) -> u32 {
        let program = self.program;
        let body = &program.module.body;
        for phi in body.phis_after(marker) {
            let lanes = body[phi].ty.lanes.into();
            self.gather(program.rows[body.operands(phi)[edge]], lanes);
            self.commit(program.rows[phi][0] - lanes, lanes);
        }
        marker.0 + 1
    }

    /// Copies rows to the result.
    pub fn gather(&mut self, rows: [u32; 4], lanes: u32) {
        for (lane, row) in (0..lanes).zip(rows) {
            self.result.row_mut(lane).copy_from_slice(self.rows.row(row));
        }
    }

    /// Copies the result to consecutive rows, sparing the invocations that wait.
    pub fn commit(&mut self, first_row: u32, lanes: u32) {
        for lane in 0..lanes {
            let (to, from) = (self.rows.row_mut(first_row + lane), self.result.row(lane));
            if self.is_diverged {
                to.iter_mut().zip(from).zip(&self.mask).for_each(|((to, &from), &mask)| *to = blend(*to, from, mask));
            } else {
                to.copy_from_slice(from);
            }
        }
    }

    fn execute(&mut self, value: Value, resources: &mut Memory<'_>) {
        let program = self.program;
        let (inst, first_row) = (&program.module.body[value], program.rows[value][0]);
        let lanes = u32::from(inst.ty.lanes);
        match (inst.op, program.addresses[value].as_deref()) {
            (Op::Constant(_) | Op::Undefined | Op::Shuffle(_) | Op::Alu(Alu::Widen | Alu::Relax), _) => return,
            (Op::Alu(op), _) => self.arithmetic(op, value),
            (Op::Phi, _) => self.gather([0, 1, 2, 3].map(|lane| first_row - lanes + lane), lanes),
            (Op::Derivative(kind), _) => self.derivative(kind, value),
            (Op::Subgroup(op), _) => self.subgroup(op, value),
            (Op::Long(op), _) => self.long(op, value),
            (Op::Demote, _) => self.for_each_running(|wave, invocation| wave.is_helper[invocation] = true),
            (Op::IsHelper, _) => self.for_each_running(|wave, at| wave.result.set(0, at, wave.is_helper[at].into())),
            (Op::Texture(op), _) => self.texture(op, value, resources),
            (Op::Load(_), Some(address)) => self.load(address, inst.ty, resources),
            (Op::Store(_), Some(address)) => self.store(address, value, resources),
            (Op::Atomic(_, op), Some(address)) => self.atomic(op, address, value, resources),
            (Op::ArrayLength(_), Some(address)) => self.array_length(address, resources),
            (Op::Interpolate(_, at), Some(address)) => self.interpolate(at, address, value, resources),
            _ => self.gather([ZERO_ROW; 4], lanes),
        }
        if program.is_rounded[value] {
            self.round_result(inst.ty);
        } else if program.rounding.flushes_subnormals && inst.ty.scalar == Scalar::F16 {
            let flush = |word: &mut u32| *word = program.rounding.flush(f32::from_bits(*word)).to_bits();
            self.result.words[..lanes as usize * self.rows.width].iter_mut().for_each(flush);
        }
        self.commit(first_row, lanes);
    }

    pub fn round_result(&mut self, ty: VectorType) {
        if ty.scalar == Scalar::F32 {
            let (rounding, words) = (self.program.rounding, usize::from(ty.lanes) * self.width());
            let round = |word: &mut u32| *word = rounding.single(f32::from_bits(*word)).to_bits();
            return self.result.words[..words].iter_mut().for_each(round);
        }
        self.for_each_running(|wave, invocation| {
            let wide = Vector::from_fn(ty, |lane| wave.result.get(lane as u32, invocation));
            wave.result.set_lanes(invocation, wave.program.rounding.narrow(wide).lanes);
        });
    }

    /// How a row of floats changes to the next pixel in x and in y. A quad's fragments are in rows of two.
    #[inline]
    pub fn differences(&self, row: u32, invocation: usize) -> [f64; 2] {
        let at = |invocation| f64::from(f32::from_bits(self.rows.get(row, invocation)));
        let across = |bit: usize| {
            if invocation | bit < self.width() { at(invocation | bit) - at(invocation & !bit) } else { 0.0 }
        };
        [across(1), across(2)]
    }

    fn derivative(&mut self, kind: Derivative, value: Value) {
        let body = &self.program.module.body;
        let (ty, rows) = (body[value].ty, self.program.rows[body.operands(value)[0]]);
        let round = |number: f64| ty.scalar.lane_to_float(ty.scalar.lane_from_float(number));
        for (lane, row) in (0..ty.lanes.into()).zip(rows) {
            self.for_each_running(|wave, invocation| {
                let [x, y] = wave.differences(row, if kind.is_coarse() { invocation & !3 } else { invocation });
                let change = match kind.plain() {
                    Derivative::X => x,
                    Derivative::Y => y,
                    _ => round(x).abs() + round(y).abs(),
                };
                wave.result.set(lane, invocation, ty.scalar.lane_from_float(change));
            });
        }
    }
}

#[inline]
fn blend(old: u32, new: u32, mask: u32) -> u32 {
    old & !mask | new & mask
}
