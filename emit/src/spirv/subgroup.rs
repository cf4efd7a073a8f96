//! Subgroup operations.

use base::{Scalar, SubgroupKind as Kind, SubgroupOp, SubgroupSpan, Value};
use smallvec::SmallVec;
use spirv::{Capability, GroupOperation, Op as Spv, Scope};

use super::{Emitter, Id};

fn instruction(kind: Kind, scalar: Scalar) -> (Spv, Capability) {
    let vote = |op| (op, Capability::GroupNonUniformVote);
    let ballot = |op| (op, Capability::GroupNonUniformBallot);
    let arithmetic = |op| (op, Capability::GroupNonUniformArithmetic);
    let (is_float, is_signed, is_bool) = (scalar.is_float(), scalar.is_signed_int(), scalar == Scalar::Bool);
    match kind {
        Kind::Elect => (Spv::GroupNonUniformElect, Capability::GroupNonUniform),
        Kind::All => vote(Spv::GroupNonUniformAll),
        Kind::Any => vote(Spv::GroupNonUniformAny),
        Kind::AllEqual => vote(Spv::GroupNonUniformAllEqual),
        Kind::Broadcast => ballot(Spv::GroupNonUniformBroadcast),
        Kind::BroadcastFirst => ballot(Spv::GroupNonUniformBroadcastFirst),
        Kind::Ballot => ballot(Spv::GroupNonUniformBallot),
        Kind::InverseBallot => ballot(Spv::GroupNonUniformInverseBallot),
        Kind::BallotBit => ballot(Spv::GroupNonUniformBallotBitExtract),
        Kind::BallotCount => ballot(Spv::GroupNonUniformBallotBitCount),
        Kind::BallotLsb => ballot(Spv::GroupNonUniformBallotFindLSB),
        Kind::BallotMsb => ballot(Spv::GroupNonUniformBallotFindMSB),
        Kind::Shuffle => (Spv::GroupNonUniformShuffle, Capability::GroupNonUniformShuffle),
        Kind::ShuffleXor => (Spv::GroupNonUniformShuffleXor, Capability::GroupNonUniformShuffle),
        Kind::ShuffleUp => (Spv::GroupNonUniformShuffleUp, Capability::GroupNonUniformShuffleRelative),
        Kind::ShuffleDown => (Spv::GroupNonUniformShuffleDown, Capability::GroupNonUniformShuffleRelative),
        Kind::Rotate => (Spv::GroupNonUniformRotateKHR, Capability::GroupNonUniformRotateKHR),
        Kind::QuadBroadcast => (Spv::GroupNonUniformQuadBroadcast, Capability::GroupNonUniformQuad),
        Kind::QuadSwapHorizontal | Kind::QuadSwapVertical | Kind::QuadSwapDiagonal => {
            (Spv::GroupNonUniformQuadSwap, Capability::GroupNonUniformQuad)
        }
        Kind::Add => arithmetic(if is_float { Spv::GroupNonUniformFAdd } else { Spv::GroupNonUniformIAdd }),
        Kind::Mul => arithmetic(if is_float { Spv::GroupNonUniformFMul } else { Spv::GroupNonUniformIMul }),
        Kind::Min if is_float => arithmetic(Spv::GroupNonUniformFMin),
        Kind::Min => arithmetic(if is_signed { Spv::GroupNonUniformSMin } else { Spv::GroupNonUniformUMin }),
        Kind::Max if is_float => arithmetic(Spv::GroupNonUniformFMax),
        Kind::Max => arithmetic(if is_signed { Spv::GroupNonUniformSMax } else { Spv::GroupNonUniformUMax }),
        Kind::And => arithmetic(if is_bool { Spv::GroupNonUniformLogicalAnd } else { Spv::GroupNonUniformBitwiseAnd }),
        Kind::Or => arithmetic(if is_bool { Spv::GroupNonUniformLogicalOr } else { Spv::GroupNonUniformBitwiseOr }),
        Kind::Xor => arithmetic(if is_bool { Spv::GroupNonUniformLogicalXor } else { Spv::GroupNonUniformBitwiseXor }),
    }
}

impl Emitter<'_> {
    pub(super) fn subgroup(&mut self, value: Value, SubgroupOp { kind, span }: SubgroupOp) -> Id {
        let (ty, operands) = (self.body[value].ty, self.body.operands(value));
        let (op, capability) = instruction(kind, ty.scalar);
        let is_clustered_arithmetic = span == SubgroupSpan::Clustered && kind != Kind::Rotate;
        self.out.require(Capability::GroupNonUniform);
        self.out.require(if is_clustered_arithmetic { Capability::GroupNonUniformClustered } else { capability });
        if matches!(kind, Kind::Broadcast | Kind::QuadBroadcast)
            && self.body.as_constant(operands[1]).is_none()
            && self.options.version < (1, 5)
        {
            let what = "a broadcast from an index that is not constant, before `--target-env=vulkan1.2`";
            self.refuse(self.body.source(value).span, what);
        }
        let mut words = SmallVec::<[u32; 5]>::from_slice(&[self.out.uint(Scope::Subgroup as u32)]);
        if kind.combiner().is_some() || kind == Kind::BallotCount {
            words.push(match span {
                SubgroupSpan::Whole => GroupOperation::Reduce,
                SubgroupSpan::Inclusive => GroupOperation::InclusiveScan,
                SubgroupSpan::Exclusive => GroupOperation::ExclusiveScan,
                SubgroupSpan::Clustered => GroupOperation::ClusteredReduce,
            } as u32);
        }
        for &operand in operands {
            self.out.computes_with(self.body[operand].ty.scalar);
            words.push(self.id(operand));
        }
        let swaps = [Kind::QuadSwapHorizontal, Kind::QuadSwapVertical, Kind::QuadSwapDiagonal];
        words.extend(swaps.iter().position(|&swap| swap == kind).map(|direction| self.out.uint(direction as u32)));
        self.out.compute(op, ty, &words)
    }
}
