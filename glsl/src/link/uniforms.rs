//! Uniforms and blocks, whose names are shared by all stages of a program.

use std::collections::hash_map::Entry;

use base::{Code, Diagnostic, OpaqueKind, Severity, Storage, Version};
use rustc_hash::FxHashMap;

use super::matching::{
    ALIGN, ANY_BINDING, ANY_LOCATION, ANY_SET, BINDING_OR_ZERO, Difference, FORMAT, MATRIX_ORDER, MEMORY, Matcher,
    OFFSET, PRECISION, Side, compare_properties,
};
use super::{Linker, StageSpan, is_vulkan};
use crate::claims::{Claim, Space, overlaps};
use crate::tally::{Tally, element_count};
use crate::tree::{Shader, Variable};

type Declared<'s, 'a> = (&'s Shader<'a>, &'s Variable<'a>);

/// Every uniform and block that the program's stages share. Each stage has its own view of the push constants.
fn declarations<'s, 'a>(stages: &[&'s Shader<'a>]) -> impl Iterator<Item = Declared<'s, 'a>> {
    let is_shared = |it: &&Variable<'_>| {
        matches!(it.storage, Storage::Uniform | Storage::UniformBlock | Storage::Buffer) && !it.is_unbound_buffer()
    };
    stages
        .iter()
        .flat_map(move |&shader| shader.variables.iter().filter(is_shared).map(move |variable| (shader, variable)))
}

/// The name of a uniform, or of a block's type.
fn shared_name<'s>((shader, variable): Declared<'s, '_>) -> &'s str {
    Side::of(shader, variable).block().map_or(variable.name, |block| &block.name)
}

/// They last for the whole program, so that a struct is compared once however many uniforms have it.
struct Matchers {
    uniforms: Matcher<'static>,
    blocks: Matcher<'static>,
    precisions: Matcher<'static>,
}

impl Linker<'_> {
    pub(super) fn match_uniforms(&mut self, stages: &[&Shader<'_>]) {
        let mut matchers = Matchers {
            uniforms: Matcher::new(&[ANY_LOCATION, ANY_BINDING, ANY_SET, OFFSET, FORMAT, MEMORY], true),
            blocks: Matcher::new(&[MATRIX_ORDER, OFFSET, ALIGN, MEMORY], true),
            precisions: Matcher::new(&[PRECISION], true),
        };
        let mut earlier = FxHashMap::<_, Vec<Declared<'_, '_>>>::default();
        for declared in declarations(stages).filter(|(_, variable)| !variable.is_builtin()) {
            let same_name = earlier.entry((declared.1.storage, shared_name(declared))).or_default();
            // One stage may leave out a location or binding on which two others disagree, so all pairs count.
            same_name.iter().all(|&other| self.match_pair([other, declared], &mut matchers));
            same_name.push(declared);
        }
        self.check_global_names(stages);
        self.check_overlaps(stages);
    }

    /// Gives whether the two agree.
    fn match_pair(&mut self, pair: [Declared<'_, '_>; 2], matchers: &mut Matchers) -> bool {
        let sides = pair.map(|(shader, variable)| Side::of(shader, variable));
        let (name, is_block) = (shared_name(pair[0]), pair[0].1.storage != Storage::Uniform);
        let subject = (if is_block { "block" } else { "uniform" }, name);
        let compared = match is_block {
            true => compare_blocks(pair, sides, &mut matchers.blocks),
            false => matchers.uniforms.compare(sides),
        };
        if let Err(difference) = compared {
            self.report_difference(subject, difference, |error| error);
            return false;
        }
        let needs_same_precision = !is_block || pair.iter().all(|(shader, _)| is_vulkan(shader));
        let Some(difference) = needs_same_precision.then(|| matchers.precisions.compare(sides).err()).flatten() else {
            return true;
        };
        let is_harmless = pair[0].0.language.version == Version::Es100 && !pair.iter().all(|(_, it)| it.is_used);
        let severity = if is_harmless { Severity::Warning } else { Severity::Error };
        let help = "write the same precision in both declarations; the stages have different defaults";
        self.report_difference(subject, difference, |error| Diagnostic {
            severity,
            code: Code::PrecisionMismatch,
            ..error.with_help(help)
        });
        false
    }

    /// A member of a block without an instance name takes its name for the whole program.
    fn check_global_names(&mut self, stages: &[&Shader<'_>]) {
        // For each name, its block if it has one, and its place.
        let mut owners = FxHashMap::<(bool, &str), (Option<&str>, StageSpan)>::default();
        for (shader, variable) in declarations(stages).filter(|(shader, _)| !is_vulkan(shader)) {
            let (stage, block) = (shader.language.stage, Side::of(shader, variable).block());
            let members = block.filter(|_| variable.name.is_empty()).into_iter().flat_map(|block| &block.members);
            let own = block.is_none().then_some((variable.name, variable.span));
            let owner = block.map(|block| block.name.as_str());
            for (name, span) in members.map(|member| (member.name.as_str(), member.span)).chain(own) {
                match owners.entry((variable.storage == Storage::Buffer, name)) {
                    Entry::Occupied(entry) if entry.get().0 != owner => {
                        let (first, other) = *entry.get();
                        let [first, second] =
                            [first, owner].map(|it| it.map_or("no block".to_owned(), |it| format!("the block `{it}`")));
                        let message = format!(
                            "`{name}` is in {first} in the {} shader, but in {second} in the {stage} shader",
                            other.0
                        );
                        self.report(Some(stage), Diagnostic::error(Code::LinkMismatch, span, message), Some(other));
                    }
                    entry => drop(entry.or_insert((owner, (stage, span)))),
                }
            }
        }
    }

    /// Uniform locations and atomic counter offsets, between uniforms of different names.
    fn check_overlaps(&mut self, stages: &[&Shader<'_>]) {
        let mut claims = Vec::new();
        for &shader in stages {
            let mut locations = Tally::uniform_locations();
            for (_, variable) in declarations(&[shader]).filter(|(_, variable)| variable.storage == Storage::Uniform) {
                let (layout, types) = (variable.qualifiers.layout, &shader.types);
                let is_counter =
                    types.innermost(variable.ty).opaque().is_some_and(|it| it.kind == OpaqueKind::AtomicCounter);
                let (space, start, count) = match (layout.location, layout.binding.zip(layout.offset)) {
                    (Some(location), _) => (Space::UniformLocation, location, locations.of(types, variable.ty)),
                    (_, Some((binding, offset))) if is_counter => {
                        (Space::CounterOffset(binding), offset, 4 * element_count(types, variable.ty))
                    }
                    _ => continue,
                };
                let owner = (variable.name, (shader.language.stage, variable.span));
                claims.push(Claim { space, range: start.into()..u64::from(start) + count, owner });
            }
        }
        for [first, second] in overlaps(&mut claims).filter(|[first, second]| first.owner.0 != second.owner.0) {
            let ((name, (stage, span)), (other_name, other)) = (second.owner, first.owner);
            let message =
                format!("`{name}` and `{other_name}` both take {}", second.space.describe(second.range.start));
            self.report(Some(stage), Diagnostic::error(Code::LinkOverlap, span, message), Some(other));
        }
    }
}

fn compare_blocks(
    pair: [Declared<'_, '_>; 2],
    sides: [Side<'_>; 2],
    matcher: &mut Matcher<'_>,
) -> Result<(), Difference> {
    let vulkan = pair.iter().any(|(shader, _)| is_vulkan(shader));
    // The block's own memory qualifiers only matter through the members that inherit them.
    let unqualified = base::Qualifiers::default();
    let contents = sides.map(|side| Side { qualifiers: &unqualified, ..side });
    matcher.compare(contents)?;
    compare_properties(sides, if vulkan { &[ANY_BINDING, ANY_SET] } else { &[BINDING_OR_ZERO] })?;
    if let [Some(first), Some(second)] = sides.map(|side| side.block().and_then(|block| block.block))
        && first != second
        && (!vulkan || [first, second].contains(&base::Packing::Std430))
    {
        return Err(Difference::new(sides, |at| format!("is `{}`", [first, second][at])));
    }
    let is_nameless = pair.map(|(_, variable)| variable.name.is_empty());
    if is_nameless[0] != is_nameless[1] && !vulkan {
        return Err(Difference::new(sides, |at| {
            format!("has {} instance name", if is_nameless[at] { "no" } else { "an" })
        }));
    }
    Ok(())
}
