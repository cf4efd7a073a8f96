//! From text to a checked tree, in the right dialect; and linking those trees.

use base::{Code, Diagnostic, Diagnostics, Severity, SourceMap, Span, Version};
use bumpalo::Bump;
use glsl::tree;
use syntax::ast::Pragma;

use crate::edit::{Cure, Cures};
use crate::profile::Profile;
use crate::source::{decode, saved_form};
use crate::timing::{Phase, Stopwatch};
use crate::{Dialect, IncludeRequest, Label, Log, Message, Options, Place, Source};

/// One stage after checking.
pub(crate) struct Checked<'a> {
    pub name: &'a str,
    /// `None` after a syntax error. It may have other errors.
    pub tree: Option<tree::Shader<'a>>,
    /// What the tree was parsed from, in case edits are wanted.
    pub tokens: Option<syntax::Preprocessed<'a>>,
    pub pragmas: &'a [Pragma<'a>],
    pub sources: SourceMap,
    pub diagnostics: Diagnostics,
    /// Whether it has been linked, and so knows every stage that shares its uniforms.
    pub is_linked: bool,
}

impl Checked<'_> {
    /// Moves the diagnostics to `log`.
    pub fn report(&mut self, options: &Options, log: &mut Log) {
        report_all(std::slice::from_mut(self), options, log);
    }

    pub fn editor(&self) -> Option<glsl::edit::Editor> {
        Some(glsl::edit::Editor::new(self.tree.as_ref()?, self.tokens.as_ref()?, &self.sources))
    }
}

/// Moves the diagnostics of a program's stages to `log`. Their edits keep the stages in step.
pub(crate) fn report_all(stages: &mut [Checked<'_>], options: &Options, log: &mut Log) {
    let mut cures = None;
    for index in 0..stages.len() {
        let diagnostics = std::mem::take(&mut stages[index].diagnostics);
        let (stage, errors) = (&stages[index], diagnostics.error_count());
        for mut diagnostic in diagnostics.into_vec() {
            let cure = diagnostic.cure.take().filter(|_| !options.warnings.omits_edits);
            let cure = cure.and_then(|cure| Cure::of(*cure, stage));
            if let (Some(message), Some(cure)) =
                (log.add(diagnostic, stage.name, &stage.sources, &options.warnings), cure)
                && let Some(edits) = cures.get_or_insert_with(|| Cures::new(stages, options)).edits(stages, &cure)
            {
                (message.edits, message.cure) = (edits, Some(Box::new(cure)));
            }
        }
        if let Some(more @ 1..) = errors.checked_sub(Diagnostics::MOST_KEPT) {
            let text = format!("{more} more errors are not shown");
            log.push(Message::new(Severity::Error, Code::Limit, Place::start_of(stage.name), text));
        }
    }
}

/// Runs `job` with the preprocessor's form of the options.
pub(crate) fn with_syntax_options<R>(
    source: &Source<'_>,
    options: &Options,
    dialect: base::Dialect,
    job: impl FnOnce(&syntax::Options<'_>) -> R,
) -> R {
    let includer = source.includer.map(|find| {
        move |&syntax::IncludeRequest { path, angle_brackets, from }: &syntax::IncludeRequest<'_>| {
            find(&IncludeRequest { path, angle_brackets, from }).map(|include| include.0)
        }
    });
    job(&syntax::Options {
        stage: source.stage,
        dialect,
        may_ask_for_vulkan: options.dialect == Dialect::Auto && Profile::of(options.target.language).is_for_vulkan,
        takes_desktop: options.dialect == Dialect::Auto,
        version: options.version,
        permissive: options.permissive,
        webgl: options.webgl,
        extensions: options.target.device.extensions.0.as_deref(),
        highest_version: options.target.device.highest_version,
        has_fragment_highp: options.target.device.has_fragment_highp,
        macros: &options.macros,
        surroundings: &options.surroundings,
        shadertoy: options.shadertoy,
        device: source.device.map(|device| &device.macros),
        includer: includer.as_ref().map(|includer| includer as &syntax::Includer<'_>),
    })
}

pub(crate) fn check<'a>(arena: &'a Bump, source: &Source<'_>, options: &Options, watch: &mut Stopwatch) -> Checked<'a> {
    let text = decode(source.bytes);
    let mut check_as = |dialect| check_as(arena, source, &text, options, dialect, watch);
    let checked =
        check_as(if options.dialect == Dialect::Vulkan { base::Dialect::Vulkan } else { base::Dialect::Gles });
    let needs_second_check = |tree: &tree::Shader<'_>| {
        // What came before the source's test of `VULKAN` was held to the stricter rules.
        let has_changed_midway = tree.language.dialect == base::Dialect::Vulkan && checked.diagnostics.has_errors();
        options.dialect == Dialect::Auto
            && (Version::Es310..=Version::Es320).contains(&tree.language.version)
            && (tree.needed_dialect != tree.language.dialect || has_changed_midway)
    };
    let mut checked =
        if checked.tree.as_ref().is_some_and(needs_second_check) { check_as(base::Dialect::Vulkan) } else { checked };
    saved_form(source.bytes, &text).into_iter().for_each(|bytes| checked.sources.set_saved(SourceMap::START, bytes));
    if !source.precisions.is_empty() {
        override_precisions(&mut checked, source);
    }
    checked
}

fn override_precisions(checked: &mut Checked<'_>, source: &Source<'_>) {
    let Some(tree) = checked.tree.as_mut().filter(|_| !checked.diagnostics.has_errors()) else { return };
    match source.precisions.iter().find(|(id, _)| id.0 as usize >= tree.declarations.table.len()) {
        Some((id, _)) => {
            let message = format!("a precision is given for declaration {}, which this shader does not have", id.0);
            checked.diagnostics.push(Diagnostic::error(Code::Precision, Span::NONE, message));
        }
        None => tree.override_precisions(&source.precisions.iter().copied().collect()),
    }
}

fn check_as<'a>(
    arena: &'a Bump,
    source: &Source<'_>,
    text: &str,
    options: &Options,
    dialect: base::Dialect,
    watch: &mut Stopwatch,
) -> Checked<'a> {
    let (mut sources, mut diagnostics) = (SourceMap::default(), Diagnostics::default());
    let tokens = with_syntax_options(source, options, dialect, |options| {
        syntax::preprocess(arena, &mut sources, source.name, text, options, &mut diagnostics)
    });
    source.device.zip(tokens.as_ref()).into_iter().for_each(|(device, tokens)| device.note_source(tokens, &sources));
    watch.lap(Phase::Preprocess);
    let unit = tokens
        .as_ref()
        .and_then(|tokens| syntax::parse_preprocessed(arena, tokens, options.permissive, &sources, &mut diagnostics));
    watch.lap(Phase::Parse);
    let tree = unit.as_ref().map(|unit| glsl::check(arena, unit, &checker_options(options), &mut diagnostics));
    if let Some((tree, webgl)) = tree.as_ref().zip(options.webgl).filter(|_| !diagnostics.has_errors()) {
        glsl::webgl::check(tree, webgl, &mut diagnostics);
    }
    watch.lap(Phase::Check);
    if tokens.as_ref().is_some_and(|tokens| !tokens.language.version.is_es()) {
        // Shaders ask for ray tracing and the like with `enable`, and cannot do without it.
        diagnostics.blame(Code::UnsupportedExtension);
    }
    let pragmas = unit.map_or(&[][..], |unit| unit.pragmas);
    Checked { name: arena.alloc_str(source.name), tree, tokens, pragmas, sources, diagnostics, is_linked: false }
}

pub(crate) fn checker_options(options: &Options) -> glsl::Options<'_> {
    glsl::Options { permissive: options.permissive, limits: &options.target.limits }
}

pub(crate) fn trees<'c, 'a>(stages: &'c [Checked<'a>]) -> Vec<&'c tree::Shader<'a>> {
    stages.iter().filter_map(|stage| stage.tree.as_ref()).collect()
}

/// Adds what the linker found to `log`. A message and its label may be in different stages.
pub(crate) fn report_link(found: Vec<glsl::LinkDiagnostic>, stages: &[&Checked<'_>], options: &Options, log: &mut Log) {
    let find = |wanted| stages.iter().find(|it| it.tree.as_ref().is_some_and(|tree| tree.language.stage == wanted));
    for glsl::LinkDiagnostic { stage, diagnostic, other } in found {
        let Some(checked) = stage.and_then(find).or(stages.first()) else { continue };
        if let Some(message) = log.add(diagnostic, checked.name, &checked.sources, &options.warnings) {
            message.labels.extend(other.and_then(|(stage, label)| Label::of(&find(stage)?.sources, label)));
        }
    }
}
