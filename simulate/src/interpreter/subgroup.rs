//! Subgroups: each run of [`SIZE`] invocations of a wave.

use base::{Alu, SubgroupKind as Kind, SubgroupOp, SubgroupSpan, SystemValue, Value, Vector, VectorType};

use super::Lanes;
use super::program::Place;
use super::wave::Wave;

/// That of many phones.
const SIZE: usize = 16;
const EVERY_BIT: u32 = (1 << SIZE) - 1;

/// What an exclusive scan gives to the first invocation.
fn identity(op: Alu, ty: VectorType) -> Vector {
    let (scalar, greatest) = (ty.scalar, (1_i64 << (ty.scalar.bits() - u32::from(ty.scalar.is_signed_int()))) - 1);
    let lane = match op {
        Alu::Mul => scalar.lane_from_int(1),
        Alu::And => scalar.lane_from_int(-1),
        Alu::Min if scalar.is_float() => f32::INFINITY.to_bits(),
        Alu::Max if scalar.is_float() => f32::NEG_INFINITY.to_bits(),
        Alu::Min => scalar.lane_from_int(greatest),
        Alu::Max => scalar.lane_from_int(!greatest),
        _ => 0,
    };
    Vector::from_fn(ty, |_| lane)
}

impl Wave<'_> {
    pub(super) fn set_subgroup_inputs(&mut self) {
        let (program, width) = (self.program, self.width());
        for port in &program.inputs {
            let value: fn(u32, usize) -> u32 = match port.place {
                Place::System(SystemValue::SubgroupSize) => |_, _| SIZE as u32,
                Place::System(SystemValue::SubgroupInvocationId) => |at, _| at % SIZE as u32,
                Place::System(SystemValue::SubgroupId) => |at, _| at / SIZE as u32,
                Place::System(SystemValue::NumSubgroups) => |_, width| width.div_ceil(SIZE) as u32,
                Place::System(SystemValue::SubgroupEqMask) => |at, _| 1 << (at % SIZE as u32),
                Place::System(SystemValue::SubgroupGeMask) => |at, _| EVERY_BIT << (at % SIZE as u32) & EVERY_BIT,
                Place::System(SystemValue::SubgroupGtMask) => |at, _| EVERY_BIT << (at % SIZE as u32 + 1) & EVERY_BIT,
                Place::System(SystemValue::SubgroupLeMask) => |at, _| (2 << (at % SIZE as u32)) - 1,
                Place::System(SystemValue::SubgroupLtMask) => |at, _| (1 << (at % SIZE as u32)) - 1,
                _ => continue,
            };
            (0..width)
                .for_each(|invocation| self.set_input(port, invocation, [value(invocation as u32, width), 0, 0, 0]));
        }
    }

    pub(super) fn subgroup(&mut self, op: SubgroupOp, value: Value) {
        self.for_each_running(|wave, invocation| {
            let lanes = wave.subgroup_result(op, value, invocation);
            wave.result.set_lanes(invocation, lanes);
        });
    }

    fn subgroup_result(&self, SubgroupOp { kind, span }: SubgroupOp, value: Value, invocation: usize) -> Lanes {
        let body = &self.program.module.body;
        let operands = body.operands(value);
        let (first, own) = (invocation / SIZE * SIZE, invocation % SIZE);
        let number = |operand: Value| self.lanes(operand, invocation)[0] as usize;
        let members = match span {
            SubgroupSpan::Whole => 0..SIZE,
            SubgroupSpan::Inclusive => 0..own + 1,
            SubgroupSpan::Exclusive => 0..own,
            SubgroupSpan::Clustered => {
                let size = number(operands[operands.len() - 1]).clamp(1, SIZE);
                own / size * size..own / size * size + size
            }
        };
        let is_running =
            |member: &usize| *member < SIZE && first + member < self.width() && self.is_running(first + member);
        let mut running = members.clone().filter(is_running);
        let of = |member: usize| self.vector(operands[0], first + member);
        // The value of an invocation that is not running is undefined.
        let read = |member: usize| if is_running(&member) { of(member).lanes } else { [0; 4] };
        let (index, bits) = (|| number(operands[1]), || of(own).lanes[0] & EVERY_BIT);
        let scalar = match kind {
            Kind::Elect => (running.next() == Some(own)).into(),
            Kind::All => running.all(|member| of(member).lanes[0] != 0).into(),
            Kind::Any => running.any(|member| of(member).lanes[0] != 0).into(),
            Kind::AllEqual => running.all(|member| of(member).floats().eq(of(own).floats())).into(),
            Kind::Ballot => running.map(|member| of(member).lanes[0] << member).sum(),
            Kind::InverseBallot => bits() >> own & 1,
            Kind::BallotBit => bits() >> index().min(SIZE) & 1,
            Kind::BallotCount => members.map(|member| bits() >> member & 1).sum(),
            Kind::BallotLsb => bits().trailing_zeros(),
            Kind::BallotMsb => bits().checked_ilog2().unwrap_or(u32::MAX),
            Kind::Broadcast | Kind::Shuffle => return read(index()),
            Kind::BroadcastFirst => return read(running.next().unwrap_or(own)),
            Kind::ShuffleXor => return read(own ^ index()),
            Kind::ShuffleUp => return read(own.wrapping_sub(index())),
            Kind::ShuffleDown => return read(own.saturating_add(index())),
            Kind::Rotate => return read(members.start + own.wrapping_add(index()) % members.len()),
            Kind::QuadBroadcast => return read(own & !3 | index() & 3),
            Kind::QuadSwapHorizontal => return read(own ^ 1),
            Kind::QuadSwapVertical => return read(own ^ 2),
            Kind::QuadSwapDiagonal => return read(own ^ 3),
            Kind::Add | Kind::Mul | Kind::Min | Kind::Max | Kind::And | Kind::Or | Kind::Xor => {
                let (op, ty) = (kind.combiner().expect("the kind is arithmetic"), body[value].ty);
                let joined = running.map(of).reduce(|so_far, next| op.evaluate(ty, &[so_far, next]));
                return joined.unwrap_or_else(|| identity(op, ty)).lanes;
            }
        };
        [scalar, 0, 0, 0]
    }
}
