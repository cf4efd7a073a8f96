//! The macros that only the device can define: `GL_FRAGMENT_PRECISION_HIGH` in 1.00, and those of extensions.

use std::cell::RefCell;

use base::{Language, Stage, Version};

pub const FRAGMENT_HIGHP: &str = "GL_FRAGMENT_PRECISION_HIGH";

/// Whether a device defines a macro.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Answer {
    pub name: String,
    pub is_defined: bool,
}

/// One kind of device, as far as it has been described. It notes what else the sources ask of it.
#[derive(Debug, Default)]
pub struct Device {
    /// For any other macro, the device is taken to have just what the compiler supports.
    pub answers: Vec<Answer>,
    /// Each test that a stage has made, in order, with the answer that it got.
    pub tests: RefCell<Vec<(Stage, Answer)>>,
}

impl Device {
    pub fn answer(&self, name: &str) -> Option<bool> {
        self.answers.iter().find(|answer| answer.name == name).map(|answer| answer.is_defined)
    }

    /// Notes a test, and gives its answer.
    pub fn test(&self, stage: Stage, name: &str, by_default: bool) -> bool {
        let is_defined = self.answer(name).unwrap_or(by_default);
        self.tests.borrow_mut().push((stage, Answer { name: name.into(), is_defined }));
        is_defined
    }
}

/// An extension is named `GL_VENDOR_feature`. No OpenGL ES device has those of the ARB.
pub(crate) fn is_up_to_device(name: &str, language: &Language) -> bool {
    match name.strip_prefix("GL_").and_then(|rest| rest.split_once('_')) {
        _ if name == FRAGMENT_HIGHP => language.version == Version::Es100,
        Some(("ARB", _)) | None => false,
        Some((vendor, feature)) => {
            vendor.bytes().all(|byte| byte.is_ascii_uppercase())
                && feature.bytes().any(|byte| byte.is_ascii_lowercase())
        }
    }
}
