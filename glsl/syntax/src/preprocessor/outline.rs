//! What a tool that edits or annotates a source must know of its tokens, and of the text that was left out.

use base::{SourceMap, Span};
use logos::Logos;

use super::Preprocessed;
use crate::lexer::Kind;

/// Words after which another word is no declarator of a float type.
const OTHER_WORDS: &[&str] = &[
    "attribute",
    "bool",
    "buffer",
    "case",
    "centroid",
    "const",
    "define",
    "defined",
    "do",
    "elif",
    "else",
    "extension",
    "flat",
    "highp",
    "if",
    "ifdef",
    "ifndef",
    "in",
    "inout",
    "int",
    "invariant",
    "lowp",
    "mediump",
    "out",
    "pragma",
    "precision",
    "readonly",
    "return",
    "smooth",
    "struct",
    "uint",
    "undef",
    "uniform",
    "varying",
    "void",
    "writeonly",
];
const OTHER_TYPE_STARTS: &[&str] = &["bvec", "ivec", "uvec", "sampler", "isampler", "usampler"];

impl<'a> Preprocessed<'a> {
    /// The text of each token, and its place. A token from a macro is where the macro is used.
    pub fn words(&self) -> impl Iterator<Item = (&'a str, Span)> {
        self.tokens.iter().map(|token| (token.text(&self.names), token.span))
    }

    /// Whether text that an `#if` left out might declare a float without a precision qualifier. In doubt it says so.
    pub fn may_skip_unqualified_floats(&self, sources: &SourceMap) -> bool {
        self.skipped.iter().any(|&span| may_declare_a_float(sources.text(span).unwrap_or_default()))
    }

    /// The functions that text which an `#if` left out seems to declare, each with whether that is only a prototype.
    pub fn skipped_functions<'s>(&self, sources: &'s SourceMap) -> Vec<(&'s str, bool)> {
        self.skipped.iter().flat_map(|&span| declared_functions(sources.text(span).unwrap_or_default())).collect()
    }
}

fn declared_functions(text: &str) -> Vec<(&str, bool)> {
    let tokens = Kind::lexer(text).spanned().filter_map(|(kind, at)| Some((kind.ok()?, &text[at])));
    let tokens: Vec<(Kind, &str)> = tokens.filter(|token| token.0 != Kind::Newline).collect();
    let (mut functions, mut open) = (Vec::new(), None);
    for window in tokens.array_windows() {
        match *window {
            [(Kind::Name | Kind::CloseBracket, ty), (Kind::Name, name), (Kind::OpenParen, _)]
                if !["return", "else", "do", "define"].contains(&ty) =>
            {
                open = Some(name)
            }
            [_, (Kind::CloseParen, _), (end @ (Kind::Semicolon | Kind::OpenBrace), _)] => {
                functions.extend(open.take().map(|name| (name, end == Kind::Semicolon)))
            }
            _ => {}
        }
    }
    functions
}

fn may_declare_a_float(text: &str) -> bool {
    let tokens: Vec<(Option<Kind>, &str)> =
        Kind::lexer(text).spanned().map(|(kind, at)| (kind.ok(), &text[at])).collect();
    let word_at = |index: Option<usize>| index.and_then(|index| tokens.get(index)).map_or("", |token| token.1);
    (0..tokens.len()).filter(|&index| tokens[index].0 == Some(Kind::Name)).any(|index| {
        let (before, word) = (word_at(index.checked_sub(1)), tokens[index].1);
        let after = tokens[index + 1..].iter().find(|token| token.0 != Some(Kind::Newline)).copied();
        let is_other = OTHER_WORDS.contains(&word) || OTHER_TYPE_STARTS.iter().any(|start| word.starts_with(start));
        let is_excused =
            ["highp", "mediump", "lowp", "define", "ifdef", "ifndef", "if", "undef", "#"].contains(&before);
        let is_type = after
            .is_some_and(|(kind, _)| kind == Some(Kind::Name) || kind == Some(Kind::OpenBracket) && is_float(word));
        // A statement that starts with a macro may be a declaration too.
        let starts_statement = before.trim().is_empty() || [";", "{", "}"].contains(&before);
        let is_macro = !word.contains(|c: char| c.is_ascii_lowercase())
            && after.is_some_and(|(_, next)| next == "(" || next == ";");
        word == "include" || !is_other && !is_excused && (is_type || starts_statement && is_macro)
    })
}

fn is_float(word: &str) -> bool {
    word == "float" || word.starts_with("vec") || word.starts_with("mat")
}

#[cfg(test)]
mod tests {
    use super::may_declare_a_float;

    #[test]
    fn only_text_that_might_follow_the_default_counts() {
        for text in ["float a;", "uniform vec3\n b;", "real c = 1.0;", "float[2] d;", "DECLARE(e);", "#include \"f\""] {
            assert!(may_declare_a_float(text), "{text}");
        }
        let harmless = "precision mediump float; uniform lowp vec4 a; // float b;\n#define ONE vec3(1.0)\n\
                        uniform sampler2D c; a = vec4(d[1]); return e;";
        assert!(!may_declare_a_float(harmless));
    }
}
