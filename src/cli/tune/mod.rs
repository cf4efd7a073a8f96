//! `glsl-compile tune`: the flags, files and reports around [`crate::tune`].

mod args;
mod json;
mod page;
mod report;

use std::path::{Path, PathBuf};

pub use args::Args;

use super::args::MessageFormat;
use super::compare::{is_scene, read_scene};
use super::progress::{self, Bar};
use super::render::Renderer;
use super::rewrite::{self, Names};
use super::system::{FileKind, system};
use super::{Status, Streams, files, plan};
use crate::edit::Rewrite;
use crate::tune::{Error, Setup, Tuned, Tuning};
use crate::{Compiler, Include, IncludeRequest, Options, Source, Stage, compare};

const USAGE: &str = "tune takes [FILE.vert] FILE.frag, or FILE.comp, or FILE.scene...";

pub fn run(args: &Args, streams: &mut Streams<'_>) -> Result<Status, String> {
    check_usage(args)?;
    let bar = Bar::new(streams.err_is_terminal, progress::PLAIN);
    let show_progress = |done: u64, estimate: u64| bar.show(done, estimate.max(done + done / 8));
    let setup = Setup {
        max_error: args.max_error,
        inputs: args.inputs.read()?,
        size: args.inputs.size.unwrap_or(Setup::default().size),
        makes_tuning: args.tuning.is_some() && !args.write,
        makes_script: args.script.is_some(),
        samples: args.samples as usize,
        makes_pictures: args.html.is_some(),
        threads: args.source.threads(),
        progress: Some(&show_progress),
    };
    let tuned = tune_and_save(args, &setup);
    bar.clear();
    let tuned = match tuned? {
        Ok(tuned) => tuned,
        Err(Error::Compile(log)) => {
            let renderer = Renderer::new(MessageFormat::Human, streams.err_is_terminal);
            log.messages().iter().for_each(|message| _ = streams.err.write_all(renderer.message(message).as_bytes()));
            return Ok(Status::ShaderErrors);
        }
        Err(error @ Error::Run(compare::Error::Unfinished(_))) => {
            _ = writeln!(streams.err, "error: {error}");
            return Ok(Status::ShaderErrors);
        }
        Err(error) => return Err(error.to_string()),
    };
    _ = write!(streams.err, "{}", report::text(&tuned, args));

    let mut printed =
        if args.write || args.script.is_some() { Vec::new() } else { rewrites(&tuned).flat_map(diff).collect() };
    let mut put = |path: &Path, text: String| match files::is_dash(path) {
        true => {
            printed = text.into_bytes();
            Ok(())
        }
        false => {
            files::write(path, text.as_bytes()).map_err(|error| format!("cannot write {}: {error}", path.display()))
        }
    };
    if let Some((path, tuning)) = args.tuning.as_ref().zip(tuned.tuning.as_ref()) {
        put(path, tuning.to_json())?;
    }
    if let Some(path) = &args.script {
        put(path, tuned.script())?;
    }
    if let Some(path) = &args.json {
        put(path, json::document(&tuned, args))?;
    }
    if let Some(path) = &args.html {
        put(path, page::html(&tuned, args)?)?;
    }
    files::write_stdout(streams.out, &printed).map(|()| Status::Success)
}

/// For a compile.
pub fn read_tuning(path: &Path) -> Result<Tuning, String> {
    let bytes = files::read(path).map_err(|error| error.to_string());
    let tuning = bytes.and_then(|bytes| Tuning::from_json(&path.to_string_lossy(), &bytes));
    tuning.map_err(|problem| format!("cannot read {}: {problem}", path.display()))
}

fn outputs(args: &Args) -> impl Iterator<Item = &PathBuf> {
    [&args.tuning, &args.script, &args.json, &args.html].into_iter().flatten()
}

/// It comes first, since tuning may take minutes.
fn check_usage(args: &Args) -> Result<(), String> {
    let scenes = args.files.iter().filter(|path| is_scene(path)).count();
    if scenes > 0 && scenes < args.files.len() || scenes == 0 && args.files.len() > 2 {
        return Err(USAGE.into());
    }
    if let Some(flag) = args.inputs.first_given().or(args.write.then_some("--write")).filter(|_| scenes > 0) {
        return Err(format!("{flag} is for a shader; a scene has its own inputs, and only a copy of the sources"));
    }
    if scenes == 0 && args.script.is_some() {
        return Err("--script is for the scenes of an application".into());
    }
    if args.write && args.files.iter().any(|path| files::is_dash(path)) {
        return Err("--write needs files, and cannot edit standard input".into());
    }
    let place = |path: &PathBuf| system().canonical(path).unwrap_or_else(|_| path.clone());
    let inputs = args.files.iter().chain(args.inputs.textures.iter().map(|(_, path)| path));
    let mut taken: Vec<_> = inputs.filter(|path| !files::is_dash(path)).map(place).collect();
    for path in outputs(args) {
        if taken.contains(&place(path)) {
            return Err(format!("{} is also an input or another output, and would be overwritten", path.display()));
        }
        if Path::new(".").join(path).parent().and_then(|folder| system().kind(folder)) != Some(FileKind::Folder) {
            return Err(format!("cannot write {}: its folder does not exist", path.display()));
        }
        taken.push(place(path));
    }
    Ok(())
}

fn rewrites(tuned: &Tuned) -> impl Iterator<Item = &Rewrite> {
    tuned.programs.iter().flat_map(|program| &program.files)
}

/// The inner error is that of a shader.
fn tune_and_save(args: &Args, setup: &Setup<'_>) -> Result<Result<Tuned, Error>, String> {
    let mut tuned = match tune(args, setup)? {
        Ok(tuned) if args.write => tuned,
        other => return Ok(other),
    };
    rewrite::save(&rewrites(&tuned).cloned().collect::<Vec<_>>())?;
    if args.tuning.is_some() {
        // A tuning is for one text, which is now the edited one.
        let again = match tune(args, &Setup { makes_tuning: true, makes_pictures: false, ..setup.clone() })? {
            Ok(again) => again,
            error => return Ok(error),
        };
        tuned
            .programs
            .iter_mut()
            .zip(again.programs)
            .for_each(|(first, again)| first.work.with_tuning = again.work.with_tuning);
        tuned.tuning = again.tuning;
    }
    Ok(Ok(tuned))
}

fn tune(args: &Args, setup: &Setup<'_>) -> Result<Result<Tuned, Error>, String> {
    let mut options = Options { separable: args.separable, ..Options::default() };
    args.source.apply(&mut options);
    if is_scene(&args.files[0]) {
        let scenes: Vec<_> = args.files.iter().map(|path| read_scene(path)).collect::<Result<_, _>>()?;
        return Ok(Compiler::new().tune_scenes(&scenes, &options, setup));
    }
    let names = Names::default();
    let usual_stages = &[Stage::Vertex, Stage::Fragment][2 - args.files.len()..];
    let read = |(path, &usual): (&PathBuf, &Stage)| {
        let bytes = files::read(path).map_err(|error| format!("cannot read {}: {error}", path.display()))?;
        Ok((names.of(path), plan::stage_by_name(path).unwrap_or(usual), bytes))
    };
    let shaders: Vec<_> = args.files.iter().zip(usual_stages).map(read).collect::<Result<_, String>>()?;
    let written: Vec<_> = outputs(args).filter_map(|path| system().canonical(path).ok()).collect();
    let find = |request: &IncludeRequest<'_>| {
        let (path, bytes) = files::find_include(request, &args.source.include_dirs)?;
        match system().canonical(&path).is_ok_and(|path| written.contains(&path)) {
            true => Err("it is also an output, and would be overwritten".into()),
            false => Ok(Include::new(names.of_include(&path, &bytes), bytes)),
        }
    };
    let sources: Vec<_> =
        shaders.iter().map(|(name, stage, bytes)| Source::new(name, *stage, bytes).with_includes(&find)).collect();
    Ok(Compiler::new().tune(&sources, &options, setup))
}

/// A unified diff, which `patch -p0` applies. That of a UTF-16 file is only for reading.
fn diff(rewrite: &Rewrite) -> Vec<u8> {
    let [before, after] = [&rewrite.before, &rewrite.after].map(|bytes| match bytes[..] {
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => base::decode(bytes).into_owned().into_bytes(),
        _ => bytes.clone(),
    });
    let mut options = diffy::DiffOptions::new();
    options.set_original_filename(rewrite.file.clone()).set_modified_filename(rewrite.file.clone());
    options.create_patch_bytes(&before, &after).to_bytes()
}
