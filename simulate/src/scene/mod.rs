//! The draws of a real application, as `docs/scenes.md` describes their file, and a renderer for them.
//!
//! [`Scene::read`] checks every reference and size, so the rest indexes freely. A [`Replay`] draws the frames with any
//! compile of each program, and can hand out [`SampledDraw`]s to run again. [`rank`] finds the programs at fault.

mod archive;
mod check;
pub mod description;
mod format;
mod merge;
mod mesh;
mod pass;
mod plan;
mod rank;
mod replay;
mod snapshot;
pub mod state;
mod transfer;

use std::collections::BTreeSet;
use std::sync::Arc;

use base::{Stage, Storage};
use nir::Op;
use nir::interface::Reflection;
use rustc_hash::FxHashMap;
use serde::Deserialize;

pub use self::archive::MOST_BYTES;
use self::description::{Command, Description, Draw, Step};
pub use self::format::Format;
pub use self::rank::{Fault, MOST_SUSPECTS, rank};
pub use self::replay::{Halt, Mask, Replay, Request, SampledDraw};
pub use self::snapshot::Snapshot;
use crate::interpreter::Texture;
use crate::{Drawing, Pipeline};

/// The latest version of the format.
pub const VERSION: u64 = 1;
const DESCRIPTION_FILE: &str = "scene.json";

type Files = FxHashMap<String, Vec<u8>>;

pub struct Scene {
    description: Description,
    files: Files,
    /// As they are before the first frame.
    textures: Vec<Arc<Texture>>,
}

/// It is read first, since a later version may lay out the rest in another way.
#[derive(Deserialize)]
struct Versioned {
    version: u64,
}

impl Scene {
    /// Reads the bytes of a `.scene` file. An error says what is wrong with it, and where.
    pub fn read(bytes: &[u8]) -> Result<Self, String> {
        let mut files = archive::read(bytes)?;
        let json = files.remove(DESCRIPTION_FILE).ok_or(format!("there is no {DESCRIPTION_FILE} at its top"))?;
        let description = describe(&json).map_err(|problem| format!("{DESCRIPTION_FILE}: {problem}"))?;
        check::check(&description, &files).map_err(|problem| format!("{DESCRIPTION_FILE}: {problem}"))?;
        let textures = description.textures.iter().map(|texture| Arc::new(transfer::load(texture, &files))).collect();
        Ok(Self { description, files, textures })
    }

    pub fn description(&self) -> &Description {
        &self.description
    }

    /// The file name and the source of a program's vertex shader, and of its fragment shader.
    pub fn sources(&self, program: usize) -> [(Stage, &str, &[u8]); 2] {
        let program = &self.description.programs[program];
        [(Stage::Vertex, &program.vertex), (Stage::Fragment, &program.fragment)]
            .map(|(stage, name)| (stage, name.as_str(), self.files[name].as_slice()))
    }

    /// Every draw of every frame, in order.
    pub fn draws(&self) -> impl Iterator<Item = &Draw> {
        let steps = self.description.frames.iter().flat_map(|frame| &frame.steps);
        let commands = steps.flat_map(|step| if let Step::Pass(pass) = step { &pass.commands[..] } else { &[] });
        commands.filter_map(|command| if let Command::Draw(draw) = command { Some(&**draw) } else { None })
    }

    /// What the application itself showed for a frame, if the scene has that.
    pub fn recorded(&self, frame: usize) -> Option<Drawing> {
        let frame = &self.description.frames[frame];
        let texture = &self.description.textures[frame.picture];
        let level = transfer::decode(frame.recorded.as_ref()?, texture.format, texture.size, &self.files);
        Some(transfer::show(&level, texture.format))
    }

    /// Each program with a name that its draws set and that it does not declare. A replay passes over those.
    pub fn unknown_names(&self, pipelines: &[&Pipeline<'_>]) -> BTreeSet<(usize, &str)> {
        let mut unknown = BTreeSet::new();
        for draw in self.draws() {
            let lacks =
                |has: &dyn Fn(&Reflection) -> bool| !pipelines[draw.program].shaders().any(|it| has(&it.interface));
            let uniforms = draw.uniforms.keys().filter(|name| lacks(&|it| snapshot::find_uniform(it, name).is_some()));
            let resources = draw.blocks.keys().chain(draw.textures.keys());
            let resources = resources.filter(|name| lacks(&|it| it.find_resource(name).is_some()));
            let attributes = draw.attributes.keys().filter(|name| lacks(&|it| mesh::find_input(it, name).is_some()));
            unknown.extend(uniforms.chain(resources).chain(attributes).map(|name| (draw.program, name.as_str())));
        }
        unknown
    }
}

fn describe(json: &[u8]) -> Result<Description, String> {
    let text = base::decode(json);
    match serde_json::from_str::<Versioned>(&text).map_err(|error| error.to_string())?.version {
        VERSION => serde_json::from_str(&text).map_err(|error| error.to_string()),
        other => Err(format!("its version is {other}, and this release reads version {VERSION}")),
    }
}

/// What a program does that a replay could not follow, if anything.
pub fn unsupported(pipeline: &Pipeline<'_>) -> Option<&'static str> {
    pipeline.shaders().find_map(|shader| {
        let module = shader.program.module();
        let writes_memory = module.body.insts().any(|(_, inst)| match inst.op {
            Op::Store(id) | Op::Atomic(id, _) => module.variables[id].storage == Storage::Buffer,
            Op::Texture(_) => inst.op.has_effect(),
            _ => false,
        });
        let mut used = shader.interface.resources.iter().filter(|resource| resource.is_used);
        let reads_samples = used.any(|resource| resource.opaque.is_some_and(|ty| ty.multisampled));
        writes_memory
            .then_some("writes to a buffer or an image")
            .or(reads_samples.then_some("reads a multisampled texture"))
    })
}
