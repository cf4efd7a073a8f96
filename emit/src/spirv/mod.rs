//! Writes a module, whose interface has been laid out, as SPIR-V for Vulkan.

mod alu;
mod assembler;
mod control;
mod debug;
mod disassemble;
mod entry_point;
mod features;
mod idioms;
mod long;
mod memory;
mod point_size;
mod qualifiers;
mod section;
mod shuffle;
mod size_formula;
mod subgroup;
mod texture;
mod types;
mod variables;

use assembler::{Assembler, Id};
use base::{Alu, Code, Derivative, Diagnostic, Id as _, IdVec, Shape, SourceMap, Span, Value, Vector, VectorType};
pub use disassemble::disassemble;
pub use features::required_features;
use nir::analysis::{Idiom, IdiomSupport, Idioms, Matrix, MatrixProduct};
use nir::{Body, Inst, InstFlags, Module, Op, VariableId};
use spirv::{Capability, Decoration, Op as Spv};

#[derive(Clone, Copy, Debug)]
pub struct Options<'s> {
    /// From `(1, 0)` to `(1, 6)`.
    pub version: (u8, u8),
    /// Whether variables, types and members keep their names.
    pub names: bool,
    /// Whether mediump and lowp values that are left at 32 bits are marked `RelaxedPrecision`. The interface always is.
    pub relaxed_values: bool,
    /// Whether a stage that may make points, and gives them no size, writes `gl_PointSize = 1.0`.
    pub default_point_size: bool,
    /// Whether the resources that nothing uses are declared.
    pub keeps_bindings: bool,
    /// Whether `min`, `max` and `clamp` give the other operand for a NaN.
    pub nan_clamp: bool,
    pub entry_point: &'s str,
    /// The source, if the output is to have line information.
    pub sources: Option<&'s SourceMap>,
}

impl Default for Options<'_> {
    /// For Vulkan 1.1.
    fn default() -> Self {
        Self {
            version: (1, 3),
            names: true,
            relaxed_values: false,
            default_point_size: false,
            keeps_bindings: false,
            nan_clamp: false,
            entry_point: "main",
            sources: None,
        }
    }
}

/// Writes one module. A [`Writer`] is faster over several.
pub fn write(module: &Module, options: &Options) -> Result<Vec<u32>, Diagnostic> {
    Writer::default().write(module, options)
}

/// The memory that writing takes, kept from one module to the next.
#[derive(Default)]
pub struct Writer {
    out: Assembler,
    values: IdVec<Value, ValueIds>,
    variables: IdVec<VariableId, variables::Declared>,
    types: types::Cache,
    control: control::Stacks,
    /// The variables that the entry point lists.
    interface: Vec<Id>,
}

/// What stands for an SSA value in the output. An id is 0 until it is written.
#[derive(Clone, Copy, Default)]
struct ValueIds {
    id: Id,
    /// For a shuffle that repeats one lane: that lane.
    repeated: Id,
    /// Whether it is a shuffle that repeats one lane.
    is_splat: bool,
    is_used_whole: bool,
    is_used_as_factor: bool,
    /// For a product that `OpVectorTimesScalar` computes: which operand is the splat.
    factor: Option<u8>,
    /// For the first load of a column of a matrix that is multiplied whole: its shape, and then the loaded matrix.
    matrix_shape: Option<Shape>,
    matrix: Id,
    is_idiom: bool,
}

impl Writer {
    pub fn write(&mut self, module: &Module, options: &Options) -> Result<Vec<u32>, Diagnostic> {
        let Self { out, values, variables, types, control, interface } = self;
        out.reset(options.version, options.names);
        values.clear();
        values.resize(module.body.len(), ValueIds::default());
        variables.clear();
        variables.resize(module.variables.len(), variables::Declared::default());
        types.clear();
        interface.clear();
        let (body, lines) = (&module.body, debug::Lines::default());
        let idioms =
            &Idioms::of(module, &IdiomSupport { loads_matrix: &|_| true, builds_matrix: &|_| true, picks_lanes: true });
        Emitter {
            module,
            body,
            options,
            out,
            values,
            variables,
            types,
            control,
            interface,
            lines,
            idioms,
            built: None,
            extracts: [shuffle::Extract::default(); 64],
            annotates_all: options.relaxed_values || options.sources.is_some(),
            point_size: None,
            block: None,
            error: None,
        }
        .run()
    }
}

struct Emitter<'a> {
    module: &'a Module,
    body: &'a Body,
    options: &'a Options<'a>,
    out: &'a mut Assembler,
    values: &'a mut IdVec<Value, ValueIds>,
    variables: &'a mut IdVec<VariableId, variables::Declared>,
    types: &'a mut types::Cache,
    control: &'a mut control::Stacks,
    interface: &'a mut Vec<Id>,
    lines: debug::Lines<'a>,
    idioms: &'a Idioms,
    built: Option<idioms::Built>,
    extracts: [shuffle::Extract; 64],
    /// Whether an option may decorate or name any value.
    annotates_all: bool,
    /// The `gl_PointSize` that the source lacks.
    point_size: Option<Id>,
    /// The label of the block being written; `None` after a jump.
    block: Option<Id>,
    /// The first refusal. Writing goes on after it, so that no step has to pass it up.
    error: Option<Diagnostic>,
}

impl Emitter<'_> {
    fn run(mut self) -> Result<Vec<u32>, Diagnostic> {
        self.find_uses();
        let main = self.begin_main();
        self.declare_variables();
        self.point_size = self.declare_default_point_size();
        if self.module.language.stage != base::Stage::Geometry {
            self.store_default_point_size();
        }
        for (value, inst) in self.body.insts() {
            self.instruction(value, inst);
        }
        if self.block.is_some() {
            self.out.code.put(Spv::Return, []);
        }
        self.out.code.put(Spv::FunctionEnd, []);
        self.entry_point(main);
        self.source();
        if self.options.version < (1, 3) && self.out.capabilities().contains(&Capability::GroupNonUniform) {
            self.refuse(Span::NONE, "subgroups before `--target-env=vulkan1.1`");
        }
        if let Some(excess) = self.out.excess() {
            self.refuse(Span::NONE, excess);
        }
        self.error.map_or_else(|| Ok(self.out.finish()), Err)
    }

    #[cold]
    fn refuse(&mut self, span: Span, what: &str) {
        self.error.get_or_insert_with(|| {
            Diagnostic::error(Code::UnsupportedInSpirv, span, format!("SPIR-V for Vulkan cannot express {what}"))
        });
    }

    fn find_uses(&mut self) {
        let (body, values) = (self.body, self.values.as_mut_slice());
        for (value, idiom) in self.idioms.all() {
            values[value.index()].is_idiom = true;
            idiom.operands(body).iter().for_each(|operand| values[operand.index()].is_used_whole = true);
            if let Idiom::MatrixProduct(MatrixProduct {
                matrix: Matrix::Stored { variable, first_load }, shape, ..
            }) = *idiom
            {
                values[first_load.index()].matrix_shape = Some(shape);
                self.variables[variable].is_accessed = true;
            }
        }
        for (value, inst) in body.insts() {
            if values[value.index()].is_idiom || self.idioms.is_absorbed(value) {
                continue;
            }
            let operands = body.operands(value);
            match (inst.op, operands) {
                (Op::Shuffle(shuffle), _) => {
                    values[value.index()].is_splat = shuffle::is_splat(shuffle, inst.ty.lanes);
                    // Only the uses of shuffles matter, and none is an operand of another.
                    continue;
                }
                (Op::Alu(Alu::Mul), &[a, b]) if inst.ty.scalar.is_float() => {
                    let [a_is_splat, b_is_splat] = [a, b].map(|operand| values[operand.index()].is_splat);
                    if a_is_splat || b_is_splat {
                        let (vector, factor) = if b_is_splat { (a, b) } else { (b, a) };
                        values[value.index()].factor = Some(b_is_splat.into());
                        values[vector.index()].is_used_whole = true;
                        values[factor.index()].is_used_as_factor = true;
                        continue;
                    }
                }
                (Op::Alu(_), _) => {}
                (op, _) => op.access().into_iter().for_each(|(id, _)| self.variables[id].is_accessed = true),
            }
            operands.iter().for_each(|operand| values[operand.index()].is_used_whole = true);
        }
    }

    #[inline]
    fn instruction(&mut self, value: Value, inst: &Inst) {
        if matches!(inst.op, Op::Constant(_) | Op::Undefined | Op::Handle(_) | Op::Phi) {
            // Constants and handles are written where they are used, and phis with their marker.
            return;
        }
        if let Some(shape) = self.values[value].matrix_shape {
            self.values[value].matrix = self.load_matrix(value, shape);
        }
        if self.idioms.is_absorbed(value) {
            return;
        }
        if self.options.sources.is_some() {
            self.line(value);
        }
        let operands = self.body.operands(value);
        let first_new = self.out.bound();
        let id = match inst.op {
            _ if self.values[value].is_idiom => {
                self.idiom(self.idioms.at(value).expect("it was marked from this list"))
            }
            Op::Alu(Alu::Relax) => return self.values[value].id = self.id(operands[0]),
            Op::Alu(alu) => self.alu(value, inst.ty, alu, operands),
            Op::Shuffle(shuffle) => return self.shuffle(value, inst.ty, shuffle, operands),
            Op::Derivative(derivative) => self.derivative(derivative, inst.ty, operands[0]),
            Op::Load(variable) => self.load(variable, inst.ty, operands),
            Op::Store(variable) => return self.store(variable, operands[0], &operands[1..]),
            Op::Atomic(variable, op) => self.atomic_in_memory(value, variable, op),
            Op::ArrayLength(variable) => self.array_length(variable, operands),
            Op::Interpolate(variable, at) => self.interpolate(value, variable, at),
            Op::Texture(texture) => self.texture(value, texture),
            Op::Barrier(barrier) => return self.barrier(barrier),
            Op::Subgroup(op) => self.subgroup(value, op),
            Op::Long(op) => self.long(op, inst.ty, operands),
            Op::Print => return self.print(value),
            Op::Demote => {
                self.out.require(Capability::DemoteToHelperInvocation);
                return self.out.code.put(Spv::DemoteToHelperInvocation, []);
            }
            Op::IsHelper => {
                self.out.require(Capability::DemoteToHelperInvocation);
                self.out.compute(Spv::IsHelperInvocationEXT, inst.ty, &[])
            }
            Op::EmitVertex => {
                self.store_default_point_size();
                return self.out.code.put(Spv::EmitVertex, []);
            }
            Op::EndPrimitive => return self.out.code.put(Spv::EndPrimitive, []),
            _ => return self.control(value, inst.op),
        };
        self.values[value].id = id;
        let is_plain = !self.annotates_all && inst.flags.is_empty() && !matches!(inst.op, Op::Alu(Alu::Convert));
        if !is_plain && id >= first_new {
            self.annotate(value, inst, id);
        }
    }

    /// Decorates and names the instruction that gives `value`.
    fn annotate(&mut self, value: Value, inst: &Inst, id: Id) {
        let is_wide_number = inst.ty.scalar.narrow() != inst.ty.scalar;
        if self.options.relaxed_values && inst.precision.is_relaxed() && is_wide_number {
            self.out.decorate(id, Decoration::RelaxedPrecision);
        }
        if let Op::Alu(alu) = inst.op
            && inst.ty.scalar.is_float()
        {
            // Drivers drop a round trip through 16 bits unless it is marked.
            let must_round = alu == Alu::Convert && inst.ty.scalar.is_16_bit();
            if must_round || inst.flags.contains(InstFlags::EXACT) {
                self.out.decorate(id, Decoration::NoContraction);
            }
        }
        // A module that only stores 16-bit values has no capability for any other use, and a name counts as one.
        let may_be_only_stored = || inst.ty.scalar.is_small() && !self.out.has_computed_with(inst.ty.scalar);
        if self.options.sources.is_some() && !may_be_only_stored() {
            self.name_value(value, id);
        }
    }

    #[inline(always)]
    fn id(&mut self, value: Value) -> Id {
        match self.values[value].id {
            0 => self.constant_id(value),
            id => id,
        }
    }

    #[inline(never)]
    fn constant_id(&mut self, value: Value) -> Id {
        debug_assert!(matches!(self.body[value].op, Op::Constant(_) | Op::Undefined), "{value:?} has not been written");
        let zero = Vector { ty: self.body[value].ty, lanes: [0; 4] };
        self.values[value].id = self.out.constant(self.body.as_constant(value).unwrap_or(&zero));
        self.values[value].id
    }

    /// `value` at 32 bits, for an operand that Vulkan takes at no other width.
    fn wide_id(&mut self, value: Value) -> Id {
        let ty = self.body[value].ty;
        match self.body.as_constant(value) {
            Some(&constant) => self.out.constant(&Vector { ty: ty.wide(), ..constant }),
            None => {
                let id = self.id(value);
                self.convert(id, ty, ty.wide().scalar)
            }
        }
    }

    /// Brings a result that Vulkan gives only at 32 bits to the type `ty`.
    fn narrowed(&mut self, wide: Id, ty: VectorType) -> Id {
        self.convert(wide, ty.wide(), ty.scalar)
    }

    fn derivative(&mut self, derivative: Derivative, ty: VectorType, operand: Value) -> Id {
        let op = match derivative {
            Derivative::X => Spv::DPdx,
            Derivative::Y => Spv::DPdy,
            Derivative::Width => Spv::Fwidth,
            Derivative::XFine => Spv::DPdxFine,
            Derivative::YFine => Spv::DPdyFine,
            Derivative::WidthFine => Spv::FwidthFine,
            Derivative::XCoarse => Spv::DPdxCoarse,
            Derivative::YCoarse => Spv::DPdyCoarse,
            Derivative::WidthCoarse => Spv::FwidthCoarse,
        };
        if derivative != derivative.plain() {
            self.out.require(Capability::DerivativeControl);
        }
        let operand = self.wide_id(operand);
        let wide = self.out.compute(op, ty.wide(), &[operand]);
        self.narrowed(wide, ty)
    }
}
