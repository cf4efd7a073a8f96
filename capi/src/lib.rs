//! The C interface of glsl-compile. `include/glsl_compile.h` is generated from this crate.
//!
//! Every pointer parameter must be null or valid for its type, and a string must end in NUL. Null is refused, not
//! dereferenced. That is the whole safety contract, so it is not repeated on each function.

#![allow(clippy::missing_safety_doc)]

mod compiler;
mod include;
mod messages;
mod options;
mod program;
mod resources;
#[cfg(test)]
mod tests;

use std::ffi::{CStr, CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

/// Keeps a panic from unwinding into C.
fn guarded<T>(body: impl FnOnce() -> Option<T>) -> Option<T> {
    catch_unwind(AssertUnwindSafe(body)).ok().flatten()
}

/// `None` for null or for bytes that are not UTF-8.
unsafe fn text<'t>(pointer: *const c_char) -> Option<&'t str> {
    // SAFETY: the caller passes null or a string that ends in NUL.
    (!pointer.is_null()).then(|| unsafe { CStr::from_ptr(pointer) }.to_str().ok())?
}

/// `None` for null, unless `length` is 0.
unsafe fn slice<'s, T>(pointer: *const T, length: usize) -> Option<&'s [T]> {
    match (length, pointer.is_null()) {
        (0, _) => Some(&[]),
        (_, true) => None,
        // SAFETY: the caller passes `length` readable items.
        _ => Some(unsafe { std::slice::from_raw_parts(pointer, length) }),
    }
}

fn c_string(text: String) -> CString {
    CString::new(text.replace('\0', "")).unwrap_or_default()
}

fn into_pointer<T>(object: Option<T>) -> *mut T {
    object.map_or(std::ptr::null_mut(), |object| Box::into_raw(Box::new(object)))
}

unsafe fn free<T>(pointer: *mut T) {
    if !pointer.is_null() {
        // SAFETY: the caller passes a pointer from `into_pointer`, once.
        drop(unsafe { Box::from_raw(pointer) });
    }
}
