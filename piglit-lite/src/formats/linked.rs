//! Checks that optimising across stages changes no picture. A `.linked` file lists folders, one a line.
//!
//! The shaders of a folder that share a stem are a program. It is drawn with its varyings as they are written and as
//! linking leaves them, with inputs that follow from their names.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use std::sync::Arc;

use base::{Scalar, Stage};
use glsl_compile::reflect::opengl::{ProgramInterface, Variable};
use simulate::interpreter::{Filter, Level, Sampler, Texture};

use super::{Contents, File, Malformed, parse_shape, read_named, stage_of, uncommented};
use crate::backend::Mode;
use crate::case::{Case, Context, Outcome, Pass, Stop, fail, skip};
use crate::compile::{Build, Source};
use crate::session::{Session, Unit};

const SIZE: u32 = 16;
/// One step of an 8-bit colour, or that share of a larger number.
const TOLERANCE: f64 = 1.0 / 255.0;
/// The two compiles may round differently, which can move an edge across a few pixels.
const MOST_PIXELS_OFF: usize = 3;

pub fn read(file: &File<'_>) -> Result<Contents, Malformed> {
    let mut programs: BTreeMap<String, Vec<PathBuf>> = BTreeMap::new();
    for line in file.text.lines().map(uncommented).filter(|it| !it.is_empty()) {
        let folder = file.path.with_file_name(line);
        for path in walkdir::WalkDir::new(&folder).into_iter().flatten().map(walkdir::DirEntry::into_path) {
            if stage_of(&path).is_some_and(|stage| stage != Stage::Compute) {
                let stem = path.strip_prefix(&folder).unwrap_or(&path).with_extension("");
                programs.entry(format!("{}:{}", file.name, stem.display())).or_default().push(path);
            }
        }
    }
    programs.retain(|_, paths| paths.len() > 1);
    if programs.is_empty() {
        return super::malformed(1, "these folders hold no programs");
    }
    let cases = programs.into_iter().map(|(name, paths)| Case::new(name, move |context| run(&paths, context)));
    Ok(Contents { cases: cases.collect(), ..Contents::default() })
}

fn run(paths: &[PathBuf], context: &mut Context<'_>) -> Outcome {
    let source = |path: &PathBuf| Some(Source { stage: stage_of(path)?, text: read_named(path).ok()? });
    let Some(sources) = paths.iter().map(source).collect::<Option<Vec<_>>>() else {
        return fail("a shader cannot be read");
    };
    let mut picture = |optimize_varyings| {
        let mut build = Build::default();
        build.link.optimize_varyings = optimize_varyings;
        let program =
            context.compiler.link(std::slice::from_ref(&sources), build).or_else(|it| fail(it.to_string()))?;
        let (view, mut pixels) = (program.opengl().or_else(|log| fail(log.to_string()))?, Vec::new());
        context.execute(&program, |session| draw(&view, session).map(|drawn| pixels = drawn)).map(|_| pixels)
    };
    let Ok(written) = picture(false) else { return skip("it does not link or draw as it is written") };
    if written.iter().flatten().all(|&channel| channel == 0.0 || !channel.is_finite()) {
        return skip("these inputs draw nothing");
    }
    let agree = |a: f64, b: f64| !a.is_finite() || (a - b).abs() <= TOLERANCE * a.abs().max(1.0);
    let is_off = |(a, b): &(&[f64; 4], [f64; 4])| !(0..4).all(|channel| agree(a[channel], b[channel]));
    match written.iter().zip(picture(true)?).filter(is_off).count() {
        ..=MOST_PIXELS_OFF => Ok(Pass::Complete),
        off => fail(format!("optimising across stages changes {off} of {} pixels", written.len())),
    }
}

/// Floats from 0.5 to 1, small integers, and matrices near the identity.
fn numbers(variable: &Variable, vertex: usize) -> Vec<f64> {
    let Some(shape) = parse_shape(&variable.type_name) else { return Vec::new() };
    let mut hasher = DefaultHasher::new();
    (&variable.name, vertex).hash(&mut hasher);
    let (mut random, rows) = (fastrand::Rng::with_seed(hasher.finish()), usize::from(shape.rows));
    let number = |at: usize| match shape.scalar {
        Scalar::F32 if shape.is_matrix() => {
            f64::from(at % shape.scalar_count() / rows == at % rows) + random.f64() / 16.0
        }
        Scalar::F32 => 0.5 + random.f64() / 2.0,
        _ => 1.0,
    };
    (0..shape.scalar_count() * variable.array_size as usize).map(number).collect()
}

fn draw(view: &ProgramInterface, session: &mut Session<'_>) -> Result<Vec<[f64; 4]>, Stop> {
    for uniform in view.uniforms.iter().filter(|uniform| parse_shape(&uniform.type_name).is_some()) {
        let name = uniform.name.strip_suffix("[0]").unwrap_or(&uniform.name);
        session.set_uniform(name, &numbers(uniform, 0))?;
    }
    for input in &view.inputs {
        session.set_attribute(&input.name, &[0, 1, 2].map(|vertex| numbers(input, vertex)));
    }
    let is_position = |input: &&Variable| ["pos", "vertex"].iter().any(|it| input.name.to_lowercase().contains(it));
    if let Some(position) = view.inputs.iter().find(is_position).or(view.inputs.first()) {
        session.set_attribute(&position.name, &[[-0.9, -0.8, 0.1], [0.9, -0.7, 0.2], [0.1, 0.9, 0.3]]);
    }
    let texel = |[x, y, _]: [u32; 3]| {
        [x + 1, y + 1, (x + y) / 2 + 1, 8 - x / 2].map(|eighths| (eighths as f32 / 8.0).to_bits())
    };
    let sampler = Sampler { magnify: Filter::Linear, minify: Filter::Linear, ..Sampler::default() };
    session.units.insert(0, Unit { texture: Arc::new(Texture::new(vec![Level::from_fn([8, 8, 1], texel)])), sampler });
    session.clamps_colours = false;
    session.clear([SIZE; 2], [0.0; 4]);
    session
        .draw(if session.has_stage(Stage::TessEvaluation) { Mode::Patches(3) } else { Mode::Triangles }, &[0, 1, 2])?;
    Ok((0..SIZE * SIZE).filter_map(|at| session.pixel([at % SIZE, at / SIZE])).collect())
}
