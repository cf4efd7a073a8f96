//! The types of results and operands, the paths into variables, and what each stage may do.

use base::{
    ArrayLength, Barrier, InterpolateAt, OpaqueKind, Scalar, Stage, Storage, SubgroupOp, Type, Value, Vector,
    VectorType,
};
use smallvec::SmallVec;

use super::{require, texture};
use crate::{Module, Op, Shuffle, Variable};

pub(super) fn check(module: &Module, value: Value) -> Result<(), String> {
    let body = &module.body;
    let (op, ty) = (body[value].op, body[value].ty);
    let types: SmallVec<[VectorType; 4]> = body.operands(value).iter().map(|&operand| body[operand].ty).collect();
    let is_number = (1..=4).contains(&ty.lanes);
    require!(stages(op).contains(&module.language.stage), "a {} shader cannot do this", module.language.stage);
    let fits = match op {
        Op::Texture(texture) => return texture::check(module, value, texture),
        _ if types.iter().any(|ty| ty.lanes == 0) => return Err("an operand gives no number".into()),
        Op::Constant(_) => {
            types.is_empty() && is_number && body.as_constant(value).is_some_and(|c| is_canonical(c, ty))
        }
        Op::Undefined => types.is_empty() && is_number,
        Op::Alu(op) => op.accepts(ty, &types),
        Op::Shuffle(shuffle) => {
            let is_shuffle = |&operand: &Value| matches!(body[operand].op, Op::Shuffle(_));
            require!(!body.operands(value).iter().any(is_shuffle), "an operand is itself a shuffle");
            is_number && shuffle_fits(shuffle, ty, &types)
        }
        Op::Phi => types.iter().all(|&operand| operand == ty),
        Op::Derivative(_) => ty.scalar.is_float() && *types == [ty],
        Op::Subgroup(op) => is_number && subgroup_fits(op, ty, &types),
        Op::Long(op) => op.signature() == (&*types, ty),
        Op::Print => ty == VectorType::NONE && body.print_format(value).is_some(),
        Op::IsHelper => ty == VectorType::BOOL && types.is_empty(),
        Op::If => ty == VectorType::NONE && *types == [VectorType::BOOL],
        _ => match op.access() {
            Some((variable, before_path)) => access_fits(
                op,
                &module.variables[variable],
                follow_path(module, value)?,
                ty,
                &types[..before_path],
                module,
            )?,
            None => ty == VectorType::NONE && types.is_empty(),
        },
    };
    let operands = || types.iter().map(VectorType::to_string).collect::<Vec<_>>().join(", ");
    require!(fits, "it cannot give {ty} from ({})", operands());
    Ok(())
}

fn stages(op: Op) -> &'static [Stage] {
    match op {
        Op::Derivative(_) | Op::Interpolate(..) | Op::Discard | Op::Demote | Op::IsHelper => &[Stage::Fragment],
        Op::Texture(texture) if texture.uses_derivatives() => &[Stage::Fragment],
        Op::EmitVertex | Op::EndPrimitive => &[Stage::Geometry],
        Op::Barrier(Barrier::Execution) => &[Stage::TessControl, Stage::Compute],
        Op::Barrier(Barrier::Shared | Barrier::Group) => &[Stage::Compute],
        _ => Stage::ALL,
    }
}

fn subgroup_fits(op: SubgroupOp, ty: VectorType, operands: &[VectorType]) -> bool {
    use base::SubgroupKind::*;
    let (truth, ballot) = (VectorType::BOOL, VectorType::U32.with_lanes(4));
    let Some((&value, indices)) = operands.split_first() else { return op.kind == Elect && ty == truth };
    let (wanted, result) = match op.kind {
        Elect | All | Any => (truth, truth),
        AllEqual => (value, truth),
        Ballot => (truth, ballot),
        InverseBallot | BallotBit => (ballot, truth),
        BallotCount | BallotLsb | BallotMsb => (ballot, VectorType::U32),
        _ => (value, value),
    };
    operands.len() == op.operand_count()
        && (value, ty) == (wanted, result)
        && indices.iter().all(|&index| index == VectorType::U32)
        && op.kind.combiner().is_none_or(|alu| alu.accepts(ty, &[ty, ty]))
}

/// Whether each lane holds a number of the type, and the unused lanes hold 0.
fn is_canonical(constant: &Vector, ty: VectorType) -> bool {
    let canonical = |lane: usize| match constant.float(lane) {
        number if number.is_nan() => constant.lanes[lane],
        number => ty.scalar.lane_from_float(number),
    };
    *constant == Vector::from_fn(ty, canonical)
}

fn shuffle_fits(shuffle: Shuffle, ty: VectorType, operands: &[VectorType]) -> bool {
    let picks = || (0..ty.lanes.into()).map(|lane| shuffle.get(lane));
    picks()
        .all(|(operand, lane)| operands.get(operand).is_some_and(|from| from.scalar == ty.scalar && lane < from.lanes))
        && (0..operands.len()).all(|index| picks().any(|(operand, _)| operand == index))
        && (ty.lanes.into()..4).all(|lane| shuffle.get(lane) == (0, 0))
}

/// The type at the end of an access's path.
pub(super) fn follow_path(module: &Module, access: Value) -> Result<Type, String> {
    let Module { body, types, .. } = module;
    let (variable, _) = body[access].op.access().ok_or("it is no access")?;
    let variable = &module.variables[variable];
    let (mut path, mut ty) = (body.path(access), variable.ty);
    if variable.qualifiers.reference_alignment(variable.storage).is_some() {
        require!(
            path.first().is_some_and(|&step| body[step].ty == VectorType::LONG),
            "its path starts with no address"
        );
        (path, ty) = (&path[1..], types.innermost(ty));
    }
    path.iter().try_fold(ty, |ty, &step| {
        require!(
            [VectorType::I32, VectorType::U32].contains(&body[step].ty),
            "%{} is no 32-bit integer scalar",
            step.0
        );
        let index = body.as_constant(step).map(|constant| constant.lanes[0]);
        require!(index.is_some() || !matches!(ty, Type::Struct(_)), "a member must be picked by a constant");
        types.child(ty, index.unwrap_or(0)).ok_or_else(|| format!("%{} picks nothing in {}", step.0, types.display(ty)))
    })
}

/// `others` are the types of the operands before the path, which ends at `place`.
fn access_fits(
    op: Op,
    variable: &Variable,
    place: Type,
    ty: VectorType,
    others: &[VectorType],
    Module { types, .. }: &Module,
) -> Result<bool, String> {
    let is_counter = place.opaque().is_some_and(|opaque| opaque.kind == OpaqueKind::AtomicCounter);
    let held = if is_counter { Some(VectorType::U32) } else { place.as_vector() };
    let fits = match op {
        Op::Load(_) => held == Some(ty),
        Op::Store(_) => {
            require!(!variable.storage.is_read_only() && variable.initializer.is_none(), "the variable is read-only");
            held == Some(others[0]) && ty == VectorType::NONE
        }
        Op::Atomic(..) => {
            let is_memory = is_counter || matches!(variable.storage, Storage::Buffer | Storage::Shared);
            require!(is_memory, "it needs a buffer, a shared variable or an atomic counter");
            [VectorType::I32, VectorType::U32].contains(&ty)
                && held == Some(ty)
                && others.iter().all(|&data| data == ty)
        }
        Op::ArrayLength(_) => {
            let is_open = matches!(place, Type::Array(id) if !matches!(types[id].length, ArrayLength::Fixed(_)));
            is_open && ty == VectorType::I32
        }
        Op::Interpolate(_, at) => {
            require!(variable.storage == Storage::Input, "it needs an input");
            let position = match at {
                InterpolateAt::Centroid => None,
                InterpolateAt::Sample => Some(VectorType::I32),
                InterpolateAt::Offset => Some(VectorType::new(Scalar::F32, 2)),
            };
            held == Some(ty) && ty.scalar.is_float() && others.first().map(|other| other.wide()) == position
        }
        _ => place.opaque().is_some() && !is_counter && ty == VectorType::NONE,
    };
    require!(
        fits || held.is_some_and(|held| held == ty),
        "its path ends at {}, which does not fit",
        types.display(place)
    );
    Ok(fits)
}
