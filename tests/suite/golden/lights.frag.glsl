#version 450
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require

struct Light {
    vec3 position;
    float power;
    vec3 colour;
};

layout(std140, set = 0, binding = 0) uniform Scene {
    Light lights[4];
    mat2 rotation;
    int count;
    bool is_foggy;
};
layout(set = 0, binding = 1) uniform sampler2D albedo;
layout(location = 1) in vec3 place;
layout(location = 0) in vec3 normal;
layout(location = 2) in vec2 uv;
layout(location = 0) out vec4 target;

void main() {
    vec4 base = texture(albedo, rotation * uv);
    if (float16_t(base.w) < 0.1hf) {
        discard;
    }
    vec3 sum = vec3(0.0);
    for (int i = 0; i < count; i++) {
        f16vec3 t1 = f16vec3(lights[i].colour) * float16_t(lights[i].power) * max(dot(f16vec3(normal), f16vec3(normalize(lights[i].position - place))), 0.0hf);
        sum = sum + vec3(t1);
    }
    target = vec4(base.xyz * sum, is_foggy ? mod(base.w * place.z, 2.0) : 1.0);
}
