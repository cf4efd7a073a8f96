//! What desktop GLSL and Vulkan's extensions become. `tests/suite/desktop` checks the values.

use crate::assembly::Assembly;
use crate::support::{Folder, has_tool, succeeded, text};

struct Construct {
    file: &'static str,
    extensions: &'static [&'static str],
    source: &'static str,
    /// Parts of its assembly.
    spirv: &'static [&'static str],
    /// What HLSL, MSL and WGSL output name as they refuse it.
    refused_as: Option<&'static str>,
}

const CONSTRUCTS: &[Construct] = &[
    Construct {
        file: "subgroup.frag",
        extensions: &["GL_KHR_shader_subgroup_arithmetic"],
        source: "in mediump float x; out float o; void main() { o = subgroupInclusiveAdd(x * x); }",
        spirv: &["OpCapability GroupNonUniformArithmetic", "OpGroupNonUniformFAdd %float"],
        refused_as: Some("a subgroup operation"),
    },
    Construct {
        file: "non-uniform.frag",
        extensions: &["GL_EXT_nonuniform_qualifier"],
        source: "uniform texture2D t[]; uniform sampler s; flat in int i; out vec4 o;
            void main() { o = texture(nonuniformEXT(sampler2D(t[i], s)), vec2(0)); }",
        spirv: &["OpCapability SampledImageArrayNonUniformIndexing", "OpTypeRuntimeArray", " NonUniform\n"],
        refused_as: Some("`nonuniformEXT`"),
    },
    Construct {
        file: "scalar.comp",
        extensions: &["GL_EXT_scalar_block_layout"],
        source: "layout(local_size_x = 1) in; layout(scalar) buffer B { float a; vec3 b[]; }; void main() { b[1].x = a; }",
        spirv: &["ArrayStride 12", "1 Offset 4"],
        refused_as: Some("`layout(scalar)`"),
    },
    Construct {
        file: "demote.frag",
        extensions: &["GL_EXT_demote_to_helper_invocation"],
        source: "in float x; out float o; void main() { if (x < 0) demote; o = dFdx(x); }",
        spirv: &["OpDemoteToHelperInvocation"],
        refused_as: Some("`demote`"),
    },
    Construct {
        file: "draw.vert",
        extensions: &["GL_ARB_shader_draw_parameters"],
        source: "void main() { gl_Position = vec4(gl_DrawIDARB, gl_BaseVertexARB, gl_BaseInstanceARB, 1); }",
        spirv: &["OpCapability DrawParameters", "BuiltIn DrawIndex", "BuiltIn BaseVertex", "BuiltIn BaseInstance"],
        refused_as: Some("`gl_DrawIDARB`"),
    },
    Construct {
        file: "layer.vert",
        extensions: &["GL_ARB_shader_viewport_layer_array"],
        source: "void main() { gl_Layer = 1; gl_ViewportIndex = 2; }",
        spirv: &["BuiltIn Layer", "BuiltIn ViewportIndex"],
        refused_as: Some("`gl_Layer`"),
    },
    Construct {
        file: "rate.frag",
        extensions: &["GL_EXT_fragment_shading_rate"],
        source: "out int o; void main() { o = gl_ShadingRateEXT & gl_ShadingRateFlag4HorizontalPixelsEXT; }",
        spirv: &["BuiltIn ShadingRateKHR"],
        refused_as: Some("`gl_ShadingRateEXT`"),
    },
    Construct {
        file: "stencil.frag",
        extensions: &["GL_ARB_shader_stencil_export"],
        source: "void main() { gl_FragStencilRefARB = 3; }",
        spirv: &["StencilRefReplacingEXT", "BuiltIn FragStencilRefEXT"],
        refused_as: Some("`gl_FragStencilRefARB`"),
    },
    Construct {
        file: "samples.frag",
        extensions: &[],
        source: "layout(rgba8) readonly uniform image2DMSArray i; out vec4 o;
            void main() { o = imageLoad(i, ivec3(0), imageSamples(i) - 1); }",
        spirv: &["OpCapability StorageImageMultisample", "OpImageQuerySamples"],
        refused_as: Some("`image2DMSArray`"),
    },
    Construct {
        file: "depth.frag",
        extensions: &[],
        source: "layout(depth_greater) out float gl_FragDepth; void main() { gl_FragDepth = 1; }",
        spirv: &["DepthGreater"],
        refused_as: None,
    },
];

impl Construct {
    fn text(&self) -> String {
        let extensions: String = self.extensions.iter().map(|name| format!("#extension {name} : require\n")).collect();
        format!("#version 450\n{extensions}{}", self.source)
    }
}

#[test]
fn each_construct_is_valid_spirv() {
    for construct in CONSTRUCTS {
        let Assembly(assembly) = Assembly::of("--lower-precision all", construct.file, &construct.text());
        for part in construct.spirv {
            assert!(assembly.contains(part), "no {part:?} in\n{assembly}");
        }
        for environment in ["vulkan1.1", "vulkan1.3"].into_iter().filter(|_| has_tool("spirv-val")) {
            let folder = Folder::with(&[(construct.file, &construct.text())]);
            folder.stdout(&format!("--target-env={environment} {} -o a.spv --reflect a.json", construct.file));
            succeeded(folder.run("spirv-val", ["--scalar-block-layout", "--target-env", environment, "a.spv"]));
        }
    }
}

#[test]
fn a_text_output_names_what_it_cannot_express() {
    for construct in CONSTRUCTS {
        let folder = Folder::with(&[(construct.file, &construct.text())]);
        for target in ["hlsl", "msl", "wgsl"] {
            let (status, messages) = folder.outcome(&format!("--emit {target} {}", construct.file));
            assert_eq!(status, i32::from(construct.refused_as.is_some()), "{target} {}: {messages}", construct.file);
            let is_named = |name| messages.contains(&format!("cannot express {name}"));
            assert!(construct.refused_as.is_none_or(is_named), "{messages}");
        }
    }
}

#[test]
fn only_a_source_that_asks_for_16_bit_arithmetic_needs_it() {
    let stored = "#version 450
        #extension GL_EXT_shader_16bit_storage : require
        in f16vec3 a; in f16vec4 b; out f16vec4 o;
        void main() { o = f16vec4(vec4(vec3(a).xy, vec4(b).w, 1.0)); }";
    let small = "#version 450
        in float x; uniform writeonly uimage2D i;
        void main() { uint v = 0; if (x > 0.7) v = 4; else if (x > 0.5) v = 5; imageStore(i, ivec2(0), ivec4(v, 0, 0, 0)); }";
    for assembly in Assembly::of_all("--lower-precision all", [("a.frag", stored), ("b.frag", small)]).0 {
        let capabilities = assembly.after("OpCapability");
        assert!(!capabilities.contains(&"Float16") && !capabilities.contains(&"Int16"), "{}", assembly.0);
    }
}

#[test]
fn the_draw_number_of_webgl_stays_in_glsl_es() {
    let source = "#extension GL_ANGLE_multi_draw : require\nvoid main() { gl_Position = vec4(gl_DrawID); }";
    let text = text(&Folder::with(&[("a.vert", source)]).stdout("--emit glsl --target-env=opengles a.vert -o -"));
    assert!(text.contains("#extension GL_ANGLE_multi_draw") && text.contains("gl_DrawID"), "{text}");
}
