//! `glsl-compile compare`: draws a shader at 32 and at 16 bits in the interpreter, and shows what differs.
//!
//! `inputs` chooses what to feed it, `draw` runs it, `difference` measures, and `report` and `page` tell.

mod args;
mod difference;
mod draw;
mod inputs;
mod page;
mod picture;
mod report;

use std::fs;
use std::path::{Path, PathBuf};

pub use args::Args;
use difference::Difference;
use draw::Scene;
use indicatif::ProgressBar;
use inputs::Inputs;
use report::Report;

use super::args::MessageFormat;
use super::render::Renderer;
use super::{Status, Streams, files, plan};
use crate::{Compiler, Include, IncludeRequest, Log, LowerPrecision, Options, Program, Source, Stage};

pub fn run(args: &Args, streams: &mut Streams<'_>) -> Result<Status, String> {
    let shaders = read_shaders(args)?;
    let (png_path, page_path) = output_paths(args)?;
    let renderer = Renderer::new(MessageFormat::Human, streams.err_is_terminal);
    let built = build(args, &shaders, LowerPrecision::None)
        .and_then(|wide| Ok([wide, build(args, &shaders, args.lower_precision)?]));
    let log = built.as_ref().map_or_else(|errors| errors, |[wide, _]| wide.log());
    log.messages().iter().for_each(|message| _ = streams.err.write_all(renderer.message(message).as_bytes()));
    let Ok([wide, narrow]) = &built else { return Ok(Status::ShaderErrors) };

    let mut inputs = Inputs::new(args)?;
    let (reference, candidate) = (Scene::new(wide, &mut inputs, args)?, Scene::new(narrow, &mut inputs, args)?);
    inputs.check_all_were_used()?;
    let rows = 2 * u64::from(args.size[1]);
    let progress = if streams.err_is_terminal { ProgressBar::new(rows) } else { ProgressBar::hidden() };
    let expected = reference.draw(args.threads, &progress);
    if let Some(trap) = expected.trap {
        progress.finish_and_clear();
        _ = writeln!(streams.err, "error: even at 32 bits, {}", report::describe(trap, reference.module));
        return Ok(Status::ShaderErrors);
    }
    let actual = candidate.draw(args.threads, &progress);
    progress.finish_and_clear();
    let difference = Difference::between(&expected, &actual);
    let culprits = reference.blame(&candidate, &difference.worst_pixels());
    let report = Report::new(candidate.module, &difference, actual.trap, &culprits, inputs.into_values());

    let pictures = [expected.picture(), actual.picture(), difference.picture()];
    write(&png_path, &picture::side_by_side(&pictures).encode()?)?;
    write(&page_path, page::html(&report, &pictures, wide.log())?.as_bytes())?;
    let mut text = format!("{report}wrote {} and {}\n", png_path.display(), page_path.display());
    let limit = args.max_error.filter(|&limit| difference.largest > limit);
    if args.max_error.is_some_and(|limit| limit >= 1.0) {
        text += "note: --max-error is a share of full brightness, so 1 or more always passes\n";
    }
    files::write_stdout(streams.out, text.as_bytes())?;
    if let Some(limit) = limit {
        _ = writeln!(
            streams.err,
            "error: the largest error, {:.4}, is above --max-error {limit:.4}",
            difference.largest
        );
        return Ok(Status::ShaderErrors);
    }
    Ok(Status::Success)
}

/// The last file is the fragment shader, and any before it the vertex shader.
fn read_shaders(args: &Args) -> Result<Vec<(String, Stage, Vec<u8>)>, String> {
    let stages = &[Stage::Vertex, Stage::Fragment][2 - args.files.len()..];
    let read = |(path, &stage): (&PathBuf, &Stage)| {
        let name = path.display().to_string();
        if plan::stage_by_name(path).is_some_and(|named| named != stage) {
            return Err(format!("{name} is not a {stage} shader: compare takes [FILE.vert] FILE.frag"));
        }
        let bytes = files::read(path).map_err(|error| format!("cannot read {name}: {error}"))?;
        Ok((name, stage, bytes))
    };
    args.files.iter().zip(stages).map(read).collect()
}

/// The picture's path and the page's. One that is not given follows the other.
fn output_paths(args: &Args) -> Result<(PathBuf, PathBuf), String> {
    let shader = args.files.last().filter(|path| !files::is_dash(path)).and_then(|path| path.file_name());
    let default =
        args.out_dir.clone().unwrap_or_default().join(shader.unwrap_or("a".as_ref())).with_added_extension("png");
    let given = args.output.clone().or(args.html.clone().map(|page| page.with_extension("png"))).unwrap_or(default);
    let is_page = given.extension().is_some_and(|extension| extension == "html");
    let png = if is_page { given.with_extension("png") } else { given };
    let page = args.html.clone().unwrap_or(png.with_extension("html"));
    if png == page || files::is_dash(&png) || files::is_dash(&page) {
        return Err("the picture and the page each need a file of their own".into());
    }
    let written: Vec<_> = [&png, &page].iter().filter_map(|path| path.canonicalize().ok()).collect();
    let mut read = args.files.iter().chain(args.textures.iter().map(|(_, path)| path));
    if let Some(input) = read.find(|path| path.canonicalize().is_ok_and(|path| written.contains(&path))) {
        return Err(format!("{} is an input, and would be overwritten", input.display()));
    }
    if let Some(folder) = &args.out_dir {
        fs::create_dir_all(folder).map_err(|error| format!("cannot create {}: {error}", folder.display()))?;
    }
    Ok((png, page))
}

fn build(args: &Args, shaders: &[(String, Stage, Vec<u8>)], lower_precision: LowerPrecision) -> Result<Program, Log> {
    let mut options = Options { lower_precision, permissive: args.permissive, ..Options::default() };
    options.target.capabilities = args.lower;
    args.ranges.iter().for_each(|(name, low, high)| options.warnings.declare_range(name, *low, *high));
    for (name, value) in args.defines.iter().map(|text| text.split_once('=').unwrap_or((text, "1"))) {
        options.define(name, value);
    }
    let find = |request: &IncludeRequest<'_>| {
        files::find_include(request, &args.include_dirs)
            .map(|(path, bytes)| Include::new(path.to_string_lossy(), bytes))
    };
    let sources: Vec<_> =
        shaders.iter().map(|(name, stage, bytes)| Source::new(name, *stage, bytes).with_includes(&find)).collect();
    Compiler::new().build(&sources, &options)
}

fn write(path: &Path, bytes: &[u8]) -> Result<(), String> {
    files::write(path, bytes).map_err(|error| format!("cannot write {}: {error}", path.display()))
}
