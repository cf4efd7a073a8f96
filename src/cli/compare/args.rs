//! The flags of `compare`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::cli::args::{one_of, range};
use crate::compare::MOST_PIXELS;
use crate::{Capabilities, LowerPrecision};

/// Draws a shader at 32 and at 16 bits, with no GPU, and shows where they differ
#[derive(clap::Args)]
#[command(
    after_help = "Exit status: 0 success, 1 a shader has errors or passes --max-error, 2 wrong usage or an I/O failure."
)]
pub struct Args {
    /// A fragment shader, after its vertex shader if it needs one
    #[arg(value_name = "FILE", required = true, num_args = 1..=2, action = clap::ArgAction::Set)]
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
    /// Fail if any channel of any pixel is further off than this, such as 0.01 or 2/255
    #[arg(long, value_name = "ERROR", value_parser = fraction)]
    pub max_error: Option<f32>,
    /// The size of each picture
    #[arg(long, value_name = "WxH", value_parser = size, default_value = "512x512")]
    pub size: [u32; 2],
    /// Set a uniform or an input; one number fills a vector
    #[arg(long = "uniform", value_name = "NAME=X[,Y...]", value_parser = numbers)]
    pub uniforms: Vec<(String, Vec<f64>)>,
    /// Sweep an input across the picture, or set a uniform to HI
    #[arg(long = "range", value_name = "NAME=LO..HI", value_parser = range)]
    pub ranges: Vec<(String, f64, f64)>,
    /// Give a sampler a picture
    #[arg(long = "texture", value_name = "NAME=FILE.png", value_parser = named_path)]
    pub textures: Vec<(String, PathBuf)>,
    /// Which output to draw [default: the first]
    #[arg(long, value_name = "N")]
    pub location: Option<u32>,
    /// How the 16-bit picture is compiled: as the least forgiving phone would, or as this compiler does by default
    #[arg(long, value_name = "MODE", value_parser = one_of!(LowerPrecision), default_value = "all")]
    pub lower_precision: LowerPrecision,
    /// What that target can do at 16 bits
    #[arg(long, value_name = "LIST", default_value = "float,int,io,uniforms,textures,derivatives")]
    pub lower: Capabilities,
    /// Define a macro; the default value is 1
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    pub defines: Vec<String>,
    /// Search DIR for #include
    #[arg(short = 'I', value_name = "DIR")]
    pub include_dirs: Vec<PathBuf>,
    /// Accept, with a warning, what shipped shaders often do against the specification
    #[arg(long)]
    pub permissive: bool,
    /// Threads [default: one for each core]
    #[arg(short = 'j', value_name = "N")]
    pub threads: Option<NonZeroUsize>,
}

fn fraction(text: &str) -> Result<f32, &'static str> {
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
