//! Which names are keywords or reserved, by version, extension and dialect.

use base::Extension::*;
use base::Version::*;
use base::feature::{CORE, ES100_ONLY, ES300, ES310, NEVER};
use base::{Dimension, Extension, Feature, Language, Opaque, OpaqueKind, Precision, Scalar, Type, Version};

use crate::ast::QualifierWord;
use crate::parser::Class;

/// What a name or number means to the parser.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Word {
    Name,
    Keyword(Class),
    Type(Type),
    /// `float32_t` and the like.
    Type32(Type),
    Qualifier(QualifierWord),
    Precision(Precision),
    Literal(Scalar, u32),
    /// A 64-bit literal: whether it is signed, and its halves.
    Long(bool, [u32; 2]),
    Text,
    /// A reserved word, a bad number or a stray character.
    Invalid,
}

#[derive(Clone, Copy)]
pub struct Keyword {
    word: Word,
    /// Where it is a keyword.
    pub feature: Feature,
    /// Where it is reserved, unless it is a keyword.
    reserved: Feature,
    /// What it would be in desktop GLSL, if that is something that this compiler lacks.
    pub unsupported: Option<&'static str>,
}

impl Keyword {
    const fn new(feature: Feature, word: Word) -> Self {
        Self { word, feature, reserved: NEVER, unsupported: None }
    }

    const fn since(first: Version, word: Word) -> Self {
        Self::new(CORE.es_since(first), word)
    }

    const fn with(extensions: &[Extension], word: Word) -> Self {
        Self::new(NEVER.or_any(extensions), word)
    }

    const fn or_with(self, extensions: &[Extension]) -> Self {
        Self { feature: self.feature.or_any(extensions), ..self }
    }

    const fn core_since(self, first: Version) -> Self {
        Self { feature: self.feature.core_since(first), ..self }
    }

    /// In GLSL ES.
    const fn reserved_since(self, first: Version) -> Self {
        Self { reserved: NEVER.es_since(first), ..self }
    }

    const fn reserved(first: Version) -> Self {
        Self { reserved: CORE.es_since(first), ..Self::new(NEVER, Word::Invalid) }
    }

    const fn unsupported(self, what: &'static str) -> Self {
        Self { unsupported: Some(what), ..self }
    }

    pub fn meaning(&self, language: &Language) -> Word {
        if language.has(self.feature) {
            self.word
        } else if language.has(self.reserved) {
            Word::Invalid
        } else {
            Word::Name
        }
    }
}

const DOUBLES: &str = "double precision";
const RECTANGLES: &str = "rectangle textures, which Vulkan lacks";

/// The entry for `name`, if any language gives it a meaning.
pub fn find(name: &str) -> Option<Keyword> {
    let bytes = name.as_bytes();
    if bytes.len() < 2 || !bytes[0].is_ascii_lowercase() && !name.starts_with("__") {
        return None;
    }
    numeric_type(name).or_else(|| plain(name)).or_else(|| opaque_type(name))
}

fn plain(name: &str) -> Option<Keyword> {
    use QualifierWord::*;
    let keyword = |first, class| Keyword::since(first, Word::Keyword(class));
    let qualifier = |first, word| Keyword::since(first, Word::Qualifier(word));
    let retired = |word| Keyword { reserved: ES300, ..Keyword::new(ES100_ONLY, Word::Qualifier(word)) };
    Some(match name {
        "if" => keyword(Es100, Class::If),
        "else" => keyword(Es100, Class::Else),
        "for" => keyword(Es100, Class::For),
        "while" => keyword(Es100, Class::While),
        "do" => keyword(Es100, Class::Do),
        "break" => keyword(Es100, Class::Break),
        "continue" => keyword(Es100, Class::Continue),
        "discard" => keyword(Es100, Class::Discard),
        "demote" => Keyword::with(&[Demote], Word::Keyword(Class::Discard)),
        "terminateInvocation" => Keyword::with(&[Terminate], Word::Keyword(Class::Discard)),
        "return" => keyword(Es100, Class::Return),
        "struct" => keyword(Es100, Class::Struct),
        "precision" => keyword(Es100, Class::DefaultPrecision),
        "switch" => keyword(Es300, Class::Switch).reserved_since(Es100),
        "default" => keyword(Es300, Class::Default).reserved_since(Es100),
        "case" => keyword(Es300, Class::Case),
        "layout" => keyword(Es300, Class::Layout).or_with(&[SeparateShaderObjects]),

        "true" => Keyword::since(Es100, Word::Literal(Scalar::Bool, 1)),
        "false" => Keyword::since(Es100, Word::Literal(Scalar::Bool, 0)),
        "void" => Keyword::since(Es100, Word::Type(Type::Void)),
        "lowp" => Keyword::since(Es100, Word::Precision(Precision::Low)),
        "mediump" => Keyword::since(Es100, Word::Precision(Precision::Medium)),
        "highp" => Keyword::since(Es100, Word::Precision(Precision::High)),

        "const" => qualifier(Es100, Const),
        "in" => qualifier(Es100, In),
        "out" => qualifier(Es100, Out),
        "inout" => qualifier(Es100, InOut),
        "uniform" => qualifier(Es100, Uniform),
        "invariant" => qualifier(Es100, Invariant),
        "attribute" => retired(Attribute),
        "varying" => retired(Varying),
        "centroid" => qualifier(Es300, Centroid),
        "smooth" => qualifier(Es300, Smooth),
        "flat" => qualifier(Es300, Flat).reserved_since(Es100),
        "buffer" => qualifier(Es310, Buffer).core_since(Core430).or_with(&[DesktopStorageBuffers]),
        "shared" => qualifier(Es310, Shared),
        "coherent" => qualifier(Es310, Coherent).reserved_since(Es300),
        "volatile" => qualifier(Es310, Volatile).reserved_since(Es100),
        "restrict" => qualifier(Es310, Restrict).reserved_since(Es300),
        "readonly" => qualifier(Es310, ReadOnly).reserved_since(Es300),
        "writeonly" => qualifier(Es310, WriteOnly).reserved_since(Es300),
        "sample" => qualifier(Es320, Sample)
            .core_since(Core400)
            .or_with(&[MultisampleInterpolation, DesktopGpuShader5])
            .reserved_since(Es300),
        "patch" => qualifier(Es320, Patch)
            .core_since(Core400)
            .or_with(&[TessellationShader, DesktopTessellation])
            .reserved_since(Es300),
        "precise" => qualifier(Es320, Precise)
            .core_since(Core400)
            .or_with(&[GpuShader5, DesktopGpuShader5])
            .reserved_since(Es310),
        "nonuniformEXT" => Keyword::with(&[Extension::NonUniform], Word::Qualifier(NonUniform)),
        "__pixel_localEXT" => Keyword::with(&[PixelLocalStorage], Word::Qualifier(PixelLocal)),
        "__pixel_local_inEXT" => Keyword::with(&[PixelLocalStorage], Word::Qualifier(PixelLocalIn)),
        "__pixel_local_outEXT" => Keyword::with(&[PixelLocalStorage], Word::Qualifier(PixelLocalOut)),
        "noperspective" => Keyword::with(&[Extension::NoPerspective], Word::Qualifier(NoPerspective))
            .core_since(Core140)
            .reserved_since(Es300),

        "packed" => Keyword { reserved: ES100_ONLY, ..Keyword::reserved(Es100) },
        "double" => Keyword::reserved(Es100).unsupported(DOUBLES),
        "subroutine" => Keyword::reserved(Es300).unsupported("subroutines"),
        "asm" | "class" | "union" | "enum" | "typedef" | "template" | "this" | "goto" | "inline" | "noinline"
        | "public" | "static" | "extern" | "external" | "interface" | "long" | "short" | "half" | "fixed"
        | "unsigned" | "superp" | "input" | "output" | "sizeof" | "cast" | "namespace" | "using" => {
            Keyword::reserved(Es100)
        }
        "resource" | "common" | "partition" | "active" | "filter" => Keyword::reserved(Es300),
        _ => return None,
    })
}

fn numeric_type(name: &str) -> Option<Keyword> {
    let (stem, columns, rows) = match *name.as_bytes() {
        [ref prefix @ .., b'v', b'e', b'c', rows @ b'2'..=b'4'] => (prefix, b'1', rows),
        [ref prefix @ .., b'm', b'a', b't', size @ b'2'..=b'4'] => (prefix, size, size),
        [ref prefix @ .., b'm', b'a', b't', columns @ b'2'..=b'4', b'x', rows @ b'2'..=b'4'] => (prefix, columns, rows),
        _ => (scalar_prefix(name)?.as_bytes(), b'1', b'1'),
    };
    let is_matrix = columns > b'1';
    let shaped = |scalar| Type::matrix(scalar, columns - b'0', rows - b'0');
    let (ty, ty32) = (|scalar| Word::Type(shaped(scalar)), |scalar| Word::Type32(shaped(scalar)));
    Some(match (stem, is_matrix) {
        (b"", true) if name.contains('x') => Keyword::since(Es300, ty(Scalar::F32)),
        (b"", _) => Keyword::since(Es100, ty(Scalar::F32)),
        (b"i", false) => Keyword::since(Es100, ty(Scalar::I32)),
        (b"b", false) => Keyword::since(Es100, ty(Scalar::Bool)),
        (b"u", false) => Keyword::since(Es300, ty(Scalar::U32)),
        (b"f16", true) => Keyword::with(&[Float16], ty(Scalar::F16)),
        (b"f16", false) => Keyword::with(&[Float16, Storage16], ty(Scalar::F16)),
        (b"i16", false) => Keyword::with(&[Int16, Storage16], ty(Scalar::I16)),
        (b"u16", false) => Keyword::with(&[Int16, Storage16], ty(Scalar::U16)),
        (b"i8", false) => Keyword::with(&[Int8, Storage8], ty(Scalar::I8)),
        (b"u8", false) => Keyword::with(&[Int8, Storage8], ty(Scalar::U8)),
        (b"f32", _) => Keyword::with(&[Float32], ty32(Scalar::F32)),
        (b"i32", false) => Keyword::with(&[Int32], ty32(Scalar::I32)),
        (b"u32", false) => Keyword::with(&[Int32], ty32(Scalar::U32)),
        (b"h" | b"f", false) => Keyword::reserved(Es100),
        (b"d", false) => Keyword::reserved(Es100).unsupported(DOUBLES),
        (b"d", true) => Keyword::reserved(Es310).unsupported(DOUBLES),
        (b"f64", _) => Keyword::with(&[ExplicitArithmeticTypes], Word::Invalid).unsupported(DOUBLES),
        _ => return None,
    })
}

/// What the vectors of a scalar type have before `vec`.
fn scalar_prefix(name: &str) -> Option<&'static str> {
    Some(match name {
        "float" => "",
        "int" => "i",
        "bool" => "b",
        "uint" => "u",
        "float16_t" => "f16",
        "int8_t" => "i8",
        "uint8_t" => "u8",
        "int16_t" => "i16",
        "uint16_t" => "u16",
        "float32_t" => "f32",
        "float64_t" => "f64",
        "int32_t" => "i32",
        "uint32_t" => "u32",
        _ => return None,
    })
}

fn opaque_type(name: &str) -> Option<Keyword> {
    use OpaqueKind::*;
    let vulkan = |opaque| Keyword::new(ES310.vulkan(), Word::Type(Type::Opaque(opaque)));
    let (texel, rest) = match name.as_bytes() {
        b"atomic_uint" => {
            let counter = Word::Type(Type::Opaque(Opaque::of(AtomicCounter)));
            return Some(Keyword::since(Es310, counter).reserved_since(Es300));
        }
        b"__samplerExternal2DY2YEXT" => {
            let sampler = Opaque { dimension: Dimension::ExternalYuv, ..Opaque::of(Combined) };
            return Some(Keyword::with(&[YuvTarget], Word::Type(Type::Opaque(sampler))));
        }
        b"sampler" => return Some(vulkan(Opaque::of(Sampler))),
        b"samplerShadow" => return Some(vulkan(Opaque { shadow: true, ..Opaque::of(Sampler) })),
        [b'i', b's' | b'i' | b't', ..] => (Scalar::I32, &name[1..]),
        [b'u', ..] => (Scalar::U32, &name[1..]),
        _ => (Scalar::F32, name),
    };
    let stems = [("sampler", Combined), ("image", Image), ("texture", Texture), ("subpassInput", SubpassInput)];
    let (kind, form) = stems.into_iter().find_map(|(stem, kind)| Some((kind, rest.strip_prefix(stem)?)))?;
    let is_float = texel == Scalar::F32;
    let (shadow, arrayed, multisampled) = (form.ends_with("Shadow"), form.contains("Array"), form.contains("MS"));
    if shadow && (kind != Combined || !is_float) {
        return None;
    }
    let dimensions = [Dimension::D1, Dimension::D3, Dimension::Cube, Dimension::Buffer, Dimension::External];
    let dimension = dimensions.into_iter().find(|it| form.starts_with(it.name())).unwrap_or(Dimension::D2);
    let opaque = Opaque { kind, dimension, texel, arrayed, shadow, multisampled };
    let word = Word::Type(Type::Opaque(opaque));
    let since = |first| Keyword::since(first, word);
    let desktop = Keyword::new(CORE, word);
    Some(match (kind, form) {
        (Combined, "2D" | "Cube") if is_float => since(Es100),
        (Combined, "3D") if is_float => since(Es300).or_with(&[Texture3D]).reserved_since(Es100),
        (Combined, "2DShadow") => since(Es300).or_with(&[ShadowSamplers]).reserved_since(Es100),
        (Combined, "2D" | "3D" | "Cube" | "2DArray" | "CubeShadow" | "2DArrayShadow") => since(Es300),
        (Combined, "ExternalOES") if is_float => Keyword::with(&[ImageExternal, ImageExternalEssl3], word),
        (Combined, "2DMS") | (Image, "2D" | "3D" | "Cube" | "2DArray") => since(Es310).reserved_since(Es300),
        (Combined, "2DMSArray") => since(Es320).or_with(&[MultisampleArray]).reserved_since(Es300),
        (Combined | Image, "Buffer") => since(Es320).or_with(&[TextureBuffer]).reserved_since(Es300),
        (Combined | Image, "CubeArray" | "CubeArrayShadow") => {
            since(Es320).or_with(&[CubeMapArray]).reserved_since(Es310)
        }
        (Texture, "2D" | "3D" | "Cube" | "2DArray" | "2DMS" | "2DMSArray" | "CubeArray" | "Buffer")
        | (SubpassInput, "" | "MS") => vulkan(opaque),
        (Combined, "2DRect" | "2DRectShadow") if is_float => Keyword::reserved(Es100).unsupported(RECTANGLES),
        (Combined, "2DRect") => Keyword::reserved(Es300).unsupported(RECTANGLES),
        (Image, "2DRect") => Keyword::reserved(Es310).unsupported(RECTANGLES),
        (Combined, "3DRect") if is_float => Keyword::reserved(Es100),
        (Combined, "1D" | "1DShadow") if is_float => desktop.reserved_since(Es100),
        (Combined | Image, "1D" | "1DArray" | "1DArrayShadow") => desktop.reserved_since(Es300),
        (Image, "2DMS" | "2DMSArray") => desktop.reserved_since(Es310),
        (Texture, "1D" | "1DArray") => desktop,
        _ => return None,
    })
}
