// flags: --target-env=opengles
// `scaled` is highp although all that it is made of is mediump, and `length` hides a builtin that `distance` needs.
precision mediump float;
uniform sampler2D image;
uniform float length;
varying vec2 uv;

void main() {
    highp vec2 scaled = uv;
    scaled *= 4096.0;
    vec4 sum = vec4(0.0);
    for (int i = 0; i < 40; i++) sum += texture2D(image, uv + float(i) * length);
    gl_FragColor = sum * distance(uv, vec2(0.5)) + fract(scaled.x);
}
