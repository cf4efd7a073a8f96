//! Turns the cure of a diagnostic into edits.

use base::{DeclarationId, Order, SourceMap, Stage};
use glsl::edit::{Raised, Together};

use super::Edit;
use crate::Options;
use crate::front_end::Checked;

/// What cures one message, before it is made into edits.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Cure {
    pub raised: Vec<(Stage, DeclarationId)>,
    pub other_edits: Vec<Edit>,
}

impl Cure {
    pub fn of(cure: base::Cure, owner: &Checked<'_>) -> Option<Self> {
        let other_edits = cure.edits.iter().map(|edit| Edit::of(&owner.sources, edit)).collect::<Option<_>>()?;
        Some(Self { raised: cure.raised, other_edits })
    }
}

/// The stages of one build, ready to be edited; `None` if one of them did not parse.
pub(crate) struct Cures(Option<Together>);

impl Cures {
    pub fn new(stages: &[Checked<'_>], options: &Options) -> Self {
        let editors: Option<_> = stages.iter().map(|stage| Some((0, stage.editor()?))).collect();
        Self(editors.map(|editors| Together::new(editors, options.separable)))
    }

    /// Part of a cure is no cure, so these are all of its edits or none.
    pub fn edits(&self, stages: &[Checked<'_>], cure: &Cure) -> Option<Vec<Edit>> {
        let index_of =
            |stage| stages.iter().position(|it| it.tree.as_ref().is_some_and(|it| it.language.stage == stage));
        let wanted: Option<Vec<_>> = cure.raised.iter().map(|&(stage, id)| Some((index_of(stage)?, id))).collect();
        let raised = self.0.as_ref()?.raise(wanted?)?;
        merge(stages.iter().map(|stage| &stage.sources), &raised, cure.other_edits.iter())
    }
}

/// The edits of each shader and some others, in order and each once. `None` if they clash.
pub(super) fn merge<'e>(
    sources: impl Iterator<Item = &'e SourceMap>,
    raised: &[Raised],
    others: impl Iterator<Item = &'e Edit>,
) -> Option<Vec<Edit>> {
    let edits = sources.zip(raised).flat_map(|(sources, it)| it.edits.iter().map(|edit| Edit::of(sources, edit)));
    let mut edits: Vec<Edit> = edits.chain(others.cloned().map(Some)).collect::<Option<_>>()?;
    edits.order_by(|a, b| a.order().cmp(&b.order()));
    edits.dedup();
    (!edits.array_windows().any(|[first, next]| first.clashes_with(next))).then_some(edits)
}
