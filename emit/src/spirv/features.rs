//! The optional features of Vulkan that a module needs, by their names in `VkPhysicalDeviceFeatures` and its extensions.

use base::{MemoryAccess, Packing, Stage, Storage};
use nir::interface::ResourceKind;
use nir::{Module, Op, Variable};
use spirv::Capability::{self, *};

use super::{Options, Writer};

const FEATURES: &[(&str, &[Capability])] = &[
    ("shaderFloat16", &[Float16]),
    ("shaderInt16", &[Int16]),
    ("shaderInt8", &[Int8]),
    ("shaderInt64", &[Int64]),
    ("storageBuffer8BitAccess", &[StorageBuffer8BitAccess]),
    ("uniformAndStorageBuffer8BitAccess", &[UniformAndStorageBuffer8BitAccess]),
    ("storagePushConstant8", &[StoragePushConstant8]),
    ("bufferDeviceAddress", &[PhysicalStorageBufferAddresses]),
    ("storageBuffer16BitAccess", &[StorageBuffer16BitAccess]),
    ("uniformAndStorageBuffer16BitAccess", &[UniformAndStorageBuffer16BitAccess]),
    ("storagePushConstant16", &[StoragePushConstant16]),
    ("storageInputOutput16", &[StorageInputOutput16]),
    ("geometryShader", &[Geometry]),
    ("tessellationShader", &[Tessellation]),
    ("shaderTessellationAndGeometryPointSize", &[GeometryPointSize, TessellationPointSize]),
    ("shaderClipDistance", &[ClipDistance]),
    ("shaderCullDistance", &[CullDistance]),
    ("sampleRateShading", &[SampleRateShading, InterpolationFunction]),
    ("shaderImageGatherExtended", &[ImageGatherExtended]),
    ("imageCubeArray", &[SampledCubeArray, ImageCubeArray]),
    ("shaderStorageImageReadWithoutFormat", &[StorageImageReadWithoutFormat]),
    ("shaderStorageImageWriteWithoutFormat", &[StorageImageWriteWithoutFormat]),
    ("shaderUniformBufferArrayDynamicIndexing", &[UniformBufferArrayDynamicIndexing]),
    ("shaderStorageBufferArrayDynamicIndexing", &[StorageBufferArrayDynamicIndexing]),
    ("shaderSampledImageArrayDynamicIndexing", &[SampledImageArrayDynamicIndexing]),
    ("shaderStorageImageArrayDynamicIndexing", &[StorageImageArrayDynamicIndexing]),
    ("shaderUniformTexelBufferArrayDynamicIndexing", &[UniformTexelBufferArrayDynamicIndexing]),
    ("shaderStorageTexelBufferArrayDynamicIndexing", &[StorageTexelBufferArrayDynamicIndexing]),
    ("shaderInputAttachmentArrayDynamicIndexing", &[InputAttachmentArrayDynamicIndexing]),
    ("transformFeedback", &[TransformFeedback]),
    ("multiview", &[MultiView]),
    ("fragmentDensityMap", &[FragmentDensityEXT]),
    ("shaderStorageImageExtendedFormats", &[StorageImageExtendedFormats]),
    ("shaderStorageImageMultisample", &[StorageImageMultisample, ImageMSArray]),
    ("runtimeDescriptorArray", &[RuntimeDescriptorArray]),
    ("shaderUniformBufferArrayNonUniformIndexing", &[UniformBufferArrayNonUniformIndexing]),
    ("shaderStorageBufferArrayNonUniformIndexing", &[StorageBufferArrayNonUniformIndexing]),
    ("shaderSampledImageArrayNonUniformIndexing", &[SampledImageArrayNonUniformIndexing]),
    ("shaderStorageImageArrayNonUniformIndexing", &[StorageImageArrayNonUniformIndexing]),
    ("shaderUniformTexelBufferArrayNonUniformIndexing", &[UniformTexelBufferArrayNonUniformIndexing]),
    ("shaderStorageTexelBufferArrayNonUniformIndexing", &[StorageTexelBufferArrayNonUniformIndexing]),
    ("shaderInputAttachmentArrayNonUniformIndexing", &[InputAttachmentArrayNonUniformIndexing]),
    ("shaderDrawParameters", &[DrawParameters]),
    ("shaderDemoteToHelperInvocation", &[DemoteToHelperInvocation]),
    ("multiViewport", &[MultiViewport]),
    ("shaderSubgroupRotate", &[GroupNonUniformRotateKHR]),
    // These have no feature of their own, but an extension or a bit of `subgroupSupportedOperations`.
    ("VK_EXT_shader_viewport_index_layer", &[ShaderViewportIndexLayerEXT]),
    ("VK_EXT_shader_stencil_export", &[StencilExportEXT]),
    ("VK_KHR_fragment_shading_rate", &[FragmentShadingRateKHR]),
    ("VK_SUBGROUP_FEATURE_BASIC_BIT", &[GroupNonUniform]),
    ("VK_SUBGROUP_FEATURE_VOTE_BIT", &[GroupNonUniformVote]),
    ("VK_SUBGROUP_FEATURE_BALLOT_BIT", &[GroupNonUniformBallot]),
    ("VK_SUBGROUP_FEATURE_SHUFFLE_BIT", &[GroupNonUniformShuffle]),
    ("VK_SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT", &[GroupNonUniformShuffleRelative]),
    ("VK_SUBGROUP_FEATURE_ARITHMETIC_BIT", &[GroupNonUniformArithmetic]),
    ("VK_SUBGROUP_FEATURE_CLUSTERED_BIT", &[GroupNonUniformClustered]),
    ("VK_SUBGROUP_FEATURE_QUAD_BIT", &[GroupNonUniformQuad]),
];

/// The capabilities that every Vulkan device has, or that come only beside one of the above.
const UNIVERSAL: &[Capability] = &[
    Shader,
    ImageQuery,
    InputAttachment,
    SampledBuffer,
    ImageBuffer,
    Sampled1D,
    Image1D,
    DerivativeControl,
    ShaderNonUniform,
];

/// It writes the module to learn its capabilities, so that the list cannot differ from the code.
pub fn required_features(module: &Module, options: &Options) -> Vec<&'static str> {
    let mut writer = Writer::default();
    // What is refused has no code, but the rest of its reflection is still worth having.
    _ = writer.write(module, options);
    let declared = writer.out.capabilities();
    debug_assert!(declared.iter().all(|it| UNIVERSAL.contains(it) || FEATURES.iter().any(|row| row.1.contains(it))));
    let by_capability = FEATURES.iter().filter(|(_, needed_by)| needed_by.iter().any(|it| declared.contains(it)));

    let stage = module.language.stage;
    let used = || module.variables.iter().filter(|variable| variable.is_used);
    let stores = stage != Stage::Compute && used().any(|variable| is_writable(module, variable));
    let views = declared.contains(&MultiView);
    let packs = |storage, packing| {
        used().any(|it| {
            it.storage == storage && module.block_of(it).is_some_and(|id| module.types[id].block == Some(packing))
        })
    };
    let is_narrow_subgroup = |value| {
        let is_narrow = |&operand: &_| module.body[operand].ty.scalar.is_small();
        matches!(module.body[value].op, Op::Subgroup(_)) && module.body.operands(value).iter().any(is_narrow)
    };
    let by_declaration = [
        (
            "scalarBlockLayout",
            [Storage::UniformBlock, Storage::Buffer, Storage::PushConstant]
                .into_iter()
                .any(|it| packs(it, Packing::Scalar)),
        ),
        ("uniformBufferStandardLayout", packs(Storage::UniformBlock, Packing::Std430)),
        ("shaderSubgroupExtendedTypes", module.body.values().any(is_narrow_subgroup)),
        ("fragmentStoresAndAtomics", stores && stage == Stage::Fragment),
        ("vertexPipelineStoresAndAtomics", stores && stage != Stage::Fragment),
        ("dualSrcBlend", used().any(|it| it.storage == Storage::Output && it.qualifiers.layout.index == Some(1))),
        ("multiviewGeometryShader", views && stage == Stage::Geometry),
        ("multiviewTessellationShader", views && matches!(stage, Stage::TessControl | Stage::TessEvaluation)),
    ];
    by_capability.map(|row| row.0).chain(by_declaration.into_iter().filter(|row| row.1).map(|row| row.0)).collect()
}

/// Vulkan goes by the declaration, whether or not the code writes.
fn is_writable(module: &Module, variable: &Variable) -> bool {
    let lacks_readonly = |memory: MemoryAccess| !memory.contains(MemoryAccess::READONLY);
    match (module.resource_kind(variable), module.block_of(variable)) {
        (Some(ResourceKind::Image), _) => lacks_readonly(variable.qualifiers.memory),
        (Some(ResourceKind::StorageBlock | ResourceKind::AtomicCounters), Some(block)) => {
            module.types[block].members.iter().any(|member| lacks_readonly(member.qualifiers.memory))
        }
        _ => false,
    }
}
