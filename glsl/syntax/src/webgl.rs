//! WebGL's rules about single words.

use base::{Code, Diagnostic, Diagnostics, WebGl};
use rustc_hash::FxHashSet;

use crate::Preprocessed;
use crate::lexer::Kind;

pub(crate) fn check_words(input: &Preprocessed<'_>, webgl: WebGl, diagnostics: &mut Diagnostics) {
    let (title, mut seen) = (webgl.title(), FxHashSet::default());
    let mut is_in_layout = false;
    for &token in &input.tokens {
        is_in_layout &= token.kind != Kind::CloseParen;
        if !token.kind.is_word() {
            continue;
        }
        let word = token.text(&input.names);
        let error = |code, message: String| Diagnostic::error(code, token.span, message);
        match word {
            "layout" => is_in_layout = input.language.version != base::Version::Es100,
            "shared" | "packed" if is_in_layout => {
                let error = error(Code::Layout, format!("{title} has no `{word}` layout"));
                diagnostics.push(error.with_help("write `std140`, which every block has there"));
            }
            _ if !seen.insert(token.index()) => {}
            _ if word.len() > webgl.longest_name() => {
                let limit = webgl.longest_name();
                diagnostics
                    .push(error(Code::Limit, format!("in {title}, a name or number has at most {limit} characters")));
            }
            _ if word.starts_with("webgl_") || word.starts_with("_webgl_") => {
                diagnostics.push(error(Code::ReservedName, format!("{title} reserves `{word}`, for how it starts")));
            }
            _ if word.contains("__") => {
                diagnostics.push(error(Code::ReservedName, format!("{title} reserves `{word}`, for the `__` in it")));
            }
            _ => {}
        }
    }
}
