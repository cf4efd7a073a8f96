//! Transform feedback: marks the outputs that `glTransformFeedbackVaryings` names with their buffers and offsets.

use base::{Code, Diagnostic, Layout, Qualifiers, Shape, Span, Storage, SystemValue, Type};
use rustc_hash::FxHashSet;

use super::lookup::{Step, steps};
use super::vertices::at_each_vertex;
use crate::copy::Transfer;
use crate::{Module, Variable, VariableId, Workspace};

/// What to capture, and what the device allows.
#[derive(Clone, Copy, Debug)]
pub struct Feedback<'f> {
    pub names: &'f [String],
    /// Whether each goes to a buffer of its own.
    pub is_separate: bool,
    pub most_buffers: u64,
    /// In one buffer, for one vertex.
    pub most_components: u64,
    /// Whether `gl_Position` will be converted after the shader has written it.
    pub converts_position: bool,
}

/// One name of a [`Feedback`], found.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Captured {
    pub name: String,
    pub shape: Shape,
    /// Elements; 1 if it is no array.
    pub size: u32,
    pub buffer: u32,
    /// Bytes from the start of a vertex's record.
    pub offset: u32,
}

/// An output or a part of one.
struct Found {
    variable: VariableId,
    path: Vec<u32>,
    ty: Type,
    qualifiers: Qualifiers,
}

/// `module` is the last stage before the rasteriser, fresh from translation.
pub fn capture(
    module: &mut Module,
    feedback: &Feedback<'_>,
    workspace: &mut Workspace,
) -> Result<Vec<Captured>, Diagnostic> {
    let count = feedback.names.len();
    if feedback.is_separate && count as u64 > feedback.most_buffers {
        let message = format!("transform feedback uses {count} buffers, but the limit is {}", feedback.most_buffers);
        return Err(Diagnostic::error(Code::ResourceLimit, Span::NONE, message));
    }
    let (mut captured, mut copies, mut taken, mut end) = (Vec::new(), Vec::new(), FxHashSet::default(), 0);
    for (name, index) in feedback.names.iter().zip(0..) {
        let refusal = |why: &str| {
            Diagnostic::error(Code::Link, Span::NONE, format!("transform feedback cannot capture `{name}`: {why}"))
        };
        let stage = module.language.stage;
        let found = find(module, name).ok_or_else(|| refusal(&format!("the {stage} shader has no such output")))?;
        let (element, size) = match found.ty {
            Type::Array(id) => (module.types[id].element, module.types.child_count(found.ty).unwrap_or(0)),
            ty => (ty, 1),
        };
        let shape = element.shape().ok_or_else(|| refusal("it is a struct or block, so name each of its members"))?;
        if shape.scalar.is_16_bit() {
            return Err(refusal("it has a 16-bit type"));
        }
        let (buffer, start) = if feedback.is_separate { (index, 0) } else { (0, end) };
        end = start + module.types.scalar_count(found.ty);
        if end > feedback.most_components {
            let message = format!(
                "with `{name}`, transform feedback puts {end} components in a buffer, but the limit is {}",
                feedback.most_components
            );
            return Err(Diagnostic::error(Code::ResourceLimit, Span::NONE, message));
        }
        let element_path =
            |at| found.path.iter().copied().chain((element != found.ty).then_some(at)).collect::<Vec<_>>();
        if !(0..size).all(|at| taken.insert((found.variable, element_path(at)))) {
            return Err(refusal("it is named more than once"));
        }

        // SPIR-V captures whole variables, as they are when the stage ends.
        let is_converted = feedback.converts_position && found.qualifiers.system == Some(SystemValue::Position);
        let mut output = found.variable;
        if !found.path.is_empty() || is_converted {
            let qualifiers = Qualifiers { system: None, layout: Layout::default(), ..found.qualifiers };
            output = add_output(module, &format!("gl_Feedback{index}"), found.ty, qualifiers);
            copies.push((Transfer::of(&module.types, found.ty, &found.qualifiers), found, output));
        }
        let (output, offset) = (&mut module.variables[output], 4 * start as u32);
        output.is_used = true;
        (output.qualifiers.layout.feedback_buffer, output.qualifiers.layout.offset) = (Some(buffer), Some(offset));
        captured.push(Captured { name: name.clone(), shape, size, buffer, offset });
    }
    if !copies.is_empty() {
        copies.iter().for_each(|(_, found, _)| module.variables[found.variable].is_used = true);
        at_each_vertex(module, workspace, |builder| {
            copies
                .iter()
                .for_each(|(transfer, from, to)| transfer.build(builder, (from.variable, &from.path), (*to, &[])));
        });
    }
    Ok(captured)
}

fn add_output(module: &mut Module, name: &str, ty: Type, qualifiers: Qualifiers) -> VariableId {
    module.variables.add(Variable::new(name, ty, Storage::Output, qualifiers, Span::NONE))
}

/// A member of a block is named after the block if that has an instance name, and otherwise alone.
fn find(module: &mut Module, name: &str) -> Option<Found> {
    let steps = steps(name)?;
    let found = module.variables.entries().filter(|(_, variable)| variable.storage == Storage::Output).find_map(
        |(id, output)| {
            let rest = match &steps[..] {
                all if output.name.is_empty() => all,
                [Step::Name(first), rest @ ..] if first == module.interface_name(output) => rest,
                _ => return None,
            };
            let whole = Found { variable: id, path: Vec::new(), ty: output.ty, qualifiers: output.qualifiers };
            rest.iter().try_fold(whole, |found, &step| enter(module, found, step))
        },
    );
    found.or_else(|| declare_builtin(module, name))
}

fn enter(module: &Module, mut found: Found, step: Step<'_>) -> Option<Found> {
    let types = &module.types;
    let index = match (found.ty, step) {
        (Type::Array(_), Step::Index(index)) if index < types.child_count(found.ty)? => index,
        (Type::Struct(id), Step::Name(name)) => {
            let (member, index) = types[id].members.iter().zip(0..).find(|(member, _)| member.name == name)?;
            let precision = member.qualifiers.precision;
            found.qualifiers = if types[id].block.is_some() {
                member.qualifiers
            } else {
                Qualifiers { precision, ..found.qualifiers }
            };
            index
        }
        _ => return None,
    };
    found.path.push(index);
    Some(Found { ty: types.child(found.ty, index)?, ..found })
}

/// A module has only the builtins that its source names, but these two may always be captured. Nothing is written to them.
fn declare_builtin(module: &mut Module, name: &str) -> Option<Found> {
    let ty = match name {
        "gl_Position" => Type::vector(base::Scalar::F32, 4),
        "gl_PointSize" => Type::FLOAT,
        _ => return None,
    };
    let (qualifiers, name) = (Qualifiers::default(), format!("gl_Feedback_{}", &name["gl_".len()..]));
    let known = module.variables.ids().find(|&id| module.variables[id].name == name);
    Some(Found {
        variable: known.unwrap_or_else(|| add_output(module, &name, ty, qualifiers)),
        path: Vec::new(),
        ty,
        qualifiers,
    })
}
