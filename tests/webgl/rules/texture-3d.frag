#extension GL_OES_texture_3D : require
void main() {}
// webgl1: unsupported-extension, webgl2: unsupported-extension
