//! The source language, line information, and `debugPrintfEXT`.

use base::Value;
use rustc_hash::FxHashMap;
use spirv::{Op as Spv, SourceLanguage};

use super::{Emitter, Id};

/// As much text as surely fits in one instruction.
const TEXT_BYTES: usize = 250_000;

#[derive(Default)]
pub(super) struct Lines<'s> {
    /// Each file that has been named, with the id of its name.
    files: FxHashMap<&'s str, Id>,
    /// The file and line in force.
    position: Option<(Id, u32)>,
}

impl Lines<'_> {
    /// An `OpLine` lasts only to the end of its block.
    pub(super) fn forget_position(&mut self) {
        self.position = None;
    }
}

impl<'a> Emitter<'a> {
    fn file(&mut self, name: &'a str) -> Id {
        *self.lines.files.entry(name).or_insert_with(|| {
            let id = self.out.fresh();
            self.out.sources.put_text(Spv::String, [id], name);
            id
        })
    }

    pub(super) fn line(&mut self, value: Value) {
        let location = self.options.sources.and_then(|sources| sources.locate(self.body.source(value).span));
        let Some(location) = location.filter(|_| self.block.is_some()) else { return };
        let file = self.file(location.file);
        if self.lines.position.replace((file, location.line)) != Some((file, location.line)) {
            self.out.code.put(Spv::Line, [file, location.line, location.column]);
        }
    }

    /// Names a value after the variable that it was first assigned to.
    pub(super) fn name_value(&mut self, value: Value, id: Id) {
        if let Some(origin) = self.body.source(value).variable {
            self.out.name(id, &self.module.origins[origin].name);
        }
    }

    pub(super) fn print(&mut self, print: Value) {
        const DEBUG_PRINTF: u32 = 1;
        let Some((format, values)) = self.body.print_format(print) else { return };
        let (string, void) = (self.out.fresh(), self.out.unique_type(Spv::TypeVoid, &[]));
        self.out.strings.put_text(Spv::String, [string], &format);
        let mut operands = vec![self.out.printing_set(), DEBUG_PRINTF, string];
        operands.extend(values.iter().map(|&value| self.wide_id(value)));
        self.out.emit(Spv::ExtInst, void, &operands);
    }

    /// Names the language and, with line information, embeds the text of each file.
    pub(super) fn source(&mut self) {
        let version = self.module.language.version;
        let (language, version) =
            (if version.is_es() { SourceLanguage::ESSL } else { SourceLanguage::GLSL } as u32, version.number());
        let Some(sources) = self.options.sources else {
            if self.options.names {
                self.out.sources.put(Spv::Source, [language, version]);
            }
            return;
        };
        for (name, text, _) in sources.files() {
            // A NUL would end the string.
            let (file, text) = (self.file(name), text.replace('\0', " "));
            let (first, mut rest) = text.split_at(text.floor_char_boundary(TEXT_BYTES));
            self.out.sources.put_text(Spv::Source, [language, version, file], first);
            while !rest.is_empty() {
                let more;
                (more, rest) = rest.split_at(rest.floor_char_boundary(TEXT_BYTES));
                self.out.sources.put_text(Spv::SourceContinued, [], more);
            }
        }
    }
}
