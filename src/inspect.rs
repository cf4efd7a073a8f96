//! Ways to look at a shader without writing its code.

use analysis::explain::Explanation;
use base::{Diagnostics, SourceMap};

use crate::compiler::{check_all, link};
use crate::front_end::{self, Checked, with_syntax_options};
use crate::timing::Phase;
use crate::{Compiler, Dialect, Log, Options, Source};

impl Compiler {
    /// The text of a source with its directives carried out and its macros replaced, as `-E` prints it; and the warnings.
    ///
    /// ```
    /// use glsl_compile::{Compiler, Options, Source, Stage};
    ///
    /// let mut options = Options::default();
    /// options.define("SIZE", "4");
    /// let source = Source::new("a.frag", Stage::Fragment, "uniform mediump float weights[SIZE];");
    /// let (text, _warnings) = Compiler::new().preprocess(&source, &options)?;
    /// assert!(text.contains("weights[4]"));
    /// # Ok::<(), glsl_compile::Log>(())
    /// ```
    pub fn preprocess(&mut self, source: &Source<'_>, options: &Options) -> Result<(String, Log), Log> {
        self.arena.reset();
        let Self { arena, watch, .. } = self;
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
        Checked { name: source.name, tree: None, tokens: None, pragmas: &[], sources, diagnostics, is_linked: false }
            .report(options, &mut log);
        log.stop_on_errors().map(|()| (text, log))
    }

    /// The sources with each operation's width and the reason for it, as `--explain` prints them. It takes what
    /// [`Compiler::build`] takes. The text is for people, and its form may change between releases.
    ///
    /// ```
    /// use glsl_compile::{Compiler, Options, Source, Stage};
    ///
    /// let text = "uniform highp vec4 tint; void main() { gl_FragColor = tint * tint; }";
    /// let source = Source::new("a.frag", Stage::Fragment, text);
    /// assert!(Compiler::new().explain(&[source], &Options::default())?.contains("because `tint` (line 1) is highp"));
    /// # Ok::<(), glsl_compile::Log>(())
    /// ```
    pub fn explain(&mut self, sources: &[Source<'_>], options: &Options) -> Result<String, Log> {
        let program = self.build(sources, options)?;
        let explanations = program.modules.iter().map(|module| Explanation {
            name: &module.name,
            module: &module.code,
            sources: &module.sources,
            options: options.for_passes(),
        });
        Ok(explanations.map(|explanation| explanation.to_string()).collect())
    }

    /// The checked tree of each source with its inferred precisions, in pipeline order, as `--emit tree` prints it; and
    /// the warnings. Several sources are linked. The text is for people, and its form may change between releases.
    pub fn print_trees(&mut self, sources: &[Source<'_>], options: &Options) -> Result<(Vec<String>, Log), Log> {
        self.arena.reset();
        let mut log = Log::default();
        let mut stages = check_all(&self.arena, sources, options, &mut log, &mut self.watch)?;
        if stages.len() > 1 {
            link(&mut stages, options, &mut log, &mut self.watch)?;
        }
        let print = |tree| {
            lower::infer_all(tree);
            glsl::tree::print(tree)
        };
        Ok((front_end::trees(&stages).into_iter().map(print).collect(), log))
    }
}
