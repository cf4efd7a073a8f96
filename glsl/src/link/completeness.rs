//! What a shader may lack and still compile, but must have to be linked or turned into code.

use base::{Code, Diagnostic, Diagnostics, Stage, StageLayout};

use crate::tree::Shader;

/// The checks for a shader that becomes code without being linked.
pub fn check_stage(shader: &Shader<'_>, diagnostics: &mut Diagnostics) {
    incompleteness(shader).for_each(|error| diagnostics.push(error));
    if let Some(error) = missing_local_size(shader) {
        diagnostics
            .push(Diagnostic { severity: base::Severity::Warning, ..error.with_note("it is taken to be 1, 1, 1") });
    }
}

/// OpenGL ES cannot link such a shader, but Vulkan's tools compile it.
pub(super) fn missing_local_size(shader: &Shader<'_>) -> Option<Diagnostic> {
    (shader.language.stage == Stage::Compute && shader.layout.workgroup_size.is_none()).then(|| {
        Diagnostic::error(Code::NoLocalSize, shader.end, "a compute shader must declare a local size")
            .with_help("add something like `layout(local_size_x = 64) in;`")
    })
}

pub(super) fn incompleteness(shader: &Shader<'_>) -> impl Iterator<Item = Diagnostic> {
    let stage = shader.language.stage;
    let StageLayout { input_primitive, output_primitive, output_vertices, .. } = shader.layout;
    let demands = [
        (stage, shader.main.is_some(), "a function `main`", "void main() { ... }"),
        (Stage::TessControl, output_vertices.is_some(), "the size of its patch", "layout(vertices = 3) out;"),
        (Stage::TessEvaluation, input_primitive.is_some(), "a primitive mode", "layout(triangles) in;"),
        (Stage::Geometry, input_primitive.is_some(), "an input primitive", "layout(triangles) in;"),
        (Stage::Geometry, output_primitive.is_some(), "an output primitive", "layout(triangle_strip) out;"),
        (Stage::Geometry, output_vertices.is_some(), "`max_vertices`", "layout(max_vertices = 3) out;"),
    ];
    let undeclared = demands.into_iter().filter(move |&(of, is_met, ..)| of == stage && !is_met).map(
        move |(_, _, what, example)| {
            Diagnostic::error(Code::Incomplete, shader.end, format!("a {stage} shader must declare {what}"))
                .with_help(format!("add something like `{example}`"))
        },
    );
    let undefined = shader.functions.iter().filter(|function| function.body.is_none()).filter_map(|function| {
        let error =
            Diagnostic::error(Code::Incomplete, function.first_use?, format!("`{}` is never defined", function.name));
        Some(error.with_label(function.span, "declared here"))
    });
    undeclared.chain(undefined)
}
