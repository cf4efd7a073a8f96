//! `--fix`: saves the cures of the warnings in the sources. The check that follows reports whatever is left.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::args::MessageFormat;
use super::job::Job;
use super::plan::Plan;
use super::rewrite::{self, Names};
use super::{Streams, files};
use crate::edit::{DeclarationKind, Fixed};
use crate::log::printable;
use crate::{Compiler, Include, IncludeRequest, Options, Source};

/// Changes nothing unless every input compiles.
pub fn run(plan: &Plan, options: &Options, streams: &mut Streams<'_>) -> Result<(), String> {
    let mut compiler = Compiler::new();
    let inputs: Vec<_> = Job::read(plan, &plan.inputs, &mut compiler).into_sources().collect();
    let names = Names::default();
    let find = |request: &IncludeRequest<'_>| {
        let (path, bytes) = files::find_include(request, &plan.args.include_dirs)?;
        Ok(Include::new(names.of_include(&path, &bytes), bytes))
    };
    let input_names: Vec<String> = inputs.iter().map(|(name, ..)| names.of(name.as_ref())).collect();
    let sources = inputs.iter().zip(&input_names);
    let sources = sources.map(|((_, stage, bytes), name)| Source::new(name, *stage, bytes).with_includes(&find));
    let programs = if plan.links { vec![sources.collect()] } else { programs(sources) };
    let programs: Vec<&[Source<'_>]> = programs.iter().map(Vec::as_slice).collect();
    let text = match compiler.fix(&programs, options) {
        Ok(fixed) if !inputs.is_empty() => rewrite::save(&fixed.files).map(|()| report(&fixed))?,
        _ => "note: nothing is fixed until every input compiles\n".into(),
    };
    if plan.args.message_format != MessageFormat::Json {
        _ = streams.err.write_all(text.as_bytes());
    }
    Ok(())
}

/// Stages with the same folder and stem are a program. The rest may go with each other in any way.
fn programs<'s>(sources: impl Iterator<Item = Source<'s>>) -> Vec<Vec<Source<'s>>> {
    let mut by_stem = BTreeMap::<PathBuf, Vec<Source<'_>>>::new();
    for source in sources {
        let name = source.name.strip_suffix(".glsl").unwrap_or(source.name);
        by_stem.entry(Path::new(name).with_extension("")).or_default().push(source);
    }
    let (mut programs, lone): (Vec<_>, Vec<_>) = by_stem.into_values().partition(|stages| stages.len() > 1);
    programs.push(lone.concat());
    programs
}

fn report(fixed: &Fixed) -> String {
    let quoted = |names: BTreeSet<&str>| names.iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ");
    let mut raised_in = BTreeMap::<&str, BTreeSet<&str>>::new();
    let mut uniforms = BTreeSet::new();
    for declaration in &fixed.raised {
        raised_in.entry(&declaration.place.file).or_default().insert(&declaration.name);
        if matches!(declaration.kind, DeclarationKind::Uniform | DeclarationKind::BlockMember) {
            uniforms.insert(declaration.name.as_str());
        }
    }
    let mut text = String::new();
    for file in fixed.files.iter().map(|rewrite| rewrite.file.as_str()) {
        let raised = raised_in.remove(file).map(|names| format!(": made {} highp", quoted(names)));
        text += &format!("fixed {}{}\n", printable(file), raised.unwrap_or_default());
    }
    if !uniforms.is_empty() {
        text +=
            &format!("note: any other stage that is linked with these must declare {} highp too\n", quoted(uniforms));
    }
    text
}
