//! The declarations that the search may change, in groups that can only change together.

use std::collections::{BTreeSet, HashMap, HashSet};

use glsl::declarations::Changes;
use glsl::edit::Together;
use nir::Module;
use tune::Choice;

use super::subject::Subject;
use crate::edit::{Declaration, DeclarationId, DeclarationKind, Precision};

/// A declaration of the stage with this index.
pub type Key = (usize, DeclarationId);

pub struct Knobs<'s> {
    subject: &'s Subject,
    /// A uniform goes with itself in the other stage, and any declaration with those that share its text.
    pub groups: Vec<Vec<Key>>,
    /// The declarations that are used, but that no edit can change.
    pub stuck: Vec<Key>,
}

impl Subject {
    pub fn declaration(&self, (stage, id): Key) -> &Declaration {
        &self.0[stage].declarations.list()[id.0 as usize]
    }

    /// The declarations that `modules` use, in order. The others keep their precision, since nothing tests them.
    pub fn used_declarations(&self, modules: &[Module]) -> BTreeSet<Key> {
        let of_stage = |(stage, module): (usize, &Module)| {
            module.origins.iter().filter_map(|origin| Some((stage, origin.declaration?))).collect::<Vec<_>>()
        };
        modules.iter().enumerate().flat_map(of_stage).collect()
    }

    /// What else must change for an edit to give these declarations the other width. `None` if no edit can.
    fn tied_to(&self, stage: usize, group: &[Key]) -> Option<Vec<Key>> {
        let own = group.iter().filter(|key| key.0 == stage);
        let precision = if own.clone().all(|&key| self.declaration(key).precision.is_relaxed()) {
            Precision::High
        } else {
            Precision::Medium
        };
        match self.0[stage].declarations.edits(&own.map(|&(_, id)| (id, precision)).collect::<Vec<_>>()) {
            Ok(_) => Some(Vec::new()),
            Err(refusal) => {
                let tied = refusal.tied.into_iter().map(|id| (stage, id)).filter(|key| !group.contains(key));
                Some(tied.collect::<Vec<_>>()).filter(|tied| !tied.is_empty())
            }
        }
    }
}

impl<'s> Knobs<'s> {
    pub fn new(subject: &'s Subject, used: &BTreeSet<Key>, is_separable: bool) -> Self {
        let together =
            Together::new(subject.0.iter().map(|it| (0, it.declarations.editor.clone())).collect(), is_separable);
        let is_fixed = |&key: &Key| {
            let declaration = subject.declaration(key);
            declaration.kind == DeclarationKind::Default || declaration.type_name == "atomic_uint"
        };
        let mut knobs = Self { subject, groups: Vec::new(), stuck: Vec::new() };
        let mut taken = HashSet::new();
        for &first in used {
            let (mut group, mut pending, mut is_stuck) = (Vec::new(), vec![first], false);
            while !pending.is_empty() && !is_stuck {
                while let Some(key) = pending.pop() {
                    // An earlier group that could do without this one has it already.
                    is_stuck |= !group.contains(&key) && taken.contains(&key);
                    if taken.insert(key) {
                        group.push(key);
                        pending.extend(together.equals(key));
                    }
                }
                let tied: Option<Vec<_>> = (0..subject.0.len()).map(|stage| subject.tied_to(stage, &group)).collect();
                is_stuck |= tied.is_none() || group.iter().any(is_fixed);
                pending.extend(tied.into_iter().flatten().flatten());
            }
            if is_stuck { knobs.stuck.extend(group) } else { knobs.groups.push(group) }
        }
        knobs
    }

    fn has_relaxed(&self, group: &[Key]) -> bool {
        group.iter().any(|&key| self.subject.declaration(key).precision.is_relaxed())
    }

    /// What the source chooses.
    pub fn as_written(&self) -> Choice {
        self.groups.iter().map(|group| self.has_relaxed(group)).collect()
    }

    /// The precision of each declaration that is in a group. One that the source has narrow stays as it is written.
    pub fn precisions(&self, choice: &[bool]) -> HashMap<Key, Precision> {
        let mut precisions = HashMap::new();
        for (group, &is_narrow) in self.groups.iter().zip(choice) {
            let precision = |key| match is_narrow {
                true if self.has_relaxed(group) => self.subject.declaration(key).precision,
                true => Precision::Medium,
                false => Precision::High,
            };
            precisions.extend(group.iter().map(|&key| (key, precision(key))));
        }
        precisions
    }

    pub fn modules(&self, choice: &[bool]) -> Option<Vec<Module>> {
        (0..self.subject.0.len()).map(|stage| self.stage(choice, stage)).collect()
    }

    pub fn stage(&self, choice: &[bool], stage: usize) -> Option<Module> {
        let own = self.precisions(choice).into_iter().filter(|(key, _)| key.0 == stage);
        self.subject.0[stage].with_changes(&own.map(|((_, id), precision)| (id, precision)).collect::<Changes>())
    }
}
