//! The flags for shaders that an engine or a site completes.

use super::plan::stage_by_name;
use crate::Options;

#[derive(clap::Args)]
pub struct PreludeArgs {
    /// Read FILE before each shader, or before those of its stage if its name has one
    #[arg(long, value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    prelude: Vec<String>,
    /// Likewise after each shader
    #[arg(long, value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    epilogue: Vec<String>,
    /// A fragment shader has Shadertoy's inputs, and `mainImage` in place of `main`
    #[arg(long)]
    pub shadertoy: bool,
}

impl PreludeArgs {
    pub fn apply(&self, options: &mut Options) {
        self.prelude.iter().for_each(|path| options.add_prelude(path, stage_by_name(path.as_ref())));
        self.epilogue.iter().for_each(|path| options.add_epilogue(path, stage_by_name(path.as_ref())));
        options.shadertoy = self.shadertoy;
    }
}
