//! The linker: the rules that hold between the stages of a program, and between the programs of a pipeline.

mod builtin_variables;
mod completeness;
mod matching;
mod resources;
mod uniforms;
mod varyings;

use base::{Code, Diagnostic, Diagnostics, Dialect, Label, Order, Span, Stage};

pub use self::completeness::check_stage;
use self::completeness::{incompleteness, missing_local_size};
pub(crate) use self::resources::location_limit;
use crate::Options;
use crate::tree::Shader;

/// A diagnostic about a program. Each stage has its own source map, so each span comes with its stage.
#[derive(Clone, Debug, PartialEq)]
pub struct LinkDiagnostic {
    /// Where the spans of `diagnostic` are; `None` if it has none.
    pub stage: Option<Stage>,
    pub diagnostic: Diagnostic,
    /// The declaration that it disagrees with.
    pub other: Option<(Stage, Label)>,
}

/// A place in one stage.
type StageSpan = (Stage, Span);

struct Linker<'o> {
    options: Options<'o>,
    found: Vec<LinkDiagnostic>,
    has_errors: bool,
}

impl<'o> Linker<'o> {
    fn new(options: Options<'o>) -> Self {
        Self { options, found: Vec::new(), has_errors: false }
    }

    fn report(&mut self, stage: Option<Stage>, diagnostic: Diagnostic, other: Option<StageSpan>) {
        let label =
            |(stage, span): StageSpan| (stage, Label { span, message: format!("the {stage} shader declares it here") });
        if self.found.len() < Diagnostics::MOST_KEPT || !self.has_errors {
            self.has_errors |= diagnostic.severity == base::Severity::Error;
            self.found.push(LinkDiagnostic { stage, diagnostic, other: other.filter(|it| !it.1.is_none()).map(label) });
        }
    }

    fn program_error(&mut self, message: impl Into<String>) {
        self.report(None, Diagnostic::error(Code::LinkStages, Span::NONE, message), None);
    }

    /// The rules on which stages go together. `stages` is in pipeline order.
    fn check_stages(&mut self, stages: &[&Shader<'_>], must_be_whole: bool) {
        let has = |stage| stages.iter().any(|shader| shader.language.stage == stage);
        if let Some(pair) = stages.windows(2).find(|pair| pair[0].language.stage == pair[1].language.stage) {
            return self.program_error(format!("there is more than one {} shader", pair[0].language.stage));
        }
        if has(Stage::Compute) {
            if stages.len() > 1 {
                self.program_error("a compute shader cannot be linked with other stages");
            }
            return;
        }
        let is_tessellated = has(Stage::TessControl) || has(Stage::TessEvaluation);
        let tessellation = [Stage::TessControl, Stage::TessEvaluation].into_iter().filter(|_| is_tessellated);
        let missing = [Stage::Vertex, Stage::Fragment].into_iter().chain(tessellation).find(|&stage| !has(stage));
        if let Some(missing) = missing.filter(|_| must_be_whole || stages.is_empty()) {
            let error = Diagnostic::error(Code::LinkStages, Span::NONE, format!("there is no {missing} shader"));
            self.report(None, error.with_help("add one; only a `--separable` program can leave stages out"), None);
        }
    }
}

fn in_pipeline_order<'s, 'a>(shaders: impl Iterator<Item = &'s Shader<'a>>) -> Vec<&'s Shader<'a>> {
    let mut stages: Vec<_> = shaders.collect();
    stages.order_by_key(|shader| shader.language.stage);
    stages
}

fn is_vulkan(shader: &Shader<'_>) -> bool {
    shader.language.dialect == Dialect::Vulkan
}

/// Links shaders that have no errors, in any order. The program is good unless an error is among the results.
pub fn link(shaders: &[&Shader<'_>], separable: bool, options: &Options<'_>) -> Vec<LinkDiagnostic> {
    let mut linker = Linker::new(*options);
    let stages = in_pipeline_order(shaders.iter().copied());
    linker.check_stages(&stages, !separable);
    for shader in &stages {
        let errors = incompleteness(shader).chain(missing_local_size(shader).filter(|_| !is_vulkan(shader)));
        errors.for_each(|error| linker.report(Some(shader.language.stage), error, None));
    }
    if let Some(pair) = stages.windows(2).find(|pair| pair[0].language.version != pair[1].language.version)
        && !stages.iter().any(|shader| is_vulkan(shader))
    {
        let [first, second] =
            [0, 1].map(|at| format!("the {} shader is {}", pair[at].language.stage, pair[at].language.version));
        linker.program_error(format!("linked shaders must have one version of GLSL ES, but {first} and {second}"));
    }
    if linker.found.is_empty() {
        for pair in stages.windows(2) {
            linker.match_varyings(pair[0], pair[1], false);
            linker.match_builtins(pair[0], pair[1], separable);
        }
        stages.iter().for_each(|shader| linker.check_output_locations(shader));
        linker.match_uniforms(&stages);
        linker.check_resources(&stages);
    }
    linker.found
}

/// The errors that `link` would give for using more than `limits` allow.
pub(crate) fn check_resources(stages: &[&Shader<'_>], limits: &crate::ResourceLimits) -> Vec<LinkDiagnostic> {
    let mut linker = Linker::new(Options { limits, ..Options::default() });
    linker.check_resources(stages);
    linker.found
}

/// Validates a pipeline of separable programs, each of which has linked, given as the stages that the pipeline uses.
pub fn validate_pipeline(programs: &[&[&Shader<'_>]]) -> Vec<LinkDiagnostic> {
    let mut linker = Linker::new(Options::default());
    let stages = in_pipeline_order(programs.iter().copied().flatten().copied());
    linker.check_stages(&stages, true);
    if linker.has_errors {
        return linker.found;
    }
    let program_of = |shader: &Shader<'_>| {
        programs.iter().position(|program| program.iter().any(|it| it.language.stage == shader.language.stage))
    };
    for (index, pair) in stages.windows(2).enumerate().filter(|(_, pair)| program_of(pair[0]) != program_of(pair[1])) {
        if stages[index + 1..].iter().any(|later| program_of(later) == program_of(pair[0])) {
            let stage = pair[1].language.stage;
            linker.program_error(format!("the {stage} shader comes between two stages of another program"));
        }
        linker.match_varyings(pair[0], pair[1], true);
        linker.match_builtins(pair[0], pair[1], true);
    }
    linker.found
}
