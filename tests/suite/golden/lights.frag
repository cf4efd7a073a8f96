#version 300 es
// flags: --lower-precision auto
// A loop, a chain of branches, a block and a texture, with mediump and highp mixed.
precision mediump float;

struct Light { highp vec3 position; float power; vec3 colour; };
layout(std140) uniform Scene { Light lights[4]; mat2 rotation; int count; bool is_foggy; };
uniform sampler2D albedo;
in highp vec3 place;
in vec3 normal;
in vec2 uv;
out vec4 target;

void main() {
    vec4 base = texture(albedo, rotation * uv);
    if (base.a < 0.1) discard;
    vec3 sum = vec3(0.0);
    for (int i = 0; i < count; i++) {
        vec3 direction = normalize(lights[i].position - place);
        sum += lights[i].colour * lights[i].power * max(dot(normal, direction), 0.0);
    }
    target = vec4(base.rgb * sum, is_foggy ? mod(base.a * place.z, 2.0) : 1.0);
}
