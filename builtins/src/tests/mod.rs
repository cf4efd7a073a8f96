mod costs;
mod signatures;
mod values;
mod variables;

use base::{
    ArrayLength, Dialect, Dimension, Extension, ExtensionSet, Language, Opaque, OpaqueKind, Scalar, Stage, Type, Types,
    Version,
};

use crate::{Call, Mismatch, resolve};

const fn language(stage: Stage, version: Version, extensions: &[Extension]) -> Language {
    Language { stage, version, dialect: Dialect::Gles, extensions: ExtensionSet::of(extensions) }
}

const LATEST: Language = language(
    Stage::Fragment,
    Version::Es320,
    &[Extension::Float16, Extension::Int16, Extension::Int8, Extension::YuvTarget],
);

fn numeric_types() -> impl Iterator<Item = Type> + Clone {
    let vectors = Scalar::ALL.iter().flat_map(|&scalar| (1..=4).map(move |lanes| Type::vector(scalar, lanes)));
    let matrices = |scalar| (0..9).map(move |size| Type::matrix(scalar, 2 + size / 3, 2 + size % 3));
    vectors.chain([Scalar::F32, Scalar::F16].into_iter().flat_map(matrices))
}

/// The type with this GLSL name.
fn type_named(name: &str, types: &mut Types) -> Type {
    if let Some(element) = name.strip_suffix("[4]") {
        let element = type_named(element, types);
        return types.array(element, ArrayLength::Fixed(4));
    }
    let [multisampled, arrayed, shadow] = ["MS", "Array", "Shadow"].map(|suffix| name.contains(suffix));
    let dimension = Dimension::ALL.iter().copied().find(|dimension| name.contains(dimension.name()));
    let opaques = OpaqueKind::ALL.iter().flat_map(|&kind| {
        let dimension = dimension.unwrap_or(Dimension::D2);
        let opaque = |texel| Type::Opaque(Opaque { kind, dimension, texel, arrayed, shadow, multisampled });
        [Scalar::F32, Scalar::I32, Scalar::U32].map(opaque)
    });
    numeric_types().chain(opaques).find(|&ty| types.display(ty).to_string() == name).expect(name)
}

/// Resolves text such as `mix(vec2, vec2, float)`.
fn resolve_text(call: &str, language: Language, types: &mut Types) -> Result<Call, Mismatch> {
    let mut words = call.split(['(', ',', ' ', ')']).filter(|word| !word.is_empty());
    let name = words.next().unwrap();
    let arguments: Vec<Type> = words.map(|word| type_named(word, types)).collect();
    resolve(name, &arguments, language, types)
}
