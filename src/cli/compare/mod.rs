//! `glsl-compile compare`: the flags, files and reports around [`crate::compare`].

mod args;
mod page;
mod png;
mod report;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::{fs, thread};

pub use args::Args;
use indicatif::ProgressBar;

use super::args::MessageFormat;
use super::render::Renderer;
use super::{Status, Streams, files, plan};
use crate::compare::{Error, Pair, Picture, Setup};
use crate::{Compiler, Include, IncludeRequest, Log, Options, Source, Stage};

pub fn run(args: &Args, streams: &mut Streams<'_>) -> Result<Status, String> {
    let shaders = read_shaders(args)?;
    let (png_path, page_path) = output_paths(args)?;
    let renderer = Renderer::new(MessageFormat::Human, streams.err_is_terminal);
    let built = build(args, &shaders);
    let log = built.as_ref().map_or_else(|errors| errors, Pair::log);
    log.messages().iter().for_each(|message| _ = streams.err.write_all(renderer.message(message).as_bytes()));
    let Ok(pair) = &built else { return Ok(Status::ShaderErrors) };

    let bar = if streams.err_is_terminal { ProgressBar::no_length() } else { ProgressBar::hidden() };
    let show_progress = |done, all| {
        bar.set_length(all);
        bar.set_position(done);
    };
    let compared = pair.compare(&setup(args, &show_progress)?);
    bar.finish_and_clear();
    let comparison = match compared {
        Ok(comparison) => comparison,
        Err(error @ Error::Unfinished(_)) => {
            _ = writeln!(streams.err, "error: {error}");
            return Ok(Status::ShaderErrors);
        }
        Err(error) => return Err(error.to_string()),
    };

    let name = shaders.last().map_or("", |(name, ..)| name);
    write(&png_path, &png::encode(&Picture::side_by_side(&comparison.pictures))?)?;
    write(&page_path, page::html(name, &comparison, pair.log())?.as_bytes())?;
    let mut text = report::text(name, &comparison).to_string();
    text += &format!("wrote {} and {}\n", png_path.display(), page_path.display());
    let largest = comparison.figures.largest_error;
    let limit = args.max_error.filter(|&limit| largest > limit);
    if args.max_error.is_some_and(|limit| limit >= 1.0) {
        text += "note: --max-error is a share of full brightness, so 1 or more always passes\n";
    }
    files::write_stdout(streams.out, text.as_bytes())?;
    if let Some(limit) = limit {
        _ = writeln!(streams.err, "error: the largest error, {largest:.4}, is above --max-error {limit:.4}");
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

fn build(args: &Args, shaders: &[(String, Stage, Vec<u8>)]) -> Result<Pair, Log> {
    let mut options =
        Options { lower_precision: args.lower_precision, permissive: args.permissive, ..Options::default() };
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
    Pair::build(&mut Compiler::new(), &sources, &options)
}

fn setup<'s>(args: &Args, progress: &'s (dyn Fn(u64, u64) + Sync)) -> Result<Setup<'s>, String> {
    let threads = args.threads.or(thread::available_parallelism().ok()).unwrap_or(NonZeroUsize::MIN);
    let mut setup = Setup { size: args.size, location: args.location, threads, ..Setup::default() };
    setup.progress = Some(progress);
    args.uniforms.iter().for_each(|(name, numbers)| setup.inputs.set(name, numbers));
    args.ranges.iter().for_each(|(name, low, high)| setup.inputs.set_range(name, *low, *high));
    for (name, path) in &args.textures {
        setup.inputs.set_texture(name, png::read(path)?);
    }
    Ok(setup)
}

fn write(path: &Path, bytes: &[u8]) -> Result<(), String> {
    files::write(path, bytes).map_err(|error| format!("cannot write {}: {error}", path.display()))
}
