enable f16;
diagnostic(off, derivative_uniformity);

struct Input {
    @location(0) tint: vec4f,
    @location(1) surface_turn_0: vec2f,
    @location(2) surface_turn_1: vec2f,
    @location(3) surface_weights_0: f32,
    @location(4) surface_weights_1: f32,
}

struct Output {
    @location(0) colour: vec4f,
    @location(1) motion: vec4f,
}

@fragment
fn main(input: Input) -> Output {
    var output: Output;
    var motion: vec2f = vec2f(0.0);
    let t1 = vec4h(input.tint);
    let colour = t1 * f16(input.surface_weights_1);
    let motion_1 = vec2h(input.surface_turn_0) * t1.x + vec2h(input.surface_turn_1) * t1.y;
    output.colour = vec4f(colour);
    motion = vec2f(motion_1);
    output.motion = vec4f(motion, 0.0, 1.0);
    return output;
}
