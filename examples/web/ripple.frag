// A chunk: engine.frag has its version, its precision and its clock.
#ifndef RINGS
#define RINGS 8.0
#endif
varying vec2 uv;

void main() {
    float phase = length(uv - 0.5) * RINGS;
#ifdef ANIMATED
    phase -= time;
#endif
    gl_FragColor = vec4(vec3(0.5 + 0.5 * sin(phase)), 1.0);
}
