//! Matching the outputs of one stage with the inputs of the next.

use base::{Code, Diagnostic, Extension, Language, Stage, Storage, Version, is_per_vertex};
use rustc_hash::FxHashMap;

use super::matching::{
    Difference, INTERPOLATION, INVARIANCE, LOCATION, Matcher, PATCH, PRECISION, Property, Side, compare_properties,
};
use super::{Linker, is_vulkan};
use crate::check::tolerate;
use crate::tree::Shader;

/// A user's input or output, as the type of one vertex.
struct Varying<'s> {
    side: Side<'s>,
    /// The name of the variable, or of the block's type.
    name: &'s str,
    is_block: bool,
    /// Its own, or that of a block's first member.
    location: Option<u32>,
    is_used: bool,
}

fn varyings<'s>(shader: &'s Shader<'_>, storage: Storage) -> Vec<Varying<'s>> {
    let declared = shader.variables.iter().filter(|variable| variable.storage == storage && !variable.is_builtin());
    let varyings = declared.map(|variable| {
        let mut side = Side::of(shader, variable);
        if is_per_vertex(side.stage, storage, side.qualifiers) {
            side.ty = shader.types.child(side.ty, 0).unwrap_or(side.ty);
        }
        let block = side.block();
        let location =
            block.and_then(|block| block.members[0].qualifiers.layout.location).or(side.qualifiers.layout.location);
        let name = block.map_or(variable.name, |block| &block.name);
        Varying { side, name, is_block: block.is_some(), location, is_used: variable.is_used }
    });
    varyings.collect()
}

impl Varying<'_> {
    /// Its location and component.
    fn place(&self) -> Option<(u32, u32)> {
        Some((self.location?, self.side.qualifiers.layout.component.unwrap_or(0)))
    }

    fn kind(&self) -> &'static str {
        if self.is_block { "block" } else { "variable" }
    }
}

impl Linker<'_> {
    /// Between separable programs the match must be `exact`: nothing is left over, and precisions agree.
    pub(super) fn match_varyings(&mut self, producer: &Shader<'_>, consumer: &Shader<'_>, exact: bool) {
        let (outputs, inputs) = (varyings(producer, Storage::Output), varyings(consumer, Storage::Input));
        let vulkan = is_vulkan(producer) || is_vulkan(consumer);
        let is_es100 = consumer.language.version == Version::Es100;
        let properties = [
            (PATCH, true),
            (INTERPOLATION, !vulkan),
            (PRECISION, exact && !vulkan),
            (INVARIANCE, is_es100 && !exact && !producer.all_outputs_invariant),
        ];
        let properties: Vec<Property> = properties.into_iter().filter(|it| it.1).map(|it| it.0).collect();
        // Vulkan goes by location and structure alone.
        let mut matcher = Matcher::new(&properties, !vulkan);
        let by_name: FxHashMap<_, _> =
            outputs.iter().enumerate().map(|(index, it)| ((it.is_block, it.name), index)).collect();
        let by_location: FxHashMap<_, _> =
            outputs.iter().enumerate().filter_map(|(index, it)| Some((it.place()?, index))).collect();
        let mut is_consumed = vec![false; outputs.len()];
        for input in &inputs {
            let located = input.place().filter(|_| vulkan || !input.is_block).and_then(|place| by_location.get(&place));
            let Some(&index) = located.or_else(|| by_name.get(&(input.is_block, input.name))) else {
                if input.is_used || exact {
                    self.report_unmatched(input, "output", producer);
                }
                continue;
            };
            is_consumed[index] = true;
            let output = &outputs[index];
            let (sides, subject) = ([output.side, input.side], (input.kind(), input.name));
            let located_at = [output.location, input.location];
            let compared = match output.is_block == input.is_block {
                true => matcher.compare(sides),
                false => Err(Difference::new(sides, |at| format!("is a {}", [output, input][at].kind()))),
            };
            if let Err(difference) = compared {
                self.report_difference(subject, difference, |error| error);
            } else if let Err(difference) = compare_locations(sides, located_at) {
                // Drivers commonly match by name when only one side has a location.
                let (is_one_sided, permissive) = (located_at.contains(&None) && !exact, self.options.permissive);
                if !(is_one_sided && vulkan) {
                    self.report_difference(subject, difference, |it| {
                        if is_one_sided { tolerate(it, Code::MissingLocation, permissive) } else { it }
                    });
                }
            }
        }
        for (output, _) in outputs.iter().zip(is_consumed).filter(|&(_, is_consumed)| exact && !vulkan && !is_consumed)
        {
            self.report_unmatched(output, "input", consumer);
        }
    }

    /// With several fragment outputs, nothing says which draw buffer one without a location is for.
    pub(super) fn check_output_locations(&mut self, shader: &Shader<'_>) {
        let Language { stage, extensions, .. } = shader.language;
        if stage != Stage::Fragment || is_vulkan(shader) || extensions.contains(Extension::BlendFuncExtended) {
            return;
        }
        let outputs = varyings(shader, Storage::Output);
        if let Some(output) = outputs.iter().find(|it| it.location.is_none() && outputs.len() > 1) {
            let message = format!("`{}` needs a location, as the shader has several outputs", output.name);
            let error = Diagnostic::error(Code::Layout, output.side.span, message)
                .with_help("write `layout(location = N)` before each output");
            self.report(Some(stage), tolerate(error, Code::MissingLocation, self.options.permissive), None);
        }
    }

    fn report_unmatched(&mut self, varying: &Varying<'_>, wanted: &str, other: &Shader<'_>) {
        let (stage, kind, name) = (other.language.stage, varying.kind(), varying.name);
        let place = varying.location.map_or(String::new(), |location| format!(" at location {location}"));
        let message = format!("the {stage} shader has no {wanted} for the {kind} `{name}`{place}");
        self.report(Some(varying.side.stage), Diagnostic::error(Code::LinkUnmatched, varying.side.span, message), None);
    }
}

/// Compares where two varyings of one type start, and where each member of a block is.
fn compare_locations(sides: [Side<'_>; 2], starts: [Option<u32>; 2]) -> Result<(), Difference> {
    let compare = |sides: [Side<'_>; 2], locations: [Option<u32>; 2]| {
        let mut qualifiers = [base::Qualifiers::default(); 2];
        (qualifiers[0].layout.location, qualifiers[1].layout.location) = locations.into();
        compare_properties([0, 1].map(|at| Side { qualifiers: &qualifiers[at], ..sides[at] }), &[LOCATION])
    };
    compare(sides, starts)?;
    let [Some(first), Some(second)] = sides.map(|side| side.block()) else { return Ok(()) };
    let mut next = starts;
    for pair in first.members.iter().zip(&second.members).map(<[_; 2]>::from) {
        let locations = [0, 1].map(|at| pair[at].qualifiers.layout.location.or(next[at]));
        compare([0, 1].map(|at| Side { span: pair[at].span, ..sides[at] }), locations)?;
        next =
            locations.map(|location| Some(location?.saturating_add(base::location_count(sides[0].types, pair[0].ty))));
    }
    Ok(())
}
