#version 310 es
// What only the Vulkan dialect has.
precision mediump float;
layout(constant_id = 3) const int TAPS = 2;
layout(constant_id = 1) const float GAIN = 0.5;
layout(constant_id = 0) const bool BLENDS = true;
layout(push_constant) uniform Push { vec2 step_size; float weights[4]; } push;
layout(set = 1, binding = 0) uniform Taps { vec4 taps[TAPS]; };
layout(set = 1, binding = 1) uniform mediump texture2D pictures[2];
layout(set = 2, binding = 0) uniform mediump sampler linear;
layout(set = 2, binding = 1) uniform mediump samplerShadow comparing;
layout(input_attachment_index = 1, set = 0, binding = 0) uniform mediump subpassInput below;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;

void main() {
    colour = vec4(texture(sampler2DShadow(pictures[1], comparing), vec3(uv, GAIN)));
    for (int i = 0; i < taps.length(); i++) {
        colour += texture(sampler2D(pictures[0], linear), uv + push.step_size * float(i)) * push.weights[i] * taps[i];
    }
    if (BLENDS) colour *= subpassLoad(below);
}
