//! OpenGL's enumerant for each type.

/// The types of a row have consecutive enumerants, from the one that is given.
const ROWS: &[(u32, &[&str])] = &[
    (0x1404, &["int", "uint", "float"]),
    (0x8B50, &["vec2", "vec3", "vec4", "ivec2", "ivec3", "ivec4", "bool", "bvec2", "bvec3", "bvec4"]),
    (0x8B5A, &["mat2", "mat3", "mat4"]),
    (0x8B5E, &["sampler2D", "sampler3D", "samplerCube"]),
    (0x8B62, &["sampler2DShadow"]),
    (0x8B65, &["mat2x3", "mat2x4", "mat3x2", "mat3x4", "mat4x2", "mat4x3"]),
    (0x8BE7, &["__samplerExternal2DY2YEXT"]),
    (0x8D66, &["samplerExternalOES"]),
    (0x8DC1, &["sampler2DArray", "samplerBuffer"]),
    (0x8DC4, &["sampler2DArrayShadow", "samplerCubeShadow", "uvec2", "uvec3", "uvec4"]),
    (0x8DCA, &["isampler2D", "isampler3D", "isamplerCube"]),
    (0x8DCF, &["isampler2DArray", "isamplerBuffer"]),
    (0x8DD2, &["usampler2D", "usampler3D", "usamplerCube"]),
    (0x8DD7, &["usampler2DArray", "usamplerBuffer"]),
    (0x900C, &["samplerCubeArray", "samplerCubeArrayShadow", "isamplerCubeArray", "usamplerCubeArray"]),
    (0x904D, &["image2D", "image3D"]),
    (0x9050, &["imageCube", "imageBuffer"]),
    (0x9053, &["image2DArray", "imageCubeArray"]),
    (0x9058, &["iimage2D", "iimage3D"]),
    (0x905B, &["iimageCube", "iimageBuffer"]),
    (0x905E, &["iimage2DArray", "iimageCubeArray"]),
    (0x9063, &["uimage2D", "uimage3D"]),
    (0x9066, &["uimageCube", "uimageBuffer"]),
    (0x9069, &["uimage2DArray", "uimageCubeArray"]),
    (
        0x9108,
        &["sampler2DMS", "isampler2DMS", "usampler2DMS", "sampler2DMSArray", "isampler2DMSArray", "usampler2DMSArray"],
    ),
    (0x92DB, &["atomic_uint"]),
];

/// 0 for a type that OpenGL ES lacks.
pub(super) fn enumerant(type_name: &str) -> u32 {
    let in_row =
        |&(first, names): &(u32, &[&str])| (first..).zip(names).find(|&(_, &name)| name == type_name).map(|it| it.0);
    ROWS.iter().find_map(in_row).unwrap_or(0)
}
