//! Opening and closing files: the main one, the caller's macros, and `#include`.

use std::mem;

use base::{Code, Diagnostic, Span, feature, limits};

use super::file::{File, join_lines};
use super::{Mark, Preprocessor};
use crate::{IncludeRequest, MacroOption};

/// The name of the file that holds the caller's macros.
pub const COMMAND_LINE: &str = "<command line>";

impl<'a> Preprocessor<'a, '_> {
    pub(super) fn open_main_file(&mut self, name: &str, text: &str) {
        let Some((text, start)) = self.load(name, text, Span::NONE) else { return };
        let name = self.arena.alloc_str(name);
        // The version decides whether lines are joined, so it is read from the text as it is.
        self.file = File::new(name, text, start, 0);
        self.read_version();
        if self.stopped {
            return;
        }
        self.file = self.open(name, text, start);
        if !self.options.macros.is_empty() {
            let directives: String = self.options.macros.iter().map(directive_text).collect();
            self.enter(COMMAND_LINE, &directives, None, Span::NONE);
        }
    }

    /// Copies a file's text to the arena and the source map, and returns it with its first offset.
    fn load(&mut self, name: &str, text: &str, directive: Span) -> Option<(&'a str, u32)> {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text).trim_end_matches('\0');
        self.source_bytes += text.len() + name.len();
        if self.source_bytes > limits::SOURCE_BYTES {
            self.pass_limit(directive, "the shader has too many bytes", limits::SOURCE_BYTES);
            return None;
        }
        let start = self.sources.add(name.into(), text.into());
        if let Some(at) = memchr::memchr(0, text.as_bytes()) {
            let span = Span { start: start + at as u32, end: start + at as u32 + 1 };
            let error = Diagnostic::error(Code::Encoding, span, "the source holds a NUL byte");
            self.stop(error.with_help("save the file as UTF-8; UTF-16 is read only with a byte-order mark"));
            return None;
        }
        Some((self.arena.alloc_str(text), start))
    }

    fn open(&self, name: &'a str, text: &'a str, start: u32) -> File<'a> {
        let text = if self.language.has(feature::JOINED_LINES) { join_lines(self.arena, text) } else { text };
        File::new(name, text, start, self.conditionals.len())
    }

    fn enter(&mut self, name: &str, text: &str, saved: Option<Vec<u8>>, directive: Span) {
        if let Some((text, start)) = self.load(name, text, directive) {
            saved.into_iter().for_each(|bytes| self.sources.set_saved(start, bytes));
            let file = self.open(self.arena.alloc_str(name), text, start);
            self.suspended.push(mem::replace(&mut self.file, file));
        }
    }

    /// Ends the current file, and says whether another waits.
    pub(super) fn close_file(&mut self) -> bool {
        self.read_annotations();
        self.close_conditionals();
        let Some(outer) = self.suspended.pop() else { return false };
        if mem::replace(&mut self.file, outer).name != COMMAND_LINE {
            self.marks.push((self.output.len(), Mark::Jump));
        }
        true
    }

    pub(super) fn include(&mut self, hash: Span) {
        let quoted = self.file.take_quoted(true);
        let (rest, span) = self.read_line_text(hash);
        let (Some(quoted), "") = (quoted, rest) else {
            return self.error(span, "expected `\"file\"` or `<file>`, and nothing else, after `#include`");
        };
        if self.suspended.len() >= limits::INCLUDE_DEPTH {
            return self.pass_limit(span, "`#include` is nested too deeply", limits::INCLUDE_DEPTH);
        }
        self.includes += 1;
        if self.includes > limits::INCLUDES {
            return self.pass_limit(span, "the shader includes too many files", limits::INCLUDES);
        }
        let path = &quoted[1..quoted.len() - 1];
        let request = IncludeRequest { path, angle_brackets: quoted.starts_with('<'), from: self.file.name };
        let found = self.options.includer.map_or(Err("no include callback is set".into()), |find| find(&request));
        match found {
            Ok(file) if self.included_once.contains(file.name.as_str()) => {}
            Ok(file) => {
                self.marks.push((self.output.len(), Mark::Jump));
                self.enter(&file.name, &file.text, file.saved, span);
            }
            Err(cause) => {
                self.stop(Diagnostic::error(Code::Include, span, format!("cannot include {quoted}: {cause}")))
            }
        }
    }
}

fn directive_text(option: &MacroOption) -> String {
    let one_line = |text: &str| text.replace(['\n', '\r'], " ");
    match option {
        MacroOption::Undefine(name) => format!("#undef {} \n", one_line(name)),
        MacroOption::Define(text) => format!("#define {} \n", one_line(text)),
    }
}
