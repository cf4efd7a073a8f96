//! The builtin variables, blocks and constants.

use base::Extension::*;
use base::Precision::{High, Low, Medium};
use base::Stage::{Fragment, Geometry, TessControl, TessEvaluation, Vertex};
use base::Storage::{Input, Output};
use base::feature::{
    CLIP_DISTANCES, CORE, ES100, ES100_ONLY, ES300, ES310, ES320, GEOMETRY_POINT_SIZE, HIGHP_BY_DEFAULT,
    TESSELLATION_POINT_SIZE, with,
};
use base::{
    ArrayLength, Feature, Interpolation, Language, Member, Packing, Precision, Primitive, Qualifiers, Scalar, Span,
    StageLayout, Storage, StructType, SystemValue as System, Type, Types, Vector,
};

use crate::ResourceLimits;
use crate::resource_limits::LIMITS;

/// A builtin variable as one shader sees it.
#[derive(Clone, Debug, PartialEq)]
pub struct Declaration {
    pub name: &'static str,
    /// A length that the shader has yet to settle is [`ArrayLength::Runtime`]: that of `gl_in` or `gl_out` before its
    /// layout declaration, and that of `gl_ClipDistance` and `gl_CullDistance`, in a block too.
    pub ty: Type,
    pub storage: Storage,
    pub qualifiers: Qualifiers,
    /// The value of a constant, whose storage is `Private`.
    pub constant: Option<Vector>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Missing {
    Unknown,
    Unavailable(Feature),
    /// `gl_WorkGroupSize` before the declaration of the local size.
    NoWorkgroupSize,
}

#[derive(Clone, Copy)]
enum Form {
    Plain(Type),
    Array(Type, fn(&ResourceLimits) -> u32),
    /// An array of floats that the shader sizes.
    Distances,
    /// `gl_in` or `gl_out`.
    PerVertex,
    DepthRange,
    WorkgroupSize,
    /// An `int`.
    Constant(u32),
}

struct Row {
    name: &'static str,
    storage: Storage,
    precision: Option<Precision>,
    form: Form,
    system: Option<System>,
    availability: Feature,
}

const BOOL: Form = Form::Plain(Type::BOOL);
const INT: Form = Form::Plain(Type::INT);
const UINT: Form = Form::Plain(Type::UINT);
const FLOAT: Form = Form::Plain(Type::FLOAT);
const IVEC2: Form = Form::Plain(Type::vector(Scalar::I32, 2));
const UVEC3: Form = Form::Plain(Type::vector(Scalar::U32, 3));
const UVEC4: Form = Form::Plain(Type::vector(Scalar::U32, 4));
const VEC2: Form = Form::Plain(Type::vector(Scalar::F32, 2));
const VEC3: Form = Form::Plain(Type::vector(Scalar::F32, 3));
const VEC4: Form = Form::Plain(Type::vector(Scalar::F32, 4));
const DRAW_BUFFERS: Form = Form::Array(Type::vector(Scalar::F32, 4), |limits| limits.max_draw_buffers as u32);
const SAMPLE_MASK: Form = Form::Array(Type::INT, |limits| (limits.max_samples as u32).div_ceil(32));
const OUTER_LEVELS: Form = Form::Array(Type::FLOAT, |_| 4);
const INNER_LEVELS: Form = Form::Array(Type::FLOAT, |_| 2);
const CORNERS: Form = Form::Array(Type::vector(Scalar::F32, 4), |_| 2);

const CONTROL: Feature = ES310.stages(&[TessControl]);
const EVALUATION: Feature = ES310.stages(&[TessEvaluation]);
const GEOMETRY: Feature = ES310.stages(&[Geometry]);
const LAYERED: Feature = ES320.or(GeometryShader).fragment();
const SAMPLES: Feature = ES320.or(SampleVariables).fragment();
const CLIP_OUTPUT: Feature = CLIP_DISTANCES.stages(&[Vertex, TessEvaluation, Geometry]);
const EARLY_LAYERS: Feature = with(ViewportLayer).stages(&[Vertex, TessEvaluation]);
const DRAW_PARAMETERS: Feature = CORE.core_since(base::Version::Core460).vertex();
const GRAPHICS: &[base::Stage] = &[Vertex, TessControl, TessEvaluation, Geometry, Fragment];

macro_rules! variables {
    ($($name:ident: $storage:ident $($precision:ident)? = $form:expr $(=> $system:ident)?, $availability:expr;)*) => {
        static VARIABLES: &[Row] = &[$(Row {
            name: stringify!($name),
            storage: Storage::$storage,
            precision: variables!(@optional $($precision)?),
            form: $form,
            system: variables!(@optional $(System::$system)?),
            availability: $availability,
        },)*];
    };
    (@optional) => { None };
    (@optional $value:expr) => { Some($value) };
}

// The first row of a name that the language has is the one that counts.
variables! {
    gl_Position: Output High = VEC4 => Position, ES100.stages(&[Vertex, TessEvaluation, Geometry]);
    gl_PointSize: Output Medium = FLOAT => PointSize, ES100_ONLY.vertex();
    gl_PointSize: Output High = FLOAT => PointSize, ES300.vertex();
    gl_PointSize: Output High = FLOAT => PointSize, TESSELLATION_POINT_SIZE.stages(&[TessEvaluation]);
    gl_PointSize: Output High = FLOAT => PointSize, GEOMETRY_POINT_SIZE.stages(&[Geometry]);
    gl_VertexID: Input High = INT => VertexIndex, ES300.vertex().gles();
    gl_InstanceID: Input High = INT => InstanceId, ES300.vertex().gles();
    gl_VertexIndex: Input High = INT => VertexIndex, ES300.vertex().vulkan();
    gl_InstanceIndex: Input High = INT => InstanceIndex, ES300.vertex().vulkan();

    gl_FragColor: Output Medium = VEC4, ES100_ONLY.fragment();
    gl_LastFragData: Input Medium = DRAW_BUFFERS => LastFragColor, with(FramebufferFetch).fragment();
    gl_LastFragColorARM: Input Medium = VEC4 => LastFragColor, with(ArmFramebufferFetch).fragment();
    gl_LastFragDepthARM: Input High = FLOAT => LastFragColor, with(DepthStencilFetch).fragment();
    gl_LastFragStencilARM: Input Low = INT => LastFragColor, with(DepthStencilFetch).fragment();
    gl_MaxShaderPixelLocalStorageFastSizeEXT: Private Medium = Form::Constant(16), with(PixelLocalStorage);
    gl_MaxShaderPixelLocalStorageSizeEXT: Private Medium = Form::Constant(16), with(PixelLocalStorage);
    gl_FragData: Output Medium = DRAW_BUFFERS, ES100_ONLY.fragment();
    gl_FragCoord: Input Medium = VEC4 => FragCoord, ES100_ONLY.fragment();
    gl_FragCoord: Input High = VEC4 => FragCoord, ES300.fragment();
    gl_FrontFacing: Input = BOOL => FrontFacing, ES100.fragment();
    gl_PointCoord: Input Medium = VEC2 => PointCoord, ES100.fragment();
    gl_FragDepth: Output High = FLOAT => FragDepth, ES300.fragment();
    gl_FragDepthEXT: Output High = FLOAT => FragDepth, with(FragDepth).fragment();
    gl_HelperInvocation: Input = BOOL => HelperInvocation, ES310.fragment();
    gl_SampleID: Input Low = INT => SampleId, SAMPLES;
    gl_SamplePosition: Input Medium = VEC2 => SamplePosition, SAMPLES;
    gl_SampleMaskIn: Input High = SAMPLE_MASK => SampleMask, SAMPLES;
    gl_SampleMask: Output High = SAMPLE_MASK => SampleMask, SAMPLES;
    gl_FragSizeEXT: Input High = IVEC2 => FragSize, with(InvocationDensity).fragment();
    gl_FragInvocationCountEXT: Input High = INT => FragInvocationCount, with(InvocationDensity).fragment();

    gl_NumWorkGroups: Input High = UVEC3 => NumWorkgroups, ES310.compute();
    gl_WorkGroupSize: Private High = Form::WorkgroupSize, ES310.compute();
    gl_WorkGroupID: Input High = UVEC3 => WorkgroupId, ES310.compute();
    gl_LocalInvocationID: Input High = UVEC3 => LocalInvocationId, ES310.compute();
    gl_GlobalInvocationID: Input High = UVEC3 => GlobalInvocationId, ES310.compute();
    gl_LocalInvocationIndex: Input High = UINT => LocalInvocationIndex, ES310.compute();

    gl_in: Input = Form::PerVertex, ES310.stages(&[TessControl, TessEvaluation, Geometry]);
    gl_out: Output = Form::PerVertex, CONTROL;
    gl_InvocationID: Input High = INT => InvocationId, ES310.stages(&[TessControl, Geometry]);
    gl_PatchVerticesIn: Input High = INT => PatchVertices, ES310.stages(&[TessControl, TessEvaluation]);
    gl_TessCoord: Input High = VEC3 => TessCoord, EVALUATION;
    gl_TessLevelOuter: Output High = OUTER_LEVELS => TessLevelOuter, CONTROL;
    gl_TessLevelOuter: Input High = OUTER_LEVELS => TessLevelOuter, EVALUATION;
    gl_TessLevelInner: Output High = INNER_LEVELS => TessLevelInner, CONTROL;
    gl_TessLevelInner: Input High = INNER_LEVELS => TessLevelInner, EVALUATION;
    gl_BoundingBox: Output High = CORNERS => BoundingBox, ES320.stages(&[TessControl]);
    gl_BoundingBoxEXT: Output High = CORNERS => BoundingBox, with(BoundingBox).stages(&[TessControl]);
    gl_BoundingBoxOES: Output High = CORNERS => BoundingBox, with(BoundingBox).stages(&[TessControl]);
    gl_PrimitiveIDIn: Input High = INT => PrimitiveId, GEOMETRY;
    gl_PrimitiveID: Input High = INT => PrimitiveId, ES310.stages(&[TessControl, TessEvaluation]);
    gl_PrimitiveID: Output High = INT => PrimitiveId, GEOMETRY;
    gl_PrimitiveID: Input High = INT => PrimitiveId, LAYERED.or(TessellationShader);
    gl_Layer: Output High = INT => Layer, GEOMETRY;
    gl_Layer: Output High = INT => Layer, EARLY_LAYERS;
    gl_Layer: Input High = INT => Layer, LAYERED;

    gl_ClipDistance: Output High = Form::Distances => ClipDistance, CLIP_OUTPUT;
    gl_ClipDistance: Input High = Form::Distances => ClipDistance, CLIP_DISTANCES.fragment();
    gl_CullDistance: Output High = Form::Distances => CullDistance, CLIP_OUTPUT;
    gl_CullDistance: Input High = Form::Distances => CullDistance, CLIP_DISTANCES.fragment();
    gl_ViewID_OVR: Input High = UINT => ViewIndex, with(OvrMultiview).stages(GRAPHICS);
    gl_ViewIndex: Input High = INT => ViewIndex, with(Multiview).stages(GRAPHICS);

    gl_ViewportIndex: Output High = INT => ViewportIndex, CORE.stages(&[Geometry]);
    gl_ViewportIndex: Output High = INT => ViewportIndex, EARLY_LAYERS;
    gl_ViewportIndex: Input High = INT => ViewportIndex, CORE.fragment();

    gl_BaseVertex: Input High = INT => BaseVertex, DRAW_PARAMETERS;
    gl_BaseInstance: Input High = INT => BaseInstance, DRAW_PARAMETERS;
    gl_DrawID: Input High = INT => DrawIndex, DRAW_PARAMETERS;
    gl_DrawID: Input High = INT => DrawIndex, with(MultiDraw).vertex();
    gl_BaseVertexARB: Input High = INT => BaseVertex, with(DrawParameters).vertex();
    gl_BaseInstanceARB: Input High = INT => BaseInstance, with(DrawParameters).vertex();
    gl_DrawIDARB: Input High = INT => DrawIndex, with(DrawParameters).vertex();
    gl_FragStencilRefARB: Output High = INT => FragStencilRef, with(StencilExport).fragment();
    gl_ShadingRateEXT: Input High = INT => ShadingRate, with(ShadingRate).fragment();
    gl_PrimitiveShadingRateEXT: Output High = INT => PrimitiveShadingRate, with(ShadingRate).stages(&[Vertex, Geometry]);
    gl_ShadingRateFlag2VerticalPixelsEXT: Private High = Form::Constant(1), with(ShadingRate);
    gl_ShadingRateFlag4VerticalPixelsEXT: Private High = Form::Constant(2), with(ShadingRate);
    gl_ShadingRateFlag2HorizontalPixelsEXT: Private High = Form::Constant(4), with(ShadingRate);
    gl_ShadingRateFlag4HorizontalPixelsEXT: Private High = Form::Constant(8), with(ShadingRate);

    gl_SubgroupSize: Input Medium = UINT => SubgroupSize, with(SubgroupBasic);
    gl_SubgroupInvocationID: Input Medium = UINT => SubgroupInvocationId, with(SubgroupBasic);
    gl_SubgroupID: Input High = UINT => SubgroupId, with(SubgroupBasic).compute();
    gl_NumSubgroups: Input High = UINT => NumSubgroups, with(SubgroupBasic).compute();
    gl_SubgroupEqMask: Input High = UVEC4 => SubgroupEqMask, with(SubgroupBallot);
    gl_SubgroupGeMask: Input High = UVEC4 => SubgroupGeMask, with(SubgroupBallot);
    gl_SubgroupGtMask: Input High = UVEC4 => SubgroupGtMask, with(SubgroupBallot);
    gl_SubgroupLeMask: Input High = UVEC4 => SubgroupLeMask, with(SubgroupBallot);
    gl_SubgroupLtMask: Input High = UVEC4 => SubgroupLtMask, with(SubgroupBallot);

    gl_DepthRange: Uniform = Form::DepthRange, ES100.gles();
    gl_NumSamples: Uniform Low = INT, ES320.or(SampleVariables).gles();
}

/// Every name that [`variable`] knows. Some come more than once.
pub fn variable_names() -> impl Iterator<Item = &'static str> {
    VARIABLES.iter().map(|row| row.name).chain(LIMITS.iter().map(|row| row.name))
}

/// Declares a builtin variable or constant. `layout` is what the shader has said so far. Each call for a block makes
/// a new struct type, so call it once for each name.
pub fn variable(
    name: &str,
    language: Language,
    layout: &StageLayout,
    limits: &ResourceLimits,
    types: &mut Types,
) -> Result<Declaration, Missing> {
    let rows = || VARIABLES.iter().filter(|row| row.name == name);
    if let Some(row) = rows().find(|row| row.availability.holds(language)) {
        return Context { language, layout, limits, types }.declare(row);
    }
    if let Some(row) = rows().min_by_key(|row| row.availability.distance(language)) {
        return Err(Missing::Unavailable(row.availability));
    }
    let row = LIMITS.iter().find(|row| row.name == name).ok_or(Missing::Unknown)?;
    if !row.availability.holds(language) {
        return Err(Missing::Unavailable(row.availability));
    }
    let value = (row.value)(&limits.seen_by(language));
    // The specification gives highp to the compute sizes and to the one constant that only Vulkan has.
    let is_highp = value.ty.lanes > 1 || row.availability.dialect.is_some() || language.has(HIGHP_BY_DEFAULT);
    let precision = if is_highp { High } else { Medium };
    let qualifiers = Qualifiers { precision: Some(precision), ..Qualifiers::default() };
    Ok(Declaration {
        name: row.name,
        ty: value.ty.into(),
        storage: Storage::Private,
        qualifiers,
        constant: Some(value),
    })
}

struct Context<'a> {
    language: Language,
    layout: &'a StageLayout,
    limits: &'a ResourceLimits,
    types: &'a mut Types,
}

impl Context<'_> {
    fn declare(&mut self, row: &Row) -> Result<Declaration, Missing> {
        let mut constant = None;
        let ty = match row.form {
            Form::Plain(ty) => ty,
            Form::Array(element, length) => {
                self.types.array(element, ArrayLength::Fixed(length(&self.limits.seen_by(self.language))))
            }
            Form::Distances => self.types.array(Type::FLOAT, ArrayLength::Runtime),
            Form::PerVertex => self.per_vertex(row.storage),
            Form::DepthRange => {
                let members = ["near", "far", "diff"].map(|name| member(name, Type::FLOAT, None));
                self.structure("gl_DepthRangeParameters", members.into(), None)
            }
            Form::Constant(lane) => constant.insert(Vector::from_lanes(Scalar::I32, &[lane])).ty.into(),
            Form::WorkgroupSize => {
                let size = self.layout.workgroup_size.ok_or(Missing::NoWorkgroupSize)?;
                constant.insert(Vector::from_lanes(Scalar::U32, &size)).ty.into()
            }
        };

        let precision = if self.language.has(HIGHP_BY_DEFAULT) { row.precision.and(Some(High)) } else { row.precision };
        let mut qualifiers = Qualifiers { precision, system: row.system, ..Qualifiers::default() };
        qualifiers.patch =
            matches!(row.system, Some(System::TessLevelOuter | System::TessLevelInner | System::BoundingBox));
        let is_integer = self.types.innermost(ty).shape().is_some_and(|shape| shape.scalar.is_int());
        match (self.language.stage, row.storage) {
            (Fragment, Input) if is_integer => qualifiers.interpolation = Interpolation::Flat,
            (Fragment, Output) if row.system.is_none() => qualifiers.layout.location = Some(0),
            _ => {}
        }
        Ok(Declaration { name: row.name, ty, storage: row.storage, qualifiers, constant })
    }

    fn per_vertex(&mut self, storage: Storage) -> Type {
        let stage = self.language.stage;
        let mut members = vec![member("gl_Position", Type::vector(Scalar::F32, 4), Some(System::Position))];
        if self.language.has(if stage == Geometry { GEOMETRY_POINT_SIZE } else { TESSELLATION_POINT_SIZE }) {
            members.push(member("gl_PointSize", Type::FLOAT, Some(System::PointSize)));
        }
        if self.language.has(CLIP_DISTANCES) {
            let distances = self.types.array(Type::FLOAT, ArrayLength::Runtime);
            members.push(member("gl_ClipDistance", distances, Some(System::ClipDistance)));
            members.push(member("gl_CullDistance", distances, Some(System::CullDistance)));
        }
        let vertices = match (stage, storage) {
            (Geometry, _) => self.layout.input_primitive.map(vertex_count),
            (_, Output) => self.layout.output_vertices,
            _ => Some(self.limits.max_patch_vertices as u32),
        };
        let block = self.structure("gl_PerVertex", members, Some(Packing::Shared));
        self.types.array(block, vertices.map_or(ArrayLength::Runtime, ArrayLength::Fixed))
    }

    fn structure(&mut self, name: &str, members: Vec<Member>, block: Option<Packing>) -> Type {
        Type::Struct(self.types.add_struct(StructType { name: name.into(), members, block, span: Span::NONE }))
    }
}

fn member(name: &str, ty: Type, system: Option<System>) -> Member {
    let qualifiers = Qualifiers { precision: Some(High), system, ..Qualifiers::default() };
    Member { name: name.into(), ty, qualifiers, span: Span::NONE }
}

/// How many vertices a geometry shader reads for each primitive.
pub fn vertex_count(primitive: Primitive) -> u32 {
    match primitive {
        Primitive::Points => 1,
        Primitive::Lines | Primitive::LineStrip | Primitive::Isolines => 2,
        Primitive::Triangles | Primitive::TriangleStrip => 3,
        Primitive::LinesAdjacency | Primitive::Quads => 4,
        Primitive::TrianglesAdjacency => 6,
    }
}
