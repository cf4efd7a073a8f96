//! The flags of `compare`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::png;
use crate::cli::args::{one_of, range};
use crate::cli::prelude::PreludeArgs;
use crate::compare::{Inputs, MOST_PIXELS};
use crate::{Capabilities, LowerPrecision, Options, Warnings};

/// Draws a shader or a scene at 32 and at 16 bits, with no GPU, and shows where they differ
#[derive(clap::Args)]
#[command(
    after_help = "Exit status: 0 success, 1 a shader has errors or is over a bound, 2 wrong usage or an I/O failure."
)]
pub struct Args {
    /// A fragment shader, after its vertex shader if it needs one; or a .scene file
    #[arg(value_name = "FILE", required = true)]
    pub files: Vec<PathBuf>,
    /// The picture: 32 bits, 16 bits and their difference [default: <shader name>.png]
    #[arg(short = 'o', value_name = "FILE", conflicts_with = "out_dir")]
    pub output: Option<PathBuf>,
    /// The page [default: beside the picture, ending in .html]
    #[arg(long, value_name = "FILE", conflicts_with = "out_dir")]
    pub html: Option<PathBuf>,
    /// Write both in DIR, creating it
    #[arg(long, value_name = "DIR")]
    pub out_dir: Option<PathBuf>,
    /// Write the results as JSON; `-` is standard output, in place of the report
    #[arg(long, value_name = "FILE")]
    pub json: Option<PathBuf>,
    /// Fail if any channel of any pixel is further off than this, such as 0.01 or 2/255
    #[arg(long, value_name = "ERROR", value_parser = fraction)]
    pub max_error: Option<f32>,
    /// Fail only if more of the pixels than this, such as 0.5%, are over --max-error, or else over 8/255
    #[arg(long, value_name = "SHARE", value_parser = share)]
    pub max_share: Option<f64>,
    #[command(flatten)]
    pub inputs: InputArgs,
    /// Which frame of a scene to draw, from 0 [default: measure all, and show the last]
    #[arg(long, value_name = "N")]
    pub frame: Option<usize>,
    /// Which output to draw [default: the first]
    #[arg(long, value_name = "N")]
    pub location: Option<u32>,
    /// How the 16-bit picture is compiled: as the least forgiving phone would, or as this compiler does by default
    #[arg(long, value_name = "MODE", value_parser = one_of!(LowerPrecision), default_value = "all")]
    pub lower_precision: LowerPrecision,
    /// What that target can do at 16 bits [default: everything under `all`, and else float,int]
    #[arg(long, value_name = "LIST")]
    pub lower: Option<Capabilities>,
    #[command(flatten)]
    pub source: SourceArgs,
    /// -Wall adds likely faults, -Werror fails on any, -WNAME and -Wno-NAME choose one
    #[arg(short = 'W', value_name = "WARNING")]
    pub warnings: Vec<String>,
    /// Report no warnings
    #[arg(short = 'w')]
    pub no_warnings: bool,
}

/// The flags that say how to read a shader, and with how many threads to run it.
#[derive(clap::Args)]
pub struct SourceArgs {
    /// Define a macro; the default value is 1
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    pub defines: Vec<String>,
    /// Search DIR for #include
    #[arg(short = 'I', value_name = "DIR")]
    pub include_dirs: Vec<PathBuf>,
    #[command(flatten)]
    pub prelude: PreludeArgs,
    /// Accept, with a warning, what shipped shaders often do against the specification
    #[arg(long)]
    pub permissive: bool,
    /// Threads [default: one for each core]
    #[arg(short = 'j', value_name = "N")]
    threads: Option<NonZeroUsize>,
}

impl SourceArgs {
    pub fn apply(&self, options: &mut Options) {
        options.permissive = self.permissive;
        self.prelude.apply(options);
        for (name, value) in self.defines.iter().map(|text| text.split_once('=').unwrap_or((text, ""))) {
            options.define(name, value);
        }
    }

    pub fn threads(&self) -> NonZeroUsize {
        self.threads.or(std::thread::available_parallelism().ok()).unwrap_or(NonZeroUsize::MIN)
    }
}

/// The flags that say what to feed a shader.
#[derive(clap::Args)]
pub struct InputArgs {
    /// The size of each picture [default: 512x512]
    #[arg(long, value_name = "WxH", value_parser = size)]
    pub size: Option<[u32; 2]>,
    /// Set a uniform or an input; one number fills a vector. The name * stands for all others
    #[arg(long = "uniform", value_name = "NAME=X[,Y...]", value_parser = numbers)]
    pub uniforms: Vec<(String, Vec<f64>)>,
    /// Sweep an input across the picture, or bound a uniform or texels; compare sets a uniform to HI
    #[arg(long = "range", value_name = "NAME=LO..HI", value_parser = range)]
    pub ranges: Vec<(String, f64, f64)>,
    /// Give a sampler a picture
    #[arg(long = "texture", value_name = "NAME=FILE.png", value_parser = named_path)]
    pub textures: Vec<(String, PathBuf)>,
}

impl InputArgs {
    pub fn first_given(&self) -> Option<&'static str> {
        let flags = [
            ("--size", self.size.is_some()),
            ("--uniform", !self.uniforms.is_empty()),
            ("--range", !self.ranges.is_empty()),
            ("--texture", !self.textures.is_empty()),
        ];
        flags.into_iter().find_map(|(flag, is_given)| is_given.then_some(flag))
    }

    /// Tells hazard analysis of each range that has a name.
    pub fn declare_ranges(&self, warnings: &mut Warnings) {
        let named = self.ranges.iter().filter(|(name, ..)| name != "*");
        named.for_each(|(name, low, high)| warnings.declare_range(name, *low, *high));
    }

    /// Reads the textures too.
    pub fn read(&self) -> Result<Inputs, String> {
        let mut inputs = Inputs::default();
        self.uniforms.iter().for_each(|(name, numbers)| inputs.set(name, numbers));
        self.ranges.iter().for_each(|(name, low, high)| inputs.set_range(name, *low, *high));
        for (name, path) in &self.textures {
            inputs.set_texture(name, png::read(path)?);
        }
        Ok(inputs)
    }
}

/// A bare 1 could mean 1% or all, so it is refused.
pub fn share(text: &str) -> Result<f64, &'static str> {
    let parsed = match text.strip_suffix('%') {
        Some(percent) => percent.trim().parse::<f64>().ok().map(|percent| percent / 100.0),
        None => text.parse().ok(),
    };
    parsed.filter(|share| (0.0..1.0).contains(share)).ok_or("expected a share below 100%, such as 0.5% or 0.005")
}

pub fn fraction(text: &str) -> Result<f32, &'static str> {
    let (top, bottom) = text.split_once('/').unwrap_or((text, "1"));
    let parsed = top.parse::<f32>().ok().zip(bottom.parse::<f32>().ok()).map(|(top, bottom)| top / bottom);
    parsed.filter(|error| *error >= 0.0).ok_or("expected a share of full brightness, such as 0.01 or 2/255")
}

fn size(text: &str) -> Result<[u32; 2], String> {
    let (width, height) = text.split_once('x').unwrap_or((text, text));
    let side = |side: &str| side.parse().ok().filter(|side| (1..=MOST_PIXELS).contains(side));
    side(width).zip(side(height)).map(Into::into).ok_or(format!("expected N or WxH, each from 1 to {MOST_PIXELS}"))
}

fn numbers(text: &str) -> Result<(String, Vec<f64>), &'static str> {
    let number = |text: &str| text.trim().parse().ok().or(text.trim().parse::<bool>().ok().map(f64::from));
    let parsed = text
        .split_once('=')
        .and_then(|(name, list)| Some((name.into(), list.split(',').map(number).collect::<Option<_>>()?)));
    parsed.ok_or("expected NAME=X or NAME=X,Y,..., such as tint=1,0.5,0,1")
}

fn named_path(text: &str) -> Result<(String, PathBuf), &'static str> {
    text.split_once('=').map(|(name, path)| (name.into(), path.into())).ok_or("expected NAME=FILE.png")
}
