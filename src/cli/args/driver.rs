//! The flags that stand for what an OpenGL ES application tells the linker, and what a device tells the compiler.

use clap::ArgAction;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::{one_of, version};
use crate::{Extensions, FeedbackMode, Options, PrecisionFormat, Version};

#[derive(clap::Args, Clone, Debug)]
pub struct DriverArgs {
    /// Give an attribute a location, as glBindAttribLocation does
    #[arg(long, value_name = "NAME=N", value_parser = attribute)]
    bind_attribute: Vec<(String, u32)>,
    /// Give a fragment output a location, and perhaps the index 1 of the second blend source
    #[arg(long, value_name = "NAME=N[,INDEX]", value_parser = output)]
    bind_output: Vec<(String, u32, u32)>,
    /// The outputs that transform feedback captures
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    feedback: Vec<String>,
    /// Capture them in one buffer, or in one each
    #[arg(long, value_name = "MODE", value_parser = one_of!(FeedbackMode), default_value = "interleaved")]
    feedback_mode: FeedbackMode,
    /// Leave the varyings of linked stages as they are written
    #[arg(long)]
    keep_varyings: bool,
    /// Let each draw flip or turn its picture, through gl_SurfaceOrientation and gl_SurfaceSize
    #[arg(long)]
    pub runtime_orientation: bool,
    /// The only extensions that the device has; `none` for none
    #[arg(long, value_name = "LIST")]
    extensions: Option<Extensions>,
    /// The last version that the device has: 100, 300es, 310es or 320es
    #[arg(long, value_name = "VERSION", value_parser = version)]
    highest_version: Option<Version>,
    /// Whether the device has highp in fragment shaders of 1.00
    #[arg(long, value_name = "BOOL", action = ArgAction::Set, default_value = "true")]
    fragment_highp: bool,
    /// What the device promises for a mediump float: the two ends of its range, and its precision
    #[arg(long, value_name = "FORMAT", default_value = "15,15,10")]
    mediump_float: PrecisionFormat,
    /// The same for a mediump int
    #[arg(long, value_name = "FORMAT", default_value = "15,14,0")]
    mediump_int: PrecisionFormat,
}

impl DriverArgs {
    pub fn apply(&self, Options { link, target, .. }: &mut Options) {
        self.bind_attribute.iter().for_each(|(name, location)| link.bind_attribute(name, *location));
        self.bind_output.iter().for_each(|(name, location, index)| link.bind_output(name, *location, *index));
        link.feedback = self.feedback.iter().map(|name| name.trim().into()).collect();
        link.feedback_mode = self.feedback_mode;
        link.optimize_varyings = !self.keep_varyings;
        target.runtime_orientation = self.runtime_orientation;
        target.device.extensions = self.extensions.clone().unwrap_or_default();
        target.device.highest_version = self.highest_version;
        target.device.has_fragment_highp = self.fragment_highp;
        target.device.mediump_float = self.mediump_float;
        target.device.mediump_int = self.mediump_int;
    }
}

fn attribute(text: &str) -> Result<(String, u32), &'static str> {
    let (name, location) = text.split_once('=').filter(|(name, _)| !name.is_empty()).unwrap_or_default();
    location.parse().map(|location| (name.into(), location)).map_err(|_| "expected NAME=N, such as position=0")
}

fn output(text: &str) -> Result<(String, u32, u32), &'static str> {
    let (binding, index) = text.split_once(',').unwrap_or((text, "0"));
    let parsed = attribute(binding).ok().zip(index.parse().ok().filter(|&index| index <= 1));
    parsed
        .map(|((name, location), index)| (name, location, index))
        .ok_or("expected NAME=N, or NAME=N,1 for the second blend source")
}
