//! Hazard warnings: what would go wrong if every mediump and lowp operation ran at 16 bits.
//!
//! They are a report of [`nir::error`]. `hints` tells it of the inputs, `findings` picks the risks that have evidence,
//! `cure` finds the declarations to change, and `wording` writes the warning.

mod copies;
mod cure;
mod findings;
mod hints;
mod kind;
mod pragmas;
mod wording;

use std::cmp::Reverse;

use base::{Diagnostics, Order, SourceMap};
use nir::Module;
use nir::analysis::Uses;
use nir::error::{Analysis, Confidence};

use cure::Cure;
use findings::Finding;
pub use hints::hint;
use kind::Kind;
pub use pragmas::{DeclaredRange, Directives};
use wording::Wording;

/// Bounds the work on a shader that is full of faults.
const MOST_FINDINGS: usize = 128;

/// Whether a warning is wanted, by its name and by whether the fault is nearly certain.
pub type Wants<'w> = &'w dyn Fn(&str, bool) -> bool;

/// One stage, with every rounding of its source still in its module.
pub struct Subject<'s> {
    pub tree: &'s glsl::tree::Shader<'s>,
    pub sources: &'s SourceMap,
    pub directives: &'s Directives<'s>,
    pub module: &'s Module,
    pub analysis: &'s Analysis,
}

pub fn are_wanted(wants: Wants<'_>) -> bool {
    Kind::ALL.iter().any(|kind| wants(kind.name(), true))
}

/// Whether a module has a risk that a wanted warning could rest on.
pub fn is_suspect(module: &Module, analysis: &Analysis, wants: Wants<'_>) -> bool {
    let wants_likely = Kind::ALL.iter().any(|kind| wants(kind.name(), false));
    let mut risks = module.body.values().filter_map(|value| findings::evident_risk(module, analysis, value));
    risks.any(|risk| wants_likely || risk.confidence == Confidence::Certain)
}

/// Adds a warning for each hazard.
pub fn report(subject: &Subject<'_>, wants: Wants<'_>, diagnostics: &mut Diagnostics) {
    let Subject { tree, sources, directives, module, analysis } = *subject;
    let mut findings = findings::find(module, analysis, |kind, is_certain| wants(kind.name(), is_certain));
    findings.retain(|finding| !directives.silences(finding.kind, finding.span));
    // The surest come first, so that they stand for the others.
    findings.order_by_key(|finding| Reverse(finding.is_certain()));
    findings.truncate(MOST_FINDINGS);

    let uses = Uses::of(&module.body);
    let line = |finding: &Finding| sources.locate(finding.span).map(|at| (at.file, at.line));
    let mut warnings = Vec::<(Finding, Cure)>::new();
    for finding in findings {
        let cure = Cure::of(module, analysis, &uses, &finding);
        let same_line = warnings.iter_mut().find(|(other, known)| {
            line(other) == line(&finding) && (other.is_certain() == finding.is_certain() || known.overlaps(&cure))
        });
        if let Some((other, known)) = same_line {
            known.add(cure);
            if (finding.is_certain(), Reverse(finding.kind)) > (other.is_certain(), Reverse(other.kind)) {
                *other = finding;
            }
        } else if !warnings.iter().any(|(_, known)| known.includes(&cure)) {
            warnings.push((finding, cure));
        }
    }
    warnings.order_by_key(|(finding, _)| finding.span.start);
    let wording = Wording { tree, sources, module, analysis };
    warnings.iter().for_each(|(finding, cure)| diagnostics.push(wording.diagnostic(finding, cure)));
}
