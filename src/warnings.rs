//! The choice of which warnings to report.

use analysis::hazards::DeclaredRange;
use base::{Code, Severity};

/// Which warnings are reported, and how. By default, those that are nearly certain to be faults.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Warnings {
    /// Reports none, like `-w`.
    pub silent: bool,
    /// Also reports likely faults, like `-Wall`.
    pub all: bool,
    /// Turns each one that is reported into an error, like `-Werror`.
    pub as_errors: bool,
    chosen: Vec<(Code, bool)>,
    pub(crate) ranges: Vec<DeclaredRange>,
    /// Nothing will read the edits of a message. Finding them costs a second parse.
    pub(crate) omits_edits: bool,
}

impl Warnings {
    /// The code of every warning.
    pub fn names() -> impl Iterator<Item = &'static str> {
        Code::WARNING_NAMES.iter().copied()
    }

    /// Turns one warning off, or on with its likely cases. Returns `false` if no warning has that name.
    #[must_use]
    pub fn set(&mut self, name: &str, is_on: bool) -> bool {
        let known = Code::WARNINGS.iter().find(|code| code.name() == name);
        self.chosen.extend(known.map(|&code| (code, is_on)));
        known.is_some()
    }

    /// Tells hazard analysis which values a uniform, an input or the texels of a sampler will take, like `--range`. It
    /// overrides a `#pragma range` of the same name, and never changes the generated code.
    pub fn declare_range(&mut self, name: &str, low: f64, high: f64) {
        self.ranges.push(DeclaredRange { name: name.into(), low: low.min(high), high: high.max(low) });
    }

    /// Whether a warning would be reported, for a fault that is nearly certain or else only likely.
    pub(crate) fn wants(&self, name: &str, is_certain: bool) -> bool {
        let chosen = self.chosen.iter().rfind(|(chosen, _)| chosen.name() == name);
        !self.silent && chosen.map_or(is_certain || self.all, |&(_, is_on)| is_on)
    }

    /// What becomes of a diagnostic; `None` if it is dropped.
    pub(crate) fn severity_of(&self, diagnostic: &base::Diagnostic) -> Option<Severity> {
        let base::Diagnostic { severity, code, .. } = diagnostic;
        debug_assert!(
            *severity == Severity::Error || Code::WARNINGS.contains(code),
            "`{code}` is not a warning's code"
        );
        match severity {
            Severity::Warning if !self.wants(code.name(), true) => None,
            Severity::Warning if !self.as_errors => Some(Severity::Warning),
            _ => Some(Severity::Error),
        }
    }
}
