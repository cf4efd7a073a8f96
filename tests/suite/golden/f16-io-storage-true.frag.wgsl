enable f16;
diagnostic(off, derivative_uniformity);

struct Input {
    @location(0) tint: vec4h,
    @location(1) surface_turn_0: vec2h,
    @location(2) surface_turn_1: vec2h,
    @location(3) surface_weights_0: f16,
    @location(4) surface_weights_1: f16,
}

struct Output {
    @location(0) colour: vec4h,
    @location(1) motion: vec4h,
}

@fragment
fn main(input: Input) -> Output {
    var output: Output;
    var motion: vec2h = vec2h(0.0h);
    output.colour = input.tint * input.surface_weights_1;
    motion = input.surface_turn_0 * input.tint.x + input.surface_turn_1 * input.tint.y;
    output.motion = vec4h(motion, 0.0h, 1.0h);
    return output;
}
