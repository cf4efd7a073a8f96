#extension GL_ANGLE_multi_draw : require
uniform vec4 places[4];

void main() {
    gl_Position = places[gl_DrawID];
}
