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
    let base = textureSample(albedo, albedo_sampler, scene.rotation[0].xy * input.uv.x + scene.rotation[1].xy * input.uv.y);
    if (f16(base.w) < 0.1h) {
        discard;
        return output;
    }
    var sum: vec3f = vec3f(0.0);
    for (var i: i32 = 0; i < scene.count; i++) {
        let t1 = vec3h(scene.lights[i].colour) * f16(scene.lights[i].power) * max(dot(vec3h(input.normal), vec3h(normalize(scene.lights[i].position - input.place))), 0.0h);
        sum = sum + vec3f(t1);
    }
    let t2 = base.w * input.place.z;
    output.target_ = vec4f(base.xyz * sum, select(1.0, t2 - 2.0 * floor(t2 / 2.0), bool(scene.is_foggy)));
    return output;
}
