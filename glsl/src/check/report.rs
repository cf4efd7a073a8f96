//! Reporting errors, and the rules of the form "this needs a later version or an extension".

use base::{Code, Diagnostic, Diagnostics, Dialect, Feature, Language, Span, Type};

use super::Checker;

/// A diagnostic that is still being written. Dropping it reports it.
pub(super) struct Report<'d> {
    diagnostic: Option<Diagnostic>,
    diagnostics: &'d mut Diagnostics,
    permissive: bool,
}

impl Report<'_> {
    fn map(mut self, change: impl FnOnce(Diagnostic) -> Diagnostic) -> Self {
        self.diagnostic = self.diagnostic.take().map(change);
        self
    }

    pub fn label(self, span: Span, message: impl Into<String>) -> Self {
        self.map(|diagnostic| diagnostic.with_label(span, message))
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        self.map(|diagnostic| diagnostic.with_help(help))
    }

    pub fn help_if(self, help: Option<impl Into<String>>) -> Self {
        self.map(|diagnostic| Diagnostic { help: help.map(Into::into), ..diagnostic })
    }

    /// For what shipped shaders do against the specification: under `permissive` it is only the warning `code`.
    pub fn tolerable(self, code: Code) -> Self {
        let permissive = self.permissive;
        self.map(|diagnostic| tolerate(diagnostic, code, permissive))
    }

    /// The result of a construct that has an error. What holds it then stays silent, so errors do not cascade.
    pub fn fail<T>(self) -> Option<T> {
        None
    }
}

impl Drop for Report<'_> {
    fn drop(&mut self) {
        if let Some(diagnostic) = self.diagnostic.take() {
            self.diagnostics.push(diagnostic);
        }
    }
}

/// Gives an error the name of its warning, which it becomes under `permissive`.
pub(crate) fn tolerate(error: Diagnostic, code: Code, permissive: bool) -> Diagnostic {
    Diagnostic { code, ..error }.tolerated(permissive)
}

/// `count` and the noun, in the plural unless there is one.
pub(crate) fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    let count = count.try_into().unwrap_or(u64::MAX);
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

impl Checker<'_, '_> {
    #[cold]
    #[inline(never)]
    pub(super) fn error(&mut self, code: Code, span: Span, message: impl Into<String>) -> Report<'_> {
        let diagnostic = Some(Diagnostic::error(code, span, message));
        Report { diagnostic, diagnostics: self.diagnostics, permissive: self.options.permissive }
    }

    /// Whether so many errors were found that no more would be shown.
    pub(super) fn has_given_up(&self) -> bool {
        self.diagnostics.error_count() > Diagnostics::MOST_KEPT
    }

    /// A type as messages spell it, in backquotes.
    #[cold]
    pub(super) fn show(&self, ty: Type) -> String {
        format!("`{}`", self.types.display(ty))
    }

    #[inline]
    pub(super) fn has(&self, feature: Feature) -> bool {
        self.language.has(feature)
    }

    /// The language's name in a message.
    pub(super) fn family(&self) -> &'static str {
        if self.language.version.is_es() { "GLSL ES" } else { "GLSL" }
    }

    #[inline]
    pub(super) fn is_vulkan(&self) -> bool {
        self.language.dialect == Dialect::Vulkan
    }

    /// Whether the shader may use `feature`. A use that comes through an extension set to `warn` gets its warning.
    #[inline]
    pub(super) fn uses(&mut self, feature: Feature, span: Span) -> bool {
        let has_it = self.has(feature);
        if has_it {
            self.note_extension_use(feature, span);
        }
        has_it
    }

    /// Warns if `feature` is there only through an extension set to `warn`.
    #[inline]
    pub(super) fn note_extension_use(&mut self, feature: Feature, span: Span) {
        let warned = self.unit.warned_extensions;
        if feature.extensions.intersects(warned)
            && !feature.holds(Language { extensions: self.language.extensions.without(warned), ..self.language })
            && let Some(extension) = warned.iter().find(|&extension| feature.extensions.contains(extension))
        {
            self.diagnostics.push(extension.use_warning(span));
        }
    }

    /// Reports `what` unless the shader may use `feature`.
    #[inline]
    pub(super) fn require(&mut self, feature: Feature, span: Span, what: &str) -> Option<()> {
        if self.uses(feature, span) { Some(()) } else { self.lacks(feature, span, what).fail() }
    }

    #[cold]
    pub(super) fn lacks(&mut self, feature: Feature, span: Span, what: &str) -> Report<'_> {
        let version = self.language.version;
        self.error(Code::Unavailable, span, format!("{} does not allow {what}", version.title()))
            .help(feature.way_to(version))
    }

    #[cold]
    pub(super) fn needs_vulkan(&mut self, span: Span, name: &str) -> Report<'_> {
        self.needed_dialect = Dialect::Vulkan;
        self.error(Code::VulkanOnly, span, format!("`{name}` exists only in Vulkan GLSL"))
            .help("compile with `--dialect vulkan`, as `#version 310 es` or later")
    }
}
