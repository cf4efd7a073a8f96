#version 100
// The game adds to the scroll offset every frame; the repeat gets blockier as it grows.
// inputs: --size 24 --uniform uTileOffset=140.3,0 --uniform uTileScale=1 --uniform uFrame=0,0,1,1 --uniform uTint=1
precision mediump float;
varying vec2 vTextureCoord;
uniform sampler2D uSampler;
uniform vec2 uTileOffset;
uniform vec2 uTileScale;
uniform vec4 uFrame;
uniform vec4 uTint;
void main() {
    vec2 cell = fract(vTextureCoord * uTileScale + uTileOffset); // warns: fraction-loss
    gl_FragColor = uTint * texture2D(uSampler, uFrame.xy + cell * uFrame.zw);
}
