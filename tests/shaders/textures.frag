#version 320 es
// Every kind of sample, fetch, gather and size, with mediump operands.
precision mediump float;
uniform sampler2D plain;
uniform samplerCube cube;
uniform mediump sampler3D volume;
uniform mediump sampler2DArray layers;
uniform mediump samplerCubeArray cubes;
uniform mediump sampler2DShadow shadow;
uniform mediump samplerCubeArrayShadow shadows;
uniform mediump isampler2D signed_texels;
uniform mediump usamplerBuffer table;
uniform mediump sampler2DMS samples;
uniform mediump sampler2DMSArray layered_samples;
uniform sampler2D choices[3];
uniform int choice;
in vec4 place;
flat in ivec3 texel;
out vec4 colour;

void main() {
    vec4 p = fract(place) * 0.5;
    ivec3 t = texel * 3 + 1;
    colour = texture(plain, p.xy) * texture(plain, p.xy, p.z) + textureProj(plain, p) + textureLod(cube, p.xyz, p.w);
    colour += textureGradOffset(volume, p.xyz, dFdx(p.xyz), dFdy(p.xyz), ivec3(1, 0, -1)) * fwidth(p);
    colour += textureOffset(layers, p.xyz, ivec2(1)) + texture(cubes, p) + texture(choices[choice], p.zw);
    colour += texture(shadow, p.xyz) + textureLod(shadow, p.xyz, p.w) + texture(shadows, p, p.x);
    colour += textureGather(plain, p.xy, 2) + textureGather(shadow, p.xy, p.z) + textureGatherOffset(plain, p.xy, t.xy);
    colour += textureGatherOffsets(plain, p.xy, ivec2[](ivec2(0), ivec2(1, 0), ivec2(0, 1), ivec2(2)));
    colour += vec4(texelFetchOffset(signed_texels, t.xy, t.z, ivec2(1)) + ivec4(texelFetch(table, t.x)));
    colour += texelFetch(samples, t.xy, t.z) + texelFetch(layered_samples, t, 1);
    colour.xyz *= vec3(textureSize(cubes, t.x) + textureSize(layered_samples) + textureSize(table));
}
