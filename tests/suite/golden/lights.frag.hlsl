// Shader model 6.2. Compile with -enable-16bit-types, which makes `half` 16 bits wide.

half dot_half3(half3 a, half3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

struct Input {
    [[vk::location(0)]] float4 normal : TEXCOORD0;
    [[vk::location(1)]] float4 place : TEXCOORD1;
    [[vk::location(2)]] float4 uv : TEXCOORD2;
};

struct Output {
    [[vk::location(0)]] float4 target : SV_Target0;
};

struct Light {
    float3 position;
    float power;
    float3 colour;
    uint padding;
};

struct Scene {
    Light lights[4];
    float4 rotation[2];
    int count;
    uint is_foggy;
};

ConstantBuffer<Scene> scene : register(b0, space0);
Texture2D<float4> albedo : register(t1, space0);
SamplerState albedo_sampler : register(s1, space0);

Output main(
    float4 FragCoord : SV_Position,
    Input input
) {
    Output output;
    float4 base = albedo.Sample(albedo_sampler, scene.rotation[0].xy * input.uv.xy.x + scene.rotation[1].xy * input.uv.xy.y);
    if (half(base.w) < 0.1h) {
        discard;
        return output;
    }
    float3 sum = (float3)0.0f;
    for (int i = 0; i < scene.count; i++) {
        half3 t1 = half3(scene.lights[i].colour) * half(scene.lights[i].power) * half(max(dot_half3(half3(input.normal.xyz), half3(normalize(scene.lights[i].position - input.place.xyz))), 0.0h));
        sum = sum + float3(t1);
    }
    float t2 = base.w * input.place.xyz.z;
    output.target = float4(base.xyz * sum, bool(scene.is_foggy) ? t2 - 2.0f * floor(t2 / 2.0f) : 1.0f);
    return output;
}
