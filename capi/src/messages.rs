//! Errors and warnings, field by field.

use std::ffi::{CString, c_char};
use std::sync::OnceLock;

use glsl_compile::{Log, Message, Severity};

use crate::c_string;

/// One error or warning. Lines and columns count from 1, and the end is just past the text that it is about.
#[repr(C)]
pub struct GlslcompMessage {
    pub is_error: bool,
    /// A stable name for the kind of problem, such as "half-overflow".
    pub code: *const c_char,
    /// What is wrong, in words that may change between releases.
    pub text: *const c_char,
    /// The way out, or an empty string.
    pub help: *const c_char,
    pub file: *const c_char,
    pub line: u32,
    pub column: u32,
    pub end_line: u32,
    pub end_column: u32,
}

/// A log in both of its forms for C.
pub(crate) struct Messages {
    log: Log,
    pub text: CString,
    /// Each with the strings that it points to.
    structured: OnceLock<Vec<(GlslcompMessage, [CString; 4])>>,
}

impl Messages {
    pub fn new(log: Log) -> Self {
        Self { text: c_string(log.to_string()), log, structured: OnceLock::new() }
    }

    /// Null past the last.
    pub fn get(&self, index: usize) -> *const GlslcompMessage {
        let all = self.structured.get_or_init(|| self.log.messages().iter().map(structured).collect());
        all.get(index).map_or(std::ptr::null(), |(message, _)| message)
    }
}

fn structured(message: &Message) -> (GlslcompMessage, [CString; 4]) {
    let Message { severity, code, text, place, help, .. } = message;
    let strings = [*code, text, help.as_deref().unwrap_or(""), &place.file].map(|text| c_string(text.into()));
    let [code, text, help, file] = strings.each_ref().map(|string| string.as_ptr());
    let message = GlslcompMessage {
        is_error: *severity == Severity::Error,
        code,
        text,
        help,
        file,
        line: place.line,
        column: place.column,
        end_line: place.end_line,
        end_column: place.end_column,
    };
    (message, strings)
}
