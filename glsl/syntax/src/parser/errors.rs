//! Turns the token where parsing stopped, and those that the grammar would have taken, into a message.

use base::{Code, Diagnostic, Language, SourceMap, Span};

use super::recovery::statement_start;
use super::{Class, Terminal};
use crate::keywords::{self, Keyword};
use crate::lexer::Kind;
use crate::literal;

pub struct Explainer<'e> {
    pub language: Language,
    pub names: &'e [&'e str],
    pub sources: &'e SourceMap,
}

/// The grammar lists its terminals in quotes.
fn expects(expected: &[String], terminal: &str) -> bool {
    expected.iter().any(|quoted| quoted.trim_matches('"') == terminal)
}

/// What was expected, in the fewest words that help.
fn describe(expected: &[String]) -> String {
    let has = |terminal| expects(expected, terminal);
    let summaries = [
        ("if", "a statement"),
        ("precision", if has("literal") { "an expression or a declaration" } else { "a declaration" }),
        ("literal", "an expression"),
        ("type", "a type"),
    ];
    if let Some((_, summary)) = summaries.iter().find(|(terminal, _)| has(terminal)) {
        return (*summary).into();
    }
    // After an operand nearly anything may follow, so only what would end the expression is worth naming.
    let useful: &[&str] = match has("binary operator") {
        true if has(";") => &[";"],
        true => &[")", "]", ":"],
        false if has("name") && !has("{") && !has("(") => &["name"],
        false => &["name", "precision qualifier", "while", ";", "=", ",", "(", ")", "{", "]", ":"],
    };
    let mut items: Vec<String> = (useful.iter().filter(|terminal| has(terminal)))
        .map(|&terminal| match terminal {
            "name" => "a name".into(),
            "precision qualifier" => "`lowp`, `mediump` or `highp`".into(),
            _ => format!("`{terminal}`"),
        })
        .collect();
    let last = items.pop().unwrap_or_else(|| "an operator".into());
    if items.is_empty() { last } else { format!("{} or {last}", items.join(", ")) }
}

/// How to get a keyword that the language lacks.
fn requirement(name: &str, keyword: &Keyword, language: &Language) -> Option<String> {
    let version = keyword.feature.first_like(language.version).filter(|&first| first > language.version);
    let extension = keyword.feature.extensions.iter().find(|extension| extension.exists_in(language.version));
    let ways = [
        version.map(|first| format!("`{}`", first.directive())),
        extension.map(|extension| format!("`#extension {} : require`", extension.names()[0])),
    ];
    let ways: Vec<String> = ways.into_iter().flatten().collect();
    match name {
        "attribute" => Some("write `in`, as `attribute` ended with GLSL ES 1.00".into()),
        "varying" => Some("write `in` or `out`, as `varying` ended with GLSL ES 1.00".into()),
        _ if ways.is_empty() || keyword.feature.dialect.is_some() => None,
        _ => Some(format!("as a keyword, `{name}` needs {}", ways.join(" or "))),
    }
}

impl Explainer<'_> {
    fn text(&self, terminal: Terminal) -> &str {
        if terminal.kind.is_word() { self.names[terminal.index()] } else { terminal.kind.spelling() }
    }

    /// Whether a `;` would fit at the end of the line before `terminals[at]`, or before a `}`.
    pub fn lacks_semicolon(&self, terminals: &[Terminal], at: usize, expected: &[String]) -> bool {
        let (Some(before), Some(found)) = (terminals[..at].last(), terminals.get(at)) else { return false };
        let line = |offset| self.sources.line_and_source_string(offset);
        expects(expected, ";")
            && !expects(expected, "literal")
            && !expects(expected, "precision")
            && !matches!(found.class, Class::Invalid | Class::OpenBrace)
            && (found.class == Class::CloseBrace || line(before.span.end - 1) != line(found.span.start))
    }

    pub fn explain(
        &self,
        terminals: &[Terminal],
        at: usize,
        expected: &[String],
        open_block: Option<Span>,
    ) -> Diagnostic {
        let error = |span, message: String| Diagnostic::error(Code::Syntax, span, message);
        let before = terminals[..at].last().copied();
        let before_span = before.map_or(Span::NONE, |before| before.span);
        let Some(&found) = terminals.get(at) else {
            return match open_block {
                Some(brace) if expects(expected, "}") => {
                    error(before_span, "expected `}` before the end of the file".into())
                        .with_label(brace, "this `{` is never closed")
                }
                _ => error(before_span, format!("expected {} before the end of the file", describe(expected))),
            };
        };
        if found.class == Class::Invalid {
            return self.explain_invalid(found);
        }
        let text = self.text(found);
        if self.lacks_semicolon(terminals, at, expected) {
            return error(before_span, format!("expected `;` before `{text}`"));
        }
        let is_keyword = found.kind == Kind::Name && found.class != Class::Name;
        let keyword = if is_keyword { "the keyword " } else { "" };
        let follows_type = before.is_some_and(|before| before.class == Class::Type);
        let wanted =
            if is_keyword && follows_type && expects(expected, "name") { "a name".into() } else { describe(expected) };
        let diagnostic = error(found.span, format!("expected {wanted}, found {keyword}`{text}`"));
        let class_before = |distance: usize| at.checked_sub(distance).map(|index| terminals[index].class);
        let help = match (class_before(2), class_before(1), found.class) {
            (_, Some(Class::Assign), Class::OpenBrace) => {
                Some("only a declaration takes a list: write a constructor, such as `float[](1.0, 2.0)`".into())
            }
            (Some(Class::OpenParen), Some(Class::Type), Class::CloseParen) => {
                before.map(|ty| format!("GLSL has no casts: write `{}(value)`", self.text(ty)))
            }
            (_, Some(Class::CloseParen), Class::OpenBrace) if open_block.is_some() && expects(expected, ";") => {
                Some("a function cannot be defined inside another: is a `}` missing above?".into())
            }
            _ => self.missing_keyword(&terminals[statement_start(terminals, at).0..at]),
        };
        Diagnostic { help, ..diagnostic }
    }

    /// A statement may fail because it starts with what is only a name in this version.
    fn missing_keyword(&self, statement: &[Terminal]) -> Option<String> {
        let names = statement.iter().filter(|terminal| terminal.class == Class::Name).map(|&name| self.text(name));
        names.take(2).find_map(|name| requirement(name, &keywords::find(name)?, &self.language))
    }

    fn explain_invalid(&self, found: Terminal) -> Diagnostic {
        let text = self.text(found);
        match found.kind {
            Kind::Name
                if let Some(what) = keywords::find(text).and_then(|keyword| keyword.unsupported)
                    && !self.language.version.is_es() =>
            {
                Diagnostic::error(
                    Code::Unsupported,
                    found.span,
                    format!("`{text}` needs support for {what}; this compiler has none"),
                )
            }
            Kind::Name => {
                let message = format!("`{text}` is a reserved word in {}", self.language.version.title());
                let help = keywords::find(text).and_then(|keyword| requirement(text, &keyword, &self.language));
                Diagnostic { help, ..Diagnostic::error(Code::ReservedWord, found.span, message) }
            }
            Kind::Number => {
                let refusal = literal::value(text, &self.language).err().unwrap_or_default();
                Diagnostic::error(Code::InvalidNumber, found.span, format!("`{text}` {refusal}"))
            }
            Kind::Hash | Kind::Paste => {
                Diagnostic::error(Code::Syntax, found.span, "a `#` can only start a directive, at the start of a line")
            }
            _ => {
                let code = u32::from(text.chars().next().unwrap_or_default());
                let message = match text {
                    "\u{fffd}" => "the source is not UTF-8 here, which only a comment may hold".into(),
                    _ if text.len() > 1 && text.starts_with('"') => "a string needs GL_EXT_debug_printf".into(),
                    _ if text.bytes().all(|byte| byte.is_ascii_graphic()) => format!("GLSL has no use for `{text}`"),
                    _ => format!("the character U+{code:04X} can only be in a comment"),
                };
                Diagnostic::error(Code::InvalidCharacter, found.span, message)
            }
        }
    }
}
