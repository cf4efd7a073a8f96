// A vertex shader may index its uniforms with anything.
attribute vec4 position, joints, weights;
uniform mat4 bones[24];

void main() {
    mediump vec4 sum = vec4(0.0);
    for (mediump int i = 0; i < 4; i++) {
        if (weights[i] == 0.0) break;
        sum += bones[int(joints[i])] * position * weights[i];
    }
    gl_Position = sum;
}
