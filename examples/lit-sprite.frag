#version 300 es
// A sprite under one lamp. Positions need 32 bits; colours and directions do not.
precision mediump float;

uniform sampler2D albedo;
uniform highp vec3 lampPosition;
uniform vec3 lampColor;

in highp vec3 worldPosition;
in highp vec2 uv;
in vec3 normal;
out vec4 color;

void main() {
    vec3 toLamp = normalize(lampPosition - worldPosition);
    float diffuse = clamp(dot(normal, toLamp), 0.0, 1.0);
    vec4 surface = texture(albedo, uv);
    color = vec4(surface.rgb * (0.2 + diffuse * lampColor), surface.a);
}
