//! Access paths, worked out once into an offset and the strides of the indices that are not constant.

use base::{ArrayLength, BufferRules, Storage, Type, Value};
use nir::{Module, VariableId};

use super::Slot;

/// Where a variable lies. Offsets count bytes in buffers, and scalars elsewhere.
#[derive(Clone, Copy, Debug)]
pub(super) enum Space {
    /// Each invocation has its own, starting at this row.
    Rows(u32),
    /// The workgroup has one, starting at this word.
    Shared(u32),
    /// It is its initialiser.
    Table(VariableId),
    Descriptor(Slot),
    PushConstants,
}

impl Space {
    /// `None` for a variable that the interpreter has to find room for.
    pub fn outside(module: &Module, id: VariableId) -> Option<Self> {
        let variable = &module.variables[id];
        let layout = &variable.qualifiers.layout;
        match (variable.storage, module.default_block) {
            (_, Some(block)) if module.is_loose_uniform(variable) => {
                Some(Self::Descriptor(Slot::new(block.set, block.binding)))
            }
            _ if variable.qualifiers.reference_alignment(variable.storage).is_some() => {
                Some(Self::Descriptor(Slot::addressed(0)))
            }
            (Storage::Uniform | Storage::UniformBlock | Storage::Buffer, _) => {
                Some(Self::Descriptor(Slot::new(layout.set.unwrap_or(0), layout.binding.unwrap_or(0))))
            }
            (Storage::PushConstant, _) => Some(Self::PushConstants),
            _ => variable.initializer.is_some().then_some(Self::Table(id)),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Index {
    pub value: Value,
    pub stride: u32,
    /// Indices from here on are out of bounds.
    pub count: u32,
    /// Whether it chooses among descriptors, and not inside one.
    pub picks_element: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Address {
    pub space: Space,
    pub element: u32,
    pub offset: u32,
    /// The address that the path starts with.
    pub reference: Option<Value>,
    pub indices: Vec<Index>,
    pub lane_stride: u32,
    /// The length and stride, if the path ends at an array.
    pub array: Option<(ArrayLength, u32)>,
}

impl Address {
    /// `None` if the path does not fit the variable's type.
    pub fn of(module: &Module, access: Value, space: Space) -> Option<Self> {
        let (body, types) = (&module.body, &module.types);
        let variable = &module.variables[body[access].op.access()?.0];
        let is_buffer = matches!(space, Space::Descriptor(_) | Space::PushConstants);
        let mut rules = is_buffer.then(|| BufferRules::of(types, variable.ty, variable.storage));
        let mut picks_element = is_buffer && !module.is_loose_uniform(variable);
        let offset = if module.is_loose_uniform(variable) { variable.qualifiers.layout.offset.unwrap_or(0) } else { 0 };
        let mut address =
            Self { space, element: 0, offset, reference: None, indices: Vec::new(), lane_stride: 1, array: None };
        let scalars = |ty| types.scalar_count(ty) as u32;
        // The lanes of a row-major matrix's column are a whole row apart.
        let mut row_stride = None;
        let (mut ty, mut path) = (variable.ty, body.path(access));
        if variable.qualifiers.reference_alignment(variable.storage).is_some() {
            (ty, address.reference) = (types.innermost(ty), path.split_off_first().copied());
        }
        for &value in path {
            let constant = body.as_constant(value).map(|constant| constant.lanes[0]);
            let child = types.child(ty, constant.unwrap_or(0))?;
            let stride = match (ty, rules) {
                (Type::Struct(id), _) => {
                    let member = constant? as usize;
                    let placed = rules.and_then(|rules| rules.members(types, id).nth(member));
                    let before = || types[id].members[..member].iter().map(|member| scalars(member.ty)).sum();
                    address.offset = address.offset.saturating_add(placed.map_or_else(before, |placed| placed.offset));
                    (ty, rules, picks_element) = (child, placed.map(|placed| placed.rules), false);
                    continue;
                }
                (_, None) => scalars(child),
                _ if picks_element => scalars(child) / scalars(types.innermost(child)).max(1),
                (Type::Numeric(shape), Some(rules)) if shape.is_matrix() => {
                    row_stride = rules.row_major.then(|| rules.matrix_stride(shape));
                    if rules.row_major { shape.scalar.bits() / 8 } else { rules.matrix_stride(shape) }
                }
                (Type::Numeric(shape), _) => row_stride.unwrap_or(shape.scalar.bits() / 8),
                (_, Some(rules)) => rules.array_stride(types, child),
            };
            let count = match ty {
                // In a buffer, the bytes that are bound set the limit.
                Type::Array(id) if is_buffer && !matches!(types[id].length, ArrayLength::Fixed(_)) => u32::MAX,
                _ => types.child_count(ty)?,
            };
            let sum = if picks_element { &mut address.element } else { &mut address.offset };
            match constant.filter(|&index| index < count) {
                Some(index) => *sum = sum.saturating_add(index.saturating_mul(stride)),
                None => address.indices.push(Index { value, stride, count, picks_element }),
            }
            ty = child;
        }
        match ty {
            Type::Numeric(shape) if is_buffer => address.lane_stride = row_stride.unwrap_or(shape.scalar.bits() / 8),
            Type::Array(id) => {
                let stride = rules.map_or(0, |rules| rules.array_stride(types, types[id].element));
                address.array = Some((types[id].length, stride));
            }
            _ => {}
        }
        Some(address)
    }
}
