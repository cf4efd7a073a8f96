//! Opens the device, and learns what it lacks.

use ash::ext::{debug_utils, transform_feedback};
use ash::{Device, vk};
use spirv::Capability;

use super::validation;

pub struct Gpu {
    /// Keeps the library loaded.
    _entry: ash::Entry,
    instance: ash::Instance,
    messenger: Option<(debug_utils::Instance, vk::DebugUtilsMessengerEXT)>,
    pub device: Device,
    /// `None` if the device has no transform feedback.
    pub feedback: Option<transform_feedback::Device>,
    pub memory: vk::PhysicalDeviceMemoryProperties,
    pub driver: String,
    /// The queue family that both draws and computes.
    pub family: u32,
    /// The optional capabilities of SPIR-V that the device lacks.
    lacks: Vec<Capability>,
}

impl Gpu {
    /// Turns on every feature that the first fit device has.
    pub fn open(validates: bool) -> Result<Self, String> {
        let entry = unsafe { ash::Entry::load() }.map_err(|error| error.to_string())?;
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
        let mut info = vk::InstanceCreateInfo::default().application_info(&application);
        let (layers, extensions) = ([validation::LAYER.as_ptr()], [debug_utils::NAME.as_ptr()]);
        if validates {
            info = info.enabled_layer_names(&layers).enabled_extension_names(&extensions);
        }
        let instance = unsafe { entry.create_instance(&info, None) }.map_err(|error| match error {
            vk::Result::ERROR_LAYER_NOT_PRESENT => "its validation layer is not installed".into(),
            _ => format!("no driver: {error:?}"),
        })?;
        let listen = || {
            let utilities = debug_utils::Instance::new(&entry, &instance);
            let made = unsafe { utilities.create_debug_utils_messenger(&validation::messenger_info(), None) };
            made.map(|messenger| (utilities, messenger)).map_err(|error| format!("{error:?}"))
        };
        let messenger = validates.then(listen).transpose()?;
        let fit = |physical| {
            let version = unsafe { instance.get_physical_device_properties(physical) }.api_version;
            let families = unsafe { instance.get_physical_device_queue_family_properties(physical) };
            let wanted = vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE;
            let family = families.iter().position(|family| family.queue_flags.contains(wanted))?;
            (version >= vk::API_VERSION_1_2).then_some((physical, family as u32))
        };
        let devices = unsafe { instance.enumerate_physical_devices() }.unwrap_or_default();
        let (physical, family) = devices.into_iter().find_map(fit).ok_or("no device offers Vulkan 1.2")?;

        let (mut v11, mut v12) =
            (vk::PhysicalDeviceVulkan11Features::default(), vk::PhysicalDeviceVulkan12Features::default());
        let mut v13 = vk::PhysicalDeviceVulkan13Features::default();
        let mut features = vk::PhysicalDeviceFeatures2::default().push_next(&mut v11).push_next(&mut v12);
        let offered = unsafe { instance.enumerate_device_extension_properties(physical) }.unwrap_or_default();
        let has_feedback = offered.iter().any(|it| it.extension_name_as_c_str() == Ok(transform_feedback::NAME));
        let extensions = has_feedback.then_some(transform_feedback::NAME.as_ptr());
        let mut feedback_features = vk::PhysicalDeviceTransformFeedbackFeaturesEXT::default();
        if has_feedback {
            features = features.push_next(&mut feedback_features);
        }
        if unsafe { instance.get_physical_device_properties(physical) }.api_version >= vk::API_VERSION_1_3 {
            features = features.push_next(&mut v13);
        }
        unsafe { instance.get_physical_device_features2(physical, &mut features) };
        let core = features.features;
        let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0])];
        let info = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_extension_names(extensions.as_slice())
            .push_next(&mut features);
        let device = unsafe { instance.create_device(physical, &info, None) }.map_err(|error| format!("{error:?}"))?;
        let feedback = has_feedback.then(|| transform_feedback::Device::new(&instance, &device));
        let mut subgroups = vk::PhysicalDeviceSubgroupProperties::default();
        let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut subgroups);
        unsafe { instance.get_physical_device_properties2(physical, &mut properties) };
        let has_subgroup = |operations| subgroups.supported_operations.contains(operations).into();
        let optional = [
            (Capability::TransformFeedback, has_feedback.into()),
            (Capability::Geometry, core.geometry_shader),
            (Capability::Tessellation, core.tessellation_shader),
            (Capability::GeometryPointSize, core.shader_tessellation_and_geometry_point_size),
            (Capability::TessellationPointSize, core.shader_tessellation_and_geometry_point_size),
            (Capability::ClipDistance, core.shader_clip_distance),
            (Capability::CullDistance, core.shader_cull_distance),
            (Capability::SampleRateShading, core.sample_rate_shading),
            (Capability::InterpolationFunction, core.sample_rate_shading),
            (Capability::ImageGatherExtended, core.shader_image_gather_extended),
            (Capability::SampledCubeArray, core.image_cube_array),
            (Capability::ImageCubeArray, core.image_cube_array),
            (Capability::SampledImageArrayDynamicIndexing, core.shader_sampled_image_array_dynamic_indexing),
            (Capability::Int16, core.shader_int16),
            (Capability::Float16, v12.shader_float16),
            (Capability::StorageBuffer16BitAccess, v11.storage_buffer16_bit_access),
            (Capability::UniformAndStorageBuffer16BitAccess, v11.uniform_and_storage_buffer16_bit_access),
            (Capability::StoragePushConstant16, v11.storage_push_constant16),
            (Capability::StorageInputOutput16, v11.storage_input_output16),
            (Capability::MultiView, v11.multiview),
            (Capability::PhysicalStorageBufferAddresses, v12.buffer_device_address),
            (Capability::Int64, core.shader_int64),
            (Capability::Int8, v12.shader_int8),
            (Capability::StorageBuffer8BitAccess, v12.storage_buffer8_bit_access),
            (Capability::FragmentDensityEXT, vk::FALSE),
            (Capability::RuntimeDescriptorArray, v12.runtime_descriptor_array),
            (Capability::SampledImageArrayNonUniformIndexing, v12.shader_sampled_image_array_non_uniform_indexing),
            (Capability::StorageBufferArrayNonUniformIndexing, v12.shader_storage_buffer_array_non_uniform_indexing),
            (Capability::StorageImageArrayNonUniformIndexing, v12.shader_storage_image_array_non_uniform_indexing),
            (Capability::UniformBufferArrayNonUniformIndexing, v12.shader_uniform_buffer_array_non_uniform_indexing),
            (Capability::StorageImageReadWithoutFormat, core.shader_storage_image_read_without_format),
            (Capability::DemoteToHelperInvocation, v13.shader_demote_to_helper_invocation),
            (Capability::GroupNonUniformClustered, has_subgroup(vk::SubgroupFeatureFlags::CLUSTERED)),
            (Capability::GroupNonUniformShuffle, has_subgroup(vk::SubgroupFeatureFlags::SHUFFLE)),
            (Capability::GroupNonUniformShuffleRelative, has_subgroup(vk::SubgroupFeatureFlags::SHUFFLE_RELATIVE)),
            (Capability::GroupNonUniformQuad, has_subgroup(vk::SubgroupFeatureFlags::QUAD)),
            (Capability::GroupNonUniformRotateKHR, vk::FALSE),
            (Capability::FragmentShadingRateKHR, vk::FALSE),
            (Capability::StencilExportEXT, vk::FALSE),
        ];
        let lacks =
            optional.into_iter().filter(|&(_, has)| has == vk::FALSE).map(|(capability, _)| capability).collect();
        let memory = unsafe { instance.get_physical_device_memory_properties(physical) };
        let mut about = vk::PhysicalDeviceDriverProperties::default();
        let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut about);
        unsafe { instance.get_physical_device_properties2(physical, &mut properties) };
        let words = [about.driver_name_as_c_str(), about.driver_info_as_c_str()];
        let driver = words.map(|text| text.unwrap_or_default().to_string_lossy()).join(" ");
        Ok(Self { _entry: entry, instance, messenger, device, feedback, memory, driver, family, lacks })
    }

    pub fn has(&self, capability: Capability) -> bool {
        !self.lacks.contains(&capability)
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        unsafe {
            self.device.destroy_device(None);
            if let Some((utilities, messenger)) = &self.messenger {
                utilities.destroy_debug_utils_messenger(*messenger, None);
            }
            self.instance.destroy_instance(None);
        }
    }
}
