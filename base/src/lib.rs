//! What every stage of glsl-compile shares: types, qualifiers, diagnostics and the opcode table.
//!
//! Internal to glsl-compile: only the types that it re-exports are stable.

mod alu;
mod arithmetic;
mod blend;
mod code;
mod diagnostic;
mod extension;
pub mod feature;
mod id;
mod image_format;
mod intrinsic;
mod language;
mod layout;
pub mod limits;
mod long;
mod named;
mod opaque;
mod operator;
mod order;
mod precision;
mod qualifiers;
mod real;
mod saved;
mod shape;
mod size_formula;
mod source;
mod stack;
mod stage_layout;
mod subgroup;
mod types;
mod vector;
mod webgl;

pub use alu::{Alu, AluFlags, Signature};
pub use arithmetic::{Arithmetic, Lane, Value};
pub use blend::BlendEquations;
pub use code::Code;
pub use diagnostic::{Cure, Diagnostic, Diagnostics, Label, Replacement, Severity};
pub use extension::{Extension, ExtensionSet};
pub use feature::Feature;
pub use id::{Id, IdVec};
pub use image_format::ImageFormat;
pub use intrinsic::{AtomicOp, Barrier, Derivative, InterpolateAt, TextureKind, TextureOp, TextureOperand};
pub use language::{Dialect, Language, Stage, StageSet, Version};
pub use layout::{BufferRules, Extent, PlacedMember, is_per_vertex, location_count};
pub use long::{LongKind, LongOp};
pub use opaque::{Dimension, Opaque, OpaqueKind};
pub use operator::{BinaryOp, UnaryOp};
pub use order::Order;
pub use precision::{DeclarationId, Origin, OriginId, OriginKind, Precision, Reason};
pub use qualifiers::{Direction, Interpolation, Layout, MemoryAccess, Qualifiers, Sampling, Storage, SystemValue};
pub use real::{HALF_MAX, HALF_MIN_NORMAL, round_to_half};
pub use saved::decode;
pub use shape::Shape;
pub use size_formula::{SizeFormula, SizeStep};
pub use source::{Excerpt, InFile, Location, SourceMap, Span, line_ending_length};
pub use stack::with_stack;
pub use stage_layout::{DepthChange, Primitive, Spacing, StageLayout, Winding};
pub use subgroup::{SubgroupKind, SubgroupOp, SubgroupSpan};
pub use types::{ArrayId, ArrayLength, ArrayType, Member, Packing, StructId, StructType, Type, Types};
pub use vector::{Scalar, Vector, VectorType};
pub use webgl::WebGl;

/// An owned name. Nearly all fit inline, so making one rarely allocates.
pub type Name = compact_str::CompactString;
