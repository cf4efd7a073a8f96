#version 300 es
// Every float is highp, but the integer that numbers the pixels wraps.
// inputs: --size 4x64 --uniform width=768
precision highp float;
out vec4 color;
uniform int width;
void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    color = vec4(vec3(float(pixel.y * width + pixel.x) / 49152.0), 1.0);
}
