// Loops whose ways out leave the optimiser with no plain header.
precision mediump float;
varying vec4 v;
uniform vec4 k[40];

int find(float x) {
    for (int i = 0; i < 40; i++) {
        if (k[i].x > x) return i;
    }
    return -1;
}

void main() {
    // Two results have one value if the test ends the loop.
    vec4 sum = vec4(0.0), kept = v;
    for (int i = 39; i >= 0; i -= 3) {
        kept = sum + k[i];
        if (kept.x > v.x) break;
        sum = kept;
    }
    // Only some lanes are read afterwards.
    vec4 walk = v;
    for (float t = 0.0; t != 8.0; t += 0.25) {
        walk = walk.yzwx * t;
        if (walk.y > 4.0) { walk.x = t; break; }
        if (t < 2.0) continue;
        walk += v;
    }
    // Neither of these has a counter left.
    for (int i = 0; i < 4; i++) {
        if (v.y > 0.5) break;
        sum += k[i];
        break;
    }
    for (int i = 0; i < 1; i += 0) {
        if (sum.w > 1.0) break;
        sum.w += 0.25 + abs(v.w);
    }
    // The test is also an operand.
    for (int i = 1; i == 1; i++) {
        if (v.z > 0.5) continue;
        sum.z += float(i == 1) + float(i + 1);
    }
    gl_FragColor = (sum + kept) * 0.1 + walk.x * 0.1 + float(find(v.z)) * 0.01;
}
