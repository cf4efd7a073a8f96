//! A GLSL compiler for mobile GPUs, which turns `mediump` into real 16-bit arithmetic.
//!
//! A driver compiles each stage, links them, and takes SPIR-V or walks the [SSA form](ssa):
//!
//! ```
//! use glsl_compile::{Compiler, Options, Source, Stage};
//!
//! let vertex = "attribute vec4 position; varying mediump float shade;
//!               void main() { shade = position.z; gl_Position = position; }";
//! let fragment = "precision mediump float; uniform vec4 tint; varying float shade;
//!                 void main() { gl_FragColor = tint * shade; }";
//!
//! let (mut compiler, options) = (Compiler::new(), Options::default());
//! let vertex = compiler.compile(&Source::new("a.vert", Stage::Vertex, vertex), &options);
//! let fragment = compiler.compile(&Source::new("a.frag", Stage::Fragment, fragment), &options);
//! assert!(fragment.is_valid(), "{}", fragment.log());
//!
//! let program = compiler.link(&[&vertex, &fragment], &options)?;
//! let module = program.module(Stage::Fragment).unwrap();
//! assert_eq!(module.reflect().find_data("tint").unwrap().offset(), 0);
//! assert_eq!(compiler.spirv(module)?[0], 0x0723_0203);
//! # Ok::<(), glsl_compile::Log>(())
//! ```
//!
//! A tool that has all its sources at hand calls [`Compiler::build`], which is faster. It can also
//! [`preprocess`](Compiler::preprocess) a source, [`explain`](Compiler::explain) the widths of its operations, and
//! [count](Module::stats) its work.
//!
//! There is no global state, and no file is read except through [`Source::with_includes`]. Use one [`Compiler`] for each
//! thread; everything that it returns is `Send` and `Sync`. Any thread with 256 KiB of stack will do.
//!
//! # Features
//!
//! | Feature | Adds |
//! |---|---|
//! | `cli` (default) | The `glsl-compile` program. Turn it off when embedding |
//! | `json` | `reflect::to_json` and `reflect::files_to_json` |

#![warn(missing_docs)]

mod back_end;
#[cfg(feature = "cli")]
#[doc(hidden)]
#[allow(rustdoc::invalid_html_tags, reason = "its comments are also the text of --help")]
pub mod cli;
pub mod compare;
mod compiler;
mod device;
pub mod edit;
mod front_end;
mod gles;
mod inspect;
#[doc(hidden)]
pub mod internal;
mod link;
mod log;
mod module;
mod neighbours;
mod options;
mod precision;
mod profile;
mod recording;
pub mod reflect;
mod source;
pub mod ssa;
mod target;
mod timing;
pub mod tune;
mod warnings;

pub use analysis::stats::Stats;
pub use base::{Severity, Stage, Version, WebGl};
pub use builtins::ResourceLimits;
pub use compiler::{Compiler, Program, Shader};
pub use device::{Device, Extensions, PrecisionFormat};
pub use link::{FeedbackMode, LinkOptions};
pub use log::{Label, Log, Message, Place};
pub use module::Module;
pub use options::{Dialect, LowerPrecision, Options};
pub use source::{Include, IncludeRequest, Source};
pub use target::{BindingBase, BindingKind, Capabilities, OutputLanguage, Polyfills, SpirvVersion, Target};
pub use timing::{Phase, Stopwatch};
pub use warnings::Warnings;

/// Has the manual's Rust compiled with the tests.
#[cfg(doctest)]
#[doc = include_str!("../docs/embedding.md")]
struct Manual;

#[cfg(doctest)]
#[doc = include_str!("../docs/edits.md")]
struct EditsManual;
