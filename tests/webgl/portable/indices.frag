// Indices whose parts are shared, named, chosen between or of another precision.
precision mediump float;
varying vec4 v;
uniform vec4 k[40];
uniform mat4 m[20];
uniform sampler2D s[2];

void main() {
    vec4 sum = vec4(0.0);
    float own[20];
    for (int i = 0; i < 20; i++) {
        int next = i + 1;
        own[i] = float(next) * v.x;
        if (v.y > 0.5) sum += k[i + 1] * k[2 * (i + 1) - 1];
        sum += k[i > 0 ? 20 / i : 0] + k[int(mod(float(i) * 7.0, 40.0))] + k[(ivec2(i, 3) * 2).x];
    }
    for (lowp int i = 0; i < 20; i++) {
        for (int j = 0; j < 4; j++) {
            if (v[j] < 0.0) break;
            sum[j] += m[i][j][3 - j] * own[19 - i];
        }
    }
    for (int i = 0; i < 2; i++) {
        if (v.w < 0.0) break;
        sum += texture2D(s[i], v.xy);
    }
    gl_FragColor = sum * 0.01;
}
