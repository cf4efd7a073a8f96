enable f16;
diagnostic(off, derivative_uniformity);

struct Input {
    @location(0) normal: vec3f,
    @location(1) place: vec3f,
    @location(2) uv: vec2f,
}

struct Output {
    @location(0) target_: vec4f,
}

struct Light {
    position: vec3f,
    power: f32,
    @size(16) colour: vec3f,
}

struct Scene {
    lights: array<Light, 4>,
    rotation: mat2x4f,
    count: i32,
    is_foggy: u32,
}

@group(0) @binding(0) var<uniform> scene: Scene;
@group(0) @binding(1) var albedo: texture_2d<f32>;
@group(0) @binding(501) var albedo_sampler: sampler;

@fragment
fn main(input: Input) -> Output {
    var output: Output;
    let t1 = vec2h(input.uv);
    let base = textureSample(albedo, albedo_sampler, vec2f(vec2h(scene.rotation[0].xy) * t1.x + vec2h(scene.rotation[1].xy) * t1.y));
    let base_1 = vec4h(base);
    let t2 = f32(base_1.w);
    if (base_1.w < 0.1h) {
        discard;
        return output;
    }
    var sum: vec3h = vec3h(0.0h);
    for (var i: i32 = 0; i < scene.count; i++) {
        let t3 = vec3h(scene.lights[i].colour) * f16(scene.lights[i].power) * max(dot(vec3h(input.normal), vec3h(normalize(scene.lights[i].position - input.place))), 0.0h);
        sum = sum + t3;
    }
    let t4 = t2 * input.place.z;
    output.target_ = vec4f(vec3f(base_1.xyz * sum), select(1.0, t4 - 2.0 * floor(t4 / 2.0), bool(scene.is_foggy)));
    return output;
}
