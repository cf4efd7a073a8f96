//! Ranges of numbers that declarations take for themselves, such as locations, and finding two that overlap.

use std::ops::Range;

use base::Order;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Space {
    InputLocation {
        lane: u32,
    },
    /// With the blend source of a fragment output.
    OutputLocation {
        index: u32,
        lane: u32,
    },
    UniformLocation,
    /// Bytes in the buffer with this binding.
    CounterOffset(u32),
    InputAttachment,
    ConstantId,
}

impl Space {
    pub fn describe(self, number: u64) -> String {
        match self {
            Self::InputLocation { .. } => format!("input location {number}"),
            Self::OutputLocation { .. } => format!("output location {number}"),
            Self::UniformLocation => format!("uniform location {number}"),
            Self::CounterOffset(binding) => format!("offset {number} of atomic counter binding {binding}"),
            Self::InputAttachment => format!("input attachment {number}"),
            Self::ConstantId => format!("`constant_id` {number}"),
        }
    }
}

pub(crate) struct Claim<Owner> {
    pub space: Space,
    pub range: Range<u64>,
    pub owner: Owner,
}

/// Each claim that starts inside another, after that other one.
pub(crate) fn overlaps<Owner>(claims: &mut [Claim<Owner>]) -> impl Iterator<Item = [&Claim<Owner>; 2]> {
    claims.order_by_key(|claim| (claim.space, claim.range.start));
    let mut furthest: Option<&Claim<Owner>> = None;
    claims.iter().filter_map(move |claim| {
        let hit = furthest.filter(|other| other.space == claim.space && other.range.end > claim.range.start);
        if hit.is_none_or(|other| other.range.end < claim.range.end) {
            furthest = Some(claim);
        }
        Some([hit?, claim])
    })
}
