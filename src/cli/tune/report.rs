//! What tuning found, in words.

use std::collections::BTreeSet;
use std::fmt;

use analysis::words::{counted, printable};

use super::Args;
use crate::edit::{Declaration, DeclarationKind, Precision};
use crate::tune::{Figures, Reason, Tuned, TunedProgram};

/// Of one kind, in a terminal. The JSON and the page have them all.
const MOST_NAMES: usize = 12;

fn over_bound(figures: &Figures, noun: &str) -> String {
    format!("{:.2}% of {}", 100.0 * figures.share_over_bound(), counted(figures.samples as u64, noun))
}

/// Each measure, by its name.
pub fn figures(program: &TunedProgram) -> Vec<(&'static str, String)> {
    let work = &program.work;
    let with_tuning = work.with_tuning.map(|share| format!(", {share:.2} with the tuning file")).unwrap_or_default();
    let before = match &program.source_figures {
        Some(figures) => format!("{:.2}%", 100.0 * figures.share_over_bound()),
        None => "it did not finish".into(),
    };
    vec![
        ("work, if 32 bits is 1", format!("{:.2} before, {:.2} after{with_tuning}", work.source, work.tuned)),
        ("over the bound", format!("{before} before, {} after", over_bound(&program.figures, "sample"))),
    ]
}

pub fn name_of(declaration: &Declaration) -> String {
    match declaration.kind {
        DeclarationKind::Default => format!("the default for {}", declaration.type_name),
        DeclarationKind::Result => format!("{}()", declaration.name),
        DeclarationKind::StructMember => format!("{}.{}", declaration.owner, declaration.name),
        _ => declaration.name.clone(),
    }
}

fn few_names<'d>(declarations: impl Iterator<Item = &'d Declaration>) -> String {
    let mut seen = BTreeSet::new();
    let names: Vec<String> = declarations.map(name_of).filter(|name| seen.insert(name.clone())).collect();
    let more = names.len().checked_sub(MOST_NAMES).filter(|&more| more > 0).map(|more| format!(" and {more} more"));
    names[..names.len().min(MOST_NAMES)].join(", ") + &more.unwrap_or_default()
}

fn quoted(names: impl Iterator<Item = impl fmt::Display>) -> Option<String> {
    let names: Vec<String> = names.map(|name| format!("`{name}`")).collect();
    (!names.is_empty()).then(|| names.join(", "))
}

/// What a user must know or do about one program.
pub fn notes(program: &TunedProgram, args: &Args) -> Vec<String> {
    let unknown = quoted(program.inputs_without_evidence.iter()).map(|names| {
        format!("nothing that depends on {names} was narrowed; give each a --range, a --uniform or a --texture")
    });
    let is_shared = |kind| {
        matches!(kind, DeclarationKind::Uniform | DeclarationKind::BlockMember | DeclarationKind::StructMember)
            || args.separable && kind == DeclarationKind::Input
    };
    let is_alone = program.names.len() == 1 && program.changes.iter().all(|it| it.stage != crate::Stage::Compute);
    let shared = [Precision::Medium, Precision::High].into_iter().filter(|_| is_alone).filter_map(|precision| {
        let changed = program.changes.iter().filter(|it| it.precision == precision && is_shared(it.declaration.kind));
        let names = quoted(changed.map(|it| name_of(&it.declaration)))?;
        Some(format!(
            "a vertex shader that declares {names} must say {precision} too; give both stages to have it edited"
        ))
    });
    let out_of_reach = program.share_out_of_reach.map(|share| {
        format!("{:.1}% of the samples are over the bound even with every declaration highp", 100.0 * share)
    });
    unknown.into_iter().chain(shared).chain(out_of_reach).collect()
}

pub fn frames(tuned: &Tuned) -> Option<String> {
    tuned
        .frames
        .map(|figures| format!("with every program tuned, {} are over the bound", over_bound(&figures, "pixel")))
}

fn write_program(f: &mut fmt::Formatter<'_>, program: &TunedProgram, args: &Args) -> fmt::Result {
    let outcome = match (program.changes.len(), args.write) {
        _ if program.is_rewritten => "the script has a new fragment shader".into(),
        (0, _) => "nothing to change".into(),
        (count, true) => format!("changed {}", counted(count as u64, "declaration")),
        (count, false) => format!("would change {}", counted(count as u64, "declaration")),
    };
    writeln!(f, "{}: {outcome}", printable(&program.names.join(" and ")))?;
    figures(program).iter().try_for_each(|(name, figure)| writeln!(f, "  {name:<23}{figure}"))?;
    for precision in [Precision::Medium, Precision::High] {
        let names = few_names(program.changes.iter().filter(|it| it.precision == precision).map(|it| &it.declaration));
        if !names.is_empty() {
            writeln!(f, "  {:<23}{names}", format!("made {precision}"))?;
        }
    }
    let kept = || program.kept.iter().filter(|kept| kept.reason != Reason::NotUsed);
    let mut seen = BTreeSet::new();
    for reason in kept().map(|kept| format!("{:#}", kept.reason)).filter(|reason| seen.insert(reason.clone())) {
        let alike = kept().filter(|kept| format!("{:#}", kept.reason) == reason);
        writeln!(f, "  highp, as {reason}: {}", few_names(alike.map(|kept| &kept.declaration)))?;
    }
    notes(program, args).iter().try_for_each(|note| writeln!(f, "note: {note}"))
}

/// For a terminal.
pub fn text(tuned: &Tuned, args: &Args) -> impl fmt::Display {
    fmt::from_fn(move |f| {
        tuned.programs.iter().try_for_each(|program| write_program(f, program, args))?;
        frames(tuned).iter().try_for_each(|frames| writeln!(f, "{frames}"))?;
        tuned.notes.iter().try_for_each(|note| writeln!(f, "note: {}", printable(note)))
    })
}
