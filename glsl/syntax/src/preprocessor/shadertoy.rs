//! What Shadertoy puts around a shader, which has only a `mainImage`.

/// The name of both texts, in messages.
pub const SHADERTOY: &str = "<Shadertoy>";

pub(super) const BEFORE: &str = "#version 300 es
#ifndef HW_PERFORMANCE
#define HW_PERFORMANCE 1
#endif
#ifndef SHADERTOY_CHANNEL0
#define SHADERTOY_CHANNEL0 sampler2D
#endif
#ifndef SHADERTOY_CHANNEL1
#define SHADERTOY_CHANNEL1 sampler2D
#endif
#ifndef SHADERTOY_CHANNEL2
#define SHADERTOY_CHANNEL2 sampler2D
#endif
#ifndef SHADERTOY_CHANNEL3
#define SHADERTOY_CHANNEL3 sampler2D
#endif
precision highp float;
precision highp int;
precision highp sampler2D;
precision highp samplerCube;
precision highp sampler3D;
uniform vec3 iResolution;
uniform float iTime;
uniform float iTimeDelta;
uniform float iFrameRate;
uniform int iFrame;
uniform float iChannelTime[4];
uniform vec3 iChannelResolution[4];
uniform vec4 iMouse;
uniform vec4 iDate;
uniform float iSampleRate;
uniform SHADERTOY_CHANNEL0 iChannel0;
uniform SHADERTOY_CHANNEL1 iChannel1;
uniform SHADERTOY_CHANNEL2 iChannel2;
uniform SHADERTOY_CHANNEL3 iChannel3;
";

/// It needs no prototype, whose precisions would have to match the shader's.
pub(super) const AFTER: &str = "out highp vec4 shadertoy_color;
void main() {
    mainImage(shadertoy_color, gl_FragCoord.xy);
}
";
