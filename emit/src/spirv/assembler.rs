//! The sections of a SPIR-V module, with its ids, capabilities, numeric types and constants. It knows no SSA.

use base::{Scalar, Shape, Vector, VectorType};
use rustc_hash::FxHashMap;
use spirv::{Capability, Decoration, GlslStd450Op, Op, StorageClass};

use super::section::{Section, header};

pub type Id = u32;

/// SPIR-V's universal limit on the ids of a module.
const ID_BOUND: Id = 0x3f_ffff;
/// The id of the `GLSL.std.450` import.
pub const GLSL_STD: Id = 1;

const STORAGE_16_BIT: [Capability; 4] = [
    Capability::StorageBuffer16BitAccess,
    Capability::UniformAndStorageBuffer16BitAccess,
    Capability::StoragePushConstant16,
    Capability::StorageInputOutput16,
];

const STORAGE_8_BIT: [Capability; 3] = [
    Capability::StorageBuffer8BitAccess,
    Capability::UniformAndStorageBuffer8BitAccess,
    Capability::StoragePushConstant8,
];

const DESCRIPTOR_INDEXING: [Capability; 5] = [
    Capability::ShaderNonUniform,
    Capability::RuntimeDescriptorArray,
    Capability::UniformTexelBufferArrayDynamicIndexing,
    Capability::StorageTexelBufferArrayDynamicIndexing,
    Capability::InputAttachmentArrayDynamicIndexing,
];

const NEVER_CORE: (u8, u8) = (u8::MAX, 0);

/// Each extension, the capabilities that need it, and the version that took it into the core.
const EXTENSIONS: &[(&str, &[Capability], (u8, u8))] = &[
    ("SPV_KHR_16bit_storage", &STORAGE_16_BIT, (1, 3)),
    ("SPV_KHR_8bit_storage", &STORAGE_8_BIT, (1, 5)),
    ("SPV_KHR_physical_storage_buffer", &[Capability::PhysicalStorageBufferAddresses], (1, 5)),
    ("SPV_KHR_multiview", &[Capability::MultiView], (1, 3)),
    ("SPV_EXT_fragment_invocation_density", &[Capability::FragmentDensityEXT], NEVER_CORE),
    ("SPV_KHR_shader_draw_parameters", &[Capability::DrawParameters], (1, 3)),
    ("SPV_EXT_descriptor_indexing", &DESCRIPTOR_INDEXING, (1, 5)),
    ("SPV_EXT_shader_viewport_index_layer", &[Capability::ShaderViewportIndexLayerEXT], NEVER_CORE),
    // Version 1.6 took `OpDemoteToHelperInvocation`, but not `OpIsHelperInvocationEXT`.
    ("SPV_EXT_demote_to_helper_invocation", &[Capability::DemoteToHelperInvocation], NEVER_CORE),
    ("SPV_EXT_shader_stencil_export", &[Capability::StencilExportEXT], NEVER_CORE),
    ("SPV_KHR_fragment_shading_rate", &[Capability::FragmentShadingRateKHR], NEVER_CORE),
    ("SPV_KHR_subgroup_rotate", &[Capability::GroupNonUniformRotateKHR], NEVER_CORE),
];

const LAST_CLASS: usize = StorageClass::StorageBuffer as usize + 1;

/// An id, or 0, for each scalar and vector type.
type ByVectorType = [[Id; 4]; Scalar::ALL.len()];

#[derive(Default)]
pub struct Assembler {
    pub entry_point: Section,
    /// The formats of `debugPrintfEXT`.
    pub strings: Section,
    pub sources: Section,
    pub names: Section,
    pub decorations: Section,
    /// Types, constants and global variables.
    pub globals: Section,
    pub code: Section,
    version: (u8, u8),
    keeps_names: bool,
    next_id: Id,
    capabilities: Vec<Capability>,
    /// A bit for each [`Scalar`] that is used for more than loading, storing and changing width.
    computed_scalars: u16,
    /// The import that has `debugPrintfEXT`.
    printing_set: Option<Id>,
    uses_glsl_std: bool,
    vectors: ByVectorType,
    /// By storage class. The last is for physical addresses.
    pointers: [ByVectorType; LAST_CLASS + 1],
    constants: FxHashMap<Vector, Id>,
    /// The rarer types that may be declared only once: where each lies in `globals`.
    unique_types: Vec<usize>,
}

impl Assembler {
    fn sections(&mut self) -> [&mut Section; 7] {
        let Self { entry_point, strings, sources, names, decorations, globals, code, .. } = self;
        [entry_point, strings, sources, names, decorations, globals, code]
    }

    pub fn reset(&mut self, version: (u8, u8), keeps_names: bool) {
        self.sections().into_iter().for_each(Section::clear);
        (self.version, self.keeps_names, self.next_id) = (version, keeps_names, GLSL_STD + 1);
        self.capabilities.clear();
        self.capabilities.push(Capability::Shader);
        (self.computed_scalars, self.uses_glsl_std, self.printing_set) = (0, false, None);
        (self.vectors, self.pointers) = Default::default();
        self.constants.clear();
        self.unique_types.clear();
    }

    #[inline]
    pub fn fresh(&mut self) -> Id {
        self.next_id += 1;
        self.next_id - 1
    }

    /// One more than every id so far.
    #[inline]
    pub fn bound(&self) -> Id {
        self.next_id
    }

    pub fn require(&mut self, capability: Capability) {
        if !self.capabilities.contains(&capability) {
            self.capabilities.push(capability);
        }
    }

    /// Those that have been required so far.
    pub fn capabilities(&self) -> &[Capability] {
        &self.capabilities
    }

    pub fn printing_set(&mut self) -> Id {
        let id = self.printing_set.unwrap_or_else(|| self.fresh());
        *self.printing_set.insert(id)
    }

    pub fn name(&mut self, id: Id, name: &str) {
        if self.keeps_names {
            self.names.put_text(Op::Name, [id], name);
        }
    }

    pub fn name_member(&mut self, id: Id, member: u32, name: &str) {
        if self.keeps_names {
            self.names.put_text(Op::MemberName, [id, member], name);
        }
    }

    #[inline]
    pub fn decorate(&mut self, id: Id, decoration: Decoration) {
        self.decorations.put(Op::Decorate, [id, decoration as u32]);
    }

    pub fn decorate_with(&mut self, id: Id, decoration: Decoration, value: u32) {
        self.decorations.put(Op::Decorate, [id, decoration as u32, value]);
    }

    /// Decorates an id, or one of its members.
    pub fn decorate_part(&mut self, id: Id, member: Option<u32>, decoration: Decoration, value: Option<u32>) {
        match member {
            Some(member) => {
                self.decorations.put_list(Op::MemberDecorate, [id, member, decoration as u32], value.as_slice())
            }
            None => self.decorations.put_list(Op::Decorate, [id, decoration as u32], value.as_slice()),
        }
    }

    /// Declares a type, even if an equal one exists.
    pub fn new_type(&mut self, op: Op, operands: &[u32]) -> Id {
        let id = self.fresh();
        self.globals.put_list(op, [id], operands);
        id
    }

    /// Declares a type unless an equal one exists.
    pub fn unique_type(&mut self, op: Op, operands: &[u32]) -> Id {
        let header = header(op, operands.len() + 2);
        let mut declared = self.unique_types.iter().map(|&at| &self.globals.words[at..]);
        if let Some(words) = declared.find(|words| words[0] == header && words[2..].starts_with(operands)) {
            return words[1];
        }
        self.unique_types.push(self.globals.words.len());
        self.new_type(op, operands)
    }

    /// The type of a value that is only loaded, stored or changed in width, which needs no 16-bit arithmetic.
    #[inline(always)]
    pub fn stored_type(&mut self, ty: VectorType) -> Id {
        match self.vectors[ty.scalar as usize][usize::from(ty.lanes - 1)] {
            0 => self.declare_vector(ty),
            id => id,
        }
    }

    #[inline(never)]
    fn declare_vector(&mut self, ty: VectorType) -> Id {
        let VectorType { scalar, lanes } = ty;
        let id = if lanes > 1 {
            let lane = self.stored_type(ty.with_lanes(1));
            self.new_type(Op::TypeVector, &[lane, lanes.into()])
        } else if scalar.is_float() {
            self.new_type(Op::TypeFloat, &[scalar.bits()])
        } else if scalar.is_int() {
            self.new_type(Op::TypeInt, &[scalar.bits(), scalar.is_signed_int().into()])
        } else {
            self.new_type(Op::TypeBool, &[])
        };
        self.vectors[scalar as usize][usize::from(lanes - 1)] = id;
        id
    }

    #[inline]
    pub fn computes_with(&mut self, scalar: Scalar) {
        self.computed_scalars |= 1 << scalar as u8;
    }

    pub fn has_computed_with(&self, scalar: Scalar) -> bool {
        self.computed_scalars >> scalar as u8 & 1 != 0
    }

    #[inline(always)]
    pub fn value_type(&mut self, ty: VectorType) -> Id {
        self.computes_with(ty.scalar);
        self.stored_type(ty)
    }

    pub fn shape_type(&mut self, shape: Shape) -> Id {
        let column = self.stored_type(shape.column());
        if shape.is_matrix() { self.unique_type(Op::TypeMatrix, &[column, shape.columns.into()]) } else { column }
    }

    #[inline]
    pub fn vector_pointer(&mut self, class: StorageClass, ty: VectorType) -> Id {
        let (table, row, column) = ((class as usize).min(LAST_CLASS), ty.scalar as usize, usize::from(ty.lanes - 1));
        if self.pointers[table][row][column] == 0 {
            let pointee = self.stored_type(ty);
            self.pointers[table][row][column] = self.new_type(Op::TypePointer, &[class as u32, pointee]);
        }
        self.pointers[table][row][column]
    }

    /// Adds a constant or variable.
    pub fn global(&mut self, op: Op, ty: Id, operands: &[u32]) -> Id {
        let id = self.fresh();
        self.globals.put_list(op, [ty, id], operands);
        id
    }

    pub fn constant(&mut self, constant: &Vector) -> Id {
        if let Some(&id) = self.constants.get(constant) {
            return id;
        }
        let id = match *constant.as_slice() {
            [lane] => self.scalar(constant.ty.scalar, lane, [Op::Constant, Op::ConstantFalse, Op::ConstantTrue]),
            ref lanes => {
                let mut parts = [0; 4];
                for (part, &lane) in parts.iter_mut().zip(lanes) {
                    *part = self.lane(constant.ty.scalar, lane);
                }
                let ty = self.value_type(constant.ty);
                self.global(Op::ConstantComposite, ty, &parts[..lanes.len()])
            }
        };
        self.constants.insert(*constant, id);
        id
    }

    pub fn spec_constant(&mut self, scalar: Scalar, default: u32, constant_id: u32) -> Id {
        let id = self.scalar(scalar, default, [Op::SpecConstant, Op::SpecConstantFalse, Op::SpecConstantTrue]);
        self.decorate_with(id, Decoration::SpecId, constant_id);
        id
    }

    fn scalar(&mut self, scalar: Scalar, lane: u32, [number, no, yes]: [Op; 3]) -> Id {
        let ty = self.value_type(VectorType::new(scalar, 1));
        match scalar {
            Scalar::Bool => self.global(if lane == 0 { no } else { yes }, ty, &[]),
            Scalar::F16 => self.global(number, ty, &[scalar.lane_to_memory(lane)]),
            _ => self.global(number, ty, &[lane]),
        }
    }

    pub fn lane(&mut self, scalar: Scalar, lane: u32) -> Id {
        self.constant(&Vector { ty: VectorType::new(scalar, 1), lanes: [lane, 0, 0, 0] })
    }

    pub fn uint(&mut self, value: u32) -> Id {
        self.lane(Scalar::U32, value)
    }

    pub fn splat(&mut self, ty: VectorType, value: f64) -> Id {
        self.constant(&Vector::splat(ty, value))
    }

    /// Adds an instruction with a result of the type `ty` to the function.
    #[inline(always)]
    pub fn emit(&mut self, op: Op, ty: Id, operands: &[u32]) -> Id {
        let id = self.fresh();
        self.code.put_list(op, [ty, id], operands);
        id
    }

    #[inline]
    pub fn compute(&mut self, op: Op, ty: VectorType, operands: &[u32]) -> Id {
        let ty = self.value_type(ty);
        self.emit(op, ty, operands)
    }

    /// The common case of [`Self::compute`]: the first `count` of at most four operands.
    #[inline(always)]
    pub fn compute_first(&mut self, op: Op, ty: VectorType, [a, b, c, d]: [u32; 4], count: usize) -> Id {
        let (ty, id) = (self.value_type(ty), self.fresh());
        self.code.put_first(op, [ty, id, a, b, c, d], 2 + count);
        id
    }

    #[inline(always)]
    pub fn emit_glsl(&mut self, op: GlslStd450Op, ty: Id, operands: &[Id]) -> Id {
        let id = self.fresh();
        self.uses_glsl_std = true;
        self.code.put_list(Op::ExtInst, [ty, id, GLSL_STD, op as u32], operands);
        id
    }

    #[inline]
    pub fn compute_glsl(&mut self, op: GlslStd450Op, ty: VectorType, operands: &[Id]) -> Id {
        let ty = self.value_type(ty);
        self.emit_glsl(op, ty, operands)
    }

    /// What the module has too much of, if anything.
    pub fn excess(&mut self) -> Option<&'static str> {
        if self.sections().iter().any(|section| section.has_overflowed) {
            return Some("an instruction of more than 65,535 words, such as a constant array with that many elements");
        }
        (self.next_id > ID_BOUND).then_some("a module with more than 4,194,303 ids")
    }

    fn require_small_arithmetic(&mut self) {
        use Capability::{Float16, Int8, Int16};
        let needs = [
            (Scalar::F16, Float16),
            (Scalar::I16, Int16),
            (Scalar::U16, Int16),
            (Scalar::I8, Int8),
            (Scalar::U8, Int8),
        ];
        for (scalar, capability) in needs {
            let storage = if scalar.is_16_bit() { &STORAGE_16_BIT[..] } else { &STORAGE_8_BIT };
            let can_store = self.capabilities.iter().any(|capability| storage.contains(capability));
            let is_declared = self.vectors[scalar as usize][0] != 0;
            if is_declared && (self.has_computed_with(scalar) || !can_store) {
                self.require(capability);
            }
        }
    }

    pub fn finish(&mut self) -> Vec<u32> {
        const ROOM_FOR_PREAMBLE: usize = 64;
        self.require_small_arithmetic();
        let length: usize = self.sections().iter().map(|section| section.words.len()).sum();
        let mut module = Section { words: Vec::with_capacity(ROOM_FOR_PREAMBLE + length), has_overflowed: false };
        let version = u32::from_be_bytes([0, self.version.0, self.version.1, 0]);
        module.words.extend([spirv::MAGIC_NUMBER, version, 0, self.next_id, 0]);
        self.capabilities.iter().for_each(|&capability| module.put(Op::Capability, [capability as u32]));
        for &(name, capabilities, core) in EXTENSIONS {
            if self.version < core && self.capabilities.iter().any(|capability| capabilities.contains(capability)) {
                module.put_text(Op::Extension, [], name);
            }
        }
        if let Some(id) = self.printing_set {
            if self.version < (1, 6) {
                module.put_text(Op::Extension, [], "SPV_KHR_non_semantic_info");
            }
            module.put_text(Op::ExtInstImport, [id], "NonSemantic.DebugPrintf");
        }
        if self.uses_glsl_std {
            module.put_text(Op::ExtInstImport, [GLSL_STD], "GLSL.std.450");
        }
        let addressing = match self.capabilities.contains(&Capability::PhysicalStorageBufferAddresses) {
            true => spirv::AddressingModel::PhysicalStorageBuffer64,
            false => spirv::AddressingModel::Logical,
        };
        module.put(Op::MemoryModel, [addressing as u32, spirv::MemoryModel::GLSL450 as u32]);
        self.sections().iter().for_each(|section| module.words.extend_from_slice(&section.words));
        module.words
    }
}
