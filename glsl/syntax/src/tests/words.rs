use base::{Dialect, Extension, ExtensionSet, Language, Scalar, Stage, Types, Version};

use crate::keywords::{Word, find};
use crate::literal;

fn language(version: Version, extensions: &[Extension]) -> Language {
    Language { stage: Stage::Fragment, version, dialect: Dialect::Gles, extensions: ExtensionSet::of(extensions) }
}

fn meaning(name: &str, language: &Language) -> Word {
    find(name).map_or(Word::Name, |keyword| keyword.meaning(language))
}

#[test]
fn words_change_class_with_the_version() {
    // For each version: a name, a keyword or reserved.
    let rows = [
        ("nkkk", "uint case layout mat2x3 smooth isampler2D samplerCubeShadow"),
        ("rkkk", "switch default flat sampler3D sampler2DShadow"),
        ("krrr", "attribute varying"),
        ("nnkk", "buffer shared"),
        ("nrkk", "coherent atomic_uint uimage2D sampler2DMS"),
        ("nrrk", "sample patch samplerBuffer iimageBuffer sampler2DMSArray"),
        ("nnrk", "precise samplerCubeArray"),
        ("rnnn", "packed"),
        ("rrrr", "goto half hvec3 input sampler1D sampler2DRect"),
        ("nrrr", "filter noperspective image1D isampler1DArray"),
        ("nnnn", "sampler texture2D image image2DShadow isampler2DShadow mat5 imat2 f16vec2 samplerExternalOES u i"),
    ];
    for (expected, names) in rows {
        for name in names.split(' ') {
            let class = |&version| match meaning(name, &language(version, &[])) {
                Word::Name => 'n',
                Word::Invalid => 'r',
                _ => 'k',
            };
            assert_eq!(Version::ES.iter().map(class).collect::<String>(), expected, "{name}");
        }
    }
}

#[test]
fn each_type_keyword_names_the_type_that_is_spelt_like_it() {
    let language = Language { dialect: Dialect::Vulkan, ..language(Version::Es320, Extension::ALL) };
    let names = "void bool uint bvec3 mat3 mat2x4 f16mat4x2 float16_t u16vec4 atomic_uint sampler samplerShadow \
                 samplerExternalOES sampler2DArrayShadow samplerCubeArrayShadow usampler2DMSArray isampler3D \
                 iimageCubeArray image2DArray uimageBuffer itexture2DMS textureCube usubpassInputMS subpassInput";
    for name in names.split(' ') {
        let Word::Type(ty) = meaning(name, &language) else { panic!("{name} is not a type") };
        assert_eq!(Types::default().display(ty).to_string(), name);
    }
}

#[test]
fn literals() {
    let es310 = language(Version::Es310, &[Extension::Float16, Extension::Int16]);
    let valid = [
        ("017", Scalar::I32, 15.0),
        ("0XfFu", Scalar::U32, 255.0),
        ("0x1e", Scalar::I32, 30.0),
        ("4294967295", Scalar::I32, -1.0),
        ("09.5", Scalar::F32, 9.5),
        ("1.", Scalar::F32, 1.0),
        (".5E+1F", Scalar::F32, 5.0),
        ("1e99", Scalar::F32, f64::INFINITY),
        // Rounding through a double would reach a tie, and go down.
        ("16777217.0000000000001", Scalar::F32, 16777218.0),
        ("2049.0hf", Scalar::F16, 2048.0),
        ("65535us", Scalar::U16, 65535.0),
    ];
    for (text, scalar, value) in valid {
        assert_eq!(literal::value(text, &es310), Ok((scalar, scalar.lane_from_float(value))), "{text}");
    }
    for text in ["4294967296", "99999999999999999999", "65536s", "08", "0x", "1f", "1e", "1.0u", "1.0lf", "1x", "1e1_"]
    {
        assert!(literal::value(text, &es310).is_err(), "{text}");
    }
    for text in ["1u", "1.0f", "1.0hf", "1s"] {
        assert!(literal::value(text, &language(Version::Es100, &[])).is_err(), "{text}");
    }
}
