//! Each output reads the pixel that is already there, and keeps pixel local storage, in its own way.

use crate::assembly::Assembly;
use crate::support::{Folder, has_tool, succeeded, text};

const INOUT: &str = "#version 300 es
    #extension GL_EXT_shader_framebuffer_fetch : require
    #extension GL_EXT_shader_framebuffer_fetch_non_coherent : require
    precision mediump float;
    layout(location = 0) inout vec4 pixel;
    layout(location = 2, noncoherent) inout highp uvec2 counts[2];
    void main() { pixel.rgb = 1.0 - pixel.rgb; counts[1] += counts[0]; }";
const LAST_DATA: &str = "#extension GL_EXT_shader_framebuffer_fetch : require
    void main() { gl_FragColor = gl_LastFragData[0].bgra; }";
const LAST_COLOR: &str = "#extension GL_ARM_shader_framebuffer_fetch : require
    void main() { gl_FragColor = gl_LastFragColorARM.bgra; }";
const LAST_DEPTH: &str = "#extension GL_ARM_shader_framebuffer_fetch_depth_stencil : require
    void main() { gl_FragColor = vec4(gl_LastFragDepthARM, gl_LastFragStencilARM, 0, 1); }";
const LOCAL_STORAGE: &str = "#version 300 es
    #extension GL_EXT_shader_pixel_local_storage : require
    precision mediump float;
    __pixel_local_inEXT Old { layout(rgba8) vec4 colour; layout(rg16f) vec2 normal; } old;
    __pixel_local_outEXT New { layout(r11f_g11f_b10f) vec3 light; } new;
    void main() { new.light = old.colour.rgb * old.normal.x; }";
const YUV: &str = "#version 300 es
    #extension GL_EXT_YUV_target : require
    uniform __samplerExternal2DY2YEXT video;
    layout(yuv) out mediump vec4 colour;
    void main() { colour = texture(video, gl_FragCoord.xy); }";

fn output(flags: &str, source: &str) -> String {
    text(&Folder::with(&[("a.frag", source)]).stdout(&format!("{flags} a.frag -o -")))
}

#[test]
fn vulkan_reads_a_subpass_input_for_each_attachment() {
    for (source, attachments) in [(INOUT, &[0, 2, 3][..]), (LAST_DATA, &[0]), (LAST_COLOR, &[0])] {
        let assembly = Assembly::of("", "a.frag", source);
        for attachment in attachments {
            let decoration = format!("OpDecorate %gl_LastFragData_{attachment} InputAttachmentIndex");
            assert_eq!(assembly.after(&decoration), [attachment.to_string()]);
        }
        let folder = Folder::with(&[("a.frag", source)]);
        let reflection = text(&folder.stdout("a.frag --lower float,int,io --lower-precision all --reflect -"));
        assert_eq!(reflection.matches("\"subpass_input\"").count(), attachments.len());
        if has_tool("spirv-val") {
            succeeded(folder.run("spirv-val", ["--target-env", "vulkan1.1", "a.frag.spv"]));
        }
    }
}

#[test]
fn glsl_es_keeps_the_extension() {
    let es = |source| output("--emit glsl --target-env=opengles", source);
    let inout = es(INOUT);
    assert!(inout.contains("layout(location = 0) inout vec4 pixel;"), "{inout}");
    assert!(inout.contains("layout(noncoherent, location = 2) inout highp uvec2 counts[2];"), "{inout}");
    assert!(es(LAST_DATA).contains("gl_LastFragData[0]") && es(LAST_COLOR).contains("gl_LastFragColorARM"));
}

#[test]
fn metal_reads_colour_inputs() {
    let msl = output("--emit msl", INOUT);
    assert!(msl.contains("_3 [[color(3)]]") && !msl.contains("texture"), "{msl}");
    let subpass = "#version 450
        layout(input_attachment_index = 1) uniform subpassInput normal; out vec4 o; void main() { o = subpassLoad(normal); }";
    assert!(output("--emit msl --subpass-as-color", subpass).contains("float4 normal [[color(1)]]"));
    assert!(output("--emit msl", subpass).contains("texture2d<float> normal"));
}

#[test]
fn hlsl_and_wgsl_refuse_it() {
    for target in ["hlsl", "wgsl"] {
        let (status, messages) = Folder::with(&[("a.frag", LAST_DATA)]).outcome(&format!("--emit {target} a.frag"));
        assert!(status == 1 && messages.contains("cannot express framebuffer fetch"), "{messages}");
    }
}

#[test]
fn depth_and_stencil_come_after_the_colour_attachments() {
    let assembly = Assembly::of("", "a.frag", LAST_DEPTH);
    assert_eq!(assembly.after("OpDecorate %gl_LastFragDepth InputAttachmentIndex"), ["8"]);
    assert_eq!(assembly.after("OpDecorate %gl_LastFragStencil InputAttachmentIndex"), ["9"]);
    assert!(output("--emit glsl --target-env=opengles", LAST_DEPTH).contains("gl_LastFragStencilARM"));
    let (status, messages) = Folder::with(&[("a.frag", LAST_DEPTH)]).outcome("--emit msl --subpass-as-color a.frag");
    assert!(status == 1 && messages.contains("cannot express a fetch of the depth or stencil"), "{messages}");
}

#[test]
fn pixel_local_storage_lies_in_attachments_unless_the_target_has_it() {
    let assembly = Assembly::of("", "a.frag", LOCAL_STORAGE);
    assert_eq!(assembly.after("OpDecorate %pixel_local_0 Location"), ["1"]);
    assert_eq!(assembly.after("OpDecorate %gl_LastFragData_2 InputAttachmentIndex"), ["2"]);
    assert!(assembly.after("OpDecorate %pixel_local_1 Location").is_empty(), "it is only read");
    let msl = output("--emit msl", LOCAL_STORAGE);
    assert!(
        msl.contains("uint4 pixel_local_0 [[color(1)]]") && msl.contains("uint4 LastFragData_1 [[color(1)]]"),
        "{msl}"
    );
    let es = output("--emit glsl --target-env=opengles", LOCAL_STORAGE);
    assert!(es.contains("__pixel_local_inEXT Old {\n    layout(rgba8) vec4 colour;"), "{es}");
    // It compiles again.
    output("", &es);
    let crowded = format!("{LOCAL_STORAGE} layout(location = 1) out vec4 other;");
    let (status, messages) = Folder::with(&[("a.frag", &crowded)]).outcome("a.frag");
    assert!(status == 1 && messages.contains("colour only at 0"), "{messages}");
}

#[test]
fn only_glsl_es_tells_yuv_from_rgb() {
    let es = output("--emit glsl --target-env=opengles", YUV);
    assert!(es.contains("__samplerExternal2DY2YEXT video;") && es.contains("layout(yuv) out vec4 colour;"), "{es}");
    assert!(output("--emit glsl", YUV).contains(" sampler2D video;"));
    assert!(text(&Folder::with(&[("a.frag", YUV)]).stdout("a.frag --reflect -")).contains("\"yuv_output\": true"));
}
