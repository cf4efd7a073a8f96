//! What the project's own tools need beyond the public interface. Any release may change it.

use base::{Diagnostics, SourceMap};
pub use {base, emit, nir};

use crate::compiler::{check_all, link};
use crate::front_end::{self, with_syntax_options};
pub use crate::timing::{Phase, Stopwatch};
use crate::{Compiler, Dialect, Log, Module, Options, Shader, Source};

/// The SSA form behind a module.
pub fn code(module: &Module) -> &nir::Module {
    &module.code
}

/// The files that a module's spans point into.
pub fn sources(module: &Module) -> &SourceMap {
    &module.sources
}

/// Makes each `written` operation of a source into `meant`, so that tests can reach those that GLSL cannot spell.
pub fn stand_in(options: &mut Options, written: nir::Op, meant: nir::Op) {
    options.stand_in = Some((written, meant));
}

/// Start it to time the phases.
pub fn stopwatch(compiler: &mut Compiler) -> &mut Stopwatch {
    &mut compiler.watch
}

/// Checks that separable programs, each given as its valid shaders, fit together as a pipeline.
pub fn validate_pipeline(compiler: &mut Compiler, programs: &[&[&Shader]], options: &Options) -> Log {
    compiler.arena.reset();
    let mut replay = |shader: &&Shader| shader.recording.replay(&compiler.arena, &mut compiler.watch);
    let programs: Vec<Vec<_>> = programs.iter().map(|shaders| shaders.iter().map(&mut replay).collect()).collect();
    let trees: Vec<_> = programs.iter().map(|stages| front_end::trees(stages)).collect();
    let found = glsl::validate_pipeline(&trees.iter().map(Vec::as_slice).collect::<Vec<_>>());
    let mut log = Log::default();
    front_end::report_link(found, &programs.iter().flatten().collect::<Vec<_>>(), options, &mut log);
    log
}

/// The preprocessed text of a source, and its warnings.
pub fn preprocess(compiler: &mut Compiler, source: &Source<'_>, options: &Options) -> Result<(String, Log), Log> {
    compiler.arena.reset();
    let Compiler { arena, watch, .. } = compiler;
    let dialect = match options.dialect {
        Dialect::Gles => base::Dialect::Gles,
        Dialect::Vulkan => base::Dialect::Vulkan,
        Dialect::Auto => front_end::check(arena, source, options, watch)
            .tree
            .map_or(base::Dialect::Gles, |tree| tree.language.dialect),
    };
    let (mut sources, mut diagnostics) = (SourceMap::default(), Diagnostics::default());
    let text = crate::source::decode(source.bytes);
    let tokens = with_syntax_options(source, options, dialect, |options| {
        syntax::preprocess(arena, &mut sources, source.name, &text, options, &mut diagnostics)
    });
    let text = tokens.map(|tokens| tokens.to_text(&sources)).unwrap_or_default();
    watch.lap(Phase::Preprocess);
    let mut log = Log::default();
    front_end::Checked { name: source.name, tree: None, pragmas: &[], sources, diagnostics }.report(options, &mut log);
    log.stop_on_errors().map(|()| (text, log))
}

/// The text form of each source's checked tree, in pipeline order if they are linked; and the warnings.
pub fn print_trees(
    compiler: &mut Compiler,
    sources: &[Source<'_>],
    are_linked: bool,
    options: &Options,
) -> Result<(Vec<String>, Log), Log> {
    compiler.arena.reset();
    let mut log = Log::default();
    let mut stages = check_all(&compiler.arena, sources, options, &mut log, &mut compiler.watch)?;
    if are_linked {
        link(&mut stages, options, &mut log, &mut compiler.watch)?;
    }
    let print = |tree| {
        lower::infer_all(tree);
        glsl::tree::print(tree)
    };
    Ok((front_end::trees(&stages).into_iter().map(print).collect(), log))
}
