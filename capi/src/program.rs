//! A linked program: its code and its interface.

use std::ffi::{CString, c_char};
use std::sync::OnceLock;

use glsl_compile::reflect::{self, Reflection, StageVariable};
use glsl_compile::{Compiler, Log, Module, Options, OutputLanguage, Program};

use crate::compiler::{GlslcompStage, stage_of};
use crate::messages::{GlslcompMessage, Messages};
use crate::resources::Resources;
use crate::{c_string, free, guarded, text};

/// The stages of a program, which agree on every location, binding and offset.
pub struct GlslcompProgram {
    /// `None` after an error.
    program: Option<Program>,
    log: Messages,
    /// One for each module.
    stages: Vec<Code>,
    json: OnceLock<CString>,
    resources: OnceLock<Option<Resources>>,
}

struct Code {
    /// Only one of these is there.
    spirv: Option<Vec<u32>>,
    text: Option<CString>,
    reflection: OnceLock<Reflection>,
}

/// Where a uniform, a buffer variable, a block or a sampler is. Push constants have set and binding 0.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct GlslcompPlace {
    pub set: u32,
    pub binding: u32,
    /// Which element of the binding's array of descriptors.
    pub descriptor: u32,
    /// The bytes of the whole block; 0 for a sampler or image.
    pub block_size: u32,
    /// Bytes from the start of the block.
    pub offset: u32,
    /// Bytes between the elements of an array; otherwise 0.
    pub array_stride: u32,
    /// Bytes between the columns of a matrix, or its rows if it is row-major; otherwise 0.
    pub matrix_stride: u32,
    /// The width in which each number is stored, 16 or 32; 0 for what is not numbers.
    pub bits: u32,
    /// 1 for a row-major matrix; otherwise 0.
    pub row_major: u32,
}

impl GlslcompProgram {
    pub(crate) fn new(compiler: &mut Compiler, linked: Result<Program, Log>, options: &Options) -> Self {
        let written = linked.and_then(|program| {
            let is_spirv = options.target.language == OutputLanguage::Spirv;
            let code = |module| {
                let spirv = is_spirv.then(|| compiler.spirv(module)).transpose()?;
                let text = (!is_spirv).then(|| compiler.text(module).map(c_string)).transpose()?;
                Ok(Code { spirv, text, reflection: OnceLock::new() })
            };
            Ok((program.modules().iter().map(code).collect::<Result<_, Log>>()?, program))
        });
        let (log, stages, program) = match written {
            Ok((stages, program)) => (program.log().clone(), stages, Some(program)),
            Err(log) => (log, Vec::new(), None),
        };
        Self { program, log: Messages::new(log), stages, json: OnceLock::new(), resources: OnceLock::new() }
    }

    pub(crate) fn resources(&self) -> Option<&Resources> {
        self.resources.get_or_init(|| Resources::of(self.program.as_ref()?)).as_ref()
    }

    fn code(&self, stage: GlslcompStage) -> Option<&Code> {
        self.stages().find(|(module, _)| Some(module.stage()) == stage_of(stage)).map(|(_, code)| code)
    }

    fn stages(&self) -> impl Iterator<Item = (&Module, &Code)> {
        self.program.iter().flat_map(Program::modules).zip(&self.stages)
    }

    fn reflections(&self) -> impl Iterator<Item = &Reflection> {
        self.stages().map(|(module, code)| code.reflection.get_or_init(|| module.reflect()))
    }
}

/// Whether it linked without errors.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslcomp_program_is_valid(program: *const GlslcompProgram) -> bool {
    unsafe { program.as_ref() }.is_some_and(|program| program.program.is_some())
}

/// A `file:line:column: severity: text` line for each error and warning. Never NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslcomp_program_log(program: *const GlslcompProgram) -> *const c_char {
    unsafe { program.as_ref() }.map_or(c"", |program| &program.log.text).as_ptr()
}

/// One message of its log; NULL past the last.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslcomp_program_message(
    program: *const GlslcompProgram,
    index: usize,
) -> *const GlslcompMessage {
    unsafe { program.as_ref() }.map_or(std::ptr::null(), |program| program.log.get(index))
}

/// The code of one stage, if the option "language" asks for text. NULL if the program lacks the stage or is not valid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslcomp_program_text(program: *const GlslcompProgram, stage: GlslcompStage) -> *const c_char {
    let text = unsafe { program.as_ref() }.and_then(|program| program.code(stage)?.text.as_ref());
    text.map_or(std::ptr::null(), |text| text.as_ptr())
}

/// The SPIR-V of one stage, and in `word_count` its length. NULL and 0 if the program lacks the stage or is not valid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslcomp_program_spirv(
    program: *const GlslcompProgram,
    stage: GlslcompStage,
    word_count: *mut usize,
) -> *const u32 {
    let words = unsafe { program.as_ref() }.and_then(|program| program.code(stage)?.spirv.as_ref());
    if !word_count.is_null() {
        unsafe { word_count.write(words.map_or(0, Vec::len)) };
    }
    words.map_or(std::ptr::null(), Vec::as_ptr)
}

/// The whole interface, as the JSON that `glsl-compile --reflect` writes. NULL if the program is not valid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslcomp_program_reflection(program: *const GlslcompProgram) -> *const c_char {
    let json = guarded(|| {
        let GlslcompProgram { program, json, .. } = unsafe { program.as_ref() }?;
        let modules = program.as_ref()?.modules();
        Some(json.get_or_init(|| c_string(reflect::to_json(modules))).as_ptr())
    });
    json.unwrap_or(std::ptr::null())
}

/// Looks up a name as OpenGL spells it, such as "tint", "lights[1].colour", "Block.member" or "albedo", in any stage.
/// Returns false, and leaves `place` alone, if there is none. `place_size` is `sizeof *place`: exactly so many bytes are
/// written, with zeros for any fields that this release does not know.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslcomp_program_find_uniform(
    program: *const GlslcompProgram,
    name: *const c_char,
    place: *mut GlslcompPlace,
    place_size: usize,
) -> bool {
    let found = guarded(|| {
        let (program, name) = unsafe { (program.as_ref()?, text(name)?) };
        program.reflections().find_map(|reflection| find_uniform(reflection, name))
    });
    unsafe { write_place(found, place, place_size) }
}

pub(crate) unsafe fn write_place(found: Option<GlslcompPlace>, place: *mut GlslcompPlace, place_size: usize) -> bool {
    let Some(found) = found.filter(|_| !place.is_null()) else { return false };
    // SAFETY: the caller passes `place_size` writable bytes.
    unsafe {
        place.cast::<u8>().write_bytes(0, place_size);
        place.cast::<u8>().copy_from_nonoverlapping((&raw const found).cast(), place_size.min(size_of_val(&found)));
    }
    true
}

fn find_uniform(reflection: &Reflection, name: &str) -> Option<GlslcompPlace> {
    let data = reflection.find_data(name);
    let (resource, descriptor) =
        data.map(|it| (it.resource(), it.descriptor())).or_else(|| reflection.find_resource(name))?;
    let (set, binding, block_size) = (resource.set(), resource.binding(), resource.size());
    let place = GlslcompPlace { set, binding, descriptor, block_size, ..GlslcompPlace::default() };
    Some(data.map_or(place, |data| GlslcompPlace {
        offset: data.offset(),
        array_stride: data.array().first().map_or(0, |dimension| dimension.stride),
        matrix_stride: data.field().matrix_stride().unwrap_or(0),
        bits: data.field().value_type().map_or(0, |ty| ty.bits.into()),
        row_major: data.field().is_row_major().into(),
        ..place
    }))
}

/// The location of an input of the first stage, or -1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslcomp_program_input_location(program: *const GlslcompProgram, name: *const c_char) -> i32 {
    guarded(|| unsafe { location(program.as_ref()?.reflections().next()?.inputs(), text(name)?) }).unwrap_or(-1)
}

/// The location of an output of the last stage, or -1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslcomp_program_output_location(program: *const GlslcompProgram, name: *const c_char) -> i32 {
    guarded(|| unsafe { location(program.as_ref()?.reflections().last()?.outputs(), text(name)?) }).unwrap_or(-1)
}

fn location<'r>(variables: impl Iterator<Item = StageVariable<'r>>, name: &str) -> Option<i32> {
    variables.map(StageVariable::field).find(|field| field.name() == name)?.location()?.try_into().ok()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslcomp_program_free(program: *mut GlslcompProgram) {
    unsafe { free(program) }
}
