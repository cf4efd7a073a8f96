#ifdef GL_OES_standard_derivatives
#extension GL_OES_standard_derivatives : enable
#endif
#extension GL_EXT_shader_texture_lod : enable
precision mediump float;
varying vec2 v;
uniform sampler2D s;

void main() {
#if defined(GL_OES_standard_derivatives) && GL_OES_standard_derivatives == 1
    float width = fwidth(v.x);
#else
    float width = 0.01;
#endif
#ifdef GL_EXT_shader_texture_lod
    gl_FragColor = texture2DLodEXT(s, v, 1.0) * width;
#else
    gl_FragColor = texture2D(s, v) * width;
#endif
}
