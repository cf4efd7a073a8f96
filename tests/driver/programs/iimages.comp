#version 320 es
// A uniform of each `iimage` type.
layout(local_size_x = 1) in;
buffer Result { float result; };
layout(r32i) uniform highp iimage2D a_iimage2D;
layout(r32i) uniform highp iimage3D a_iimage3D;
layout(r32i) uniform highp iimageCube a_iimageCube;
layout(r32i) uniform highp iimageBuffer a_iimageBuffer;
layout(r32i) uniform highp iimage2DArray a_iimage2DArray;
layout(r32i) uniform highp iimageCubeArray a_iimageCubeArray;

void main() {
    result += float(imageSize(a_iimage2D));
    result += float(imageSize(a_iimage3D));
    result += float(imageSize(a_iimageCube));
    result += float(imageSize(a_iimageBuffer));
    result += float(imageSize(a_iimage2DArray));
    result += float(imageSize(a_iimageCubeArray));
}
