// Shader model 6.2. Compile with -enable-16bit-types, which makes `half` 16 bits wide.

struct Input {
    [[vk::location(0)]] half4 tint : TEXCOORD0;
    [[vk::location(1)]] half2 surface_turn_0 : TEXCOORD1;
    [[vk::location(2)]] half2 surface_turn_1 : TEXCOORD2;
    [[vk::location(3)]] half surface_weights_0 : TEXCOORD3;
    [[vk::location(4)]] half surface_weights_1 : TEXCOORD4;
};

struct Output {
    [[vk::location(0)]] half4 colour : SV_Target0;
    [[vk::location(1)]] half2 motion : SV_Target1;
};

Output main(Input input) {
    Output output;
    output.colour = input.tint * input.surface_weights_1;
    output.motion = input.surface_turn_0 * input.tint.x + input.surface_turn_1 * input.tint.y;
    return output;
}
