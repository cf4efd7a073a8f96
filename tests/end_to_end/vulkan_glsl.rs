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
        file: "reference.vert",
        extensions: &["GL_EXT_buffer_reference"],
        source: "layout(buffer_reference) readonly buffer R { vec4 a; vec2 b[]; }; uniform U { float x; R r; };
            void main() { gl_Position = r.a * r.b[gl_VertexIndex].xyxy; }",
        spirv: &["OpMemoryModel PhysicalStorageBuffer64", "1 Offset 8", " Aligned 16\n", " Aligned 8\n"],
        refused_as: Some("a buffer reference"),
    },
    Construct {
        file: "long.frag",
        extensions: &["GL_ARB_gpu_shader_int64"],
        source: "flat in mediump int i; out mediump float o; void main() { o = float(int64_t(i) << 40); }",
        spirv: &["OpShiftLeftLogical %ulong", "OpConvertSToF %float"],
        refused_as: Some("a 64-bit integer"),
    },
    Construct {
        file: "bytes.frag",
        extensions: &["GL_EXT_shader_8bit_storage"],
        source: "readonly buffer B { u8vec4 v; int8_t i; }; out vec4 o; void main() { o = vec4(uvec4(v)) * int(i) + uint(v.y); }",
        spirv: &["OpCapability StorageBuffer8BitAccess", "1 Offset 4"],
        refused_as: Some("an 8-bit integer"),
    },
    Construct {
        file: "print.frag",
        extensions: &["GL_EXT_debug_printf"],
        source: r#"in mediump vec2 v; void main() { debugPrintfEXT("at \"%v2f\" // for %d", v * v, 1); }"#,
        spirv: &["NonSemantic.DebugPrintf", r#"OpString "at \"%v2f\" // for %d""#],
        refused_as: Some("`debugPrintfEXT`"),
    },
    Construct {
        file: "component.frag",
        extensions: &[],
        source: "layout(location = 0) in B { float a; layout(location = 0, component = 2) vec2 b; };
            out vec2 o; void main() { o = a * b; }",
        spirv: &["1 Component 2"],
        refused_as: Some("`layout(component)`"),
    },
    Construct {
        file: "offset.frag",
        extensions: &[],
        source: "layout(push_constant) uniform P { layout(offset = 4) vec3 v; }; out vec3 o; void main() { o = v; }",
        spirv: &["0 Offset 4"],
        refused_as: Some("an `offset`"),
    },
    Construct {
        file: "vote.frag",
        extensions: &["GL_ARB_shader_group_vote"],
        source: "in float x; out float o; void main() { o = float(anyInvocationARB(x > 0)); }",
        spirv: &["OpGroupNonUniformAny"],
        refused_as: Some("a subgroup operation"),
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
        if has_tool("spirv-as") {
            succeeded(Folder::with(&[("a.spvasm", &assembly)]).run("spirv-as", ["a.spvasm", "-o", "a.spv"]));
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
        void main() { o = f16vec4(vec4(vec3(a).xy, float(b.w), 1.0)); }";
    let small = "#version 450
        in float x; uniform writeonly uimage2D i;
        void main() { uint v = 0; if (x > 0.7) v = 4; else if (x > 0.5) v = 5; imageStore(i, ivec2(0), ivec4(v, 0, 0, 0)); }";
    let bytes = CONSTRUCTS.iter().find(|it| it.file == "bytes.frag").unwrap().text();
    for assembly in
        Assembly::of_all("--lower-precision all", [("a.frag", stored), ("b.frag", small), ("c.frag", &bytes)]).0
    {
        let capabilities = assembly.after("OpCapability");
        assert!(["Float16", "Int16", "Int8"].iter().all(|it| !capabilities.contains(it)), "{}", assembly.0);
    }
}

#[test]
fn a_missing_extension_is_named_even_without_warnings() {
    let header = "#version 460\n#extension GL_EXT_ray_query : enable\n";
    let [uses, ignores] = ["rayQueryEXT q;", ""].map(|code| format!("{header}void main() {{ {code} }}"));
    let folder = Folder::with(&[("uses.frag", &uses), ("ignores.frag", &ignores)]);
    let (status, messages) = folder.outcome("-w uses.frag");
    assert!(
        status == 1 && messages.lines().next().unwrap().contains("`GL_EXT_ray_query` is not supported"),
        "{messages}"
    );
    assert_eq!(folder.outcome("-w ignores.frag"), (0, String::new()));
}

#[test]
fn a_required_extension_that_only_adds_names_may_go_unused() {
    let outcome = |extension, code| {
        let source = format!("#version 460\n#extension {extension} : require\nvoid main() {{ {code} }}");
        Folder::with(&[("a.frag", &source)]).outcome("-w a.frag")
    };
    assert_eq!(outcome("GL_ARB_shader_clock", "").0, 0);
    for (extension, code) in [("GL_ARB_shader_clock", "clock2x32ARB();"), ("GL_EXT_ray_query", "")] {
        let (status, messages) = outcome(extension, code);
        assert!(status == 1 && messages.contains(&format!("`{extension}` is not supported")), "{messages}");
    }
}

#[test]
fn the_draw_number_of_webgl_stays_in_glsl_es() {
    let source = "#extension GL_ANGLE_multi_draw : require\nvoid main() { gl_Position = vec4(gl_DrawID); }";
    let text = text(&Folder::with(&[("a.vert", source)]).stdout("--emit glsl --target-env=opengles a.vert -o -"));
    assert!(text.contains("#extension GL_ANGLE_multi_draw") && text.contains("gl_DrawID"), "{text}");
}

const RESOURCES: &str = "#version 450
    layout(binding = 1) uniform sampler2D combined; layout(binding = 2) uniform texture2D t; uniform sampler s;
    uniform U { vec4 u; } a; layout(binding = 4) buffer B { vec4 v; } b; uniform sampler2D unused; out vec4 o;
    void main() { o = max(min(texture(combined, a.u.xy) + texture(sampler2D(t, s), b.v.xy), 1), 0); }";

#[test]
fn binding_bases_move_their_kind_in_their_stage() {
    let flags = "-ftexture-binding-base 100 -fsampler-binding-base frag 1 -fsampler-binding-base 7 -fubo-binding-base 2
        -fssbo-binding-base vert 400 -fuav-binding-base 9";
    let assembly = Assembly::of(flags, "a.frag", RESOURCES);
    let bindings =
        ["combined", "t", "s", "a", "b"].map(|name| assembly.after(&format!("OpDecorate %{name} Binding"))[0]);
    assert_eq!(bindings, ["1", "102", "2", "3", "4"]);
    let folder = Folder::with(&[("a.frag", RESOURCES)]);
    for flags in
        ["-fubo-binding-base", "-fubo-binding-base x", "-fx-binding-base 1", "--sep main", "--emit msl -fnan-clamp"]
    {
        assert_eq!(folder.outcome(&format!("a.frag {flags}")).0, 2, "{flags}");
    }
}

#[test]
fn the_flags_of_builds_change_what_they_change_in_glslc_and_glslang() {
    let cases = [
        ("", "%unused", false),
        ("-fpreserve-bindings", "OpDecorate %unused Binding", true),
        ("-fnan-clamp", " NMin ", true),
        ("-fnan-clamp", " FM", false),
        ("-fentry-point=shade -e shade --spirv-val", "%main \"main\" ", true),
        ("-e shade --sep main", "%main \"shade\" ", true),
        ("-g0", "OpName", false),
        ("-Od", " FMin ", true),
    ];
    for (flags, part, is_there) in cases {
        assert_eq!(Assembly::of(flags, "a.frag", RESOURCES).0.contains(part), is_there, "{flags}: {part}");
    }
    let folder = Folder::with(&[("a.glsl", RESOURCES), ("b.frag", RESOURCES)]);
    assert!(text(&folder.stdout("--target-env vulkan1.2 -S frag -x a.glsl -o -")).contains("0x07230203"));
    assert!(text(&folder.stdout("--target-env vulkan1.2 -S b.frag -o -")).starts_with("; SPIR-V"));
    folder.stdout("--target-env vulkan1.2 -S frag a.glsl");
    folder.stdout("--client vulkan100 b.frag");
    assert_eq!(folder.files(), ["a.glsl", "a.glsl.spv", "b.frag", "frag.spv"]);
}

#[test]
fn tune_writes_qualifiers_that_glslc_takes() {
    let source = "#version 450
        layout(location = 0) in vec4 a; layout(location = 1) in vec4 b; layout(location = 0) out vec4 color;
        void main() { vec4 sum = a * b + a * a * 0.25; color = sum * (1 - b * 0.5); }";
    let folder = Folder::with(&[("a.frag", source)]);
    folder.stdout("tune a.frag --write --samples 1024 --size 16 --range *=0..1");
    assert!(text(&folder.read("a.frag")).contains("mediump"));
    assert!(text(&folder.stdout("a.frag -S -o -")).contains("OpFMul %v4half"));
    if has_tool("glslc") {
        succeeded(folder.run("glslc", ["a.frag", "-o", "a.spv"]));
    }
}
