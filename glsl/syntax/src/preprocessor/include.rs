//! Opening and closing files: the main one, those around it, the caller's macros, and `#include`.

use std::mem;

use base::{Code, Diagnostic, Span, Stage, feature, limits};

use super::file::{File, join_lines};
use super::{Mark, Preprocessor, shadertoy};
use crate::{IncludeRequest, IncludedFile, MacroOption};

/// The name of the file that holds the caller's macros.
pub const COMMAND_LINE: &str = "<command line>";

/// A file that has been loaded: its name, its text and its first offset.
type Loaded<'a> = (&'a str, &'a str, u32);

impl<'a> Preprocessor<'a, '_> {
    pub(super) fn open_main_file(&mut self, name: &str, text: &str) {
        let Some((text, start)) = self.load(name, text, Span::NONE) else { return };
        let main = (&*self.arena.alloc_str(name), text, start);
        let Some([before, after]) = self.load_surroundings() else { return };
        // The version decides whether lines are joined, so it is read from the text as it is.
        for &(name, text, start) in before.iter().chain([&main]) {
            self.file = File::new(name, text, start, 0);
            self.read_version();
            if self.stopped {
                return;
            } else if self.version_at.is_some() {
                break;
            }
        }
        for (at, &(name, text, start)) in before.iter().chain([&main]).chain(&after).rev().enumerate() {
            let file = self.open(name, text, start);
            let later = mem::replace(&mut self.file, file);
            self.suspended.extend((at > 0).then_some(later));
        }
        if !self.options.macros.is_empty() {
            let directives: String = self.options.macros.iter().map(directive_text).collect();
            self.enter(COMMAND_LINE, &directives, None, Span::NONE);
        }
    }

    /// The files before the source and those after it, each in order.
    fn load_surroundings(&mut self) -> Option<[Vec<Loaded<'a>>; 2]> {
        let (options, mut sides) = (self.options, [Vec::new(), Vec::new()]);
        for surrounding in options.surroundings.iter().filter(|it| it.stage.is_none_or(|stage| stage == options.stage))
        {
            let request = IncludeRequest { path: &surrounding.path, angle_brackets: false, from: COMMAND_LINE };
            let file = self.find(&request, Span::NONE)?;
            let (text, start) = self.load(&file.name, &file.text, Span::NONE)?;
            file.saved.into_iter().for_each(|bytes| self.sources.set_saved(start, bytes));
            sides[usize::from(surrounding.is_after)].push((&*self.arena.alloc_str(&file.name), text, start));
        }
        if options.shadertoy && options.stage == Stage::Fragment {
            let [before, after] = [shadertoy::BEFORE, shadertoy::AFTER].map(|text| {
                self.load(shadertoy::SHADERTOY, text, Span::NONE)
                    .map(|(text, start)| (shadertoy::SHADERTOY, text, start))
            });
            sides[0].insert(0, before?);
            sides[1].push(after?);
        }
        Some(sides)
    }

    fn find(&mut self, request: &IncludeRequest<'_>, directive: Span) -> Option<IncludedFile> {
        let found = self.options.includer.map_or(Err("no include callback is set".into()), |find| find(request));
        let (open, close) = if request.angle_brackets { ('<', '>') } else { ('"', '"') };
        let message = |cause| format!("cannot include {open}{}{close}: {cause}", request.path);
        found.map_err(|cause| self.stop(Diagnostic::error(Code::Include, directive, message(cause)))).ok()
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
        if let Some(file) = self.find(&request, span).filter(|file| !self.included_once.contains(file.name.as_str())) {
            self.marks.push((self.output.len(), Mark::Jump));
            self.enter(&file.name, &file.text, file.saved, span);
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
