#version 320 es
precision mediump float;
struct Layer { float strength; sampler2D maps[2]; vec2 shift; };
uniform float gain;
uniform Layer layers[2];
struct Shade { vec3 tint; vec2 glow; };
in Shade shade;
out vec4 colour;

void main() {
    colour = vec4(shade.tint, shade.glow[1]) * texture(layers[0].maps[1], layers[0].shift) * gain;
}
