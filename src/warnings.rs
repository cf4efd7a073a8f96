//! The names of warnings, and the choice of which to report.

use base::Severity;

/// The code of every warning.
pub(crate) const NAMES: &[&str] = &[
    // What `permissive` accepts.
    "extra-semicolon",
    "extra-tokens",
    "global-initializer",
    "hides-builtin",
    "late-extension",
    "late-version",
    "layout-expression",
    "line-continuation",
    "missing-location",
    "no-precision",
    "qualifier-order",
    "split-local-size",
    "token-paste",
    "undefined-macro",
    // The source.
    "binding-collision",
    "extension-use",
    "incomplete-stage",
    "malformed-pragma",
    "no-local-size",
    "precision-mismatch",
    "unsupported-extension",
    // Hazards at 16 bits.
    "half-overflow",
    "half-underflow",
    "fraction-loss",
    "loop-step",
    "int-range",
    "bit-cast",
    "lowp-sampler",
];

/// Which warnings are reported, and how. By default, those that are nearly certain to be faults.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Warnings {
    /// Reports none, like `-w`.
    pub silent: bool,
    /// Also reports likely faults, like `-Wall`.
    pub all: bool,
    /// Turns each one that is reported into an error, like `-Werror`.
    pub as_errors: bool,
    chosen: Vec<(&'static str, bool)>,
}

impl Warnings {
    /// Turns one warning off, or on with its likely cases. Returns `false` if no warning has that name.
    #[must_use]
    pub fn set(&mut self, name: &str, is_on: bool) -> bool {
        let known = NAMES.iter().find(|&&known| known == name);
        self.chosen.extend(known.map(|&name| (name, is_on)));
        known.is_some()
    }

    /// Whether a warning would be reported, for a fault that is nearly certain or else only likely.
    pub(crate) fn wants(&self, code: &str, is_certain: bool) -> bool {
        let chosen = self.chosen.iter().rfind(|(name, _)| *name == code);
        !self.silent && chosen.map_or(is_certain || self.all, |&(_, is_on)| is_on)
    }

    /// What becomes of a diagnostic; `None` if it is dropped.
    pub(crate) fn severity_of(&self, diagnostic: &base::Diagnostic) -> Option<Severity> {
        match diagnostic.severity {
            Severity::Warning if !self.wants(diagnostic.code, true) => None,
            Severity::Warning if !self.as_errors => Some(Severity::Warning),
            _ => Some(Severity::Error),
        }
    }
}
