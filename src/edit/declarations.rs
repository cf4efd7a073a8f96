//! The list of a shader's declarations.

use std::fmt;

use base::SourceMap;
use glsl::edit::{Editor, Refusal};

use super::{DeclarationId, DeclarationKind, Edit, FileRange, Precision};
use crate::{Compiler, Log, Options, Source, front_end};

/// Something that has a precision: a variable, a member, a parameter, a function's result or a `precision` statement.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Declaration {
    /// Its index in [`Declarations::list`].
    pub id: DeclarationId,
    /// What it declares.
    pub kind: DeclarationKind,
    /// A result has its function's name. Empty for a `precision` statement, and for a parameter without a name.
    pub name: String,
    /// The function, struct or block that holds it, or else empty.
    pub owner: String,
    /// Such as `vec3`, without array dimensions.
    pub type_name: String,
    /// The precision that the text gives it.
    pub precision: Precision,
    /// Whether that comes from a default, and not from a qualifier of its own.
    pub is_default: bool,
    /// The `precision` statement that gave that default. `None` also for the language's own defaults.
    pub follows: Option<DeclarationId>,
    /// Its name, or the use of the macro that holds the name.
    pub place: FileRange,
    /// Its qualifier, or the empty range where one would go. That may be inside a `#define`. `None` if it has no place
    /// in any file, as when a macro of the options supplies it.
    pub qualifier: Option<FileRange>,
    /// The first declarator of its statement, as `a` is for both in `float a, b;`. Those with the same one share a
    /// qualifier.
    pub first_sibling: DeclarationId,
    /// For a parameter or a result: its place in each further declaration of the function.
    pub prototypes: Vec<FileRange>,
}

/// The declarations of one source, with its includes. See [the module](super) for an example.
#[derive(Clone)]
pub struct Declarations {
    list: Vec<Declaration>,
    pub(crate) editor: Editor,
    pub(super) sources: SourceMap,
}

/// No edit gives exactly the precisions that were asked for.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct NoEdit {
    /// The declarations that could not be changed, or that the source does not have.
    pub stuck: Vec<DeclarationId>,
    /// Others that share their text, such as those of another use of the same macro, or of one `for`. Asking for the
    /// same change to these too may succeed.
    pub tied: Vec<DeclarationId>,
}

impl Compiler {
    /// Checks one stage and lists its declarations. Those in code that the preprocessor skips are left out.
    pub fn declarations(&mut self, source: &Source<'_>, options: &Options) -> Result<Declarations, Log> {
        self.arena.reset();
        let (mut checked, mut log) = (front_end::check(&self.arena, source, options, &mut self.watch), Log::default());
        let is_valid = !checked.diagnostics.has_errors();
        let (Some(tree), Some(editor), true) = (&checked.tree, checked.editor(), is_valid) else {
            checked.report(options, &mut log);
            return Err(log);
        };
        let range = |span| FileRange::of(&checked.sources, span);
        let list = tree.declarations.table.entries().map(|(id, declared)| Declaration {
            id,
            kind: declared.kind,
            name: declared.name.into(),
            owner: declared.owner.into(),
            type_name: tree.types.display(declared.ty).to_string(),
            precision: declared.precision,
            is_default: declared.mention.is_default,
            follows: declared.mention.follows,
            place: range(editor.place(declared.mention.span)).expect("every token has a place"),
            qualifier: editor.qualifier(id).and_then(range),
            first_sibling: editor.first_sibling(id),
            prototypes: editor.prototypes(id).filter_map(range).collect(),
        });
        Ok(Declarations { list: list.collect(), editor, sources: checked.sources })
    }
}

impl Declarations {
    /// In the order of the source. Ids are the same for the same text, includes and options, and [`Self::edits`] keep
    /// them so.
    pub fn list(&self) -> &[Declaration] {
        &self.list
    }

    /// The edits that give these declarations these precisions, in order of file and place. All others keep theirs,
    /// except that those which follow a `precision` statement change with it.
    ///
    /// A list of declarators is split where it must be, and prototypes are kept in step. A `#define` is edited only if
    /// the use of the macro cannot be, and only if every use wants the same.
    pub fn edits(&self, precisions: &[(DeclarationId, Precision)]) -> Result<Vec<Edit>, NoEdit> {
        let unknown = precisions.iter().map(|&(id, _)| id).filter(|id| id.0 as usize >= self.list.len());
        if unknown.clone().next().is_some() {
            return Err(NoEdit { stuck: unknown.collect(), tied: Vec::new() });
        }
        let edits = self.editor.edits(&precisions.iter().copied().collect());
        let edits = edits.map_err(|Refusal { stuck, tied }| NoEdit { stuck, tied })?;
        Ok(edits.iter().filter_map(|edit| Edit::of(&self.sources, edit)).collect())
    }
}

impl fmt::Debug for Declarations {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(&self.list).finish()
    }
}

impl fmt::Display for NoEdit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.tied.is_empty() {
            true => "no edit of the files can change these declarations",
            false => "these declarations share their text with others, and cannot change alone",
        })
    }
}

impl std::error::Error for NoEdit {}
