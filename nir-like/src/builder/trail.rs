//! What the builder folds away but hazard warnings still need.

use base::{OriginId, Span, Value, Vector};

use crate::{Attributes, Body, Op, Source, Workspace};

/// The record of one stage, from translation to the end of optimisation. It outlives the passes, so it names values by
/// their spans.
#[derive(Default)]
pub struct Trail {
    /// Each expression whose value was put in something mediump or lowp, and that thing's declaration.
    pub holders: Vec<(Span, OriginId)>,
    pub misfits: Vec<Misfit>,
}

/// A mediump operation or assignment that was folded to a constant that does not fit 16 bits.
pub struct Misfit {
    pub constant: Vector,
    pub source: Source,
}

impl Trail {
    /// Runs `passes`, and adds what they fold away.
    pub fn extend_during(&mut self, workspace: &mut Workspace, passes: impl FnOnce(&mut Workspace)) {
        workspace.builder.trail = Some(std::mem::take(self));
        passes(workspace);
        *self = workspace.builder.trail.take().unwrap_or_default();
    }

    #[inline]
    pub(super) fn note_holder(&mut self, body: &Body, value: Value, holder: &Attributes) {
        let Some(origin) = holder.source.reason.origin() else { return };
        // Later users see through a shuffle.
        let held = if matches!(body[value].op, Op::Shuffle(_)) { body.operands(value) } else { &[] };
        self.holders.extend(held.iter().chain([&value]).map(|&held| (body.source(held).span, origin)));
    }

    #[inline]
    pub(super) fn note_fold(&mut self, constant: Vector, attributes: &Attributes) {
        if attributes.precision.is_relaxed() && !constant.fits_16_bits() {
            self.misfits.push(Misfit { constant, source: attributes.source });
        }
    }
}
