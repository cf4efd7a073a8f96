#version 100
// Two bytes make a number up to 65535, but 16 bits hold whole numbers only to 2048, so the wrong glyph is drawn.
// inputs: --size 24 --texture tileMap=glyph-map.png --uniform mapSize=8
precision mediump float;
uniform lowp sampler2D tileMap;
uniform sampler2D charset;
uniform vec2 mapSize;
varying vec2 vTexcoord;
void main() {
    vec2 cell = vTexcoord * mapSize;
    vec2 bytes = floor(texture2D(tileMap, (floor(cell) + 0.5) / mapSize).xy * 255.0 + 0.5);
    float glyph = bytes.x + bytes.y * 256.0; // warns: fraction-loss
    vec2 corner = vec2(mod(glyph, 32.0), floor(glyph / 32.0));
    gl_FragColor = texture2D(charset, (corner + fract(cell)) / vec2(32.0, 128.0));
}
