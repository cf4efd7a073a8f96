//! OpenGL's program interface queries. They take OpenGL's own enumerants, so that a driver can pass them on.

use std::collections::HashMap;
use std::ffi::{CString, c_char};

use glsl_compile::reflect::opengl::{Buffer, ProgramInterface, Storage, Variable};
use glsl_compile::{Program, Stage};

use crate::program::{GlslcompPlace, GlslcompProgram, write_place};
use crate::{c_string, guarded, text};

/// A property that OpenGL lacks: the unit of each element of a sampler or image, until the application changes it.
pub const GLSLCOMP_INITIAL_UNITS: u32 = 0x10000;

const ATOMIC_COUNTER_BUFFER: u32 = 0x92C0;
const UNIFORM: u32 = 0x92E1;
const UNIFORM_BLOCK: u32 = 0x92E2;
const PROGRAM_INPUT: u32 = 0x92E3;
const PROGRAM_OUTPUT: u32 = 0x92E4;
const BUFFER_VARIABLE: u32 = 0x92E5;
const SHADER_STORAGE_BLOCK: u32 = 0x92E6;
const IS_PER_PATCH: u32 = 0x92E7;
const TRANSFORM_FEEDBACK_VARYING: u32 = 0x92F4;
const NAME_LENGTH: u32 = 0x92F9;
const TYPE: u32 = 0x92FA;
const ARRAY_SIZE: u32 = 0x92FB;
const OFFSET: u32 = 0x92FC;
const BLOCK_INDEX: u32 = 0x92FD;
const ARRAY_STRIDE: u32 = 0x92FE;
const MATRIX_STRIDE: u32 = 0x92FF;
const IS_ROW_MAJOR: u32 = 0x9300;
const ATOMIC_COUNTER_BUFFER_INDEX: u32 = 0x9301;
const BUFFER_BINDING: u32 = 0x9302;
const BUFFER_DATA_SIZE: u32 = 0x9303;
const NUM_ACTIVE_VARIABLES: u32 = 0x9304;
const ACTIVE_VARIABLES: u32 = 0x9305;
/// The other stages follow, in pipeline order.
const REFERENCED_BY_VERTEX_SHADER: u32 = 0x9306;
const TOP_LEVEL_ARRAY_SIZE: u32 = 0x930C;
const TOP_LEVEL_ARRAY_STRIDE: u32 = 0x930D;
const LOCATION: u32 = 0x930E;
const LOCATION_INDEX: u32 = 0x930F;

/// OpenGL's view of a program, with the names of each of its interfaces as C strings.
pub(crate) struct Resources {
    view: ProgramInterface,
    names: HashMap<u32, Vec<CString>>,
}

enum Resource<'r> {
    Variable(&'r Variable),
    Buffer(&'r Buffer),
}

impl Resources {
    pub fn of(program: &Program) -> Option<Self> {
        let mut resources = Self { view: program.opengl().ok()?, names: HashMap::new() };
        for interface in (UNIFORM..=SHADER_STORAGE_BLOCK).chain([ATOMIC_COUNTER_BUFFER, TRANSFORM_FEEDBACK_VARYING]) {
            let names = (0..).map_while(|index| resources.get(interface, index)).map(|it| c_string(it.name().into()));
            resources.names.insert(interface, names.collect());
        }
        Some(resources)
    }

    fn get(&self, interface: u32, index: usize) -> Option<Resource<'_>> {
        let view = &self.view;
        match interface {
            UNIFORM => view.uniforms.get(index).map(Resource::Variable),
            PROGRAM_INPUT => view.inputs.get(index).map(Resource::Variable),
            PROGRAM_OUTPUT => view.outputs.get(index).map(Resource::Variable),
            BUFFER_VARIABLE => view.buffer_variables.get(index).map(Resource::Variable),
            TRANSFORM_FEEDBACK_VARYING => view.feedback_varyings.get(index).map(Resource::Variable),
            UNIFORM_BLOCK => view.uniform_blocks.get(index).map(Resource::Buffer),
            SHADER_STORAGE_BLOCK => view.storage_blocks.get(index).map(Resource::Buffer),
            ATOMIC_COUNTER_BUFFER => view.atomic_counter_buffers.get(index).map(Resource::Buffer),
            _ => None,
        }
    }
}

impl Resource<'_> {
    fn name(&self) -> &str {
        match self {
            Self::Variable(variable) => &variable.name,
            Self::Buffer(buffer) => &buffer.name,
        }
    }

    /// `None` for a property that this kind of resource lacks.
    fn property(&self, property: u32) -> Option<Vec<i32>> {
        let (Self::Variable(Variable { stages, .. }) | Self::Buffer(Buffer { stages, .. })) = self;
        let stage = property.checked_sub(REFERENCED_BY_VERTEX_SHADER).and_then(|at| Stage::ALL.get(at as usize));
        let list = |numbers: &[u32]| Some(numbers.iter().map(|number| number.cast_signed()).collect());
        let number = match (self, property) {
            _ if let Some(stage) = stage => Some(stages.contains(stage).into()),
            (_, NAME_LENGTH) => Some(self.name().len() as u32 + 1),
            (Self::Variable(it), TYPE) => Some(it.gl_type),
            (Self::Variable(it), ARRAY_SIZE) => Some(it.array_size),
            (Self::Variable(it), OFFSET) => it.offset,
            (Self::Variable(it), BLOCK_INDEX) => it.block_index,
            (Self::Variable(it), ARRAY_STRIDE) => it.array_stride,
            (Self::Variable(it), MATRIX_STRIDE) => it.matrix_stride,
            (Self::Variable(it), IS_ROW_MAJOR) => Some(it.is_row_major.into()),
            (Self::Variable(it), ATOMIC_COUNTER_BUFFER_INDEX) => it.counter_buffer_index,
            (Self::Variable(it), TOP_LEVEL_ARRAY_SIZE) => it.top_level_array_size,
            (Self::Variable(it), TOP_LEVEL_ARRAY_STRIDE) => it.top_level_array_stride,
            (Self::Variable(it), LOCATION) => it.location,
            (Self::Variable(it), LOCATION_INDEX) => it.location_index,
            (Self::Variable(it), IS_PER_PATCH) => Some(it.is_per_patch.into()),
            (Self::Variable(it), GLSLCOMP_INITIAL_UNITS) => return list(&it.initial_units),
            (Self::Buffer(it), BUFFER_BINDING) => Some(it.binding),
            (Self::Buffer(it), BUFFER_DATA_SIZE) => Some(it.data_size),
            (Self::Buffer(it), NUM_ACTIVE_VARIABLES) => Some(it.variables.len() as u32),
            (Self::Buffer(it), ACTIVE_VARIABLES) => return list(&it.variables),
            _ => return None,
        };
        Some(vec![number.map_or(-1, u32::cast_signed)])
    }
}

unsafe fn query<T>(program: *const GlslcompProgram, ask: impl FnOnce(&Resources) -> Option<T>) -> Option<T> {
    guarded(|| ask(unsafe { program.as_ref() }?.resources()?))
}

/// GL_ACTIVE_RESOURCES of one of OpenGL's interfaces, such as GL_UNIFORM. It is -1 if there is no such interface, or if the
/// program is not valid or has over a million resources.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslcomp_program_resource_count(program: *const GlslcompProgram, gl_interface: u32) -> i32 {
    unsafe { query(program, |resources| resources.names.get(&gl_interface)?.len().try_into().ok()) }.unwrap_or(-1)
}

/// As `glGetProgramResourceName`. NULL if there is no such resource.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslcomp_program_resource_name(
    program: *const GlslcompProgram,
    gl_interface: u32,
    index: usize,
) -> *const c_char {
    let name = |resources: &Resources| Some(resources.names.get(&gl_interface)?.get(index)?.as_ptr());
    unsafe { query(program, name) }.unwrap_or(std::ptr::null())
}

/// As `glGetProgramResourceIndex`, but -1 if there is none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslcomp_program_resource_index(
    program: *const GlslcompProgram,
    gl_interface: u32,
    name: *const c_char,
) -> i32 {
    let index = |resources: &Resources| {
        let name = unsafe { text(name) }.filter(|name| !name.is_empty())?.as_bytes();
        let is_meant = |known: &CString| matches!(known.as_bytes().strip_prefix(name), Some(b"" | b"[0]"));
        resources.names.get(&gl_interface)?.iter().position(is_meant)?.try_into().ok()
    };
    unsafe { query(program, index) }.unwrap_or(-1)
}

/// As `glGetProgramResourceLocation`, `glGetUniformLocation`, `glGetAttribLocation` and `glGetFragDataLocation`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslcomp_program_resource_location(
    program: *const GlslcompProgram,
    gl_interface: u32,
    name: *const c_char,
) -> i32 {
    let location = |Resources { view, .. }: &Resources| {
        let name = unsafe { text(name) }?;
        match gl_interface {
            UNIFORM => view.uniform_location(name),
            PROGRAM_INPUT => view.input_location(name),
            PROGRAM_OUTPUT => view.output_location(name),
            _ => None,
        }
    };
    unsafe { query(program, location) }.map_or(-1, u32::cast_signed)
}

/// As `glGetProgramResourceiv` for one property, such as GL_TYPE. It writes at most `capacity` values, and returns how
/// many there are; -1 if there is no such resource, or it has no such property.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslcomp_program_resource_property(
    program: *const GlslcompProgram,
    gl_interface: u32,
    index: usize,
    property: u32,
    values: *mut i32,
    capacity: usize,
) -> i32 {
    let found = unsafe { query(program, |resources| resources.get(gl_interface, index)?.property(property)) };
    let Some(found) = found else { return -1 };
    if !values.is_null() {
        // SAFETY: the caller passes room for `capacity` values.
        unsafe { values.copy_from_nonoverlapping(found.as_ptr(), capacity.min(found.len())) };
    }
    found.len() as i32
}

/// Where the code reads a uniform outside blocks, a block, or a buffer of atomic counters. `place` is written as by
/// `glslcomp_program_find_uniform`, but with a `block_size` of 0. Returns false for any other resource.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslcomp_program_resource_place(
    program: *const GlslcompProgram,
    gl_interface: u32,
    index: usize,
    place: *mut GlslcompPlace,
    place_size: usize,
) -> bool {
    let find = |resources: &Resources| {
        let (Resource::Variable(Variable { storage, .. }) | Resource::Buffer(Buffer { storage, .. })) =
            resources.get(gl_interface, index)?;
        let Storage { set, binding, descriptor, offset, array_stride, matrix_stride, bits, .. } = (*storage)?;
        Some(GlslcompPlace {
            set,
            binding,
            descriptor,
            offset,
            array_stride,
            matrix_stride,
            bits,
            ..Default::default()
        })
    };
    unsafe { write_place(query(program, find), place, place_size) }
}
