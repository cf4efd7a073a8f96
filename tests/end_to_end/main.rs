//! Tests of the whole compiler. They are one program, since each costs a link.
#![cfg(feature = "cli")]

mod api;
mod assembly;
mod build_flags;
mod command_line;
mod compare;
mod damage;
mod device_features;
mod driver;
mod edits;
mod explain_and_stats;
mod fix;
mod gles_output;
mod gles_precision;
mod hazards;
mod interface_layout;
mod large_inputs;
mod neighbours;
mod opengl_view;
mod polyfills;
mod precision_cases;
mod preprocessor;
mod reflection;
mod reflection_api;
mod spirv_output;
mod spirv_validity;
mod ssa_text;
mod stored_formats;
mod support;
mod text_meaning;
mod text_outputs;
mod text_pipelines;
mod tune;
mod varyings;
mod vulkan_glsl;
mod whole_operations;
