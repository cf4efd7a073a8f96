#version 100
// A frame number past 2048 picks its neighbour.
// inputs: --size 24 --uniform frame=2051 --uniform columns=4
precision mediump float;
uniform sampler2D sheet;
uniform float frame;
uniform float columns;
varying vec2 uv;
void main() {
    vec2 cell = vec2(mod(frame, columns), mod(floor(frame / columns), columns));
    gl_FragColor = texture2D(sheet, (cell + uv) / columns);
}
