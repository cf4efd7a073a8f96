#version 100
precision mediump float;
precision mediump int;

float length_vec2_mediump(vec2 a) {
    return length(a);
}

uniform lowp sampler2D image;
uniform float length;
varying vec2 uv;

void main() {
    highp float t1 = uv.x;
    highp float scaled = t1 * 4096.0;
    vec4 sum = vec4(0.0);
    for (int i = 0; i < 40; i++) {
        sum = sum + texture2D(image, uv + float(i) * length);
    }
    gl_FragColor = sum * length_vec2_mediump(uv - 0.5) + fract(scaled);
}
