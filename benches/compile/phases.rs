//! Each phase alone, over every shader.

use analysis::hazards;
use base::{Diagnostics, Dialect, SourceMap, Stage};
use bumpalo::Bump;
use divan::Bencher;
use glsl::tree::Shader;
use nir::error::Analysis;
use nir::{Module, Workspace};
use syntax::ast::TranslationUnit;

use crate::SHADERS;

fn parse<'a>(arena: &'a Bump, stage: Stage, dialect: Dialect, text: &str) -> Option<TranslationUnit<'a>> {
    let options = syntax::Options { dialect, ..syntax::Options::new(stage) };
    syntax::parse(arena, &mut SourceMap::default(), "bench", text, &options, &mut Diagnostics::default())
}

fn check<'a>(arena: &'a Bump, unit: &TranslationUnit<'a>) -> Option<Shader<'a>> {
    let mut diagnostics = Diagnostics::default();
    let shader = glsl::check(arena, unit, &glsl::Options::default(), &mut diagnostics);
    (!diagnostics.has_errors()).then_some(shader)
}

/// Each shader in the first dialect that accepts it.
fn units(arena: &Bump) -> Vec<TranslationUnit<'_>> {
    let in_dialect =
        |stage, text, dialect| parse(arena, stage, dialect, text).filter(|unit| check(arena, unit).is_some());
    let unit =
        |(stage, text): &'static (Stage, String)| Dialect::ALL.iter().find_map(|&it| in_dialect(*stage, text, it));
    SHADERS.iter().map(|shader| unit(shader).expect("a valid shader")).collect()
}

fn trees(arena: &Bump) -> Vec<Shader<'_>> {
    units(arena).iter().filter_map(|unit| check(arena, unit)).collect()
}

type Step = fn(&mut Module, &mut Workspace);

const STEPS: [Step; 3] = [
    |module, workspace| nir::optimize(module, &nir::Options::default(), workspace),
    |module, workspace| nir::select_widths(module, &nir::Options::default(), workspace),
    |module, workspace| {
        let (modules, options) = (std::slice::from_mut(module), nir::interface::Options::default());
        nir::interface::lay_out(modules, &options, workspace, &mut [Diagnostics::default()]);
    },
];

fn modules_before(step: usize) -> Vec<Module> {
    let mut workspace = Workspace::default();
    let prepare = |tree: &Shader<'_>| {
        let mut module = lower::translate(tree, &nir::Options::default(), &mut workspace).unwrap().module;
        STEPS[..step].iter().for_each(|earlier| earlier(&mut module, &mut workspace));
        module
    };
    trees(&Bump::new()).iter().map(prepare).collect()
}

fn bench_step(bencher: Bencher, step: usize) {
    let (modules, mut workspace) = (modules_before(step), Workspace::default());
    let run = |modules: &mut Vec<Module>| modules.iter_mut().for_each(|module| STEPS[step](module, &mut workspace));
    bencher.with_inputs(|| modules.clone()).bench_local_refs(run);
}

#[divan::bench(name = "1 preprocess", sample_count = 20)]
fn preprocess(bencher: Bencher) {
    let (mut arena, shaders) = (Bump::new(), &*SHADERS);
    bencher.bench_local(|| {
        for (stage, text) in shaders {
            arena.reset();
            let (mut sources, options) = (SourceMap::default(), syntax::Options::new(*stage));
            divan::black_box(syntax::preprocess(
                &arena,
                &mut sources,
                "bench",
                text,
                &options,
                &mut Diagnostics::default(),
            ));
        }
    });
}

#[divan::bench(name = "2 preprocess and parse", sample_count = 20)]
fn preprocess_and_parse(bencher: Bencher) {
    let dialects: Vec<Dialect> = units(&Bump::new()).iter().map(|unit| unit.language.dialect).collect();
    let mut arena = Bump::new();
    bencher.bench_local(|| {
        for ((stage, text), &dialect) in SHADERS.iter().zip(&dialects) {
            arena.reset();
            divan::black_box(parse(&arena, *stage, dialect, text));
        }
    });
}

#[divan::bench(name = "3 check", sample_count = 20)]
fn check_all(bencher: Bencher) {
    let (syntax_arena, mut arena) = (Bump::new(), Bump::new());
    let units = units(&syntax_arena);
    bencher.bench_local(|| {
        for unit in &units {
            arena.reset();
            divan::black_box(check(&arena, unit));
        }
    });
}

#[divan::bench(name = "4 infer and translate", sample_count = 20)]
fn translate(bencher: Bencher) {
    let (arena, options, mut workspace) = (Bump::new(), nir::Options::default(), Workspace::default());
    let trees = trees(&arena);
    bencher
        .bench_local(|| trees.iter().filter(|tree| lower::translate(tree, &options, &mut workspace).is_ok()).count());
}

#[divan::bench(name = "5 optimize", sample_count = 20)]
fn optimize(bencher: Bencher) {
    bench_step(bencher, 0);
}

#[divan::bench(name = "6 analyse error", sample_count = 20)]
fn analyse_error(bencher: Bencher) {
    let (modules, mut analyses) = (modules_before(1), Vec::new());
    bencher.bench_local(|| {
        for stage in modules.chunks(1).filter(|stage| Analysis::is_needed(stage)) {
            Analysis::of_relaxed_parts(stage, &|_, value| hazards::hint(&stage[0], None, value), &mut analyses);
        }
    });
}

#[divan::bench(name = "7 select widths", sample_count = 20)]
fn select_widths(bencher: Bencher) {
    bench_step(bencher, 1);
}

#[divan::bench(name = "8 lay out", sample_count = 20)]
fn lay_out(bencher: Bencher) {
    bench_step(bencher, 2);
}

#[divan::bench(name = "9 write SPIR-V", sample_count = 20)]
fn write_spirv(bencher: Bencher) {
    let (modules, options) = (modules_before(STEPS.len()), emit::spirv::Options::default());
    let mut writer = emit::spirv::Writer::default();
    bencher.bench_local(|| modules.iter().map(|module| writer.write(module, &options).unwrap().len()).sum::<usize>());
}
