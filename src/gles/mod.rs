//! What only GLSL ES output needs. It is compiled again by a device that is not known yet, and must be taken wherever
//! its source would be.

mod devices;

use base::{Code, Precision, Stage, Version, WebGl};
pub(crate) use devices::{Device, OtherDevices, for_every_device};
use emit::text::EsRules;

use crate::front_end::{self, Checked};
use crate::profile::Profile;
use crate::{Log, Options};

/// The limits that a source keeps, and so that its output must keep.
pub(crate) fn rules_of(stage: &Checked<'_>, options: &Options) -> EsRules {
    let is_for_gles = Profile::of(options.target.language).is_finished_by_driver;
    let es100 = stage.tree.as_ref().filter(|tree| is_for_gles && tree.language.version == Version::Es100);
    let fragment = es100.filter(|tree| tree.language.stage == Stage::Fragment && !options.target.emulate_mediump);
    EsRules {
        keeps_appendix_a: es100.is_some_and(glsl::webgl::keeps_loop_limits),
        may_lack_highp: fragment
            .is_some_and(|tree| tree.declarations.table.iter().all(|it| it.precision != Precision::High)),
        emulates_mediump: options.target.emulate_mediump,
    }
}

/// Nearly every device with WebGL 1 has what WebGL 2 promises, so a fault between the two is only likely.
pub(crate) fn warn_of_limits(stages: &[Checked<'_>], options: &Options, log: &mut Log) {
    let Some(webgl) = options.webgl else { return };
    let promiser = if options.warnings.wants(Code::DeviceLimit.name(), false) { webgl } else { WebGl::V2 };
    let found = glsl::webgl::beyond_promised_limits(&front_end::trees(stages), promiser);
    front_end::report_link(found, &stages.iter().collect::<Vec<_>>(), options, log);
}
