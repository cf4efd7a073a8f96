//! Describes a module whose interface has been laid out.

use base::{ArrayLength, BufferRules, Qualifiers, Storage, StructId, Type, Types, location_count};

use super::DEFAULT_BLOCK_NAME;
use super::reflection::{ArrayDimension, Field, Reflection, Resource, ResourceKind, SpecConstant, StageVariable};
use crate::{DefaultBlock, Module, Variable, VariableId};

pub fn reflect(module: &Module) -> Reflection {
    let stored_in = |storage| module.variables.iter().filter(move |variable| variable.storage == storage);
    let stage_variables = |storage| stored_in(storage).map(|variable| stage_variable(module, variable)).collect();
    let default_block = module.default_block.map(|block| default_block(module, block));
    Reflection {
        stage: module.language.stage,
        layout: module.layout,
        inputs: stage_variables(Storage::Input),
        outputs: stage_variables(Storage::Output),
        resources: default_block
            .into_iter()
            .chain(module.variables.ids().filter_map(|id| resource(module, id)))
            .collect(),
        spec_constants: stored_in(Storage::SpecConstant).filter_map(spec_constant).collect(),
    }
}

/// `place` is the offset, and the rules inside the field, if it lies in a buffer.
fn field(types: &Types, name: &str, ty: Type, qualifiers: &Qualifiers, place: Option<(u32, BufferRules)>) -> Field {
    let rules = place.map(|(_, rules)| rules);
    let (mut array, mut inner) = (Vec::new(), ty);
    while let Type::Array(id) = inner {
        let length = types[id].length;
        inner = types[id].element;
        array.push(ArrayDimension {
            length: length.count(),
            constant_id: if let ArrayLength::Specialized { constant_id, .. } = length {
                Some(constant_id)
            } else {
                None
            },
            is_computed: matches!(length, ArrayLength::Computed { .. }),
            stride: rules.map_or(0, |rules| rules.array_stride(types, inner)),
        });
    }
    if types.is_64_bit(inner) {
        inner = base::VectorType::LONG.into();
    }
    let matrix = rules.zip(inner.shape().filter(|shape| shape.is_matrix()));
    Field {
        name: name.into(),
        type_name: types.display(ty).to_string(),
        shape: inner.shape(),
        array,
        precision: qualifiers.precision,
        offset: place.map(|(offset, _)| offset),
        matrix_stride: matrix.map(|(rules, shape)| rules.matrix_stride(shape)),
        row_major: matrix.is_some_and(|(rules, _)| rules.row_major),
        location: qualifiers.layout.location,
        component: qualifiers.layout.component,
        members: if let Type::Struct(id) = inner { members(types, id, rules) } else { Vec::new() },
    }
}

fn members(types: &Types, id: StructId, rules: Option<BufferRules>) -> Vec<Field> {
    let mut places = rules.map(|rules| rules.members(types, id).map(|placed| (placed.offset, placed.rules)));
    let members = types[id].members.iter();
    members.map(|m| field(types, &m.name, m.ty, &m.qualifiers, places.as_mut().and_then(Iterator::next))).collect()
}

fn stage_variable(module: &Module, variable: &Variable) -> StageVariable {
    let qualifiers = &variable.qualifiers;
    let mut field = field(&module.types, module.interface_name(variable), variable.ty, qualifiers, None);
    field.location = field.location.or_else(|| field.members.first()?.location);
    StageVariable {
        location_count: field.location.map_or(0, |_| location_count(&module.types, module.vertex_type(variable))),
        field,
        index: qualifiers.layout.index.unwrap_or(0),
        builtin: qualifiers.system,
        interpolation: qualifiers.interpolation,
        sampling: qualifiers.sampling,
        patch: qualifiers.patch,
        feedback: module.feedback_place(variable),
        is_used: variable.is_used,
    }
}

fn blank_resource(name: &str, kind: ResourceKind, qualifiers: &Qualifiers) -> Resource {
    Resource {
        name: name.into(),
        declared_as: name.into(),
        instance_name: None,
        kind,
        set: qualifiers.layout.set.unwrap_or(0),
        binding: qualifiers.layout.binding.unwrap_or(0),
        unit: qualifiers.layout.unit,
        location: qualifiers.layout.location,
        count: 1,
        size: 0,
        members: Vec::new(),
        opaque: None,
        precision: qualifiers.precision,
        format: qualifiers.layout.format,
        input_attachment: qualifiers.layout.input_attachment,
        memory: qualifiers.memory,
        is_used: false,
    }
}

fn default_block(module: &Module, DefaultBlock { set, binding, size }: DefaultBlock) -> Resource {
    let mut resource = blank_resource(DEFAULT_BLOCK_NAME, ResourceKind::DefaultBlock, &Qualifiers::default());
    for uniform in module.variables.iter().filter(|variable| module.is_loose_uniform(variable)) {
        let place = (uniform.qualifiers.layout.offset.unwrap_or(0), BufferRules::STD140);
        resource.members.push(field(&module.types, &uniform.name, uniform.ty, &uniform.qualifiers, Some(place)));
        resource.is_used |= uniform.is_used;
    }
    Resource { set, binding, size, ..resource }
}

fn resource(module: &Module, id: VariableId) -> Option<Resource> {
    let (types, variable) = (&module.types, &module.variables[id]);
    let kind = module.resource_kind(variable)?;
    let mut resource = blank_resource(module.interface_name(variable), kind, &variable.qualifiers);
    resource.is_used = variable.is_used;
    resource.opaque = types.innermost(variable.ty).opaque();
    if let Type::Array(array) = variable.ty {
        resource.count = types[array].length.count().unwrap_or(0);
        resource.declared_as = match module.flattened.binary_search_by_key(&id, |&(id, _)| id) {
            Ok(at) => module.flattened[at].1.to_string(),
            Err(_) if resource.count == 0 => format!("{}[]", resource.name),
            Err(_) => format!("{}[{}]", resource.name, resource.count),
        };
    }
    if let Some(block) = module.block_of(variable) {
        let rules = BufferRules::of(types, variable.ty, variable.storage);
        resource.instance_name = (!variable.name.is_empty()).then(|| variable.name.to_string());
        resource.size = rules.block_size(types, block);
        resource.members = members(types, block, Some(rules));
    }
    Some(resource)
}

fn spec_constant(variable: &Variable) -> Option<SpecConstant> {
    let scalar = variable.ty.shape()?.scalar;
    let default = scalar.lane_to_float(*variable.initializer.as_ref()?.first()?);
    Some(SpecConstant { name: variable.name.to_string(), id: variable.qualifiers.layout.constant_id?, scalar, default })
}
