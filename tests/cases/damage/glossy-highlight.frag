#version 300 es
// Near the highlight the cosine is within one step of 1, so 1 - cos^2 cancels and the spot breaks into rings.
// inputs: --size 24 --range vSlope=-0.08..0.08 --uniform halfVector=0,0,1 --uniform roughness=0.12 --uniform lightColor=0.04
precision mediump float;
in vec2 vSlope;
uniform vec3 halfVector;
uniform vec3 lightColor;
uniform float roughness;
out vec4 fragColor;
float distribution(float NdotH, float alpha) {
    float alphaSq = alpha * alpha;
    float d = NdotH * NdotH * (alphaSq - 1.0) + 1.0;
    return alphaSq / (3.14159 * d * d); // warns: half-underflow
}
void main() {
    vec3 N = normalize(vec3(vSlope, 1.0));
    float NdotH = max(dot(N, halfVector), 0.0);
    fragColor = vec4(lightColor * 0.25 * distribution(NdotH, roughness * roughness), 1.0);
}
