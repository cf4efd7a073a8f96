//! Compiling one stage so that it fits others which are compiled apart from it.

use base::{Severity, Stage, Storage, Type};
use bumpalo::Bump;
use glsl::tree;

use crate::front_end::{self, Checked};
use crate::profile::Profile;
use crate::timing::{Phase, Stopwatch};
use crate::{Options, Source};

/// The stages to leave out of each attempt to link, in the order in which they are tried. Every stage of a pipeline makes
/// the same attempts, and so arrives at the same program.
const ATTEMPTS: [&[Stage]; 4] = [
    &[],
    &[Stage::Geometry],
    &[Stage::TessControl, Stage::TessEvaluation],
    &[Stage::TessControl, Stage::TessEvaluation, Stage::Geometry],
];

/// The neighbours that form a program with `own`. They are asked for only if they could change one of its numbers.
pub(crate) fn choose<'a, 's>(
    arena: &'a Bump,
    own: &tree::Shader<'a>,
    find: &mut dyn FnMut() -> Vec<Source<'s>>,
    options: &Options,
    watch: &mut Stopwatch,
) -> Vec<tree::Shader<'a>> {
    if Profile::of(options.target.language).is_finished_by_driver || !leaves_numbers_open(own) {
        return Vec::new();
    }
    let mut neighbours: Vec<tree::Shader<'a>> = Vec::new();
    for source in find() {
        let is_taken = neighbours.iter().chain([own]).any(|tree| tree.language.stage == source.stage);
        if !is_taken && source.stage != Stage::Compute {
            let Checked { tree, diagnostics, .. } = front_end::check(arena, &source, options, watch);
            neighbours.extend(tree.filter(|_| !diagnostics.has_errors()));
        }
    }
    if neighbours.is_empty() {
        return neighbours;
    }
    let left_out = ATTEMPTS.into_iter().find(|left_out| {
        let stages = neighbours.iter().chain([own]).filter(|tree| !left_out.contains(&tree.language.stage));
        links(&stages.collect::<Vec<_>>(), options)
    });
    match left_out.filter(|left_out| !left_out.contains(&own.language.stage)) {
        Some(left_out) => neighbours.retain(|tree| !left_out.contains(&tree.language.stage)),
        None => neighbours.clear(),
    }
    watch.lap(Phase::Link);
    neighbours
}

fn links(stages: &[&tree::Shader<'_>], options: &Options) -> bool {
    let has = |stage| stages.iter().any(|tree| tree.language.stage == stage);
    let is_partial = !has(Stage::Vertex) || !has(Stage::Fragment);
    let found = glsl::link(stages, is_partial, &front_end::checker_options(options));
    found.iter().all(|it| it.diagnostic.severity != Severity::Error)
}

/// Whether the compiler must choose a number on which this stage and another have to agree.
fn leaves_numbers_open(shader: &tree::Shader<'_>) -> bool {
    let (stage, types) = (shader.language.stage, &shader.types);
    let is_open = |variable: &tree::Variable<'_>| {
        let layout = &variable.qualifiers.layout;
        match (variable.storage, stage) {
            (_, Stage::Compute) | (Storage::Input, Stage::Vertex) | (Storage::Output, Stage::Fragment) => false,
            (Storage::Input | Storage::Output, _) => {
                let first_member = match types.innermost(variable.ty) {
                    Type::Struct(id) => types[id].members.first(),
                    _ => None,
                };
                let location = layout.location.or(first_member.and_then(|it| it.qualifiers.layout.location));
                !variable.is_builtin() && location.is_none()
            }
            _ if variable.is_unbound_buffer() => false,
            // OpenGL ES has no sets, so there even an explicit binding leaves the set to us.
            (Storage::Uniform | Storage::UniformBlock | Storage::Buffer, _) => {
                layout.binding.is_none() || shader.language.dialect == base::Dialect::Gles
            }
            _ => false,
        }
    };
    shader.variables.iter().any(is_open)
}
