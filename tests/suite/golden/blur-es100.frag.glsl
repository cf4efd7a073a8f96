#version 100
precision mediump float;
precision mediump int;

highp float length_vec2_highp(highp vec2 a) {
    return length(a);
}

uniform lowp sampler2D image;
uniform float length;
varying vec2 uv;

void main() {
    highp float t1 = uv.x;
    highp float scaled = t1 * 4096.0;
    vec4 sum = vec4(0.0);
    for (highp int i = 0; i < 40; i++) {
        sum = sum + texture2D(image, uv + float(i) * length);
    }
    highp vec2 t2 = uv;
    gl_FragColor = sum * length_vec2_highp(t2 - 0.5) + fract(scaled);
}
