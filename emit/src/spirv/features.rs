//! The optional features of Vulkan that a module needs, by their names in `VkPhysicalDeviceFeatures` and its extensions.

use base::{MemoryAccess, Stage, Storage};
use nir::interface::ResourceKind;
use nir::{Module, Variable};
use spirv::Capability::{self, *};

use super::{Options, Writer};

const FEATURES: &[(&str, &[Capability])] = &[
    ("shaderFloat16", &[Float16]),
    ("shaderInt16", &[Int16]),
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
    ("multiview", &[MultiView]),
    ("fragmentDensityMap", &[FragmentDensityEXT]),
];

/// The capabilities that every Vulkan device has.
const UNIVERSAL: &[Capability] = &[Shader, ImageQuery, InputAttachment, SampledBuffer, ImageBuffer];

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
    let by_declaration = [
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
