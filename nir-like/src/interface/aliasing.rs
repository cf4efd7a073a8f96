//! OpenGL ES 2.0 lets an application bind two attributes to one location. No other API does.

use std::collections::BTreeMap;

use base::{Arithmetic, Layout, Precision, Qualifiers, Scalar, Span, Storage, Type, VectorType};

use crate::{Module, Op, Variable, VariableId, Workspace, rewrite::prepend};

const VEC4: VectorType = VectorType::new(Scalar::F32, 4);

/// Gives each location of such attributes one `vec4` input, and turns them into private copies of those. They are
/// floats, vectors or matrices, as all attributes of GLSL ES 1.00 are.
pub fn merge_aliased_attributes(module: &mut Module, workspace: &mut Workspace) {
    let mut takers = BTreeMap::<u32, u32>::new();
    module.variables.iter().flat_map(locations).for_each(|location| *takers.entry(location).or_default() += 1);
    if takers.values().all(|&count| count == 1) {
        return;
    }
    let mut inputs: BTreeMap<u32, VariableId> = BTreeMap::new();
    let mut columns = Vec::new();
    for id in module.variables.ids() {
        let attribute = &mut module.variables[id];
        let is_aliased = locations(attribute).any(|location| takers[&location] > 1);
        let (true, Some(shape), Some(first)) = (is_aliased, attribute.ty.shape(), attribute.qualifiers.layout.location)
        else {
            continue;
        };
        (attribute.storage, attribute.qualifiers.layout) = (Storage::Private, Layout::default());
        for column in 0..shape.columns.into() {
            let input = *inputs.entry(first + column).or_insert_with(|| module.variables.add(input_at(first + column)));
            columns.push((input, id, shape.is_matrix().then_some(column), shape.rows));
        }
    }
    prepend(module, workspace, |builder| {
        for &(input, attribute, column, rows) in &columns {
            let loaded = builder.instruction(Op::Load(input), VEC4, &[]);
            let mut operands = vec![builder.swizzle(loaded, &[0, 1, 2, 3][..rows.into()])];
            operands.extend(column.map(|column| builder.index(column)));
            builder.instruction(Op::Store(attribute), VectorType::NONE, &operands);
        }
    });
}

/// Those that the source or the application has given an attribute.
fn locations(variable: &Variable) -> std::ops::Range<u32> {
    let first = variable.qualifiers.layout.location.filter(|_| variable.storage == Storage::Input);
    first.zip(variable.ty.shape()).map_or(0..0, |(first, shape)| first..first + u32::from(shape.columns))
}

fn input_at(location: u32) -> Variable {
    let layout = Layout { location: Some(location), ..Layout::default() };
    let qualifiers = Qualifiers { precision: Some(Precision::High), layout, ..Qualifiers::default() };
    Variable::new(&format!("gl_Attribute{location}"), Type::from(VEC4), Storage::Input, qualifiers, Span::NONE)
}
