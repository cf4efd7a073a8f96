//! From new precisions for declarations to edits of the source. Nothing here runs unless someone asks for edits.

mod together;

use base::{DeclarationId, IdVec, Order, Precision, Replacement, SourceMap, Span, Stage};
use rustc_hash::{FxHashMap, FxHashSet};
use syntax::Preprocessed;
use syntax::ast::Site;
use syntax::edit::Sites;

pub use self::together::{Raised, Together};
use self::together::{SharedName, shared_names};
use crate::declarations::{Changes, DeclarationKind, Mention};
use crate::tree::Shader;

/// What is needed to edit one shader. It outlives the tree.
#[derive(Clone, Debug)]
pub struct Editor {
    stage: Stage,
    sites: Sites,
    /// The precision of each declaration, and its mentions with the definition's first.
    declarations: IdVec<DeclarationId, (Precision, Vec<Mention>)>,
    declaration_at: FxHashMap<Site, DeclarationId>,
    shared_names: Vec<(SharedName, DeclarationId)>,
    /// The parameters and results that must go on agreeing with text that an `#if` left out.
    pinned: FxHashSet<DeclarationId>,
}

/// Why no edit gives the precisions that were asked for.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Refusal {
    /// The declarations that could not be changed.
    pub stuck: Vec<DeclarationId>,
    /// Others that share their text, and so could only change with them.
    pub tied: Vec<DeclarationId>,
}

impl Editor {
    /// `tree` was checked from `tokens`.
    pub fn new(tree: &Shader<'_>, tokens: &Preprocessed<'_>, sources: &SourceMap) -> Self {
        let mut declarations = IdVec::<DeclarationId, _>::default();
        declarations.extend(tree.declarations.table.iter().map(|it| (it.precision, vec![it.mention])));
        for &(id, mention) in &tree.declarations.prototypes {
            declarations[id].1.push(mention);
        }
        let sites = declarations.entries().flat_map(|(id, (_, mentions))| mentions.iter().map(move |it| (it.site, id)));
        Self {
            stage: tree.language.stage,
            sites: Sites::find(tokens, sources),
            declaration_at: sites.collect(),
            shared_names: shared_names(tree, sources),
            pinned: pinned(tree, &tokens.skipped_functions(sources)),
            declarations,
        }
    }

    /// The declaration's qualifier, or the empty span where one would go.
    pub fn qualifier(&self, id: DeclarationId) -> Option<Span> {
        self.sites.qualifier(self.declarations[id].1[0].site)
    }

    /// The first declaration of the statement that holds this one.
    pub fn first_sibling(&self, id: DeclarationId) -> DeclarationId {
        self.declaration_at.get(&self.sites.first_sibling(self.declarations[id].1[0].site)).copied().unwrap_or(id)
    }

    /// The text of a span of the tree.
    pub fn place(&self, span: Span) -> Span {
        self.sites.place(span)
    }

    /// The name in each prototype that repeats the declaration.
    pub fn prototypes(&self, id: DeclarationId) -> impl Iterator<Item = Span> {
        self.declarations[id].1[1..].iter().map(|mention| self.place(mention.span))
    }

    /// The edits after which the text means what [`Shader::override_precisions`] makes of it.
    pub fn edits(&self, changes: &Changes) -> Result<Vec<Replacement>, Refusal> {
        let mut qualifiers = FxHashMap::default();
        for (id, (precision, mentions)) in self.declarations.entries() {
            let unedited = |mention: &Mention| mention.inherited(changes).unwrap_or(*precision);
            let wanted = changes.get(&id).copied().unwrap_or(unedited(&mentions[0]));
            qualifiers.extend(mentions.iter().filter(|it| unedited(it) != wanted).map(|it| (it.site, wanted)));
        }
        let is_edited =
            |&id: &DeclarationId| self.declarations[id].1.iter().any(|it| qualifiers.contains_key(&it.site));
        let mut stuck: Vec<_> = self.pinned.iter().copied().filter(is_edited).collect();
        if !stuck.is_empty() {
            stuck.order();
            return Err(Refusal { stuck, tied: Vec::new() });
        }
        self.sites.edits(&qualifiers).map_err(|obstacles| {
            let ids = |sites: Vec<&Site>| {
                let mut ids: Vec<_> = sites.iter().filter_map(|site| self.declaration_at.get(site).copied()).collect();
                ids.order();
                ids.dedup();
                ids
            };
            let stuck = obstacles.iter().flat_map(|it| &it.sites).filter(|site| qualifiers.contains_key(site));
            let stuck = ids(stuck.collect());
            let mut tied = ids(obstacles.iter().flat_map(|it| &it.tied).collect());
            tied.retain(|id| stuck.binary_search(id).is_err());
            Refusal { stuck, tied }
        })
    }
}

/// Two definitions on different sides of an `#if` may differ, unless a prototype serves both.
fn pinned(tree: &Shader<'_>, skipped: &[(&str, bool)]) -> FxHashSet<DeclarationId> {
    let skipped: FxHashSet<_> = skipped.iter().copied().collect();
    let with_prototypes: FxHashSet<_> = tree.declarations.prototypes.iter().map(|&(id, _)| id).collect();
    let pinned = tree.declarations.table.entries().filter(|(id, declaration)| {
        let function = match declaration.kind {
            DeclarationKind::Parameter => declaration.owner,
            DeclarationKind::Result => declaration.name,
            _ => return false,
        };
        skipped.contains(&(function, true)) || skipped.contains(&(function, false)) && with_prototypes.contains(id)
    });
    pinned.map(|(id, _)| id).collect()
}
