#version 300 es
// Clouds from value noise. On a desktop it looks right; on a phone its hash runs at 16 bits.
precision mediump float;
in vec2 uv;
out vec4 color;

float hash(vec2 cell) {
    return fract(sin(dot(cell, vec2(23.7, 61.3))) * 27183.1);
}

float noise(vec2 p) {
    vec2 cell = floor(p);
    vec2 blend = smoothstep(0.0, 1.0, fract(p));
    float below = mix(hash(cell), hash(cell + vec2(1, 0)), blend.x);
    float above = mix(hash(cell + vec2(0, 1)), hash(cell + vec2(1, 1)), blend.x);
    return mix(below, above, blend.y);
}

void main() {
    vec2 p = uv * vec2(3.0, 5.0);
    float cover = 0.55 * noise(p) + 0.3 * noise(p * 2.0) + 0.15 * noise(p * 5.0);
    vec3 sky = mix(vec3(0.55, 0.75, 0.95), vec3(0.15, 0.35, 0.75), uv.y);
    color = vec4(mix(sky, vec3(1.0), smoothstep(0.35, 0.75, cover)), 1.0);
}
