//! `glsl-compile compare`: the flags, files and reports around [`crate::compare`].

pub(super) mod args;
mod json;
pub(super) mod page;
pub(super) mod png;
mod report;

use std::path::{Path, PathBuf};

pub use args::Args;

use super::args::MessageFormat;
use super::progress::{self, Bar};
use super::render::Renderer;
use super::system::system;
use super::{Status, Streams, files, plan};
use crate::compare::{self, Comparison, Error, Figures, Pair, Picture, Progress, Scene, ScenePair, Setup};
use crate::{Capabilities, Compiler, Include, IncludeRequest, Log, LowerPrecision, Options, Source, Stage};

/// The bound of `--max-share` when there is no `--max-error`.
const VISIBLE_ERROR: f32 = 8.0 / 255.0;

/// What is drawn, compiled at both widths.
enum Subject {
    Program(Box<Pair>),
    Scene(ScenePair),
}

impl Subject {
    fn log(&self) -> &Log {
        match self {
            Self::Program(pair) => pair.log(),
            Self::Scene(pair) => pair.log(),
        }
    }

    fn compare(&self, setup: &Setup<'_>) -> Result<Comparison, Error> {
        match self {
            Self::Program(pair) => pair.compare(setup),
            Self::Scene(pair) => pair.compare(setup),
        }
    }
}

pub fn run(args: &Args, streams: &mut Streams<'_>) -> Result<Status, String> {
    let built = build(args)?;
    let (png_path, page_path) = output_paths(args)?;
    let renderer = Renderer::new(MessageFormat::Human, streams.err_is_terminal);
    let log = built.as_ref().map_or_else(|errors| errors, Subject::log);
    log.messages().iter().for_each(|message| _ = streams.err.write_all(renderer.message(message).as_bytes()));
    let Ok(subject) = &built else { return Ok(Status::ShaderErrors) };

    let bar = Bar::new(streams.err_is_terminal, progress::PLAIN);
    let show_progress = |done, all| bar.show(done, all);
    let compared = subject.compare(&setup(args, &show_progress)?);
    bar.clear();
    let comparison = match compared {
        Ok(comparison) => comparison,
        Err(error @ Error::Unfinished(_)) => {
            _ = writeln!(streams.err, "error: {error}");
            return Ok(Status::ShaderErrors);
        }
        Err(error) => return Err(error.to_string()),
    };

    let name = args.files.last().map(|path| path.display().to_string()).unwrap_or_default();
    let failure = failure(args, &comparison.figures);
    write(&png_path, &png::encode(&Picture::side_by_side(&comparison.pictures))?)?;
    write(&page_path, page::html(&name, &comparison, log)?.as_bytes())?;
    let mut text = report::text(&name, &comparison).to_string();
    text += &format!("wrote {} and {}\n", png_path.display(), page_path.display());
    if args.max_error.is_some_and(|limit| limit >= 1.0) {
        text += "note: --max-error is a share of full brightness, so 1 or more always passes\n";
    }
    if let Some(path) = &args.json {
        let document = json::document(&name, &comparison, failure.as_deref());
        if files::is_dash(path) { text = document } else { write(path, document.as_bytes())? }
    }
    files::write_stdout(streams.out, text.as_bytes())?;
    if let Some(failure) = failure {
        _ = writeln!(streams.err, "error: {failure}");
        return Ok(Status::ShaderErrors);
    }
    Ok(Status::Success)
}

/// Why the figures do not pass the bounds that were asked for.
fn failure(args: &Args, figures: &Figures) -> Option<String> {
    let bound = bound(args)?;
    let share = figures.share_over_bound();
    match args.max_share {
        _ if figures.not_drawn == figures.pixels => Some(format!("{}, so no bound was tested", report::NOTHING_DRAWN)),
        Some(most) => (share > most).then(|| {
            let [share, most] = [share, most].map(|it| 100.0 * it);
            format!("{share:.2}% of the pixels drawn are off by over {bound:.4}, which is above --max-share {most:.2}%")
        }),
        None => (figures.over_bound > 0)
            .then(|| format!("the largest error, {:.4}, is above --max-error {bound:.4}", figures.largest_error)),
    }
}

fn bound(args: &Args) -> Option<f32> {
    args.max_error.or(args.max_share.map(|_| VISIBLE_ERROR))
}

pub(super) fn is_scene(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("scene"))
}

pub(super) fn read_scene(path: &Path) -> Result<Scene, String> {
    let problem = |problem: &dyn std::fmt::Display| format!("cannot read {}: {problem}", path.display());
    let bytes = system().read(path, Scene::MOST_BYTES + 1).map_err(|error| problem(&error))?;
    if bytes.len() as u64 > Scene::MOST_BYTES {
        return Err(problem(&format_args!("it is larger than {} MiB", Scene::MOST_BYTES >> 20)));
    }
    Scene::read(&bytes).map_err(|error| problem(&error))
}

/// The inner error is that of a shader.
fn build(args: &Args) -> Result<Result<Subject, Log>, String> {
    const USAGE: &str = "compare takes [FILE.vert] FILE.frag, or FILE.scene";
    let options = options(args)?;
    let stages: &[Stage] = match &args.files[..] {
        [path] if is_scene(path) => {
            if let Some(flag) = args.inputs.first_given().or(args.location.map(|_| "--location")) {
                return Err(format!("{flag} is for a shader; a scene has its own inputs and targets"));
            }
            return Ok(ScenePair::build(&mut Compiler::new(), &read_scene(path)?, &options).map(Subject::Scene));
        }
        paths if paths.len() > 2 || paths.iter().any(|path| is_scene(path)) => return Err(USAGE.into()),
        _ if args.frame.is_some() => return Err("--frame is for a scene".into()),
        [_] => &[Stage::Fragment],
        _ => &[Stage::Vertex, Stage::Fragment],
    };
    let read = |(path, &stage): (&PathBuf, &Stage)| {
        let name = path.display().to_string();
        if plan::stage_by_name(path).is_some_and(|named| named != stage) {
            return Err(format!("{name} is not a {stage} shader: {USAGE}"));
        }
        let bytes = files::read(path).map_err(|error| format!("cannot read {name}: {error}"))?;
        Ok((name, stage, bytes))
    };
    let shaders = args.files.iter().zip(stages).map(read).collect::<Result<Vec<_>, _>>()?;
    let find = |request: &IncludeRequest<'_>| {
        files::find_include(request, &args.source.include_dirs)
            .map(|(path, bytes)| Include::new(path.to_string_lossy(), bytes))
    };
    let sources: Vec<_> =
        shaders.iter().map(|(name, stage, bytes)| Source::new(name, *stage, bytes).with_includes(&find)).collect();
    Ok(Pair::build(&mut Compiler::new(), &sources, &options).map(|pair| Subject::Program(Box::new(pair))))
}

fn options(args: &Args) -> Result<Options, String> {
    let mut options = Options { lower_precision: args.lower_precision, ..Options::default() };
    options.target.capabilities = args.lower.unwrap_or(match args.lower_precision {
        LowerPrecision::All => compare::phone().target.capabilities,
        _ => Capabilities::default(),
    });
    args.source.apply(&mut options);
    options.warnings.silent = args.no_warnings;
    super::options::choose_warnings(&args.warnings, &mut options.warnings)?;
    args.inputs.declare_ranges(&mut options.warnings);
    args.source.apply(&mut options);
    Ok(options)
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
    if args.json.as_ref().is_some_and(|json| [&png, &page].contains(&json)) {
        return Err("--json needs a file of its own".into());
    }
    let written: Vec<_> =
        [&png, &page].into_iter().chain(&args.json).filter_map(|it| system().canonical(it).ok()).collect();
    let mut read = args.files.iter().chain(args.inputs.textures.iter().map(|(_, path)| path));
    if let Some(input) = read.find(|path| system().canonical(path).is_ok_and(|path| written.contains(&path))) {
        return Err(format!("{} is an input, and would be overwritten", input.display()));
    }
    if let Some(folder) = &args.out_dir {
        system().create_folders(folder).map_err(|error| format!("cannot create {}: {error}", folder.display()))?;
    }
    Ok((png, page))
}

fn setup<'s>(args: &Args, progress: Progress<'s>) -> Result<Setup<'s>, String> {
    let default = Setup::default();
    Ok(Setup {
        size: args.inputs.size.unwrap_or(default.size),
        location: args.location,
        inputs: args.inputs.read()?,
        frame: args.frame,
        max_error: bound(args),
        threads: args.source.threads(),
        progress: Some(progress),
    })
}

fn write(path: &Path, bytes: &[u8]) -> Result<(), String> {
    files::write(path, bytes).map_err(|error| format!("cannot write {}: {error}", path.display()))
}
