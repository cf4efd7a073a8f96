//! Turns the flags into inputs and the places of their outputs, and refuses combinations that make no sense.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use clap::ArgMatches;

use super::args::{self, Args, Emit, WordFormat, positioned};
use super::files::{self, Destination};
use super::neighbours::Neighbours;
use super::options;
use super::render::Renderer;
use super::system::system;
use crate::{Options, OutputLanguage, Stage};

pub struct Plan {
    pub args: Args,
    pub options: Options,
    pub action: Action,
    pub inputs: Vec<Input>,
    /// Whether the inputs are one job, and not one each.
    pub links: bool,
    /// `None` if no input is to share a layout with the stages beside it.
    pub neighbours: Option<Neighbours>,
    pub renderer: Renderer,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    Check,
    Preprocess,
    ListDependencies,
    Emit(Emit),
}

pub struct Input {
    /// `-` is standard input.
    pub path: PathBuf,
    /// `None` if only the text can say.
    pub stage: Option<Stage>,
}

impl Plan {
    pub fn new(mut args: Args, matches: &ArgMatches, err_is_terminal: bool) -> Result<Self, String> {
        args.vulkan |= args.client.is_some();
        let asks_for_code = args.output.is_some() || args.out_dir.is_some() || args.emit.is_some() || args.assembly;
        let action = if args.only_dependencies {
            Action::ListDependencies
        } else if args.preprocess {
            Action::Preprocess
        } else if args.check || args.fix || !args.variant.is_empty() || args.explain && !asks_for_code {
            Action::Check
        } else {
            Action::Emit(args.kind())
        };
        let inputs = inputs(&mut args, matches);
        let links_as_glslang = args.vulkan && inputs.len() > 1 && args.out_dir.is_none();
        let links =
            (args.link || args.separable || links_as_glslang) && matches!(action, Action::Check | Action::Emit(_));
        let neighbours = (!args.no_neighbours && !args.link && !links).then(|| Neighbours::new(&inputs));
        let renderer = Renderer::new(args.message_format, err_is_terminal);
        let plan =
            Self { options: options::from_flags(&args, matches)?, args, action, inputs, links, neighbours, renderer };
        plan.refuse_contradictions()?;
        plan.refuse_collisions()?;
        Ok(plan)
    }

    fn refuse_contradictions(&self) -> Result<(), &'static str> {
        let Self { args, action, inputs, .. } = self;
        let has_several = inputs.len() > 1;
        let formats_words = args.vn.is_some() || args.mfmt.is_some_and(|format| format != WordFormat::Bin);
        let writes_rules = args.only_dependencies || args.also_dependencies || args.depfile.is_some();
        let names_an_output = args.output.is_some() || args.out_dir.is_some();
        let is_for_gles = args.is_for_gles();
        let refusals = [
            (inputs.is_empty(), "no input files"),
            (inputs.iter().filter(|it| files::is_dash(&it.path)).count() > 1, "standard input can be read only once"),
            (args.fix && inputs.iter().any(|it| files::is_dash(&it.path)), "--fix edits files, and not standard input"),
            (
                !args.variant.is_empty() && (*action != Action::Check || names_an_output || args.describes_code()),
                "--variant only checks; for code, run once for each variant with -D",
            ),
            (has_several && args.output.is_some(), "-o names the output of one input; use --out-dir for several"),
            (
                has_several && args.reflect_opengl.is_some() && !self.links,
                "--reflect-opengl describes one program; add --link",
            ),
            (is_for_gles && args.driver.runtime_orientation, "--runtime-orientation cannot go with GLSL ES output"),
            (has_several && args.vn.is_some(), "--vn names the array of one input"),
            (has_several && args.dependency_target.is_some(), "-MT names the target of one input"),
            (
                !writes_rules
                    && (args.dependency_file.is_some() || args.dependency_target.is_some() || args.phony_targets),
                "-MF, -MT and -MP need -M or -MD",
            ),
            (
                *action == Action::Check && args.also_dependencies && self.shared_depfile().is_none(),
                "no code is written, so -MD needs -MF to name its file",
            ),
            (
                formats_words && matches!(action, Action::Emit(kind) if *kind != Emit::Spirv),
                "-mfmt and --vn apply only to --emit spirv",
            ),
            (
                args.describes_code() && *action == Action::Emit(Emit::Tree),
                "--reflect, --stats and --explain cannot go with --emit tree",
            ),
            (
                args.also_32_bit && (is_for_gles || matches!(action, Action::Check | Action::Emit(Emit::Tree))),
                "--also-32-bit needs an output whose widths the compiler chooses",
            ),
            (
                args.also_32_bit && args.output.as_deref().is_some_and(files::is_dash),
                "--also-32-bit writes two outputs, so they cannot go to standard output",
            ),
            (
                args.also_32_bit && args.output.as_deref().is_some_and(files::is_device),
                "--also-32-bit writes two outputs, so they cannot go to a device",
            ),
            (
                args.also_32_bit && args.code.lower.uniforms,
                "--also-32-bit cannot go with `uniforms` in --lower, which changes the interface",
            ),
            (cfg!(target_family = "wasm") && args.time_passes, "--time-passes needs a clock, which WebAssembly lacks"),
            (args.subpass_as_color && args.emit != Some(Emit::Msl), "--subpass-as-color applies only to --emit msl"),
            (
                (args.nan_clamp || args.source_entrypoint.is_some())
                    && self.options.target.language != OutputLanguage::Spirv,
                "-fnan-clamp and --source-entrypoint apply only to SPIR-V",
            ),
            (is_for_gles && args.kind() != Emit::Glsl, "the output for OpenGL ES and WebGL is --emit glsl"),
            (
                is_for_gles && (args.reflect.is_some() || args.set_per_kind || args.invert_y || args.depth_zero_to_one),
                "--reflect, --set-per-kind, --invert-y and --depth-zero-to-one cannot go with GLSL ES output",
            ),
        ];
        refusals.into_iter().find(|(holds, _)| *holds).map_or(Ok(()), |(_, message)| Err(message))
    }

    /// No file may be written twice, or be an input.
    fn refuse_collisions(&self) -> Result<(), String> {
        let mut writers: HashMap<Destination, &Path> = HashMap::with_capacity(self.inputs.len() + 2);
        let shared = [
            ("--reflect", self.args.reflect.as_deref()),
            ("--reflect-opengl", self.args.reflect_opengl.as_deref()),
            ("--stats", self.args.stats.as_deref()),
            ("--explain", self.args.explain.then_some(Path::new("-"))),
            ("the depfile", self.shared_depfile()),
        ];
        let shared = shared.into_iter().filter_map(|(flag, path)| Some((Destination::named(path?), Path::new(flag))));
        let own = self.inputs.iter().flat_map(|input| {
            let stage = input.stage;
            let files =
                [self.destination(input, stage), self.twin_destination(input, stage), self.own_depfile(input, stage)];
            files.into_iter().flatten().map(|file| (file, &*input.path))
        });
        for (destination, writer) in shared.chain(own) {
            let is_concatenated = destination == Destination::Stdout
                && matches!(self.action, Action::Preprocess | Action::ListDependencies);
            match writers.entry(destination) {
                Entry::Vacant(free) => _ = free.insert(writer),
                Entry::Occupied(_) if is_concatenated => {}
                Entry::Occupied(taken) => {
                    let (destination, first) = (taken.key(), taken.get().display());
                    return Err(format!("{first} and {} would both write {destination}", writer.display()));
                }
            }
        }
        // Only a name that was given, or one that ends as a source's may, can be an input's.
        let named = [
            &self.args.output,
            &self.args.reflect,
            &self.args.reflect_opengl,
            &self.args.stats,
            &self.args.depfile,
            &self.args.dependency_file,
        ];
        let has_named = named.iter().any(|path| path.is_some());
        let is_source = |path: &Path| path.extension().is_some_and(|it| it == "glsl");
        let suspects = writers.keys().filter_map(Destination::path).filter(|path| has_named || is_source(path));
        let existing: HashSet<PathBuf> = suspects.filter_map(|path| system().canonical(path).ok()).collect();
        let is_written = |input: &&Input| {
            system().canonical(&input.path).is_ok_and(|path| existing.contains(&path) && system().is_file(&path))
        };
        match self.inputs.iter().take_while(|_| !existing.is_empty()).find(is_written) {
            Some(input) => Err(format!("{} is an input, and would be overwritten", input.path.display())),
            None => Ok(()),
        }
    }

    /// The file that takes the rules of all inputs.
    pub fn shared_depfile(&self) -> Option<&Path> {
        self.args.depfile.as_deref().or(self.args.dependency_file.as_deref())
    }

    /// Where the main output for an input goes; `None` if there is none.
    pub fn destination(&self, input: &Input, stage: Option<Stage>) -> Option<Destination> {
        match (self.action, &self.args.output) {
            (Action::Check, _) => None,
            (Action::ListDependencies, _) if self.shared_depfile().is_some() => None,
            (_, Some(path)) => Some(Destination::named(path)),
            (Action::ListDependencies, None) => Some(Destination::Stdout),
            (Action::Preprocess, None) if self.args.out_dir.is_none() => Some(Destination::Stdout),
            (_, None) => Some(Destination::File(self.default_output(input, stage))),
        }
    }

    /// Where `--also-32-bit` writes: `a.frag.32.spv` beside `a.frag.spv`.
    pub fn twin_destination(&self, input: &Input, stage: Option<Stage>) -> Option<Destination> {
        if !self.args.also_32_bit || !matches!(self.action, Action::Emit(_)) {
            return None;
        }
        let Destination::File(main) = self.destination(input, stage)? else { return None };
        Some(Destination::File(main.with_extension("32").with_added_extension(main.extension().unwrap_or_default())))
    }

    /// The output that an input's make rule is about.
    pub fn rule_target(&self, input: &Input, stage: Option<Stage>) -> PathBuf {
        match self.destination(input, stage) {
            Some(Destination::File(output)) if self.action != Action::ListDependencies => output,
            _ => self.default_output(input, stage),
        }
    }

    /// The file that takes the rule of this input alone, if there is one.
    pub fn own_depfile(&self, input: &Input, stage: Option<Stage>) -> Option<Destination> {
        (self.args.also_dependencies && self.shared_depfile().is_none() && self.action != Action::ListDependencies)
            .then(|| Destination::File(self.rule_target(input, stage).with_added_extension("d")))
    }

    fn default_output(&self, input: &Input, stage: Option<Stage>) -> PathBuf {
        let extension = match self.action {
            Action::Preprocess => "i",
            _ => self.args.kind().extension(),
        };
        let (args, path) = (&self.args, &input.path);
        let follows_peer = args.out_dir.is_none();
        let has_stage_extension = || path.extension().and_then(OsStr::to_str).is_some_and(|it| args::stage(it).is_ok());
        let stem = match stage {
            Some(stage) if follows_peer && args.vulkan => Some(OsStr::new(stage.extension())),
            _ if files::is_dash(path) => None,
            _ if follows_peer && (args.compile_only || args.assembly) && !has_stage_extension() => path.file_stem(),
            _ => path.file_name(),
        };
        let (folder, stem) = (args.out_dir.as_deref().unwrap_or(Path::new("")), stem.unwrap_or("a".as_ref()));
        let mut output = PathBuf::with_capacity(folder.as_os_str().len() + stem.len() + extension.len() + 2);
        output.extend([folder, Path::new(stem)]);
        output.as_mut_os_string().extend([".", extension].map(OsStr::new));
        output
    }
}

pub fn stage_by_name(path: &Path) -> Option<Stage> {
    let name = path.file_name()?.to_string_lossy().to_ascii_lowercase();
    match name.strip_suffix(".glsl").unwrap_or(&name).rsplit_once('.')?.1 {
        "vs" | "vsh" => Some(Stage::Vertex),
        "fs" | "fsh" => Some(Stage::Fragment),
        extension => args::stage(extension).ok(),
    }
}

/// As in glslc, `-fshader-stage=` holds for the files after it. A file before it takes it if its name has no stage.
fn inputs(args: &mut Args, matches: &ArgMatches) -> Vec<Input> {
    let flags: Vec<(usize, Stage)> = positioned(matches, "shader_stage", args.shader_stage.iter().copied()).collect();
    let by_default = flags.first().map(|flag| flag.1).or(args.prelude.shadertoy.then_some(Stage::Fragment));
    let stdin = args.stdin.then(|| (usize::MAX, PathBuf::from("-")));
    let input = |(position, path): (usize, PathBuf)| {
        let flag = flags.iter().rfind(|flag| flag.0 < position || args.vulkan).map(|flag| flag.1);
        Input { stage: flag.or_else(|| stage_by_name(&path)).or(by_default), path }
    };
    positioned(matches, "files", std::mem::take(&mut args.files)).chain(stdin).map(input).collect()
}
