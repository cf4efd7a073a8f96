//! Operations across the invocations of a subgroup that are running together.

use crate::{Alu, named_enum};

named_enum! {
    /// Each takes a value, and some an index after it.
    pub enum SubgroupKind {
        /// Takes nothing, and is true in the first invocation.
        Elect = "elect",
        All = "all",
        Any = "any",
        AllEqual = "all_equal",
        /// The value of the invocation with an index that all agree on.
        Broadcast = "broadcast",
        BroadcastFirst = "broadcast_first",
        /// A `u32x4` with a bit for each invocation whose value is true. The five after it read such bits.
        Ballot = "ballot",
        InverseBallot = "inverse_ballot",
        BallotBit = "ballot_bit",
        BallotCount = "ballot_count",
        BallotLsb = "ballot_lsb",
        BallotMsb = "ballot_msb",
        Shuffle = "shuffle",
        ShuffleXor = "shuffle_xor",
        ShuffleUp = "shuffle_up",
        ShuffleDown = "shuffle_down",
        Rotate = "rotate",
        QuadBroadcast = "quad_broadcast",
        QuadSwapHorizontal = "quad_swap_horizontal",
        QuadSwapVertical = "quad_swap_vertical",
        QuadSwapDiagonal = "quad_swap_diagonal",
        Add = "add",
        Mul = "mul",
        Min = "min",
        Max = "max",
        And = "and",
        Or = "or",
        Xor = "xor",
    }
}

named_enum! {
    /// Which invocations take part in each one's result.
    pub enum SubgroupSpan {
        Whole = "whole",
        /// Itself and those before it.
        Inclusive = "inclusive",
        Exclusive = "exclusive",
        /// Those of its cluster, whose constant size is one more operand.
        Clustered = "clustered",
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SubgroupOp {
    pub kind: SubgroupKind,
    pub span: SubgroupSpan,
}

impl SubgroupKind {
    /// The opcode that joins the values, for the arithmetic kinds.
    pub fn combiner(self) -> Option<Alu> {
        Some(match self {
            Self::Add => Alu::Add,
            Self::Mul => Alu::Mul,
            Self::Min => Alu::Min,
            Self::Max => Alu::Max,
            Self::And => Alu::And,
            Self::Or => Alu::Or,
            Self::Xor => Alu::Xor,
            _ => return None,
        })
    }

    fn takes_index(self) -> bool {
        use SubgroupKind::*;
        matches!(self, Broadcast | BallotBit | Shuffle | ShuffleXor | ShuffleUp | ShuffleDown | Rotate | QuadBroadcast)
    }
}

impl SubgroupOp {
    /// Every operation that means something.
    pub fn all() -> impl Iterator<Item = Self> {
        let pairs =
            SubgroupKind::ALL.iter().flat_map(|&kind| SubgroupSpan::ALL.iter().map(move |&span| Self { kind, span }));
        pairs.filter(|&Self { kind, span }| match (kind, span) {
            (_, SubgroupSpan::Whole) | (SubgroupKind::Rotate, SubgroupSpan::Clustered) => true,
            (SubgroupKind::BallotCount, _) => span != SubgroupSpan::Clustered,
            _ => kind.combiner().is_some(),
        })
    }

    pub fn operand_count(self) -> usize {
        let value = usize::from(self.kind != SubgroupKind::Elect);
        value + usize::from(self.kind.takes_index()) + usize::from(self.span == SubgroupSpan::Clustered)
    }
}
