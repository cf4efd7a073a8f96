//! Gives everything in the interface of a stage, or of a linked program, its place.

use base::limits::INTERFACE_MEMBERS;
use base::{BufferRules, Code, Diagnostic, Diagnostics, Name, Order, Stage};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::orientation::Surface;
use super::{bindings, clip_space, counters, flatten, locations, storage_width, unused};
use crate::{DefaultBlock, Module, Workspace};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Options {
    /// Whether each kind of resource has a set of its own even when no bindings collide.
    pub set_per_kind: bool,
    /// By stage, what is added to the bindings of uniform blocks, storage blocks, images, textures and samplers.
    pub binding_bases: [[u32; 5]; 6],
    /// Whether framebuffer fetch reads inputs, as in Metal, and whether subpass inputs then do too.
    pub has_colour_inputs: bool,
    pub reads_subpasses_as_colours: bool,
    pub invert_y: bool,
    pub depth_zero_to_one: bool,
    /// Whether `gl_PointCoord.y` must run against the rows of the target.
    pub mirror_point_coord: bool,
    /// Whether inputs and outputs may be stored in 16 bits.
    pub storage_input_output_16: bool,
    /// Whether the stages are only neighbours, which share their numbers although each has the code that it has alone.
    pub are_compiled_apart: bool,
    /// Whether each draw says how its picture lies on the framebuffer.
    pub runtime_orientation: bool,
    /// Whether the target's rows run against the y of clip space. An oriented picture lies on them as on Vulkan's.
    pub rows_oppose_y: bool,
    /// Whether the application can move a uniform block to another binding point, as it can through an OpenGL driver.
    pub rebinds_blocks: bool,
    /// Whether the application has given some attributes their locations.
    pub binds_attributes: bool,
    pub attribute_limit: u32,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            set_per_kind: false,
            binding_bases: Default::default(),
            has_colour_inputs: false,
            reads_subpasses_as_colours: false,
            invert_y: false,
            depth_zero_to_one: false,
            mirror_point_coord: false,
            storage_input_output_16: true,
            are_compiled_apart: false,
            runtime_orientation: false,
            rows_oppose_y: false,
            rebinds_blocks: false,
            binds_attributes: false,
            attribute_limit: u32::MAX,
        }
    }
}

/// Brings the stages of one program, in any order, to Vulkan's resource model. Each has its own `diagnostics`.
///
/// Afterwards an opaque uniform or block is alone or in a plain array, no atomic counter is left, and every input,
/// output, resource and loose uniform has its location, set and binding, or offset.
pub fn lay_out(modules: &mut [Module], options: &Options, workspace: &mut Workspace, diagnostics: &mut [Diagnostics]) {
    let feeds_rasteriser = |stage: &Stage| matches!(stage, Stage::Vertex | Stage::TessEvaluation | Stage::Geometry);
    let last_before_rasteriser = modules.iter().map(|module| module.language.stage).filter(feeds_rasteriser).max();
    for (module, diagnostics) in modules.iter_mut().zip(&mut *diagnostics) {
        if let Err(error) = check_size(module).and_then(|()| flatten::flatten_resources(module, workspace)) {
            return diagnostics.push(error);
        }
        counters::gather_counters(module, workspace);
        if module.language.stage == Stage::Fragment {
            super::framebuffer::fetch_from_subpass_inputs(module, workspace);
        }
        if !options.storage_input_output_16 {
            storage_width::widen_inputs_and_outputs(module, workspace);
        }
        if options.mirror_point_coord {
            clip_space::mirror_point_coord(module, workspace);
        }
        if options.has_colour_inputs {
            super::framebuffer::read_as_colour_inputs(module, options.reads_subpasses_as_colours, workspace);
        }
        let stage = module.language.stage;
        let is_last =
            if options.are_compiled_apart { feeds_rasteriser(&stage) } else { Some(stage) == last_before_rasteriser };
        let is_oriented = options.runtime_orientation && (is_last || stage == Stage::Fragment);
        let surface = is_oriented.then(|| Surface::declare(module));
        if (options.invert_y || options.depth_zero_to_one || is_oriented) && is_last {
            clip_space::convert(module, options, surface, workspace);
        } else if let Some(surface) = surface {
            surface.turn_back(module, workspace);
        }
    }
    place_loose_uniforms(modules, diagnostics);
    unused::remove_where_crowded(modules, options);
    locations::assign(modules);
    let vertex = modules.iter().position(|module| options.binds_attributes && module.language.stage == Stage::Vertex);
    if let Some(index) = vertex
        && let Err(error) = locations::check_attributes(&modules[index], options.attribute_limit)
    {
        diagnostics[index].push(error);
    }
    bindings::assign(modules, options, diagnostics);
}

/// A struct that holds the one before it twice doubles with each line of the source.
fn check_size(module: &Module) -> Result<(), Diagnostic> {
    let mut members = 0_u64;
    for variable in module.variables.iter().filter(|variable| !variable.storage.is_private()) {
        members = members.saturating_add(module.types.member_count(variable.ty));
        if members > INTERFACE_MEMBERS {
            let message = format!(
                "with nested structs written out, the interface passes the limit of {INTERFACE_MEMBERS} members"
            );
            return Err(Diagnostic::error(Code::Limit, variable.span, message));
        }
    }
    Ok(())
}

/// The indices of the modules in pipeline order, so that no result depends on the order of the inputs.
pub(crate) fn in_pipeline_order(modules: &[Module]) -> SmallVec<[usize; 8]> {
    let mut order: SmallVec<[usize; 8]> = (0..modules.len()).collect();
    order.order_by_key(|&index| modules[index].language.stage);
    order
}

/// One std140 block holds the loose uniforms of all the stages.
fn place_loose_uniforms(modules: &mut [Module], diagnostics: &mut [Diagnostics]) {
    let is_linked = modules.len() > 1;
    // Separable stages may give one name to uniforms of different types.
    let mut placed: FxHashMap<(Name, String, u32), u32> = FxHashMap::default();
    let mut end = 0;
    for index in in_pipeline_order(modules) {
        let module = &mut modules[index];
        for id in module.variables.ids() {
            let uniform = &module.variables[id];
            if !module.is_loose_uniform(uniform) {
                continue;
            }
            let extent = BufferRules::STD140.extent(&module.types, uniform.ty);
            let mut append = || {
                let offset = extent.place_after(end);
                end = offset.saturating_add(extent.size);
                offset
            };
            let key =
                is_linked.then(|| (uniform.name.clone(), module.types.display(uniform.ty).to_string(), extent.size));
            let offset = match key {
                Some(key) => *placed.entry(key).or_insert_with(append),
                None => append(),
            };
            if end == u32::MAX {
                let message = "the uniforms outside blocks take 4 GiB or more";
                return diagnostics[index].push(Diagnostic::error(Code::Limit, uniform.span, message));
            }
            module.variables[id].qualifiers.layout.offset = Some(offset);
            module.default_block = Some(DefaultBlock { set: 0, binding: 0, size: 0 });
        }
    }
    modules.iter_mut().filter_map(|module| module.default_block.as_mut()).for_each(|block| block.size = end);
}
