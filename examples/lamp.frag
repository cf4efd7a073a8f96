#version 300 es
precision highp float;
#pragma range(position, -200.0, 200.0)
#pragma range(lampPosition, -200.0, 200.0)
#pragma range(normal, -1.0, 1.0)
#pragma range(time, 0.0, 3600.0)

uniform sampler2D albedo;
uniform vec3 lampPosition;
uniform vec3 lampColor;
uniform vec3 skyColor;
uniform float time;
in vec3 position;
in vec3 normal;
in vec2 uv;
out vec4 color;

void main() {
    vec3 n = normalize(normal);
    vec3 toLamp = normalize(lampPosition - position);
    float flicker = 0.9 + 0.1 * sin(7.0 * time);
    vec3 light = lampColor * flicker * max(dot(n, toLamp), 0.0);
    light += skyColor * (0.5 + 0.5 * n.y);
    vec3 surface = texture(albedo, uv).rgb * light;
    color = vec4(surface / (surface + 0.6), 1.0);
}
