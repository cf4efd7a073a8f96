//! From checked trees to modules that are ready to be written.
//!
//! Each phase runs on every stage before the next begins, so any of them can look across linked stages.

use base::{Code, Diagnostic, Diagnostics, Span};
use emit::text::Linked;
use glsl::tree;
use nir::{Module, interface};

use crate::front_end::Checked;
use crate::profile::Profile;
use crate::timing::{Phase, Stopwatch};
use crate::{Dialect, FeedbackMode, LowerPrecision, Options, Stage, Version, precision};

/// Memory that is reused from one shader to the next.
#[derive(Default)]
pub(crate) struct Scratch {
    pub workspace: nir::Workspace,
    pub precision: precision::Scratch,
}

/// The code of a program, and what OpenGL's view of it needs that the code no longer shows.
#[derive(Default)]
pub(crate) struct Lowered {
    pub modules: Vec<Module>,
    pub linked: Vec<Linked>,
    /// The interface of each stage, as its source declares it.
    pub declared: Vec<Vec<nir::Variable>>,
    pub captured: Vec<interface::Captured>,
}

/// What the phases share. Their `stages` and `modules` run in parallel, in pipeline order.
struct BackEnd<'b> {
    options: &'b Options,
    passes: nir::Options,
    profile: Profile,
    workspace: &'b mut nir::Workspace,
    precision: &'b mut precision::Scratch,
    watch: &'b mut Stopwatch,
}

/// Lowers one stage, or the stages of a program in pipeline order. `None` means that a stage's diagnostics have errors.
///
/// A lone stage may have `neighbours`, with which it shares a layout and nothing else.
pub(crate) fn lower(
    stages: &mut [Checked<'_>],
    neighbours: &[tree::Shader<'_>],
    options: &Options,
    Scratch { workspace, precision }: &mut Scratch,
    watch: &mut Stopwatch,
) -> Option<Lowered> {
    let profile = Profile::of(options.target.language);
    let mut back_end = BackEnd { options, passes: options.for_passes(), profile, workspace, precision, watch };

    let (mut modules, hides_overflow) = back_end.translate(stages)?;
    let is_declared = |it: &&nir::Variable| !it.storage.is_private() && !it.qualifiers.is_pixel_local(it.storage);
    let interface_of = |module: &Module| module.variables.iter().filter(is_declared).cloned().collect();
    let declared = modules.iter().map(interface_of).collect();
    back_end.place_pixel_local_storage(stages, &mut modules)?;
    let captured = back_end.apply_link_options(stages, &mut modules)?;
    back_end.optimize(&mut modules);
    let packs_varyings = back_end.optimize_across_stages(&mut modules);
    // The stages meet here: all are optimised, and none has yet been changed for the target.
    back_end.analyse_error(stages, &mut modules, hides_overflow);
    back_end.polyfill(&mut modules);
    let mut linked = Vec::new();
    if profile.is_finished_by_driver {
        back_end.qualify(stages, &mut modules);
    } else {
        back_end.broadcast_color(stages, &mut modules);
        back_end.select_widths(&mut modules);
        if packs_varyings {
            nir::varyings::pack(&mut modules, back_end.varying_room(), back_end.workspace);
        }
        linked = back_end.lay_out(stages, &mut modules, neighbours)?;
    }
    linked.resize_with(modules.len(), Linked::default);
    Some(Lowered { modules, linked, declared, captured })
}

impl BackEnd<'_> {
    /// Also says whether it has folded away a mediump constant that does not fit 16 bits.
    fn translate(&mut self, stages: &mut [Checked<'_>]) -> Option<(Vec<Module>, bool)> {
        let mut modules = Vec::with_capacity(stages.len());
        let mut hides_overflow = false;
        for stage in stages {
            let translated = lower::translate(stage.tree.as_ref()?, &self.passes, self.workspace);
            let translation = translated.map_err(|refusal| stage.diagnostics.push(refusal)).ok()?;
            modules.push(translation.module);
            hides_overflow |= translation.hides_overflow;
        }
        self.finish(Phase::Translate, &modules);
        Some((modules, hides_overflow))
    }

    fn place_pixel_local_storage(&mut self, stages: &mut [Checked<'_>], modules: &mut [Module]) -> Option<()> {
        for (module, stage) in modules.iter_mut().zip(stages).filter(|_| !self.profile.is_finished_by_driver) {
            interface::keep_in_attachments(module, self.workspace)
                .map_err(|error| stage.diagnostics.push(error))
                .ok()?;
        }
        Some(())
    }

    /// Merges the attributes that share a location, and marks what transform feedback captures.
    fn apply_link_options(
        &mut self,
        stages: &mut [Checked<'_>],
        modules: &mut [Module],
    ) -> Option<Vec<interface::Captured>> {
        let Options { link, target, .. } = self.options;
        let language = modules.first()?.language;
        if link.binds_attributes() && (language.stage, language.version) == (Stage::Vertex, Version::Es100) {
            interface::merge_aliased_attributes(&mut modules[0], self.workspace);
        }
        let last = modules.iter().rposition(|module| {
            matches!(module.language.stage, Stage::Vertex | Stage::TessEvaluation | Stage::Geometry)
        });
        // A lone fragment shader may be compiled with the options of its program.
        if link.feedback.is_empty() || last.is_none() && !stages[0].is_linked {
            return Some(Vec::new());
        }
        let is_separate = link.feedback_mode == FeedbackMode::Separate;
        let most_components = match is_separate {
            true => target.limits.max_transform_feedback_separate_components,
            false => target.limits.max_transform_feedback_interleaved_components,
        };
        let feedback = interface::Feedback {
            names: &link.feedback,
            is_separate,
            most_buffers: target.limits.max_transform_feedback_separate_attribs.max(0) as u64,
            most_components: most_components.max(0) as u64,
            converts_position: target.invert_y || target.depth_zero_to_one || target.runtime_orientation,
        };
        let refusal = |code, message: &str| Err(Diagnostic::error(code, Span::NONE, message));
        let captured = match last {
            None => refusal(Code::Link, "transform feedback needs a stage that makes vertices"),
            Some(_) if self.profile.text_writer.is_some() => {
                refusal(Code::UnsupportedInTarget, "only SPIR-V can express transform feedback")
            }
            Some(last) => interface::capture(&mut modules[last], &feedback, self.workspace),
        };
        captured.map_err(|error| stages[last.unwrap_or(0)].diagnostics.push(error)).ok()
    }

    /// How many locations the varyings between two stages should keep to.
    fn varying_room(&self) -> u64 {
        let limits = &self.options.target.limits;
        let on_device =
            limits.max_varying_vectors.min(limits.max_vertex_output_vectors).min(limits.max_fragment_input_vectors);
        interface::PORTABLE_LOCATIONS.min(on_device.max(0) as u64)
    }

    /// Says whether the varyings are the compiler's to arrange. Even without optimisation, they are if they would not fit.
    fn optimize_across_stages(&mut self, modules: &mut [Module]) -> bool {
        let Options { link, separable, optimize, target, .. } = self.options;
        let are_exposed = *separable || self.profile.is_finished_by_driver || !link.optimize_varyings;
        // A source that says `component` has packed its varyings itself.
        let are_exposed = are_exposed || modules.len() > 1 && modules.iter().any(Module::has_components);
        if modules.len() < 2 || are_exposed || !optimize && !nir::varyings::are_crowded(modules, self.varying_room()) {
            return false;
        }
        // A vertex shader's uniforms are mostly highp.
        let uniform_vectors =
            if target.device.has_fragment_highp { target.limits.max_fragment_uniform_vectors } else { 0 };
        nir::varyings::optimize(modules, 4 * uniform_vectors.max(0) as u64, &self.passes, self.workspace);
        self.finish(Phase::Optimize, modules);
        true
    }

    fn optimize(&mut self, modules: &mut [Module]) {
        for module in &mut *modules {
            nir::optimize(module, &self.passes, self.workspace);
        }
        self.finish(Phase::Optimize, modules);
    }

    fn analyse_error(&mut self, stages: &mut [Checked<'_>], modules: &mut [Module], hides_overflow: bool) {
        precision::analyse(stages, modules, hides_overflow, self.options, self.workspace, self.precision);
        self.finish(Phase::Hazards, modules);
    }

    fn polyfill(&mut self, modules: &mut [Module]) {
        let polyfills = self.profile.polyfills.overridden(self.options.target.polyfills.0);
        for module in &mut *modules {
            nir::polyfill(module, &polyfills, self.workspace);
        }
        self.finish(Phase::Polyfill, modules);
    }

    /// Gives each draw buffer a copy of `gl_FragColor`, where an extension asks for that.
    fn broadcast_color(&mut self, stages: &[Checked<'_>], modules: &mut [Module]) {
        for (module, stage) in modules.iter_mut().zip(stages) {
            if stage.tree.as_ref().is_some_and(|tree| tree.broadcasts_color) {
                interface::broadcast_color(module, self.options.target.limits.max_draw_buffers, self.workspace);
            }
        }
    }

    fn select_widths(&mut self, modules: &mut [Module]) {
        self.narrow_interface(modules);
        let target = &self.options.target;
        let has_half_textures = self.profile.has_half_textures
            && self.options.lower_precision != LowerPrecision::None
            && self.passes.capabilities.contains(nir::Capabilities::FLOAT);
        let regrouping = nir::Regrouping { scalarize: target.scalarize, pack_pairs: target.pack_pairs };
        for module in &mut *modules {
            nir::select_widths(module, &self.passes, self.workspace);
            if has_half_textures {
                emit::text::read_half_texels(module);
            }
            nir::regroup_lanes(module, regrouping, self.workspace);
        }
        self.finish(Phase::SelectWidths, modules);
    }

    /// Says the widths with precision qualifiers.
    fn qualify(&mut self, stages: &[Checked<'_>], modules: &mut [Module]) {
        let setting = nir::qualify::Setting {
            is_linked: stages.iter().all(|stage| stage.is_linked),
            is_separable: self.options.separable,
            lacks_fragment_highp: self.options.target.lacks_fragment_highp
                || !self.options.target.device.has_fragment_highp,
            emulates_mediump: self.options.target.emulate_mediump,
        };
        nir::qualify::qualify(modules, &self.passes, setting, self.workspace);
        self.finish(Phase::SelectWidths, modules);
    }

    fn narrow_interface(&mut self, modules: &mut [Module]) {
        if self.options.lower_precision != LowerPrecision::None {
            interface::narrow(modules, self.passes.capabilities, self.workspace);
        }
    }

    /// The interface that a neighbour has when it is compiled in its turn, just before that is laid out.
    fn interface_of(&mut self, neighbour: &tree::Shader<'_>) -> Module {
        let mut module = lower::translate_interface(neighbour);
        self.narrow_interface(std::slice::from_mut(&mut module));
        module
    }

    /// Gives what each stage must know of the others, if its target needs that.
    fn lay_out(
        &mut self,
        stages: &mut [Checked<'_>],
        modules: &mut Vec<Module>,
        neighbours: &[tree::Shader<'_>],
    ) -> Option<Vec<Linked>> {
        if self.profile.has_strict_linking {
            interface::match_interpolation(modules);
        }
        let target = &self.options.target;
        // A later source may be meant for glslc, which gives it Vulkan's meaning.
        let is_opengl = |module: &Module| {
            self.options.dialect == Dialect::Gles
                || target.runtime_orientation
                || module.language.version < Version::Es310
        };
        let has_opengl_fragments = modules.iter().any(|it| it.language.stage == Stage::Fragment && is_opengl(it));
        // In OpenGL `gl_PointCoord.y` runs against the y of clip space. In every target it runs with the rows.
        let rows_follow_y = (self.profile.is_for_vulkan || target.runtime_orientation) != target.invert_y;
        let layout = interface::Options {
            set_per_kind: target.set_per_kind,
            binding_bases: target.binding_base_table(),
            has_colour_inputs: self.profile.has_colour_inputs,
            reads_subpasses_as_colours: target.subpass_as_color,
            invert_y: target.invert_y,
            depth_zero_to_one: target.depth_zero_to_one,
            mirror_point_coord: has_opengl_fragments && rows_follow_y,
            storage_input_output_16: target.storage_input_output_16,
            are_compiled_apart: !neighbours.is_empty(),
            runtime_orientation: target.runtime_orientation,
            rows_oppose_y: !self.profile.is_for_vulkan,
            rebinds_blocks: self.options.dialect == Dialect::Gles,
            binds_attributes: self.options.link.binds_attributes(),
            attribute_limit: target.limits.max_vertex_attribs.max(0) as u32,
        };
        let mut diagnostics: Vec<_> = stages.iter_mut().map(|stage| std::mem::take(&mut stage.diagnostics)).collect();
        modules.extend(neighbours.iter().map(|neighbour| self.interface_of(neighbour)));
        diagnostics.resize_with(modules.len(), Diagnostics::default);
        if self.profile.has_few_push_constants {
            emit::text::move_large_push_constants(modules);
        }
        interface::lay_out(modules, &layout, self.workspace, &mut diagnostics);
        let linked = if self.profile.has_strict_linking { Linked::of_each(modules) } else { Vec::new() };
        modules.truncate(stages.len());
        // What is wrong with the shared layout concerns this stage too, but a neighbour's spans mean nothing here.
        for found in diagnostics.split_off(stages.len()).into_iter().flat_map(Diagnostics::into_vec) {
            diagnostics[0].push(Diagnostic { span: Span::NONE, labels: Vec::new(), ..found });
        }
        let has_errors = diagnostics.iter().any(Diagnostics::has_errors);
        for (stage, diagnostics) in stages.iter_mut().zip(diagnostics) {
            stage.diagnostics = diagnostics;
        }
        (!has_errors).then(|| self.finish(Phase::LayOut, modules))?;
        Some(linked)
    }

    /// Ends a phase. A debug build validates its result, so that a fault shows in the phase that made it.
    fn finish(&mut self, phase: Phase, modules: &[Module]) {
        if cfg!(debug_assertions) {
            for module in modules {
                if let Err(fault) = nir::validate(module) {
                    panic!("invalid SSA after `{phase}`: {fault}");
                }
            }
        }
        self.watch.lap(phase);
    }
}
