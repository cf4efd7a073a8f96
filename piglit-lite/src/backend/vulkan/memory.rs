//! Buffers and images, and copying to and from them.

use ash::{Device, vk};
use base::{Dimension, Opaque};
use simulate::interpreter::Texture;

use super::formats::Format;
use super::scope::Scope;
use crate::case::{Stop, fail};

/// Memory that the host can map.
#[derive(Clone, Copy)]
pub struct Buffer {
    pub handle: vk::Buffer,
    memory: vk::DeviceMemory,
    size: usize,
}

/// Always in the general layout.
pub struct Image {
    pub view: vk::ImageView,
    /// Holds all levels on their way in, and the first on its way out.
    pub staging: Buffer,
    handle: vk::Image,
    first_level: vk::BufferImageCopy,
}

impl Scope {
    fn allocate(
        &mut self,
        needs: vk::MemoryRequirements,
        flags: vk::MemoryPropertyFlags,
    ) -> Result<vk::DeviceMemory, Stop> {
        let fits = |&(index, ty): &(u32, &vk::MemoryType)| {
            needs.memory_type_bits >> index & 1 != 0 && ty.property_flags.contains(flags)
        };
        let Some((index, _)) = (0..).zip(self.gpu.memory.memory_types_as_slice()).find(fits) else {
            return fail("the device has no fitting memory");
        };
        let mut info = vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(index);
        let mut addressed = vk::MemoryAllocateFlagsInfo::default().flags(vk::MemoryAllocateFlags::DEVICE_ADDRESS);
        if self.has_addresses() {
            info = info.push_next(&mut addressed);
        }
        Ok(self.own(unsafe { self.gpu.device.allocate_memory(&info, None) }?, Device::free_memory))
    }

    fn has_addresses(&self) -> bool {
        self.gpu.has(spirv::Capability::PhysicalStorageBufferAddresses)
    }

    /// Replaces each made-up address in `buffer` with the device's. `targets` has the high half of each.
    pub fn relocate(&self, buffer: &Buffer, targets: &[(u32, Buffer)]) -> Result<(), Stop> {
        self.with_mapped(buffer, |bytes| {
            for word in bytes.as_chunks_mut().0 {
                let address = u64::from_le_bytes(*word);
                if let Some((_, target)) = targets.iter().find(|(high, _)| u64::from(*high) == address >> 32) {
                    let info = vk::BufferDeviceAddressInfo::default().buffer(target.handle);
                    *word = (unsafe { self.gpu.device.get_buffer_device_address(&info) } + (address & 0xffff_ffff))
                        .to_le_bytes();
                }
            }
        })
    }

    /// A buffer that serves any use.
    pub fn buffer(&mut self, contents: &[u8]) -> Result<Buffer, Stop> {
        use vk::BufferUsageFlags as Usage;
        let usage = (Usage::TRANSFER_SRC | Usage::TRANSFER_DST | Usage::VERTEX_BUFFER | Usage::INDEX_BUFFER)
            | (Usage::UNIFORM_BUFFER
                | Usage::STORAGE_BUFFER
                | Usage::UNIFORM_TEXEL_BUFFER
                | Usage::STORAGE_TEXEL_BUFFER);
        let usage = if self.gpu.feedback.is_some() { usage | Usage::TRANSFORM_FEEDBACK_BUFFER_EXT } else { usage };
        let usage = if self.has_addresses() { usage | Usage::SHADER_DEVICE_ADDRESS } else { usage };
        let info = vk::BufferCreateInfo::default().size(contents.len().max(1) as u64).usage(usage);
        let handle = self.own(unsafe { self.gpu.device.create_buffer(&info, None) }?, Device::destroy_buffer);
        let flags = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
        let memory = self.allocate(unsafe { self.gpu.device.get_buffer_memory_requirements(handle) }, flags)?;
        unsafe { self.gpu.device.bind_buffer_memory(handle, memory, 0) }?;
        let buffer = Buffer { handle, memory, size: contents.len() };
        self.with_mapped(&buffer, |bytes| bytes.copy_from_slice(contents))?;
        Ok(buffer)
    }

    pub fn read(&self, buffer: &Buffer) -> Result<Vec<u8>, Stop> {
        self.with_mapped(buffer, |bytes| bytes.to_vec())
    }

    fn with_mapped<T>(&self, buffer: &Buffer, action: impl FnOnce(&mut [u8]) -> T) -> Result<T, Stop> {
        unsafe {
            let start = self.gpu.device.map_memory(buffer.memory, 0, vk::WHOLE_SIZE, vk::MemoryMapFlags::empty())?;
            let result = action(std::slice::from_raw_parts_mut(start.cast(), buffer.size));
            self.gpu.device.unmap_memory(buffer.memory);
            Ok(result)
        }
    }

    /// An image that shaders may declare as `ty`, filled once `commands` have run.
    pub fn image(
        &mut self,
        commands: vk::CommandBuffer,
        contents: &Texture,
        ty: Opaque,
        format: Format,
        usage: vk::ImageUsageFlags,
    ) -> Result<Image, Stop> {
        let (image_type, view_type) = match (ty.dimension, ty.arrayed) {
            (Dimension::D1, false) => (vk::ImageType::TYPE_1D, vk::ImageViewType::TYPE_1D),
            (Dimension::D1, true) => (vk::ImageType::TYPE_1D, vk::ImageViewType::TYPE_1D_ARRAY),
            (Dimension::D3, _) => (vk::ImageType::TYPE_3D, vk::ImageViewType::TYPE_3D),
            (Dimension::Cube, false) => (vk::ImageType::TYPE_2D, vk::ImageViewType::CUBE),
            (Dimension::Cube, true) => (vk::ImageType::TYPE_2D, vk::ImageViewType::CUBE_ARRAY),
            (_, false) => (vk::ImageType::TYPE_2D, vk::ImageViewType::TYPE_2D),
            (_, true) => (vk::ImageType::TYPE_2D, vk::ImageViewType::TYPE_2D_ARRAY),
        };
        let (mut bytes, mut copies) = (Vec::new(), Vec::new());
        for (mip_level, level) in (0..).zip(&contents.levels) {
            let [width, height, slices] = level.size;
            let (depth, layer_count) = if ty.dimension == Dimension::D3 { (slices, 1) } else { (1, slices) };
            let part = vk::ImageSubresourceLayers {
                aspect_mask: format.aspect(),
                mip_level,
                base_array_layer: 0,
                layer_count,
            };
            let copy = vk::BufferImageCopy::default().buffer_offset(bytes.len() as u64).image_subresource(part);
            copies.push(copy.image_extent(vk::Extent3D { width, height, depth }));
            bytes.extend(format.encode(&level.texels));
        }
        let Some(&first_level) = copies.first() else { return fail("a texture has no levels") };
        let (extent, layers) = (first_level.image_extent, first_level.image_subresource.layer_count);
        let is_cube = ty.dimension == Dimension::Cube;
        let per_layer = if is_cube { 6 } else { 1 };
        if layers % per_layer != 0 || !ty.arrayed && layers != per_layer || is_cube && extent.width != extent.height {
            return fail(format!("a texture of size {:?} is no {ty}", contents.levels[0].size));
        }
        let info = vk::ImageCreateInfo::default()
            .flags(if is_cube { vk::ImageCreateFlags::CUBE_COMPATIBLE } else { vk::ImageCreateFlags::empty() })
            .image_type(image_type)
            .format(format.vulkan)
            .extent(extent)
            .mip_levels(copies.len() as u32)
            .array_layers(layers)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(usage | vk::ImageUsageFlags::TRANSFER_SRC | vk::ImageUsageFlags::TRANSFER_DST);
        let handle = self.own(unsafe { self.gpu.device.create_image(&info, None) }?, Device::destroy_image);
        let needs = unsafe { self.gpu.device.get_image_memory_requirements(handle) };
        let memory = self.allocate(needs, vk::MemoryPropertyFlags::empty())?;
        unsafe { self.gpu.device.bind_image_memory(handle, memory, 0) }?;
        let whole = vk::ImageSubresourceRange::default().aspect_mask(format.aspect());
        let whole = whole.level_count(info.mip_levels).layer_count(layers);
        let info = vk::ImageViewCreateInfo::default().image(handle).view_type(view_type).format(format.vulkan);
        let view = unsafe { self.gpu.device.create_image_view(&info.subresource_range(whole), None) }?;
        let view = self.own(view, Device::destroy_image_view);

        let (staging, layout) = (self.buffer(&bytes)?, vk::ImageLayout::GENERAL);
        let transition = vk::ImageMemoryBarrier::default().image(handle).subresource_range(whole).new_layout(layout);
        self.barrier_with(commands, &[transition.dst_access_mask(vk::AccessFlags::TRANSFER_WRITE)]);
        unsafe { self.gpu.device.cmd_copy_buffer_to_image(commands, staging.handle, handle, layout, &copies) };
        Ok(Image { view, staging, handle, first_level })
    }

    pub fn copy_out(&self, commands: vk::CommandBuffer, image: &Image) {
        let (layout, copies) = (vk::ImageLayout::GENERAL, [image.first_level]);
        unsafe {
            self.gpu.device.cmd_copy_image_to_buffer(commands, image.handle, layout, image.staging.handle, &copies)
        };
    }
}
