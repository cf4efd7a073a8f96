//! The file that `--json` writes.

use serde_json::{Value, json};

use super::{Args, report};
use crate::Stage;
use crate::edit::Declaration;
use crate::tune::{Figures, Reason, Tuned, TunedProgram};

const VERSION: u64 = 1;

fn figures(figures: &Figures) -> Value {
    let Figures { samples, over_bound, far_off, not_finite, .. } = figures;
    json!({ "samples": samples, "over_bound": over_bound, "far_off": far_off, "not_finite": not_finite })
}

/// `more` has the fields that follow those of the declaration.
fn declaration(stage: Stage, declaration: &Declaration, more: Value) -> Value {
    let Declaration { name, owner, kind, type_name, precision, place, .. } = declaration;
    let mut object = json!({
        "name": name, "owner": owner, "kind": kind.name(), "type": type_name, "stage": stage.name(),
        "file": place.file, "line": place.line, "column": place.column, "before": precision.name(),
    });
    if let (Value::Object(fields), Value::Object(more)) = (&mut object, more) {
        fields.extend(more);
    }
    object
}

fn program(program: &TunedProgram, args: &Args) -> Value {
    let work = &program.work;
    let changes = program
        .changes
        .iter()
        .map(|it| declaration(it.stage, &it.declaration, json!({ "after": it.precision.name() })));
    let kept = program.kept.iter().map(|it| {
        let input = if let Reason::NoEvidence(input) = &it.reason { Some(input) } else { None };
        declaration(
            it.stage,
            &it.declaration,
            json!({ "reason": it.reason.name(), "input": input, "text": it.reason.to_string() }),
        )
    });
    json!({
        "sources": program.names,
        "work": { "at_32_bits": work.at_32_bits, "before": work.source, "after": work.tuned, "with_tuning": work.with_tuning },
        "before": program.source_figures.as_ref().map(figures),
        "after": figures(&program.figures),
        "edited_files": program.files.iter().map(|it| &it.file).collect::<Vec<_>>(),
        "rewritten": program.is_rewritten,
        "changes": changes.collect::<Vec<_>>(),
        "highp": kept.collect::<Vec<_>>(),
        "inputs_without_evidence": program.inputs_without_evidence,
        "notes": report::notes(program, args),
    })
}

pub fn document(tuned: &Tuned, args: &Args) -> String {
    let document = json!({
        "version": VERSION,
        "max_error": args.max_error,
        "programs": tuned.programs.iter().map(|it| program(it, args)).collect::<Vec<_>>(),
        "frames": tuned.frames.as_ref().map(figures),
        "notes": tuned.notes,
    });
    format!("{document:#}\n")
}
