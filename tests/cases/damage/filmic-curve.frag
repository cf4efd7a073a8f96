#version 300 es
// Both quadratics overflow above about 160, and infinity over infinity turns the brightest pixels black.
// inputs: --size 24 --range hdrBuffer=0..400 --uniform exposure=1
precision mediump float;
uniform mediump sampler2D hdrBuffer;
uniform float exposure;
in vec2 vUv;
out vec4 fragColor;
vec3 filmic(vec3 x) {
    return x * (2.5 * x + 0.04) / (x * (2.4 * x + 0.6) + 0.15); // warns: half-overflow
}
void main() {
    vec3 radiance = texture(hdrBuffer, vUv).rgb * exposure;
    fragColor = vec4(pow(filmic(radiance), vec3(1.0 / 2.2)), 1.0);
}
