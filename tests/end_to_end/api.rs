//! The Rust interface, used as a driver would.

use std::cell::Cell;
use std::thread;

use glsl_compile::ssa::{Number, Operation, TypeKind};
use glsl_compile::{Compiler, Include, IncludeRequest, Log, Options, Shader, Source, Stage};
use pretty_assertions::assert_eq;

use crate::command_line::{FRAGMENT, VERTEX};
use crate::support::{files_in, stage_of};

fn compile(stage: Stage, text: &str, options: &Options) -> Shader {
    Compiler::new().compile(&Source::new(&format!("{stage}"), stage, text), options)
}

fn codes(log: &Log) -> Vec<&str> {
    log.messages().iter().map(|message| message.code).collect()
}

#[test]
fn linking_needs_neither_the_callback_nor_the_macros_nor_the_thread_of_the_compile() {
    let calls = Cell::new(0);
    let find = |_: &IncludeRequest| {
        calls.set(calls.get() + 1);
        Ok(Include::new("body", FRAGMENT.replace("xyxy", "LANES")))
    };
    let mut with_macro = Options::default();
    with_macro.define("LANES", "xyxy");
    let source = Source::new("a", Stage::Fragment, "#include <body>").with_includes(&find);
    let fragment = Compiler::new().compile(&source, &with_macro);
    let vertex = compile(Stage::Vertex, VERTEX, &Options::default());
    let linked = thread::spawn(move || Compiler::new().link(&[&fragment, &vertex], &Options::default()));
    let linked = linked.join().unwrap().unwrap();
    assert_eq!(calls.get(), 1);

    let mut compiler = Compiler::new();
    let sources = [Source::new("v", Stage::Vertex, VERTEX), Source::new("f", Stage::Fragment, FRAGMENT)];
    let built = compiler.build(&sources, &Options::default()).unwrap();
    for stage in [Stage::Vertex, Stage::Fragment] {
        assert_eq!(compiler.spirv(linked.module(stage).unwrap()), compiler.spirv(built.module(stage).unwrap()));
    }
}

#[test]
fn without_a_callback_no_file_is_read() {
    let shader = compile(Stage::Vertex, "#include \"Cargo.toml\"", &Options::default());
    assert_eq!(codes(shader.log()), ["include"]);
}

#[test]
fn programs_that_cannot_be_linked() {
    let options = Options::default();
    let (vertex, broken) = (compile(Stage::Vertex, VERTEX, &options), compile(Stage::Fragment, "x", &options));
    let log = |shaders: &[&Shader]| Compiler::new().link(shaders, &options).unwrap_err().to_string();
    assert_eq!(log(&[&vertex, &broken]), "fragment:1:1: error: this shader did not compile\n");
    assert!(log(&[&vertex, &vertex]).contains("one shader for each stage"));
    assert!(log(&[]).contains("at least one shader"));
}

#[test]
fn the_targets_limits_reach_the_shader() {
    let text = "#version 300 es\nlayout(location = 5) out lowp vec4 c; void main() {}";
    let mut options = Options::default();
    assert!(compile(Stage::Fragment, text, &options).is_valid());
    options.target.limits.max_draw_buffers = 4;
    assert!(!compile(Stage::Fragment, text, &options).is_valid());
}

#[test]
fn no_value_of_a_limit_makes_the_compiler_panic() {
    let fields = format!("{:?}", Options::default().target.limits);
    let names: Vec<_> = fields.split(' ').filter_map(|word| word.strip_suffix(':')).collect();
    let mut shaders = files_in("tests/shaders");
    let draws = "#extension GL_EXT_draw_buffers : require\nvoid main() { gl_FragData[0] = vec4(1); }";
    shaders.push(("draws.frag".into(), draws.into()));
    shaders.push(("broadcast.frag".into(), draws.replace("gl_FragData[0]", "gl_FragColor")));
    for value in [i32::MIN, -1, 0, 1, i32::MAX] {
        let mut options = Options::default();
        options.separable = true;
        names.iter().for_each(|name| options.target.limits.get_mut(name).unwrap().fill(value));
        for (name, text) in &shaders {
            let stage = stage_of(name).unwrap();
            let mut compiler = Compiler::new();
            let shader = compiler.compile(&Source::new(name, stage, text), &options);
            match compiler.link(&[&shader], &options) {
                Ok(program) => assert!(compiler.spirv(&program.modules()[0]).is_ok(), "{name} at {value}"),
                Err(log) => assert!(log.has_errors(), "{name} at {value}"),
            }
        }
    }
}

#[test]
fn a_reused_compiler_gives_what_a_fresh_one_does() {
    let mut shaders = files_in("tests/shaders");
    shaders.retain(|(name, _)| name.ends_with(".frag"));
    assert!(shaders.len() > 3);
    let spirv = |compiler: &mut Compiler, text: &[u8]| {
        let program = compiler.build(&[Source::new("a", Stage::Fragment, text)], &Options::default())?;
        compiler.spirv(&program.modules()[0])
    };
    let mut reused = Compiler::new();
    for (name, text) in &shaders {
        let text = text.as_bytes();
        assert!(spirv(&mut reused, &text[..text.len() / 2]).is_err());
        assert!(spirv(&mut reused, text).unwrap() == spirv(&mut Compiler::new(), text).unwrap(), "{name}");
    }
}

#[test]
fn the_ssa_view_tells_a_back_end_what_it_needs() {
    let text = "#version 300 es
        uniform highp sampler2D image; uniform highp mat3x2 m[4];
        layout(location = 1) out highp vec4 color;
        void main() { color = textureLod(image, m[3][1], 2.0); }";
    let program = Compiler::new().build(&[Source::new("a", Stage::Fragment, text)], &Options::default()).unwrap();
    let ssa = program.modules()[0].ssa();

    let store = ssa.instructions().last().unwrap();
    let Operation::Store(color) = store.operation() else { panic!("{ssa}") };
    assert_eq!((color.name(), color.storage(), color.location(), store.result()), ("color", "out", Some(1), None));

    let sample = store.operands().next().unwrap();
    assert!(matches!(sample.operation(), Operation::Texture("sample")) && !sample.is_relaxed());
    assert_eq!(sample.result().map(|ty| (ty.number, ty.bits, ty.lanes)), Some((Number::Float, 32, 4)));
    assert!(matches!(sample.texture_operand("lod").unwrap().operation(), Operation::Constant([0x4000_0000, 0, 0, 0])));
    assert!(sample.texture_operand("bias").is_none());
    let Operation::Handle(image) = sample.texture_operand("texture").unwrap().operation() else { panic!("{ssa}") };
    let resource = program.modules()[0].reflect().find_resource("image").map(|(it, _)| (it.set(), it.binding()));
    assert_eq!(image.set_and_binding(), resource);

    let load = sample.texture_operand("coordinate").unwrap();
    let Operation::Load(m) = load.operation() else { panic!("{ssa}") };
    assert_eq!((m.ty().to_string(), load.operands().len()), ("mat3x2[4]".into(), 2));
    assert_eq!((m.ty().kind(), m.ty().child(3).unwrap().kind()), (TypeKind::Array(Some(4)), TypeKind::Matrix(3)));
}
