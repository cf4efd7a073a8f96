// For --shadertoy: rings that run outwards from the mouse.
void mainImage(out vec4 color, in vec2 pixel) {
    float away = distance(pixel, iMouse.xy) / iResolution.y;
    color = vec4(vec3(0.2, 0.5, 0.9) * fract(8.0 * away - iTime), 1.0);
}
