//! Khronos's validation layer, and what it has said.

use std::ffi::{CStr, c_void};
use std::sync::{Mutex, PoisonError};

use ash::vk;

use crate::case::{Stop, fail};

pub const LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";

/// A worker process has one device, so these need no owner.
static MESSAGES: Mutex<Vec<String>> = Mutex::new(Vec::new());

/// Asks for the errors and warnings about correctness, and for no advice on speed.
pub fn messenger_info() -> vk::DebugUtilsMessengerCreateInfoEXT<'static> {
    use vk::DebugUtilsMessageSeverityFlagsEXT as Severity;
    vk::DebugUtilsMessengerCreateInfoEXT::default()
        .message_severity(Severity::WARNING | Severity::ERROR)
        .message_type(vk::DebugUtilsMessageTypeFlagsEXT::VALIDATION)
        .pfn_user_callback(Some(keep))
}

/// Returning true keeps an invalid call from the driver, which it could crash.
unsafe extern "system" fn keep(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    _: *mut c_void,
) -> vk::Bool32 {
    let message = unsafe { data.as_ref().and_then(|data| data.message_as_c_str()) }.unwrap_or_default();
    MESSAGES.lock().unwrap_or_else(PoisonError::into_inner).push(message.to_string_lossy().into_owned());
    vk::TRUE
}

/// What the layer has said since the last call takes the place of `result`.
pub fn judge(result: Result<(), Stop>) -> Result<(), Stop> {
    let messages = std::mem::take(&mut *MESSAGES.lock().unwrap_or_else(PoisonError::into_inner));
    if messages.is_empty() { result } else { fail(format!("the validation layer says:\n{}", messages.join("\n"))) }
}
