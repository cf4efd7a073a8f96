#version 100
precision mediump float;
precision mediump int;

highp float length_vec2_highp(highp vec2 a) {
    return length(a);
}

uniform lowp sampler2D image;
uniform float length;
varying highp vec2 uv;

void main() {
    highp float scaled = uv.x * 4096.0;
    vec4 sum = vec4(0.0);
    for (highp int i = 0; i < 40; i++) {
        highp float t1 = length;
        sum = sum + texture2D(image, uv + float(i) * t1);
    }
    float t2 = length_vec2_highp(uv - 0.5);
    gl_FragColor = sum * t2 + fract(scaled);
}
