//! Draws commands into the attachments of a pass. Each worker takes a band of rows through all the commands.

use std::collections::BTreeSet;
use std::sync::Arc;

use base::Stage;

use super::description::{self, Attachment, Clear, Draw, Pass};
use super::merge::{Band, Plane};
use super::replay::{Halt, Mask};
use crate::interpreter::{Fragment, Fragments, Lanes, Texture};
use crate::raster::{PixelQuad, Region, Shape};
use crate::{Call, Site, Stopped, Workers, try_map};

/// The rows of a band. No quad lies in two.
const BAND: u32 = 16;
/// The fragments with a NaN or an infinity that are noted of a draw, in each band.
const MOST_NOT_FINITE: usize = 8;

pub enum Job<'j> {
    Clear(&'j Clear),
    Draw(DrawJob<'j>),
}

pub struct DrawJob<'j> {
    pub draw: &'j Draw,
    pub call: Call<'j>,
    pub mask: Option<&'j Mask>,
    /// How many sites to pick, and the seed of the choice.
    pub samples: usize,
    pub seed: u64,
}

/// What one job did.
#[derive(Clone, Default)]
pub struct Tally {
    pub fragments: u64,
    pub nan: usize,
    pub infinite: usize,
    /// Some of those.
    pub not_finite: Vec<Site>,
    /// Each with a random rank. The lowest are kept, so the choice does not depend on the order in which they come.
    pub picks: Vec<(u64, Site)>,
}

impl Tally {
    fn add(&mut self, other: Self) {
        self.fragments += other.fragments;
        self.nan += other.nan;
        self.infinite += other.infinite;
        self.not_finite.extend(other.not_finite);
        self.picks.extend(other.picks);
    }

    fn keep_picks(&mut self, count: usize) {
        self.picks.sort_unstable();
        self.picks.truncate(count);
    }

    fn see(&mut self, job: &DrawJob<'_>, site: Site) {
        self.fragments += 1;
        if job.samples == 0 {
            return;
        }
        // A general hasher would give other ranks where `usize` has 32 bits, as in WebAssembly.
        let stir = |rank: u64, part: u32| (rank ^ rank >> 29 ^ u64::from(part)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let Site { primitive, pixel: [x, y] } = site;
        let rank = [primitive.instance, primitive.index, x, y, 0].into_iter().fold(job.seed, stir);
        // Once the picks have been cut, no rank past the last that was kept can win.
        if self.fragments <= 2 * job.samples as u64 || rank < self.picks[job.samples - 1].0 {
            self.picks.push((rank, site));
        }
        if self.picks.len() == 2 * job.samples {
            self.keep_picks(job.samples);
        }
    }
}

/// Gives a tally for each job.
pub fn run(
    pass: &Pass,
    jobs: &[Job<'_>],
    (descriptions, textures): (&[description::Texture], &mut [Arc<Texture>]),
    workers: &dyn Workers,
) -> Result<Vec<Tally>, Halt> {
    let vertices = try_map(workers, jobs.iter().collect(), &|job| match job {
        Job::Clear(_) => Ok(Vec::new()),
        Job::Draw(job) => job.call.all_vertices().map_err(Halt::in_program(job.draw.program)),
    })?;
    let shapes = try_map(workers, jobs.iter().zip(&vertices).collect(), &|(job, vertices)| match job {
        Job::Clear(_) => Ok(Vec::new()),
        Job::Draw(job) => Ok(job.call.shapes(vertices)),
    })?;

    let bands = bands(pass, descriptions, textures);
    let by_band = try_map(workers, bands, &|mut band| {
        let mut tallies = vec![Tally::default(); jobs.len()];
        for ((job, shapes), tally) in jobs.iter().zip(&shapes).zip(&mut tallies) {
            match job {
                Job::Clear(clear) => band.clear(clear),
                Job::Draw(job) => draw(&mut band, job, shapes, tally).map_err(Halt::in_program(job.draw.program))?,
            }
        }
        Ok(tallies)
    })?;

    let mut totals = vec![Tally::default(); jobs.len()];
    for tallies in by_band {
        totals.iter_mut().zip(tallies).for_each(|(total, tally)| total.add(tally));
    }
    for (total, job) in totals.iter_mut().zip(jobs) {
        total.keep_picks(if let Job::Draw(job) = job { job.samples } else { 0 });
    }
    Ok(totals)
}

/// Cuts the attachments into bands. A texture that a call still reads is copied first, so that it sees the old texels.
fn bands<'t>(pass: &Pass, descriptions: &[description::Texture], textures: &'t mut [Arc<Texture>]) -> Vec<Band<'t>> {
    let mut layers: Vec<(Attachment, u32, std::slice::ChunksMut<'t, Lanes>)> = Vec::new();
    let mut rest = textures.iter_mut();
    let mut next = 0;
    for index in pass.attachments().map(|attachment| attachment.texture).collect::<BTreeSet<_>>() {
        let Some(texture) = rest.nth(index - next) else { break };
        next = index + 1;
        for (level, contents) in Arc::make_mut(texture).levels.iter_mut().enumerate() {
            let [width, height, _] = contents.size;
            for (layer, texels) in (0..).zip(contents.texels.chunks_mut((width * height) as usize)) {
                let attachment = Attachment { texture: index, level, layer };
                if pass.attachments().any(|it| *it == attachment) {
                    layers.push((attachment, width, texels.chunks_mut((width * BAND) as usize)));
                }
            }
        }
    }
    let [width, height] = pass.size(descriptions);
    let band = |first_row: u32| {
        let mut plane = |attachment: &Option<Attachment>| {
            let (attachment, width, rows) = layers.iter_mut().find(|(it, ..)| Some(*it) == *attachment)?;
            Some(Plane {
                texels: rows.next()?,
                width: *width,
                first_row,
                format: descriptions[attachment.texture].format,
            })
        };
        Band {
            region: Region { columns: 0..width, rows: first_row..height.min(first_row + BAND) },
            colors: pass.colors.iter().map(&mut plane).collect(),
            depth: plane(&pass.depth),
            stencil: plane(&pass.stencil),
        }
    };
    (0..height).step_by(BAND as usize).map(band).collect()
}

fn draw(band: &mut Band<'_>, job: &DrawJob<'_>, shapes: &[Shape<'_>], tally: &mut Tally) -> Result<(), Stopped> {
    let mut region = band.scissored(job.draw.scissor);
    if let Some(viewport) = job.draw.viewport {
        region = region.within(viewport);
    }
    let is_wanted = |pixel| job.mask.is_none_or(|mask| mask.has(pixel));
    let mut shapes = shapes.iter().filter(|shape| shape.may_touch(&region)).peekable();
    if shapes.peek().is_none() {
        return Ok(());
    }
    let tests_early = job.call.fragment.program.allows_early_tests;
    let has_colour = job.draw.color_mask.contains(&true) && band.colors.iter().any(Option::is_some);
    let mut painter = Painter { band, job, tally, tests_early };
    let mut fragments = job.call.fragments(region.columns.len() * region.rows.len())?;
    for shape in shapes {
        shape.for_each_quad(&region, is_wanted, |mut quad| {
            let is_shaded = painter.admit(shape, &mut quad) && (has_colour || !tests_early);
            if is_shaded && fragments.push(shape, quad) { painter.shade(&mut fragments) } else { Ok(()) }
        })?;
    }
    painter.shade(&mut fragments)
}

struct Painter<'p, 'b> {
    band: &'p mut Band<'b>,
    job: &'p DrawJob<'p>,
    tally: &'p mut Tally,
    /// Whether the stencil and depth tests come before the shader, which spares it the hidden pixels.
    tests_early: bool,
}

impl Painter<'_, '_> {
    /// Says whether any pixel of the quad is left to shade.
    fn admit(&mut self, shape: &Shape<'_>, quad: &mut PixelQuad) -> bool {
        for (sample, pixel) in quad.samples.iter_mut().zip(quad.pixels).filter(|(sample, _)| sample.is_covered) {
            if self.tests_early && !self.band.test(self.job.draw, pixel, sample.depth, shape.is_front_facing) {
                sample.is_covered = false;
            } else {
                self.tally.see(self.job, Site { primitive: shape.id, pixel });
            }
        }
        quad.samples.iter().any(|sample| sample.is_covered)
    }

    fn shade(&mut self, fragments: &mut Fragments<'_>) -> Result<(), Stopped> {
        fragments.run(None, &mut |fragment| self.paint(&fragment)).map_err(Stopped::in_stage(Stage::Fragment))
    }

    fn paint(&mut self, fragment: &Fragment<'_>) {
        let draw = self.job.draw;
        if !self.tests_early && !self.band.test(draw, fragment.pixel, fragment.depth, fragment.is_front_facing) {
            return;
        }
        for (location, output) in fragment.outputs() {
            if self.band.write(draw, fragment.pixel, location, output) && output.ty.scalar.is_float() {
                let channels = output.lanes.map(f32::from_bits);
                if channels.iter().all(|it| it.is_finite()) {
                    continue;
                }
                if self.tally.not_finite.len() < MOST_NOT_FINITE {
                    self.tally.not_finite.push(Site { primitive: fragment.primitive, pixel: fragment.pixel });
                }
                self.tally.nan += usize::from(channels.iter().any(|it| it.is_nan()));
                self.tally.infinite += usize::from(channels.iter().any(|it| it.is_infinite()));
            }
        }
    }
}
