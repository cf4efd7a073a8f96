#ifdef GL_OES_texture_3D
#error
#endif
void main() {}
// webgl1: ok, webgl2: ok
