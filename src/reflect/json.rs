//! Reflection as JSON. Each struct is one kind of object, and a field that does not apply is left out.

use std::collections::BTreeMap;

use base::{Scalar, Shape};
use nir::interface::{self as inner, ResourceKind};
use serde::{Serialize, Serializer};

use super::Reflection;
use super::opengl::ProgramInterface;
use crate::{Module, Stage};

/// Goes up only if a field is removed or changes its meaning.
const VERSION: u32 = 1;

/// The document that `glsl-compile --reflect` writes.
pub fn to_json(modules: &[Module]) -> String {
    let reflections: Vec<_> = modules.iter().map(Module::reflect).collect();
    files_to_json(modules.iter().map(Module::name).zip(&reflections))
}

/// Like [`to_json`], for reflections that have outlived their modules. Each comes with the name of its file.
pub fn files_to_json<'r>(files: impl IntoIterator<Item = (&'r str, &'r Reflection)>) -> String {
    let shaders = files.into_iter().map(|(file, reflection)| Shader::new(file, reflection)).collect();
    let text = serde_json::to_string_pretty(&Document { version: VERSION, shaders });
    text.expect("every key is a string") + "\n"
}

/// The document that `glsl-compile --reflect-opengl` writes.
pub fn opengl_to_json(interface: &ProgramInterface) -> String {
    #[derive(Serialize)]
    struct Document<'i> {
        version: u32,
        #[serde(flatten)]
        interface: &'i ProgramInterface,
    }
    serde_json::to_string_pretty(&Document { version: VERSION, interface }).expect("every key is a string") + "\n"
}

pub(super) fn as_text<S: Serializer>(value: &impl std::fmt::Display, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(value)
}

pub(super) fn stage_names<S: Serializer>(stages: &[Stage], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(stages.iter().copied().map(stage_name))
}

fn stage_name(stage: Stage) -> String {
    stage.name().replace(' ', "_")
}

type Word = &'static str;

fn is_false(flag: &bool) -> bool {
    !flag
}

fn is_zero(number: &u32) -> bool {
    *number == 0
}

#[derive(Serialize)]
struct Document<'r> {
    version: u32,
    shaders: Vec<Shader<'r>>,
}

#[derive(Serialize)]
struct Shader<'r> {
    file: &'r str,
    stage: String,
    entry_point: &'r str,
    required_features: &'r [Word],
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    required_limits: BTreeMap<Word, u64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    metal_arguments: Vec<MetalArgument>,
    #[serde(skip_serializing_if = "Option::is_none")]
    workgroup_size: Option<[u32; 3]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    workgroup_size_ids: Option<[Option<u32>; 3]>,
    #[serde(skip_serializing_if = "is_false")]
    early_fragment_tests: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    yuv_output: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    input_primitive: Option<Word>,
    #[serde(skip_serializing_if = "Option::is_none")]
    output_primitive: Option<Word>,
    #[serde(skip_serializing_if = "Option::is_none")]
    output_vertices: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    invocations: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    spacing: Option<Word>,
    #[serde(skip_serializing_if = "Option::is_none")]
    winding: Option<Word>,
    #[serde(skip_serializing_if = "is_false")]
    point_mode: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    views: Option<u32>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    blend_equations: Vec<Word>,
    inputs: Vec<StageVariable<'r>>,
    outputs: Vec<StageVariable<'r>>,
    resources: Vec<Resource<'r>>,
    spec_constants: Vec<SpecConstant<'r>>,
}

impl<'r> Shader<'r> {
    fn new(file: &'r str, reflection: &'r Reflection) -> Self {
        let (it, layout) = (&reflection.interface, reflection.layout());
        Self {
            file,
            stage: stage_name(it.stage),
            entry_point: &reflection.entry_point,
            required_features: reflection.required_features(),
            required_limits: reflection.required_limits().iter().copied().collect(),
            metal_arguments: reflection.metal_arguments().map(MetalArgument::new).collect(),
            workgroup_size: layout.workgroup_size(),
            workgroup_size_ids: Some(layout.workgroup_size_ids()).filter(|ids| ids.iter().any(Option::is_some)),
            early_fragment_tests: layout.early_fragment_tests(),
            yuv_output: layout.yuv_output(),
            input_primitive: layout.input_primitive(),
            output_primitive: layout.output_primitive(),
            output_vertices: layout.output_vertices(),
            invocations: layout.invocations(),
            spacing: layout.spacing(),
            winding: layout.winding(),
            point_mode: layout.point_mode(),
            views: layout.views(),
            blend_equations: layout.blend_equations().collect(),
            inputs: it.inputs.iter().map(StageVariable::new).collect(),
            outputs: it.outputs.iter().map(StageVariable::new).collect(),
            resources: it.resources.iter().map(Resource::new).collect(),
            spec_constants: it.spec_constants.iter().map(SpecConstant::new).collect(),
        }
    }
}

#[derive(Serialize)]
struct Field<'r> {
    name: &'r str,
    r#type: &'r str,
    #[serde(skip_serializing_if = "Option::is_none")]
    precision: Option<Word>,
    #[serde(flatten)]
    shape: Option<FieldShape>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    array: Vec<ArrayDimension>,
    #[serde(skip_serializing_if = "Option::is_none")]
    location: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    component: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    offset: Option<u32>,
    #[serde(flatten)]
    matrix: Option<MatrixLayout>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    members: Vec<Field<'r>>,
}

#[derive(Serialize)]
struct MetalArgument {
    kind: Word,
    index: u32,
    count: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    set: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    binding: Option<u32>,
}

impl MetalArgument {
    fn new(it: super::MetalArgument<'_>) -> Self {
        let (set, binding) = it.descriptor().unzip();
        Self { kind: it.kind(), index: it.indices().start, count: it.indices().len(), set, binding }
    }
}

#[derive(Serialize)]
struct FieldShape {
    scalar: Word,
    width: u32,
    rows: u8,
    columns: u8,
}

#[derive(Serialize)]
struct MatrixLayout {
    matrix_stride: u32,
    row_major: bool,
}

#[derive(Serialize)]
struct ArrayDimension {
    #[serde(skip_serializing_if = "Option::is_none")]
    length: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    constant_id: Option<u32>,
    #[serde(skip_serializing_if = "is_false")]
    computed: bool,
    #[serde(skip_serializing_if = "is_zero")]
    stride: u32,
}

impl<'r> Field<'r> {
    fn new(it: &'r inner::Field) -> Self {
        let dimension = |it: &inner::ArrayDimension| ArrayDimension {
            length: it.length,
            constant_id: it.constant_id,
            computed: it.is_computed,
            stride: it.stride,
        };
        let shape =
            |Shape { scalar, rows, columns }| FieldShape { scalar: scalar.name(), width: scalar.bits(), rows, columns };
        Self {
            name: &it.name,
            r#type: &it.type_name,
            precision: it.precision.map(base::Precision::name),
            shape: it.shape.map(shape),
            array: it.array.iter().map(dimension).collect(),
            location: it.location,
            component: it.component,
            offset: it.offset,
            matrix: it.matrix_stride.map(|matrix_stride| MatrixLayout { matrix_stride, row_major: it.row_major }),
            members: it.members.iter().map(Self::new).collect(),
        }
    }
}

#[derive(Serialize)]
struct StageVariable<'r> {
    #[serde(flatten)]
    field: Field<'r>,
    #[serde(skip_serializing_if = "Option::is_none")]
    builtin: Option<Word>,
    #[serde(skip_serializing_if = "Option::is_none")]
    location_count: Option<u32>,
    #[serde(skip_serializing_if = "is_zero")]
    index: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    interpolation: Option<Word>,
    #[serde(skip_serializing_if = "Option::is_none")]
    sampling: Option<Word>,
    #[serde(skip_serializing_if = "is_false")]
    patch: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    feedback: Option<Feedback>,
    used: bool,
}

#[derive(Serialize)]
struct Feedback {
    buffer: u32,
    offset: u32,
    stride: u32,
}

impl<'r> StageVariable<'r> {
    fn new(it: &'r inner::StageVariable) -> Self {
        let is_own = it.builtin.is_none();
        Self {
            field: Field::new(&it.field),
            builtin: it.builtin.map(base::SystemValue::name),
            location_count: is_own.then_some(it.location_count),
            index: it.index,
            interpolation: is_own.then_some(it.interpolation.name()),
            sampling: is_own.then_some(it.sampling.name()),
            patch: it.patch,
            feedback: it.feedback.map(|it| Feedback { buffer: it.buffer, offset: it.offset, stride: it.stride }),
            used: it.is_used,
        }
    }
}

#[derive(Serialize)]
struct Resource<'r> {
    name: &'r str,
    #[serde(skip_serializing_if = "Option::is_none")]
    declared_as: Option<&'r str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    instance_name: Option<&'r str>,
    kind: Word,
    #[serde(flatten)]
    descriptors: Option<Descriptors>,
    #[serde(skip_serializing_if = "Option::is_none")]
    unit: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    location: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    size: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    r#type: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    precision: Option<Word>,
    #[serde(skip_serializing_if = "Option::is_none")]
    format: Option<Word>,
    #[serde(skip_serializing_if = "Option::is_none")]
    input_attachment: Option<u32>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    memory: Vec<Word>,
    used: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    members: Vec<Field<'r>>,
}

#[derive(Serialize)]
struct Descriptors {
    set: u32,
    binding: u32,
    count: u32,
}

impl<'r> Resource<'r> {
    fn new(it: &'r inner::Resource) -> Self {
        let descriptors = Descriptors { set: it.set, binding: it.binding, count: it.count };
        Self {
            name: &it.name,
            declared_as: (it.declared_as != it.name).then_some(&it.declared_as),
            instance_name: it.instance_name.as_deref(),
            kind: it.kind.name(),
            descriptors: (it.kind != ResourceKind::PushConstants).then_some(descriptors),
            unit: it.unit,
            location: it.location,
            size: it.opaque.is_none().then_some(it.size),
            r#type: it.opaque.map(|opaque| opaque.to_string()),
            precision: it.precision.map(base::Precision::name),
            format: it.format.map(base::ImageFormat::name),
            input_attachment: it.input_attachment,
            memory: it.memory.keywords().collect(),
            used: it.is_used,
            members: it.members.iter().map(Field::new).collect(),
        }
    }
}

#[derive(Serialize)]
struct SpecConstant<'r> {
    name: &'r str,
    id: u32,
    r#type: String,
    width: u32,
    default: serde_json::Value,
}

impl<'r> SpecConstant<'r> {
    fn new(it: &'r inner::SpecConstant) -> Self {
        let default = match it.scalar {
            Scalar::Bool => (it.default != 0.0).into(),
            scalar if scalar.is_int() => (it.default as i64).into(),
            _ => it.default.into(),
        };
        let r#type = Shape { scalar: it.scalar, rows: 1, columns: 1 }.to_string();
        Self { name: &it.name, id: it.id, r#type, width: it.scalar.bits(), default }
    }
}
