//! GLSL. [`vulkan`] and [`es`] are the two targets, each with its own interface; the other files serve both.

mod declarations;
pub mod es;
mod operations;
mod rounding;
pub mod sides;
mod texture;
pub mod vulkan;

use std::sync::LazyLock;

use base::{Scalar, Stage, StageLayout};

use super::names::{NameRules, reserved_words};

static NAMES: NameRules = NameRules {
    reserved: LazyLock::new(|| reserved_words(include_str!("reserved.txt"))),
    reserved_prefixes: &["GL_", "gl_", "webgl_", "_webgl_"],
    texture_prefixes: &[
        "sampler", "isampler", "usampler", "image", "iimage", "uimage", "texture", "itexture", "utexture",
    ],
    allows_leading_underscore: true,
    globals_clash_with_library: false,
    members_hide_types: false,
};

const SIGNATURE: &str = "void main()";

fn scalar_name(scalar: Scalar) -> &'static str {
    match scalar {
        Scalar::I8 | Scalar::U8 => unreachable!("refused before any text is written"),
        Scalar::Bool => "bool",
        Scalar::F16 => "float16_t",
        Scalar::F32 => "float",
        Scalar::I16 => "int16_t",
        Scalar::I32 => "int",
        Scalar::U16 => "uint16_t",
        Scalar::U32 => "uint",
    }
}

/// The `layout(...) in;` and `layout(...) out;` of a stage.
fn stage_layout(stage: Stage, layout: &StageLayout) -> impl Iterator<Item = String> {
    let number = |name: &str, value: Option<u32>| Some(format!("{name} = {}", value?));
    let word = |name: &str, holds: bool| holds.then(|| name.to_string());
    let mut inputs = vec![
        layout.input_primitive.map(|primitive| primitive.to_string()),
        layout.spacing.map(|spacing| spacing.to_string()),
        layout.winding.map(|winding| winding.to_string()),
        word("point_mode", layout.point_mode),
        word("early_fragment_tests", layout.early_fragment_tests),
        number("invocations", layout.invocations),
        number("num_views", layout.views),
    ];
    for (index, axis) in ["x", "y", "z"].into_iter().enumerate() {
        inputs.push(number(&format!("local_size_{axis}"), layout.workgroup_size.map(|size| size[index])));
        inputs.push(number(&format!("local_size_{axis}_id"), layout.workgroup_size_ids[index]));
    }
    let mut outputs = vec![
        layout.output_primitive.map(|primitive| primitive.to_string()),
        number(if stage == Stage::Geometry { "max_vertices" } else { "vertices" }, layout.output_vertices),
    ];
    outputs.extend(layout.blend_equations.qualifiers().into_iter().map(Some));
    [(inputs, "in"), (outputs, "out")].into_iter().filter_map(|(words, storage)| {
        let words: Vec<String> = words.into_iter().flatten().collect();
        (!words.is_empty()).then(|| format!("layout({}) {storage};", words.join(", ")))
    })
}
