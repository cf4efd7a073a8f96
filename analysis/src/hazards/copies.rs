//! The edit for a builtin input that is mediump, as `gl_FragCoord` is in ES 1.00: a highp copy to compute from.

use std::collections::BTreeSet;

use base::{Replacement, SourceMap, Span};
use glsl::tree::Shader;

/// The builtin, its type, and a name for its copy.
const COPIES: [(&str, &str, &str); 2] =
    [("gl_FragCoord", "vec4", "fragCoord"), ("gl_PointCoord", "vec2", "pointCoord")];

pub struct Copy {
    pub builtin: &'static str,
    pub declaration: String,
    /// Empty if a macro hides the builtin or the start of the function.
    pub edits: Vec<Replacement>,
}

/// Makes `expressions` read a copy of the builtin called `name`.
pub fn copy_of(name: &str, expressions: &[Span], tree: &Shader<'_>, sources: &SourceMap) -> Option<Copy> {
    let &(builtin, ty, stem) = COPIES.iter().find(|(builtin, ..)| *builtin == name)?;
    let mut names = std::iter::once(stem.to_string()).chain((2..).map(|number| format!("{stem}{number}")));
    let copy = names.find(|name| sources.files().all(|(_, text, _)| !text.contains(name.as_str())))?;
    let declaration = format!("highp {ty} {copy} = {builtin};");
    let places = || {
        let mut places = BTreeSet::new();
        for &expression in expressions {
            let mut mentions = sources.text(expression)?.match_indices(builtin).peekable();
            mentions.peek()?;
            let starts = mentions.map(|(at, _)| expression.start + at as u32);
            places.extend(starts.map(|start| Span { start, end: start + builtin.len() as u32 }));
            places.insert(start_of_function(expression, tree, sources)?);
        }
        Some(places)
    };
    let edit = |span: Span| {
        let text = if span.start == span.end { format!(" {declaration}") } else { copy.clone() };
        Replacement { span, text }
    };
    let edits = places().into_iter().flatten().map(edit).collect();
    Some(Copy { builtin, declaration, edits })
}

/// The empty span after the brace that opens the function around `expression`.
fn start_of_function(expression: Span, tree: &Shader<'_>, sources: &SourceMap) -> Option<Span> {
    let names = tree.functions.iter().filter(|function| function.body.is_some()).map(|function| function.span);
    let name = names.filter(|name| name.start < expression.start).max()?;
    let before = sources.text(Span { start: name.start, end: expression.start })?;
    let brace = before.find('{').filter(|&brace| !before[..brace].contains(['/', '#', ';']))?;
    let start = name.start + brace as u32 + 1;
    Some(Span { start, end: start })
}
