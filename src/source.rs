//! The input of one stage.

use std::fmt;

pub(crate) use base::decode;
use base::{DeclarationId, Precision, Stage};

use crate::gles::Device;

/// The text of one stage, and how to find what it includes.
#[derive(Clone, Copy)]
pub struct Source<'s> {
    pub(crate) name: &'s str,
    pub(crate) stage: Stage,
    pub(crate) bytes: &'s [u8],
    pub(crate) includer: Option<&'s Includer<'s>>,
    pub(crate) precisions: &'s [(DeclarationId, Precision)],
    pub(crate) device: Option<&'s Device>,
}

type Includer<'s> = dyn Fn(&IncludeRequest<'_>) -> Result<Include, String> + 's;

impl<'s> Source<'s> {
    /// `name` appears in messages. `text` is UTF-8, or UTF-16 with a byte-order mark; comments may hold any bytes.
    pub fn new(name: &'s str, stage: Stage, text: &'s (impl AsRef<[u8]> + ?Sized)) -> Self {
        Self { name, stage, bytes: text.as_ref(), includer: None, precisions: &[], device: None }
    }

    /// Allows `#include`. The callback returns the file, or says why it cannot.
    ///
    /// ```
    /// use glsl_compile::{Compiler, Include, IncludeRequest, Options, Source, Stage};
    ///
    /// let find = |request: &IncludeRequest| match request.path {
    ///     "origin.glsl" => Ok(Include::new("origin.glsl", "const vec4 ORIGIN = vec4(0.0);")),
    ///     _ => Err("no such file".to_string()),
    /// };
    /// let text = "#include \"origin.glsl\"\nvoid main() { gl_Position = ORIGIN; }";
    /// let source = Source::new("a.vert", Stage::Vertex, text).with_includes(&find);
    /// assert!(Compiler::new().compile(&source, &Options::default()).is_valid());
    /// ```
    pub fn with_includes(self, find: &'s (dyn Fn(&IncludeRequest<'_>) -> Result<Include, String> + 's)) -> Self {
        Self { includer: Some(find), ..self }
    }

    /// Compiles as if these [declarations](crate::edit) had been edited to these precisions. The ids must be those of
    /// the same text, includes and options.
    pub fn with_precisions(self, precisions: &'s [(DeclarationId, Precision)]) -> Self {
        Self { precisions, ..self }
    }
}

impl fmt::Debug for Source<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Source").field("name", &self.name).field("stage", &self.stage).finish_non_exhaustive()
    }
}

/// One `#include` directive.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct IncludeRequest<'r> {
    /// What stands between the quotes or angle brackets. It comes from the shader, so trust it no more than that.
    pub path: &'r str,
    /// Whether the form is `<path>`.
    pub angle_brackets: bool,
    /// The name of the source or [`Include`] that holds the directive.
    pub from: &'r str,
}

/// A file that an include callback has found.
#[derive(Clone, Debug)]
pub struct Include(pub(crate) syntax::IncludedFile);

impl Include {
    /// `name` appears in messages, and identifies the file for `#pragma once`. `text` is read as a [`Source`]'s is.
    pub fn new(name: impl Into<String>, text: impl AsRef<[u8]>) -> Self {
        let (bytes, text) = (text.as_ref(), decode(text.as_ref()));
        Self(syntax::IncludedFile { name: name.into(), saved: saved_form(bytes, &text), text: text.into_owned() })
    }

    /// The bytes that it was made from.
    pub(crate) fn bytes(&self) -> &[u8] {
        self.0.saved.as_deref().unwrap_or(self.0.text.as_bytes())
    }
}

/// The bytes that `text` was decoded from, if an offset in one is not an offset in the other.
pub(crate) fn saved_form(bytes: &[u8], text: &str) -> Option<Vec<u8>> {
    (!std::ptr::eq(bytes, text.as_bytes())).then(|| bytes.to_vec())
}
