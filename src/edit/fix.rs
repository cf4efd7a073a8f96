//! Makes the cures of all warnings, round after round, until none is left.

use glsl::edit::Together;

use super::cures::merge;
use super::{Declaration, DeclarationId, Declarations, Draft, Edit, Rewrite};
use crate::{Compiler, Log, Options, Source, Warnings};

/// A cure may uncover another warning, but each round raises something, so real shaders need two or three.
const MOST_ROUNDS: usize = 64;

/// What [`Compiler::fix`] would change.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fixed {
    /// In order of name.
    pub files: Vec<Rewrite>,
    /// The declarations that became highp, as they were before.
    pub raised: Vec<Declaration>,
}

/// The cure of one warning. A shader is known by its index among those of all programs.
#[derive(Clone, PartialEq)]
struct Cure {
    raised: Vec<(usize, DeclarationId)>,
    other_edits: Vec<Edit>,
}

struct Fixer<'f> {
    compiler: &'f mut Compiler,
    programs: &'f [&'f [Source<'f>]],
    options: Options,
    /// Whether each program linked before any edit.
    did_link: Vec<bool>,
}

/// The shaders at the start of a round, and the cures that it has taken on.
struct Round<'r> {
    start: &'r Draft,
    shaders: Vec<Declarations>,
    together: Together,
    taken: Vec<&'r Cure>,
    outcome: Option<(Draft, Vec<Declaration>)>,
}

impl Compiler {
    /// Works out the files in which every warning that has edits is cured. It writes nothing.
    ///
    /// Each of `programs` holds shaders that may be linked with each other: their uniforms stay equal, and an output is
    /// raised with the input that it feeds. A cure is left out if it would keep any shader from compiling or any program
    /// from linking, as one in a shared include might. Files with the same name are the same file.
    ///
    /// ```
    /// use glsl_compile::{Compiler, Options, Source, Stage};
    ///
    /// let text = "uniform mediump float x; void main() { gl_FragColor = vec4(x * 100000.0); }";
    /// let fixed = Compiler::new().fix(&[&[Source::new("a.frag", Stage::Fragment, text)]], &Options::default())?;
    /// assert!(fixed.files[0].after.starts_with(b"uniform highp float x;"));
    /// # Ok::<(), glsl_compile::Log>(())
    /// ```
    pub fn fix(&mut self, programs: &[&[Source<'_>]], options: &Options) -> Result<Fixed, Log> {
        let mut options = options.clone();
        options.warnings.as_errors = false;
        let mut fixer = Fixer { compiler: self, programs, options, did_link: Vec::new() };
        let (mut draft, mut raised) = (Draft::default(), Vec::new());
        for _ in 0..MOST_ROUNDS {
            let cures = fixer.cures(&draft)?;
            let Some((next, more)) = fixer.round(&draft, &cures)? else { break };
            draft = next;
            raised.extend(more);
        }
        Ok(Fixed { files: draft.rewrites(), raised })
    }
}

impl Fixer<'_> {
    /// Those of each shader alone, and of each program that links.
    fn cures(&mut self, draft: &Draft) -> Result<Vec<Cure>, Log> {
        let (mut cures, mut first) = (Vec::new(), 0);
        let mut add = |log: &Log, sources: &[Source<'_>], first: usize| {
            for cure in log.messages().iter().filter_map(|message| message.cure.as_ref()) {
                let index_of = |stage| Some(first + sources.iter().position(|source| source.stage == stage)?);
                let raised = cure.raised.iter().filter_map(|&(stage, id)| Some((index_of(stage)?, id))).collect();
                cures.push(Cure { raised, other_edits: cure.other_edits.clone() });
            }
        };
        self.did_link.clear();
        for program in self.programs {
            draft.with_sources(program, |sources| {
                for (index, source) in sources.iter().enumerate() {
                    let mut log = self.compiler.check(source, &self.options);
                    log.stop_on_errors()?;
                    add(&log, &[*source], first + index);
                }
                let linked = (sources.len() > 1).then(|| self.compiler.build(sources, &self.options).ok()).flatten();
                linked.iter().for_each(|program| add(program.log(), sources, first));
                self.did_link.push(linked.is_some());
                Ok(())
            })?;
            first += program.len();
        }
        Ok(cures)
    }

    /// Makes as many of the cures as go together. `None` if that changes nothing.
    fn round(&mut self, start: &Draft, cures: &[Cure]) -> Result<Option<(Draft, Vec<Declaration>)>, Log> {
        if cures.is_empty() {
            return Ok(None);
        }
        let (mut shaders, mut editors) = (Vec::new(), Vec::new());
        for (number, program) in self.programs.iter().enumerate() {
            start.with_sources(program, |sources| {
                for source in sources {
                    let declarations = self.compiler.declarations(source, &self.options)?;
                    editors.push((number, declarations.editor.clone()));
                    shaders.push(declarations);
                }
                Ok::<_, Log>(())
            })?;
        }
        let together = Together::new(editors, self.options.separable);
        let mut round = Round { start, shaders, together, taken: Vec::new(), outcome: None };
        self.take_on(&mut round, cures);
        Ok(round.outcome)
    }

    /// Nearly always they all go together. Otherwise halving finds those that do not.
    fn take_on<'r>(&mut self, round: &mut Round<'r>, cures: &'r [Cure]) {
        let earlier = round.taken.len();
        round.taken.extend(cures);
        if let Some(outcome) = round.try_cures().filter(|(draft, _)| self.is_sound(draft)) {
            round.outcome = Some(outcome);
            return;
        }
        round.taken.truncate(earlier);
        if cures.len() > 1 {
            let (first, second) = cures.split_at(cures.len() / 2);
            self.take_on(round, first);
            self.take_on(round, second);
        }
    }

    fn is_sound(&mut self, draft: &Draft) -> bool {
        let mut options = self.options.clone();
        options.warnings = Warnings::default();
        options.warnings.silent = true;
        self.programs.iter().zip(&self.did_link).all(|(program, &did_link)| {
            draft.with_sources(program, |sources| match did_link {
                true => self.compiler.build(sources, &options).is_ok(),
                false => sources.iter().all(|source| self.compiler.compile(source, &options).is_valid()),
            })
        })
    }
}

impl Round<'_> {
    fn try_cures(&self) -> Option<(Draft, Vec<Declaration>)> {
        let raised = self.together.raise(self.taken.iter().flat_map(|cure| cure.raised.iter().copied()))?;
        let other_edits = self.taken.iter().flat_map(|cure| &cure.other_edits);
        let edits = merge(self.shaders.iter().map(|shader| &shader.sources), &raised, other_edits)?;
        let draft = self.start.with_edits(&edits).ok().filter(|_| !edits.is_empty())?;
        let changed = self.shaders.iter().zip(&raised).flat_map(|(shader, raised)| {
            shader.list().iter().filter(|declaration| raised.changes.contains_key(&declaration.id)).cloned()
        });
        Some((draft, changed.collect()))
    }
}
