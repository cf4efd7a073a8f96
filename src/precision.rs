//! Runs the error analysis on the stages of a program, for its two clients: the warnings and the choice of widths.

use analysis::hazards::{self, Directives, Subject};
use nir::Module;
use nir::error::Analysis;

use crate::front_end::Checked;
use crate::{LowerPrecision, Options};

/// Memory that is reused from one shader to the next.
#[derive(Default)]
pub(crate) struct Scratch {
    /// Of the modules that become code. It never sees a declared range.
    of_code: Vec<Analysis>,
    of_sources: Vec<Analysis>,
}

/// Warns of hazards, and makes highp what `auto` must not narrow, unless a tuning decides. `hides_overflow` comes
/// from translation.
pub(crate) fn analyse(
    stages: &mut [Checked<'_>],
    modules: &mut [Module],
    hides_overflow: bool,
    options: &Options,
    workspace: &mut nir::Workspace,
    scratch: &mut Scratch,
) {
    let wants = &|name: &str, is_certain| options.warnings.wants(name, is_certain);
    let emulates =
        options.target.emulate_mediump && crate::profile::Profile::of(options.target.language).is_finished_by_driver;
    let guards = options.lower_precision == LowerPrecision::Auto && options.safe_builtins && !emulates;
    let is_analysed = (guards || hazards::are_wanted(wants)) && Analysis::is_needed(modules);
    if is_analysed {
        Analysis::of_relaxed_parts(
            modules,
            &|stage, value| hazards::hint(&modules[stage], None, value),
            &mut scratch.of_code,
        );
    }
    let directives = read_directives(stages, modules, options);
    // Few shaders get a warning, and only those are translated a second time.
    let is_suspect = |(module, analysis)| hazards::is_suspect(module, analysis, wants);
    let may_warn = hides_overflow
        || is_analysed
            && (directives.iter().any(Directives::has_ranges) || modules.iter().zip(&scratch.of_code).any(is_suspect));
    if may_warn
        && hazards::are_wanted(wants)
        && let Some(rounded) = translate_roundings(stages, workspace)
    {
        warn(stages, &rounded, &directives, options, scratch);
    }
    let is_tuned = options.tuning.as_ref().map(|tuning| tuning.apply(stages, modules)).unwrap_or_default();
    if is_analysed && guards {
        let untuned =
            modules.iter_mut().zip(&scratch.of_code).enumerate().filter(|(at, _)| is_tuned.get(*at) != Some(&true));
        untuned.for_each(|(_, (module, analysis))| nir::error::guard(module, analysis));
    }
}

/// Warns of the hazards in a source that has no `main`.
pub(crate) fn analyse_functions(
    stages: &mut [Checked<'_>],
    options: &Options,
    workspace: &mut nir::Workspace,
    scratch: &mut Scratch,
) {
    if let Some(rounded) = translate_roundings(stages, workspace) {
        let directives = read_directives(stages, &rounded, options);
        warn(stages, &rounded, &directives, options, scratch);
    }
}

fn translate_roundings(stages: &[Checked<'_>], workspace: &mut nir::Workspace) -> Option<Vec<Module>> {
    stages.iter().map(|stage| lower::translate_roundings(stage.tree.as_ref()?, workspace)).collect()
}

fn read_directives<'d, 'a: 'd>(
    stages: &mut [Checked<'a>],
    modules: &[Module],
    options: &'d Options,
) -> Vec<Directives<'d>> {
    let read = |(stage, module): (&mut Checked<'a>, _)| {
        Directives::read(stage.pragmas, &options.warnings.ranges, module, &stage.sources, &mut stage.diagnostics)
    };
    stages.iter_mut().zip(modules).map(read).collect()
}

fn warn(
    stages: &mut [Checked<'_>],
    modules: &[Module],
    directives: &[Directives<'_>],
    options: &Options,
    scratch: &mut Scratch,
) {
    let hint = |stage: usize, value| hazards::hint(&modules[stage], Some(&directives[stage]), value);
    Analysis::of_stages(modules, &hint, &mut scratch.of_sources);
    for (index, stage) in stages.iter_mut().enumerate() {
        let Some(tree) = &stage.tree else { continue };
        let subject = Subject {
            tree,
            sources: &stage.sources,
            directives: &directives[index],
            module: &modules[index],
            analysis: &scratch.of_sources[index],
        };
        hazards::report(&subject, &|name, is_certain| options.warnings.wants(name, is_certain), &mut stage.diagnostics);
    }
}
