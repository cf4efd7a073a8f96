//! The stages of one program, in a form that any thread can compile again with other precisions.

use bumpalo::Bump;
use glsl::declarations::Changes;
use nir::{Module, Workspace};

use super::tuning::Words;
use crate::edit::Declarations;
use crate::recording::Recording;
use crate::timing::Stopwatch;
use crate::{Compiler, Log, Options, Source, Stage};

pub struct Shader {
    pub recording: Recording,
    pub declarations: Declarations,
    pub words: Words,
    /// Whether a change of its default precision could reach into an `#if` branch that is off.
    pub has_hidden_declarations: bool,
    passes: nir::Options,
}

/// In pipeline order.
pub struct Subject(pub Vec<Shader>);

impl Subject {
    pub fn new(compiler: &mut Compiler, sources: &[Source<'_>], options: &Options) -> Result<Self, Log> {
        let shader = |source: &Source<'_>| {
            let declarations = compiler.declarations(source, options)?;
            let arena = Bump::new();
            let (recording, checked) = Recording::record(&arena, source, options, &mut Stopwatch::default());
            let tokens = checked.tokens.as_ref().ok_or_else(Log::default)?;
            let has_hidden_declarations = tokens.may_skip_unqualified_floats(&checked.sources);
            // A vertex shader is never written anew, and runs for every sample.
            let passes =
                nir::Options { optimize: options.optimize || source.stage == Stage::Vertex, ..Default::default() };
            Ok(Shader { recording, declarations, words: Words::of(tokens), has_hidden_declarations, passes })
        };
        sources.iter().map(shader).collect::<Result<_, _>>().map(Self)
    }

    /// Optimised, as a compile has them when it analyses their error.
    pub fn as_written(&self) -> Option<Vec<Module>> {
        self.with_exact_constants(&vec![Changes::default(); self.0.len()])
    }

    pub fn with_exact_constants(&self, changes: &[Changes]) -> Option<Vec<Module>> {
        self.0.iter().zip(changes).map(|(shader, changes)| shader.module(changes, &mut Workspace::default())).collect()
    }

    pub fn with_changes(&self, changes: &[Changes]) -> Option<Vec<Module>> {
        self.0.iter().zip(changes).map(|(shader, changes)| shader.with_changes(changes)).collect()
    }
}

impl Shader {
    /// As a phone would read the edited text: it may round a mediump constant too.
    pub fn with_changes(&self, changes: &Changes) -> Option<Module> {
        let mut workspace = Workspace::default();
        workspace.builder.rounds_constants = true;
        self.module(changes, &mut workspace)
    }

    fn module(&self, changes: &Changes, workspace: &mut Workspace) -> Option<Module> {
        workspace.builder.keeps_unset = !self.passes.optimize;
        let arena = Bump::new();
        let mut tree = self.recording.replay(&arena, None, &mut Stopwatch::default()).tree?;
        tree.override_precisions(changes);
        let mut module = lower::translate(&tree, &self.passes, workspace).ok()?.module;
        nir::optimize(&mut module, &self.passes, workspace);
        Some(module)
    }
}
