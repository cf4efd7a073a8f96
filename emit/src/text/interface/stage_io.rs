//! Inputs and outputs as the members of one struct each, with one member for each location. A builtin input is a
//! parameter of its own.

use base::{
    Interpolation, Order, Precision, Qualifiers, Sampling, Scalar, Stage, Storage, SystemValue, Type, VectorType,
};
use nir::{Variable, VariableId};

use super::{Entry, Returned, faces_the_application};
use crate::text::draft::{Draft, Home};
use crate::text::expr::Expr;
use crate::text::names::Names;
use crate::text::statement::Statement;
use crate::text::syntax::TypeText;

/// How a target marks its inputs and outputs.
pub trait StageIo {
    /// The semantic or attribute of a builtin, if the target has it.
    fn builtin(&self, system: SystemValue, storage: Storage) -> Option<&'static str>;

    /// A member or parameter that is a builtin.
    fn builtin_declaration(&self, name: &str, ty: &TypeText, attribute: &str, is_invariant: bool) -> String;

    /// A member that has a location. `declaration` is its name and type.
    fn located_declaration(&mut self, draft: &Draft, declaration: &str, location: u32, role: Role) -> String;

    /// Declares a builtin that the body accesses. Most need only [`Side::declare_builtin`].
    fn declare_system_value(&mut self, draft: &mut Draft, side: &mut Side, id: VariableId, system: SystemValue);

    /// The parameter that takes the struct of inputs.
    fn input_parameter(&self, name: &str, ty: &str) -> String;

    /// The local that holds the struct of outputs.
    fn output_variable(&self, name: &str, ty: &str) -> String;

    /// Sets an output that the body never writes to zero, unless [`Self::output_variable`] does.
    fn zero_output(&self, _draft: &mut Draft, _output: &Expr) {}

    /// Whether every varying is declared with four lanes.
    fn fills_varyings(&self) -> bool {
        false
    }

    /// Adds to a side whatever it needs besides the source's variables.
    fn complete(&mut self, _draft: &mut Draft, _side: &mut Side) {}
}

/// What a location is for.
#[derive(Clone, Copy)]
pub enum Role {
    Attribute,
    /// Nothing interpolates it.
    FlatVarying,
    Varying {
        is_linear: bool,
        sampling: Sampling,
    },
    /// In a shader that blends with two sources, it says which of them this is.
    Colour {
        source: Option<u32>,
    },
}

/// Where a member of the struct goes, since Direct3D matches by order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Position,
    Location(u32),
    ClipDistances,
    CullDistances,
    Builtin,
}

/// The inputs or the outputs, while they are being declared.
pub struct Side<'e> {
    pub storage: Storage,
    /// The variable that holds the struct.
    pub variable: Expr,
    /// Those of the members.
    pub names: Names,
    pub members: Vec<(Rank, String)>,
    pub entry: &'e mut Entry,
    blends_two_sources: bool,
}

/// What takes one location.
struct Leaf {
    name: String,
    /// The way to it from its variable, such as `.lights[1]`.
    path: String,
    ty: VectorType,
    qualifiers: Qualifiers,
    location: u32,
}

pub fn declare(draft: &mut Draft, target: &mut dyn StageIo) -> Entry {
    let mut entry = Entry::default();
    if let Some((ty, name)) = declare_side(draft, target, &mut entry, Storage::Input) {
        entry.parameters.insert(entry.leading_parameters, target.input_parameter(&name, &ty));
    }
    let first_statement = draft.statements.len();
    if let Some((ty, variable)) = declare_side(draft, target, &mut entry, Storage::Output) {
        draft.statements.insert(first_statement, Statement::Line(target.output_variable(&variable, &ty)));
        entry.output = Some(Returned { ty, variable });
    }
    entry
}

/// Gives the names of the struct and of its variable, unless it would be empty.
fn declare_side(
    draft: &mut Draft,
    target: &mut dyn StageIo,
    entry: &mut Entry,
    storage: Storage,
) -> Option<(String, String)> {
    let wanted = if storage == Storage::Input { "Input" } else { "Output" };
    let ty = draft.names.claim(wanted).to_string();
    let mut side = Side {
        storage,
        variable: Expr::untyped(draft.names.claim(&wanted.to_lowercase())),
        names: draft.member_scope(),
        members: Vec::new(),
        entry,
        blends_two_sources: draft.module.variables.iter().any(|variable| variable.qualifiers.layout.index == Some(1)),
    };
    draft.for_each_variable(
        |variable| variable.storage == storage,
        |draft, id| match draft.module.variables[id].qualifiers.system {
            Some(system) if draft.usage.is_accessed(id) => target.declare_system_value(draft, &mut side, id, system),
            Some(_) => {}
            None => side.declare_located(draft, target, id),
        },
    );
    if storage == Storage::Output && draft.module.language.stage == Stage::Vertex {
        side.ensure_position(draft, target);
    }
    target.complete(draft, &mut side);
    if side.members.is_empty() {
        return None;
    }
    side.members.order_by_key(|member| member.0);
    draft.write_struct(&ty, &side.members.into_iter().map(|member| member.1).collect::<Vec<_>>());
    Some((ty, side.variable.text))
}

impl Side<'_> {
    pub fn member(&self, name: &str, ty: VectorType) -> Expr {
        self.variable.clone().member(name).typed(ty)
    }

    /// A vertex shader must give one, even if the source's is only for transform feedback.
    fn ensure_position(&mut self, draft: &mut Draft, target: &dyn StageIo) {
        if self.members.iter().all(|member| member.0 != Rank::Position) {
            let name = self.names.claim("Position");
            let ty = VectorType::F32.with_lanes(4);
            let attribute =
                target.builtin(SystemValue::Position, Storage::Output).expect("every target has a position");
            let declaration = target.builtin_declaration(&name, &draft.type_name(ty).into(), attribute, false);
            self.members.push((Rank::Position, declaration));
            target.zero_output(draft, &self.member(&name, ty));
        }
    }

    fn declare_located(&mut self, draft: &mut Draft, target: &mut dyn StageIo, id: VariableId) {
        let variable = &draft.module.variables[id];
        let stage = draft.module.language.stage;
        let is_input = self.storage == Storage::Input;
        if is_input && !variable.is_used {
            return;
        }
        let leaves = leaves_of(draft, variable);
        // Only a copy of the whole can be indexed at run time.
        let copy = draft.usage.variables[id].is_indexed.then(|| draft.name_variable(id, &variable.name));
        if let Some(copy) = &copy {
            draft.declare_copy(copy, variable.ty);
        }
        for (leaf, index) in leaves.iter().zip(0..) {
            let is_unwritten = !is_input && copy.is_none() && !draft.usage.written_leaves.contains(&(id, index));
            // An attachment that `gl_FragData` never names needs no output.
            if is_unwritten && variable.name == "gl_FragData" && !draft.usage.variables[id].is_read {
                draft.accesses[id].leaves.push(Expr::default());
                continue;
            }
            let member = self.declare_leaf(draft, target, leaf, self.role(stage, leaf));
            let own = match &copy {
                Some(copy) => Expr::atom(format!("{copy}{}", leaf.path), leaf.ty),
                None if is_input || member.ty == leaf.ty => {
                    if is_unwritten {
                        target.zero_output(draft, &member);
                    }
                    draft.accesses[id].leaves.push(member);
                    continue;
                }
                None => {
                    let local = zeroed_local(draft, leaf);
                    draft.accesses[id].leaves.push(local.clone());
                    local
                }
            };
            if is_input {
                draft.line(format!("{own} = {}", member.first_lanes(leaf.ty.lanes)));
            } else {
                self.entry.epilogue.push(format!("{member} = {}", filled(draft, own, member.ty)));
            }
        }
    }

    /// Gives the member, which may have more lanes than the leaf.
    fn declare_leaf(&mut self, draft: &mut Draft, target: &mut dyn StageIo, leaf: &Leaf, role: Role) -> Expr {
        let is_filled = match role {
            Role::Attribute => false,
            // GLSL lets an output have fewer lanes than its attachment; Metal and WebGPU do not.
            Role::Colour { .. } => true,
            Role::Varying { .. } | Role::FlatVarying => target.fills_varyings(),
        };
        let ty = if is_filled { leaf.ty.with_lanes(4) } else { leaf.ty };
        let name = self.names.claim(&leaf.name);
        let declaration = draft.declaration(&name, ty.into(), Home::default());
        let declaration = target.located_declaration(draft, &declaration, leaf.location, role);
        self.members.push((Rank::Location(leaf.location), declaration));
        self.member(&name, ty)
    }

    /// The highest location that a member has.
    pub fn last_location(&self) -> Option<u32> {
        self.members.iter().filter_map(|member| if let Rank::Location(at) = member.0 { Some(at) } else { None }).max()
    }

    fn role(&self, stage: Stage, Leaf { qualifiers, ty, .. }: &Leaf) -> Role {
        match faces_the_application(stage, self.storage) {
            true if stage == Stage::Vertex => Role::Attribute,
            true => Role::Colour { source: self.blends_two_sources.then(|| qualifiers.layout.index.unwrap_or(0)) },
            false if qualifiers.interpolation == Interpolation::Flat || ty.scalar.is_int() => Role::FlatVarying,
            false => Role::Varying {
                is_linear: qualifiers.interpolation == Interpolation::NoPerspective,
                sampling: qualifiers.sampling,
            },
        }
    }

    /// Declares a builtin as a parameter or a member, or refuses it if the target has no attribute for it.
    pub fn declare_builtin(&mut self, draft: &mut Draft, target: &dyn StageIo, id: VariableId, system: SystemValue) {
        let variable = &draft.module.variables[id];
        let Some(attribute) = target.builtin(system, self.storage) else {
            return draft.refuse(format_args!("`{}`", variable.name));
        };
        // Every builtin integer is unsigned here, and the mask of samples is one word.
        let is_signed = draft.module.types.innermost(variable.ty) == Type::INT;
        let ty = draft.type_text(if is_signed { Type::UINT } else { variable.ty }, Home::default());
        if self.storage == Storage::Input {
            let name = draft.name_variable(id, &variable.name);
            self.entry.parameters.push(target.builtin_declaration(&name.text, &ty, attribute, false));
            if is_signed {
                draft.accesses[id].leaves = vec![draft.convert(name.typed(VectorType::U32), Scalar::I32)];
            }
            return;
        }
        let name = self.names.claim(&variable.name);
        let is_position = system == SystemValue::Position;
        let declaration =
            target.builtin_declaration(&name, &ty, attribute, is_position && variable.qualifiers.invariant);
        self.members.push((if is_position { Rank::Position } else { Rank::Builtin }, declaration));
        let member = self.member(&name, VectorType::NONE);
        if is_signed {
            let copy = draft.blank_temporary(VectorType::I32);
            self.entry.epilogue.push(format!("{member} = {}", draft.convert(copy.clone(), Scalar::U32)));
            draft.accesses[id].leaves.push(copy);
        }
        draft.accesses[id].root = member;
    }
}

/// A variable for an output whose member has more lanes.
fn zeroed_local(draft: &mut Draft, leaf: &Leaf) -> Expr {
    let name = draft.names.claim(&leaf.name);
    let zero = draft.number(leaf.ty, 0.0);
    draft.line(format!("{} = {zero}", draft.local(&name, leaf.ty, Precision::High, false)));
    Expr::name(name, leaf.ty)
}

/// The value with the lanes of `ty`. Those that it lacks are taken from (0, 0, 0, 1).
fn filled(draft: &mut Draft, value: Expr, ty: VectorType) -> Expr {
    let missing = value.ty.lanes..ty.lanes;
    let mut parts = vec![value];
    parts.extend(missing.map(|lane| draft.number(ty.with_lanes(1), f64::from(lane == 3))));
    draft.construct(ty, &parts)
}

/// For a target whose points are one pixel wide: the body may set that size, in a variable that nothing reads.
pub fn declare_unit_point_size(draft: &mut Draft, id: VariableId) {
    let body = &draft.module.body;
    let is_one = |value| body.as_constant(value).is_some_and(|constant| constant.as_splat() == Some(1.0));
    let mut stores = body.values().filter(|&value| body[value].op == nir::Op::Store(id));
    if stores.all(|store| is_one(body.operands(store)[0])) {
        draft.accesses[id].root = draft.blank_temporary(VectorType::F32);
    } else {
        draft.refuse(format_args!("`{}`", draft.module.variables[id].name));
    }
}

fn leaves_of(draft: &mut Draft, variable: &Variable) -> Vec<Leaf> {
    let qualifiers = variable.qualifiers;
    let mut location = qualifiers.layout.location.unwrap_or(0);
    let whole =
        Leaf { name: variable.name.to_string(), path: String::new(), ty: VectorType::NONE, qualifiers, location };
    let mut leaves = Vec::new();
    find_leaves(draft, variable.ty, whole, &mut location, &mut leaves);
    leaves
}

fn find_leaves(draft: &mut Draft, ty: Type, outer: Leaf, location: &mut u32, leaves: &mut Vec<Leaf>) {
    if let Some(ty) = ty.as_vector() {
        leaves.push(Leaf { ty, location: *location, ..outer });
        return *location = location.saturating_add(1);
    }
    let types = &draft.module.types;
    let Leaf { name, path, qualifiers, .. } = &outer;
    for index in 0..types.child_count(ty).unwrap_or(0) {
        let inner = match ty {
            Type::Struct(id) => {
                let member = &types[id].members[index as usize];
                *location = member.qualifiers.layout.location.unwrap_or(*location);
                Leaf {
                    name: if name.is_empty() { member.name.to_string() } else { format!("{name}_{}", member.name) },
                    path: format!("{path}.{}", draft.member_names(id)[index as usize]),
                    // The members of a block have their own interpolation, and those of a struct have the struct's.
                    qualifiers: if types[id].block.is_some() { member.qualifiers } else { *qualifiers },
                    ..outer
                }
            }
            _ => Leaf { name: format!("{name}_{index}"), path: format!("{path}[{index}]"), ..outer },
        };
        find_leaves(draft, types.child(ty, index).unwrap_or(Type::Error), inner, location, leaves);
    }
}
