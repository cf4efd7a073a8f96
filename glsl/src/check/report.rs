//! Reporting errors, and the rules of the form "this needs a later version or an extension".

use base::{Code, Diagnostic, Diagnostics, Dialect, Extension, Span, Type, Version};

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

/// Where a feature comes from: a version, an extension, or either.
#[derive(Clone, Copy)]
pub(super) struct Feature {
    since: Option<Version>,
    extension: Option<Extension>,
}

impl Feature {
    pub const ES300: Self = Self { since: Some(Version::Es300), extension: None };
    pub const ES310: Self = Self { since: Some(Version::Es310), extension: None };
    pub const ES320: Self = Self { since: Some(Version::Es320), extension: None };

    pub const fn extension(extension: Extension) -> Self {
        Self { since: None, extension: Some(extension) }
    }

    pub const fn or(self, extension: Extension) -> Self {
        Self { extension: Some(extension), ..self }
    }

    /// What a shader of `version` must say to get it.
    pub fn way_to(self, version: Version) -> String {
        let later = self.since.map(|since| format!("`#version {} es`", since.number()));
        let extension = self.extension.filter(|extension| later.is_none() || extension.exists_in(version));
        let extension = extension.map(|extension| format!("`#extension {} : enable`", extension.names()[0]));
        format!("it needs {}", later.into_iter().chain(extension).collect::<Vec<_>>().join(" or "))
    }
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
    pub(super) fn is_es100(&self) -> bool {
        self.language.version == Version::Es100
    }

    #[inline]
    pub(super) fn is_vulkan(&self) -> bool {
        self.language.dialect == Dialect::Vulkan
    }

    /// Whether the shader may use `feature`. A use that comes through an extension set to `warn` gets its warning.
    #[inline]
    pub(super) fn uses(&mut self, feature: Feature, span: Span) -> bool {
        if feature.since.is_some_and(|since| self.language.version >= since) {
            return true;
        }
        let Some(extension) = feature.extension.filter(|&it| self.language.extensions.contains(it)) else {
            return false;
        };
        if self.unit.warned_extensions.contains(extension) {
            self.diagnostics.push(extension.use_warning(span));
        }
        true
    }

    /// Reports `what` unless the shader may use `feature`.
    #[inline]
    pub(super) fn require(&mut self, feature: Feature, span: Span, what: &str) -> Option<()> {
        if self.uses(feature, span) { Some(()) } else { self.lacks(feature, span, what).fail() }
    }

    #[cold]
    pub(super) fn lacks(&mut self, feature: Feature, span: Span, what: &str) -> Report<'_> {
        let version = self.language.version;
        self.error(Code::Unavailable, span, format!("GLSL ES {version} does not allow {what}"))
            .help(feature.way_to(version))
    }

    #[cold]
    pub(super) fn needs_vulkan(&mut self, span: Span, name: &str) -> Report<'_> {
        self.needed_dialect = Dialect::Vulkan;
        self.error(Code::VulkanOnly, span, format!("`{name}` exists only in Vulkan GLSL"))
            .help("compile with `--dialect vulkan`, as `#version 310 es` or later")
    }
}
