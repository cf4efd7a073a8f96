//! Where an array of resources is declared element by element, a run-time index becomes a branch for each element.
//! GLSL wants such an index to be dynamically uniform, so the branches do no harm to derivatives.

use std::borrow::Cow;

use base::{Alu, Arithmetic, IdVec, Storage, Type, Value, VectorType};
use nir::{Body, Module, Op, Rewriter, Variable, VariableId, Workspace};
use smallvec::SmallVec;

use crate::text::profile::{Profile, SplitArrays};

/// A longer array is refused, which also bounds the recursion here.
pub const MOST_SPLIT_ELEMENTS: u32 = 64;

/// Whether a variable is an array of resources that is declared element by element.
pub fn is_split(module: &Module, variable: &Variable, profile: &Profile) -> bool {
    let lacks_array = match profile.split_arrays {
        SplitArrays::None => false,
        SplitArrays::OfStorageBlocks => variable.storage == Storage::Buffer,
        SplitArrays::All => true,
    };
    lacks_array && matches!(variable.ty, Type::Array(_)) && module.resource_kind(variable).is_some()
}

/// An access whose first index is known only at run time.
#[derive(Clone, Copy)]
struct Pick {
    access: Value,
    count: u32,
    /// The element that the branch being built takes.
    element: u32,
}

pub(super) fn branch_on_indices(module: &mut Cow<'_, Module>, profile: &Profile) {
    let count = |variable: &Variable| {
        let count = module.types.child_count(variable.ty).filter(|&count| count <= MOST_SPLIT_ELEMENTS);
        count.filter(|_| is_split(module, variable, profile))
    };
    let counts: IdVec<VariableId, Option<u32>> = module.variables.iter().map(count).collect();
    let pick = |body: &Body, access: Value| {
        let count = counts[body[access].op.access()?.0]?;
        body.as_constant(*body.path(access).first()?).is_none().then_some(Pick { access, count, element: 0 })
    };
    if !module.body.values().any(|value| pick(&module.body, value).is_some()) {
        return;
    }
    nir::rewrite(module.to_mut(), &mut Workspace::default(), |rewriter, value| {
        let old = rewriter.old;
        let handles = old.operands(value).iter().copied().filter(|&operand| matches!(old[operand].op, Op::Handle(_)));
        let own = (!matches!(old[value].op, Op::Handle(_))).then_some(value);
        let mut picks: SmallVec<[Pick; 2]> = handles.chain(own).filter_map(|access| pick(old, access)).collect();
        (!picks.is_empty()).then(|| branch(rewriter, value, &mut picks, 0, 0))
    });
}

/// Builds `value` for each element from `element` on of the pick `next`, and for every element of the later picks.
fn branch(rewriter: &mut Rewriter<'_>, value: Value, picks: &mut [Pick], next: usize, element: u32) -> Value {
    let Some(pick) = picks.get_mut(next) else { return copy_with_elements(rewriter, value, picks) };
    pick.element = element;
    if element + 1 == pick.count {
        return branch(rewriter, value, picks, next + 1, 0);
    }
    let index = rewriter.mapped(rewriter.old.path(pick.access)[0]);
    let number = rewriter.builder.number_like(index, element.into());
    let is_chosen = rewriter.builder.alu(Alu::Equal, &[index, number]);
    let ty = rewriter.old[value].ty;
    let result = (ty != VectorType::NONE).then(|| {
        let undefined = rewriter.builder.undefined(ty);
        rewriter.builder.new_local(undefined)
    });
    let mut arm = |rewriter: &mut Rewriter<'_>, next, element| {
        let built = branch(rewriter, value, picks, next, element);
        result.into_iter().for_each(|local| rewriter.builder.set(local, built));
        built
    };
    rewriter.builder.begin_if(is_chosen);
    arm(rewriter, next + 1, 0);
    rewriter.builder.begin_else();
    let last = arm(rewriter, next, element + 1);
    rewriter.builder.end_if();
    result.map_or(last, |local| rewriter.builder.get(local))
}

fn copy_with_elements(rewriter: &mut Rewriter<'_>, value: Value, picks: &[Pick]) -> Value {
    let (old, mut operands) = (rewriter.old, rewriter.mapped_operands(value));
    for pick in picks {
        if pick.access == value {
            operands[old.operands(value).len() - old.path(value).len()] = rewriter.builder.index(pick.element);
        } else if let Some(place) = old.operands(value).iter().position(|&operand| operand == pick.access) {
            operands[place] = copy_with_elements(rewriter, pick.access, &[*pick]);
        }
    }
    rewriter.builder.instruction(old[value].op, old[value].ty, &operands)
}
