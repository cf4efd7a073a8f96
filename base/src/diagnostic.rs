//! Errors and warnings, as data. Rendering them is the caller's job.

use crate::{Code, DeclarationId, Span, Stage, named_enum};

named_enum! {
    /// Whether a message stops the compile.
    #[non_exhaustive]
    pub enum Severity {
        Warning = "warning",
        Error = "error",
    }
}

/// A second place that a diagnostic points at.
#[derive(Clone, Debug, PartialEq)]
pub struct Label {
    pub span: Span,
    pub message: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub code: Code,
    pub message: String,
    pub span: Span,
    pub labels: Vec<Label>,
    pub notes: Vec<String>,
    /// The way out.
    pub help: Option<String>,
    /// The way out, in a form that a program can apply.
    pub cure: Option<Box<Cure>>,
}

/// Changes to the source that remove the cause of a diagnostic.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Cure {
    /// The declarations to make highp. They may be in any stage of the program.
    pub raised: Vec<(Stage, DeclarationId)>,
    /// Other edits, in the diagnostic's own stage.
    pub edits: Vec<Replacement>,
}

/// New text for a span, which is empty for an insertion.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Replacement {
    pub span: Span,
    pub text: String,
}

impl Diagnostic {
    #[cold]
    pub fn error(code: Code, span: Span, message: impl Into<String>) -> Self {
        let message = message.into();
        Self {
            severity: Severity::Error,
            code,
            message,
            span,
            labels: Vec::new(),
            notes: Vec::new(),
            help: None,
            cure: None,
        }
    }

    #[cold]
    pub fn warning(code: Code, span: Span, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(code, span, message) }
    }

    pub fn with_label(mut self, span: Span, message: impl Into<String>) -> Self {
        if !span.is_none() {
            self.labels.push(Label { span, message: message.into() });
        }
        self
    }

    pub fn with_note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    /// Says that the cure makes these declarations highp.
    pub fn with_raised(mut self, declarations: impl IntoIterator<Item = (Stage, DeclarationId)>) -> Self {
        self.cure.get_or_insert_default().raised.extend(declarations);
        self
    }

    /// Says that the cure replaces `span`, which must not come from a macro.
    pub fn with_edit(mut self, span: Span, text: impl Into<String>) -> Self {
        self.cure.get_or_insert_default().edits.push(Replacement { span, text: text.into() });
        self
    }

    /// For what shipped shaders do against the specification: a warning if `permissive`, or else an error that says so.
    pub fn tolerated(self, permissive: bool) -> Self {
        match permissive {
            true => Self { severity: Severity::Warning, ..self },
            false => self.with_note("`--permissive` accepts this with a warning"),
        }
    }
}

/// The diagnostics of one shader, in the order found.
#[derive(Clone, Debug, Default)]
pub struct Diagnostics {
    list: Vec<Diagnostic>,
    errors: usize,
    warnings: usize,
}

impl Diagnostics {
    /// Past this many of a severity, more only bury the first ones.
    pub const MOST_KEPT: usize = 100;

    pub fn push(&mut self, diagnostic: Diagnostic) {
        let count = if diagnostic.severity == Severity::Error { &mut self.errors } else { &mut self.warnings };
        *count += 1;
        if *count <= Self::MOST_KEPT {
            self.list.push(diagnostic);
        }
    }

    /// If there are errors, the warnings with this code that come before them are their likely cause, and become errors too.
    pub fn blame(&mut self, code: Code) {
        if self.errors == 0 {
            return;
        }
        for cause in self.list.iter_mut().take_while(|it| it.severity != Severity::Error).filter(|it| it.code == code) {
            cause.severity = Severity::Error;
            (self.errors, self.warnings) = (self.errors + 1, self.warnings - 1);
        }
    }

    pub fn error_count(&self) -> usize {
        self.errors
    }

    pub fn has_errors(&self) -> bool {
        self.errors > 0
    }

    pub fn as_slice(&self) -> &[Diagnostic] {
        &self.list
    }

    pub fn into_vec(self) -> Vec<Diagnostic> {
        self.list
    }
}
