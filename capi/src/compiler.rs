//! Compiling and linking.

use std::ffi::c_char;

use glsl_compile::{Compiler, IncludeRequest, Options, Shader, Source, Stage};

use crate::messages::{GlslcompMessage, Messages};
use crate::options::GlslcompOptions;
use crate::program::GlslcompProgram;
use crate::{free, guarded, into_pointer, slice, text};

/// One of the `GLSLCOMP_STAGE_` constants.
pub type GlslcompStage = u32;
pub const GLSLCOMP_STAGE_VERTEX: GlslcompStage = 0;
pub const GLSLCOMP_STAGE_TESS_CONTROL: GlslcompStage = 1;
pub const GLSLCOMP_STAGE_TESS_EVALUATION: GlslcompStage = 2;
pub const GLSLCOMP_STAGE_GEOMETRY: GlslcompStage = 3;
pub const GLSLCOMP_STAGE_FRAGMENT: GlslcompStage = 4;
pub const GLSLCOMP_STAGE_COMPUTE: GlslcompStage = 5;

pub(crate) fn stage_of(number: GlslcompStage) -> Option<Stage> {
    Some(match number {
        GLSLCOMP_STAGE_VERTEX => Stage::Vertex,
        GLSLCOMP_STAGE_TESS_CONTROL => Stage::TessControl,
        GLSLCOMP_STAGE_TESS_EVALUATION => Stage::TessEvaluation,
        GLSLCOMP_STAGE_GEOMETRY => Stage::Geometry,
        GLSLCOMP_STAGE_FRAGMENT => Stage::Fragment,
        GLSLCOMP_STAGE_COMPUTE => Stage::Compute,
        _ => return None,
    })
}

/// Working memory that is reused from one shader to the next. Keep one for each thread.
pub struct GlslcompCompiler(Compiler);

/// After a panic the working memory may be in any state, so it is put back only on success.
pub(crate) unsafe fn run<T>(compiler: *mut GlslcompCompiler, job: impl FnOnce(&mut Compiler) -> Option<T>) -> *mut T {
    into_pointer(guarded(|| {
        let kept = &mut unsafe { compiler.as_mut() }?.0;
        let mut taken = std::mem::take(kept);
        let result = job(&mut taken);
        *kept = taken;
        result
    }))
}

/// One stage that has been checked. It does not depend on the compiler, options or text that made it.
pub struct GlslcompShader {
    shader: Shader,
    log: Messages,
}

#[unsafe(no_mangle)]
pub extern "C" fn glslcomp_compiler_new() -> *mut GlslcompCompiler {
    into_pointer(Some(GlslcompCompiler(Compiler::new())))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslcomp_compiler_free(compiler: *mut GlslcompCompiler) {
    unsafe { free(compiler) }
}

/// Runs `job` on the source that the arguments describe, and gives its result to the caller to free.
unsafe fn with_source<T>(
    (compiler, options): (*mut GlslcompCompiler, *const GlslcompOptions),
    (stage, name): (GlslcompStage, *const c_char),
    (source, length): (*const c_char, usize),
    job: impl FnOnce(&mut Compiler, Source<'_>, &Options) -> T,
) -> *mut T {
    let read_and_run = |compiler: &mut Compiler| {
        let GlslcompOptions { options, includer } = unsafe { options.as_ref() }?;
        let source = unsafe { Source::new(text(name)?, stage_of(stage)?, slice(source.cast::<u8>(), length)?) };
        Some(match includer {
            Some(it) => job(compiler, source.with_includes(&|request: &IncludeRequest<'_>| it.find(request)), options),
            None => job(compiler, source, options),
        })
    };
    unsafe { run(compiler, read_and_run) }
}

/// Checks one stage, as `glCompileShader` does. `name` appears in messages, and `source` need not end in NUL.
/// A shader with errors is still returned; NULL means a bad argument or a fault in the compiler.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslcomp_compile(
    compiler: *mut GlslcompCompiler,
    options: *const GlslcompOptions,
    stage: GlslcompStage,
    name: *const c_char,
    source: *const c_char,
    length: usize,
) -> *mut GlslcompShader {
    let compile = |compiler: &mut Compiler, source: Source<'_>, options: &Options| {
        let shader = compiler.compile(&source, options);
        GlslcompShader { log: Messages::new(shader.log().clone()), shader }
    };
    unsafe { with_source((compiler, options), (stage, name), (source, length), compile) }
}

/// Whether it compiled without errors.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslcomp_shader_is_valid(shader: *const GlslcompShader) -> bool {
    unsafe { shader.as_ref() }.is_some_and(|shader| shader.shader.is_valid())
}

/// A `file:line:column: severity: text` line for each error and warning. Never NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslcomp_shader_log(shader: *const GlslcompShader) -> *const c_char {
    unsafe { shader.as_ref() }.map_or(c"", |shader| &shader.log.text).as_ptr()
}

/// One message of its log; NULL past the last.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslcomp_shader_message(
    shader: *const GlslcompShader,
    index: usize,
) -> *const GlslcompMessage {
    unsafe { shader.as_ref() }.map_or(std::ptr::null(), |shader| shader.log.get(index))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslcomp_shader_free(shader: *mut GlslcompShader) {
    unsafe { free(shader) }
}

/// Links stages, given in any order, and generates their code. The shaders may be freed afterwards.
/// A program with errors is still returned; NULL means a bad argument or a fault in the compiler.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslcomp_link(
    compiler: *mut GlslcompCompiler,
    options: *const GlslcompOptions,
    shaders: *const *const GlslcompShader,
    count: usize,
) -> *mut GlslcompProgram {
    let link = |compiler: &mut Compiler| unsafe {
        let shaders: Vec<&Shader> =
            slice(shaders, count)?.iter().map(|it| Some(&it.as_ref()?.shader)).collect::<Option<_>>()?;
        let options = &options.as_ref()?.options;
        let linked = compiler.link(&shaders, options);
        Some(GlslcompProgram::new(compiler, linked, options))
    };
    unsafe { run(compiler, link) }
}

/// Compiles one stage to code with no other stage in mind, as the command line does. The arguments are those of
/// `glslcomp_compile`, and the result is like that of `glslcomp_link`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslcomp_build(
    compiler: *mut GlslcompCompiler,
    options: *const GlslcompOptions,
    stage: GlslcompStage,
    name: *const c_char,
    source: *const c_char,
    length: usize,
) -> *mut GlslcompProgram {
    let build = |compiler: &mut Compiler, source: Source<'_>, options: &Options| {
        let built = compiler.build(&[source], options);
        GlslcompProgram::new(compiler, built, options)
    };
    unsafe { with_source((compiler, options), (stage, name), (source, length), build) }
}
