#version 320 es
// A uniform of each `image` type.
layout(local_size_x = 1) in;
buffer Result { float result; };
layout(r32f) uniform highp image2D a_image2D;
layout(r32f) uniform highp image3D a_image3D;
layout(r32f) uniform highp imageCube a_imageCube;
layout(r32f) uniform highp imageBuffer a_imageBuffer;
layout(r32f) uniform highp image2DArray a_image2DArray;
layout(r32f) uniform highp imageCubeArray a_imageCubeArray;

void main() {
    result += float(imageSize(a_image2D));
    result += float(imageSize(a_image3D));
    result += float(imageSize(a_imageCube));
    result += float(imageSize(a_imageBuffer));
    result += float(imageSize(a_image2DArray));
    result += float(imageSize(a_imageCubeArray));
}
