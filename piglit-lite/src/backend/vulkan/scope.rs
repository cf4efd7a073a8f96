//! The ownership of what is made on the device, and the running of commands.

use std::rc::Rc;

use ash::{Device, vk};

use super::device::Gpu;
use crate::case::Stop;

type Destroy<Handle> = unsafe fn(&Device, Handle, Option<&vk::AllocationCallbacks<'_>>);
type CleanUp = Box<dyn FnOnce(&Device)>;

/// Owns Vulkan objects, and destroys them in reverse order.
pub struct Scope {
    pub gpu: Rc<Gpu>,
    clean_ups: Vec<CleanUp>,
}

impl Scope {
    pub fn new(gpu: &Rc<Gpu>) -> Self {
        Self { gpu: gpu.clone(), clean_ups: Vec::new() }
    }

    pub fn own<Handle: Copy + 'static>(&mut self, handle: Handle, destroy: Destroy<Handle>) -> Handle {
        self.clean_ups.push(Box::new(move |device| unsafe { destroy(device, handle, None) }));
        handle
    }

    pub fn begin(&mut self) -> Result<vk::CommandBuffer, Stop> {
        let info = vk::CommandPoolCreateInfo::default().queue_family_index(self.gpu.family);
        let pool = self.own(unsafe { self.gpu.device.create_command_pool(&info, None) }?, Device::destroy_command_pool);
        let info = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
        let commands = unsafe { self.gpu.device.allocate_command_buffers(&info) }?[0];
        unsafe { self.gpu.device.begin_command_buffer(commands, &vk::CommandBufferBeginInfo::default()) }?;
        Ok(commands)
    }

    /// Makes all earlier writes visible to all that comes later, the host included.
    pub fn barrier(&self, commands: vk::CommandBuffer) {
        self.barrier_with(commands, &[]);
    }

    pub fn barrier_with(&self, commands: vk::CommandBuffer, transitions: &[vk::ImageMemoryBarrier<'_>]) {
        let access = vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE;
        let memory = [vk::MemoryBarrier::default().src_access_mask(access).dst_access_mask(access)];
        let (before, flags) = (vk::PipelineStageFlags::ALL_COMMANDS, vk::DependencyFlags::empty());
        let after = before | vk::PipelineStageFlags::HOST;
        unsafe { self.gpu.device.cmd_pipeline_barrier(commands, before, after, flags, &memory, &[], transitions) };
    }

    pub fn submit_and_wait(&self, commands: vk::CommandBuffer) -> Result<(), Stop> {
        self.barrier(commands);
        let (device, buffers) = (&self.gpu.device, [commands]);
        unsafe {
            device.end_command_buffer(commands)?;
            let queue = device.get_device_queue(self.gpu.family, 0);
            device.queue_submit(queue, &[vk::SubmitInfo::default().command_buffers(&buffers)], vk::Fence::null())?;
            Ok(device.queue_wait_idle(queue)?)
        }
    }
}

impl Drop for Scope {
    fn drop(&mut self) {
        self.clean_ups.drain(..).rev().for_each(|clean_up| clean_up(&self.gpu.device));
    }
}
