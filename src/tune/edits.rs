//! From a choice to the fewest edits. Many declarations save nothing either way, and those are left to their default.

use std::collections::HashMap;

use tune::{Choice, Search};

use super::knobs::{Key, Knobs};
use super::subject::Subject;
use crate::edit::{Declaration, DeclarationKind, Draft, Edit, Precision};
use crate::{Compiler, Options, Source};

pub struct Editor<'e> {
    pub compiler: &'e mut Compiler,
    pub sources: &'e [Source<'e>],
    pub options: &'e Options,
    /// The files as they were read.
    pub draft: &'e Draft,
    pub subject: &'e Subject,
    pub knobs: &'e Knobs<'e>,
}

/// A choice, with edits that are known to give it.
pub struct Edited {
    pub choice: Choice,
    pub draft: Draft,
    /// The `precision` statements that change.
    pub defaults: HashMap<Key, Precision>,
    /// In order of stage and place.
    pub edits: Vec<Edit>,
}

impl Edited {
    pub fn unchanged(knobs: &Knobs<'_>, draft: &Draft) -> Self {
        Self { choice: knobs.as_written(), draft: draft.clone(), defaults: HashMap::new(), edits: Vec::new() }
    }
}

impl Editor<'_> {
    /// `None` if no edit gives the choice.
    pub fn shortest(&mut self, search: &mut Search<'_>, choice: &Choice) -> Option<Edited> {
        let mut best = self.with_defaults(search, choice, HashMap::new())?;
        for (stage, shader) in self.subject.0.iter().enumerate().filter(|(_, shader)| !shader.has_hidden_declarations) {
            let list = shader.declarations.list();
            for statement in list.iter().filter(|it| it.kind == DeclarationKind::Default && it.type_name == "float") {
                let precisions = self.knobs.precisions(&best.choice);
                let followers = list.iter().filter(|it| it.follows == Some(statement.id));
                let is_changed =
                    |it: &&Declaration| precisions.get(&(stage, it.id)).is_some_and(|&new| new != it.precision);
                if followers.filter(is_changed).count() < 2 {
                    continue;
                }
                let mut defaults = best.defaults.clone();
                let other = if statement.precision.is_relaxed() { Precision::High } else { Precision::Medium };
                defaults.insert((stage, statement.id), other);
                best = self
                    .with_defaults(search, choice, defaults)
                    .filter(|it| it.edits.len() < best.edits.len())
                    .unwrap_or(best);
            }
        }
        Some(best)
    }

    fn with_defaults(
        &mut self,
        search: &mut Search<'_>,
        choice: &Choice,
        defaults: HashMap<Key, Precision>,
    ) -> Option<Edited> {
        let needs_no_edit = |&key: &Key| {
            let declaration = self.subject.declaration(key);
            let inherited = declaration.follows.and_then(|statement| defaults.get(&(key.0, statement)));
            inherited.unwrap_or(&declaration.precision).is_relaxed()
        };
        let preferred: Choice = self.knobs.groups.iter().map(|group| group.iter().any(needs_no_edit)).collect();
        let choice = search.settle(choice.clone(), &preferred);

        let mut precisions = self.knobs.precisions(&choice);
        precisions.extend(&defaults);
        let (mut wanted, mut edits) = (Vec::new(), Vec::<Edit>::new());
        for (stage, shader) in self.subject.0.iter().enumerate() {
            let new = |it: &Declaration| (it.id, precisions.get(&(stage, it.id)).copied().unwrap_or(it.precision));
            wanted.push(shader.declarations.list().iter().map(new).collect::<Vec<_>>());
            edits.extend(shader.declarations.edits(&wanted[stage]).ok()?);
        }
        let draft = self.draft.with_edits(&edits).ok()?;
        // An edit of a file that both stages include may be right for only one of them.
        let is_right = draft.with_sources(self.sources, |sources| {
            let reads_as_wanted = sources.iter().zip(&wanted).all(|(source, wanted)| {
                let found = self.compiler.declarations(source, self.options);
                found.is_ok_and(|found| found.list().iter().map(|it| (it.id, it.precision)).eq(wanted.iter().copied()))
            });
            reads_as_wanted && self.compiler.build(sources, self.options).is_ok()
        });
        is_right.then_some(Edited { choice, draft, defaults, edits })
    }
}
