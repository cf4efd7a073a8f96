//! Turns the cure of a diagnostic into edits.

use base::Cure;
use glsl::edit::Together;

use super::Edit;
use crate::Options;
use crate::front_end::Checked;

/// The stages of one build, ready to be edited; `None` if one of them did not parse.
pub(crate) struct Cures(Option<Together>);

impl Cures {
    pub fn new(stages: &[Checked<'_>], options: &Options) -> Self {
        let editors: Option<_> = stages.iter().map(Checked::editor).collect();
        Self(editors.map(|editors| Together::new(editors, options.separable)))
    }

    /// For a diagnostic of the stage at `owner`. Part of a cure is no cure, so these are all of its edits or none.
    pub fn edits(&self, stages: &[Checked<'_>], owner: usize, cure: &Cure) -> Vec<Edit> {
        self.all_edits(stages, owner, cure).unwrap_or_default()
    }

    fn all_edits(&self, stages: &[Checked<'_>], owner: usize, cure: &Cure) -> Option<Vec<Edit>> {
        let index_of =
            |stage| stages.iter().position(|it| it.tree.as_ref().is_some_and(|it| it.language.stage == stage));
        let wanted: Option<Vec<_>> = cure.raised.iter().map(|&(stage, id)| Some((index_of(stage)?, id))).collect();
        let raised = self.0.as_ref()?.raise(wanted?)?;
        let by_stage = stages.iter().zip(raised.iter().map(|it| &it.edits)).chain([(&stages[owner], &cure.edits)]);
        let edits = by_stage.flat_map(|(stage, edits)| edits.iter().map(|edit| Edit::of(&stage.sources, edit)));
        let mut edits: Vec<Edit> = edits.collect::<Option<_>>()?;
        edits.sort_by(|a, b| a.order().cmp(&b.order()));
        edits.dedup();
        (!edits.array_windows().any(|[first, next]| first.clashes_with(next))).then_some(edits)
    }
}
