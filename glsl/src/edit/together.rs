//! Raises declarations to highp in several shaders at once, with all that must keep in step with them.

use base::{DeclarationId, Name, Precision, Qualifiers, Replacement, SourceMap, Stage, Storage, StructId, Type};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Editor;
use crate::declarations::{Changes, Declarations};
use crate::tree::Shader;

/// What a declaration has in common with its counterparts in other shaders. A member has its struct's or block's name
/// before its own.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum SharedName {
    Uniform(Name, Name),
    Varying(Storage, Name, Name),
    /// The file, the offset in it and the name of a declaration, in case several shaders include that file.
    Text(Name, u32, Name),
}

pub(super) fn shared_names(tree: &Shader<'_>, sources: &SourceMap) -> Vec<(SharedName, DeclarationId)> {
    let mut names = Vec::new();
    let mut seen = FxHashSet::<(Storage, StructId)>::default();
    for variable in tree.variables.iter().filter(|variable| !variable.is_builtin()) {
        let storage = variable.storage;
        let shared = |owner: &str, name: Name| match storage {
            Storage::Input | Storage::Output => SharedName::Varying(storage, owner.into(), name),
            _ => SharedName::Uniform(owner.into(), name),
        };
        if storage.is_private() || matches!(storage, Storage::Shared | Storage::SpecConstant | Storage::PushConstant) {
            continue;
        }
        let Qualifiers { declaration, layout, .. } = variable.qualifiers;
        names.extend(declaration.map(|id| (shared("", variable.name.into()), id)));
        if let (Some(id), Some(location), Storage::Input | Storage::Output) = (declaration, layout.location, storage) {
            names.push((shared("", location.to_string().into()), id));
        }
        let mut types = vec![variable.ty];
        while let Some(ty) = types.pop() {
            if let Type::Struct(id) = tree.types.innermost(ty)
                && seen.insert((storage, id))
            {
                for member in &tree.types[id].members {
                    let name = || shared(&tree.types[id].name, member.name.clone());
                    names.extend(member.qualifiers.declaration.map(|declaration| (name(), declaration)));
                    types.push(member.ty);
                }
            }
        }
    }
    let Declarations { table, prototypes } = &tree.declarations;
    for (id, mention) in table.entries().map(|(id, it)| (id, it.mention)).chain(prototypes.iter().copied()) {
        if let Some((file, offset)) = sources.file_and_offset(mention.span) {
            names.push((SharedName::Text(file.into(), offset, table[id].name.into()), id));
        }
    }
    names
}

/// A declaration of the shader with this index.
type Key = (usize, DeclarationId);

/// Shaders that are edited together, because they may be linked or may include the same files.
pub struct Together {
    editors: Vec<Editor>,
    /// For each shader, a number that those which may be linked with it have too.
    programs: Vec<usize>,
    /// Whether an input must have the precision of its output, as between separable programs.
    matches_varyings: bool,
    names_of: FxHashMap<Key, Vec<SharedName>>,
    bearers: FxHashMap<SharedName, Vec<Key>>,
}

/// What changes in one shader.
#[derive(Clone, Debug, Default)]
pub struct Raised {
    pub changes: Changes,
    pub edits: Vec<Replacement>,
}

impl Together {
    /// Each round takes in all that is tied so far, so only a contrived shader needs more than two.
    const MOST_ROUNDS: usize = 16;

    /// Each shader comes with the number of its program.
    pub fn new(shaders: Vec<(usize, Editor)>, matches_varyings: bool) -> Self {
        let (programs, editors): (Vec<_>, Vec<_>) = shaders.into_iter().unzip();
        let (mut names_of, mut bearers) = (FxHashMap::<_, Vec<_>>::default(), FxHashMap::<_, Vec<_>>::default());
        for (index, editor) in editors.iter().enumerate() {
            for (name, id) in &editor.shared_names {
                names_of.entry((index, *id)).or_default().push(name.clone());
                bearers.entry(name.clone()).or_default().push((index, *id));
            }
        }
        Self { editors, programs, matches_varyings, names_of, bearers }
    }

    /// Makes these declarations highp, and with them: the same uniform in other stages, the output that feeds an input,
    /// and whatever shares their text. Gives the result for each shader, or `None` if no edit can do it.
    pub fn raise(&self, wanted: impl IntoIterator<Item = (usize, DeclarationId)>) -> Option<Vec<Raised>> {
        let mut pending: Vec<Key> = wanted.into_iter().collect();
        let mut raised = vec![Raised::default(); self.editors.len()];
        for _ in 0..Self::MOST_ROUNDS {
            while let Some((index, id)) = pending.pop() {
                if self.is_relaxed((index, id)) && raised[index].changes.insert(id, Precision::High).is_none() {
                    self.add_counterparts((index, id), &mut pending);
                }
            }
            for (index, Raised { changes, edits }) in
                raised.iter_mut().enumerate().filter(|it| !it.1.changes.is_empty())
            {
                match self.editors[index].edits(changes) {
                    Ok(found) => *edits = found,
                    Err(refusal) => {
                        let known = pending.len();
                        let tied = refusal.tied.into_iter().filter(|id| !changes.contains_key(id));
                        pending.extend(tied.map(|id| (index, id)).filter(|&key| self.is_relaxed(key)));
                        if pending.len() == known {
                            return None;
                        }
                    }
                }
            }
            if pending.is_empty() {
                return Some(raised);
            }
        }
        None
    }

    /// The declarations of other shaders that must have the same precision as this one, whichever that is.
    pub fn equals(&self, key: (usize, DeclarationId)) -> Vec<(usize, DeclarationId)> {
        let counterparts = |key| {
            let mut found = Vec::new();
            self.add_counterparts(key, &mut found);
            found
        };
        counterparts(key).into_iter().filter(|&other| counterparts(other).contains(&key)).collect()
    }

    fn is_relaxed(&self, (index, id): Key) -> bool {
        self.editors[index].declarations[id].0.is_relaxed()
    }

    fn stage_of(&self, (index, _): Key) -> Stage {
        self.editors[index].stage
    }

    fn add_counterparts(&self, key: Key, found: &mut Vec<Key>) {
        let stage = self.stage_of(key);
        let mut add = |name: &SharedName, is_related: &dyn Fn(Stage) -> bool| {
            let others = self.bearers.get(name).into_iter().flatten().filter(|other| other.0 != key.0);
            let is_in_reach =
                |other: Key| matches!(name, SharedName::Text(..)) || self.programs[other.0] == self.programs[key.0];
            found.extend(others.filter(|&&other| is_in_reach(other) && is_related(self.stage_of(other))));
        };
        for name in self.names_of.get(&key).into_iter().flatten() {
            match name {
                SharedName::Text(..) => add(name, &|_| true),
                SharedName::Uniform(..) => {
                    add(name, &|other| other != stage && ![stage, other].contains(&Stage::Compute))
                }
                SharedName::Varying(Storage::Input, owner, name) => {
                    add(&SharedName::Varying(Storage::Output, owner.clone(), name.clone()), &|other| other < stage);
                }
                SharedName::Varying(_, owner, name) if self.matches_varyings => {
                    add(&SharedName::Varying(Storage::Input, owner.clone(), name.clone()), &|other| other > stage);
                }
                SharedName::Varying(..) => {}
            }
        }
    }
}
