#version 320 es
// A uniform of each `uimage` type.
layout(local_size_x = 1) in;
buffer Result { float result; };
layout(r32ui) uniform highp uimage2D a_uimage2D;
layout(r32ui) uniform highp uimage3D a_uimage3D;
layout(r32ui) uniform highp uimageCube a_uimageCube;
layout(r32ui) uniform highp uimageBuffer a_uimageBuffer;
layout(r32ui) uniform highp uimage2DArray a_uimage2DArray;
layout(r32ui) uniform highp uimageCubeArray a_uimageCubeArray;

void main() {
    result += float(imageSize(a_uimage2D));
    result += float(imageSize(a_uimage3D));
    result += float(imageSize(a_uimageCube));
    result += float(imageSize(a_uimageBuffer));
    result += float(imageSize(a_uimage2DArray));
    result += float(imageSize(a_uimageCubeArray));
}
