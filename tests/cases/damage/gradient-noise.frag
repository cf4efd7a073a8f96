#version 100
// Interleaved gradient noise multiplies the fraction of a large number.
// inputs: --size 512x2
precision mediump float;
void main() {
    float noise = fract(52.9829189 * fract(dot(gl_FragCoord.xy, vec2(0.06711056, 0.00583715))));
    gl_FragColor = vec4(vec3(noise), 1.0);
}
