// Shader model 6.2. Compile with -enable-16bit-types, which makes `half` 16 bits wide.

struct Input {
    [[vk::location(0)]] half4 tint : TEXCOORD0;
    [[vk::location(1)]] half4 surface_turn_0 : TEXCOORD1;
    [[vk::location(2)]] half4 surface_turn_1 : TEXCOORD2;
    [[vk::location(3)]] half4 surface_weights_0 : TEXCOORD3;
    [[vk::location(4)]] half4 surface_weights_1 : TEXCOORD4;
};

struct Output {
    [[vk::location(0)]] half4 colour : SV_Target0;
    [[vk::location(1)]] half4 motion : SV_Target1;
};

Output main(
    float4 FragCoord : SV_Position,
    Input input
) {
    Output output;
    half2 motion = (half2)0.0h;
    output.colour = input.tint * input.surface_weights_1.x;
    motion = input.surface_turn_0.xy * input.tint.x + input.surface_turn_1.xy * input.tint.y;
    output.motion = half4(motion, 0.0h, 1.0h);
    return output;
}
