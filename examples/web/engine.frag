#version 300 es
// What an engine might put in front of a material's fragment shader.
precision mediump float;
#define varying in
#define gl_FragColor engine_colour
out vec4 engine_colour;
uniform float time; // range(time, 0, 3600)
