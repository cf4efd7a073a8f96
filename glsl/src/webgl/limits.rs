//! WebGL's own limits on types and names, and the least that it promises of a device.

use base::{ArrayLength, Code, Diagnostic, Diagnostics, IdVec, Severity, Stage, Storage, StructId, Type, Types, WebGl};
use builtins::ResourceLimits;

use crate::link::{LinkDiagnostic, check_resources};
use crate::tree::Shader;

const MOST_NESTED_STRUCTS: u32 = 4;

/// What a struct adds to any type that holds it.
#[derive(Clone, Copy, Default)]
struct Extent {
    levels: u32,
    /// The characters in the longest path to one of its leaves, such as `.lights[15].colour`.
    path: usize,
}

fn extent(types: &Types, of_structs: &IdVec<StructId, Extent>, ty: Type) -> Extent {
    match ty {
        Type::Struct(id) => of_structs[id],
        Type::Array(id) => {
            let inner = extent(types, of_structs, types[id].element);
            let last = if let ArrayLength::Fixed(length) = types[id].length { length - 1 } else { 0 };
            Extent { path: format!("[{last}]").len() + inner.path, ..inner }
        }
        _ => Extent::default(),
    }
}

pub(super) fn check_types(shader: &Shader<'_>, webgl: WebGl, diagnostics: &mut Diagnostics) {
    let (types, title) = (&shader.types, webgl.title());
    let mut of_structs = IdVec::default();
    for (_, definition) in types.structs() {
        let mut own = Extent::default();
        for member in &definition.members {
            let inner = extent(types, &of_structs, member.ty);
            own.levels = own.levels.max(inner.levels + 1);
            own.path = own.path.max(1 + member.name.len() + inner.path);
        }
        if own.levels == MOST_NESTED_STRUCTS + 1 {
            let message = format!("in {title}, structs and blocks nest at most {MOST_NESTED_STRUCTS} deep");
            diagnostics.push(Diagnostic::error(Code::Limit, definition.span, message));
        }
        of_structs.push(own);
    }
    for variable in shader.variables.iter() {
        let is_attribute = variable.storage == Storage::Input && shader.language.stage == Stage::Vertex;
        let length = variable.name.len() + extent(types, &of_structs, variable.ty).path;
        if (is_attribute || variable.storage == Storage::Uniform) && length > webgl.longest_name() {
            let limit = webgl.longest_name();
            let message =
                format!("a part of this has a name of {length} characters, and {title} looks up only {limit}");
            diagnostics.push(Diagnostic::error(Code::Limit, variable.span, message));
        }
    }
}

/// The minimums of OpenGL ES 2.0 and 3.0, which WebGL 1 and 2 take over.
fn promised_limits(webgl: WebGl) -> ResourceLimits {
    let least = |first, second| if webgl == WebGl::V1 { first } else { second };
    let mut limits = ResourceLimits::DEFAULT;
    limits.max_vertex_attribs = least(8, 16);
    limits.max_vertex_uniform_vectors = least(128, 256);
    limits.max_fragment_uniform_vectors = least(16, 224);
    limits.max_varying_vectors = least(8, 15);
    limits.max_vertex_output_vectors = 16;
    limits.max_fragment_input_vectors = 15;
    limits.max_vertex_texture_image_units = least(0, 16);
    limits.max_texture_image_units = least(8, 16);
    limits.max_combined_texture_image_units = least(8, 32);
    limits.max_draw_buffers = 4;
    limits.max_uniform_blocks = 12;
    limits.max_combined_uniform_blocks = 24;
    limits.max_uniform_block_size = 16384;
    limits
}

/// A warning for each resource of which the stages use more than every device with this version of WebGL has.
pub fn beyond_promised_limits(stages: &[&Shader<'_>], webgl: WebGl) -> Vec<LinkDiagnostic> {
    let mut found = check_resources(stages, &promised_limits(webgl));
    for LinkDiagnostic { diagnostic, .. } in &mut found {
        diagnostic.severity = Severity::Warning;
        diagnostic.code = Code::DeviceLimit;
        diagnostic.message += &format!(" on some devices with {}", webgl.title());
    }
    found
}
