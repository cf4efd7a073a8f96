//! Trials from the draws of one program in some scenes.

use std::sync::Arc;

use base::Stage;
use simulate::interpreter::Resources;
use simulate::raster::Topology;
use simulate::scene::description::Step;
use simulate::scene::{Format, SampledDraw, Scene};
use simulate::{Call, Observers, Outcome, Pipeline, Site};

use super::dice::Dice;
use super::drift::Drift;
use super::{Knowledge, LARGEST_SCREEN, SITES, Samples};
use crate::PHONES;
use crate::frames::MOST_FAR_OFF;
use crate::reading::{Scales, Target};
use crate::trial::{Run, Trial};

/// A recording is a few moments of a long run.
const HEADROOM: f32 = 8.0;
/// A smaller texture may only stand in for one that has not loaded yet.
const SMALLEST_SIDE: u32 = 256;
/// So many trials of a program may be of fragments that have had a NaN.
const MOST_SUSPECTS: usize = 8;
/// One trial in so many seeks a highlight. It tries this many views, and is then of so many neighbours of its best site.
const TRIALS_TO_A_HIGHLIGHT: usize = 16;
const VIEWS: usize = 8;
const NEIGHBOURS: usize = 128;
/// Its multiples are spread evenly over 0..1, however few of them are taken.
const GOLDEN_SHARE: f64 = 0.618_033_988_749_895;

struct Draw<'m> {
    call: Call<'m>,
    sites: &'m [Site],
    scales: Arc<Scales>,
    /// How many draws of the program come before it in its frame.
    rank: usize,
    /// The sum of the weights up to and with this one.
    reach: f64,
}

pub struct RecordedSamples<'m> {
    draws: Vec<Draw<'m>>,
    /// The fragments in which a frame has had a new NaN or infinity. Each of these is a trial on each phone.
    suspects: Vec<Draw<'m>>,
    /// By the rank of a draw, since each object may have its own clock.
    drifts: Vec<Drift>,
    knowledge: Knowledge,
}

fn target(format: Option<Format>, is_read_later: bool) -> Target {
    // What a float format makes of this shows whether it has more than 16 bits.
    let fine = [1.0_f32.next_up().to_bits(); 4];
    match format.map(|format| (format.range(), format.store(fine)[0] == fine[0])) {
        None => Target::Dropped,
        Some(_) if format.is_some_and(Format::is_srgb) => Target::Light(1.0),
        Some((Some(range), _)) => Target::Clamped(range),
        Some((None, true)) if is_read_later => Target::Exact,
        Some(_) if is_read_later => Target::Light(f32::MAX),
        Some(_) => Target::Unknown,
    }
}

/// The textures that are drawn to and have the shape of the screen, and so grow with it.
fn screen_textures(scene: &Scene) -> Vec<bool> {
    let description = scene.description();
    let aspect = |texture: usize| {
        let [width, height, _] = description.textures[texture].size;
        f64::from(width) / f64::from(height)
    };
    let mut follows = vec![false; description.textures.len()];
    for frame in &description.frames {
        for step in &frame.steps {
            let targets = match step {
                Step::Pass(pass) => pass.attachments().map(|it| it.texture).collect(),
                Step::Copy(blit) => vec![blit.to.texture],
                _ => Vec::new(),
            };
            targets.into_iter().for_each(|it| follows[it] |= (aspect(it) / aspect(frame.picture) - 1.0).abs() < 0.05);
        }
    }
    follows
}

fn scales(sampled: &SampledDraw<'_>, resources: &Resources, follows_screen: &[bool]) -> Scales {
    let snapshot = &sampled.snapshot;
    let fixed = snapshot.textures.iter().filter(|(name, _)| !follows_screen[snapshot.draw.textures[**name].texture]);
    let fixed: Vec<_> = fixed.map(|(_, (texture, _))| texture).collect();
    let known = resources.textures.iter().filter(|(_, texture)| fixed.iter().any(|it| Arc::ptr_eq(it, texture)));
    Scales {
        targets: sampled.formats.iter().map(|&format| target(format, sampled.is_read_later)).collect(),
        sizes: known
            .map(|(&slot, texture)| (slot, texture.levels[0].size.map(|side| side.max(SMALLEST_SIDE))))
            .collect(),
    }
}

impl<'m> RecordedSamples<'m> {
    /// Each scene comes with its draws of the program, in order. `None` if there are none at all.
    pub fn new(reference: &Pipeline<'m>, scenes: &[(&Scene, &'m [SampledDraw<'m>])]) -> Option<Self> {
        let (mut draws, mut reach) = (Vec::new(), 0.0);
        // For each rank and each scene.
        let mut alike: Vec<Vec<Vec<usize>>> = Vec::new();
        for (number, &(scene, sampled)) in scenes.iter().enumerate() {
            let follows_screen = screen_textures(scene);
            for (rank, draw) in sampled.chunk_by(|a, b| a.frame == b.frame).flat_map(|frame| frame.iter().enumerate()) {
                alike.resize(alike.len().max(rank + 1), vec![Vec::new(); scenes.len()]);
                alike[rank][number].push(draws.len());
                // What is small now may fill the screen in another view.
                reach += (draw.fragments as f64).sqrt();
                let call = draw.snapshot.call(reference);
                let scales = Arc::new(scales(draw, &call.fragment.resources, &follows_screen));
                draws.push(Draw { call, sites: &draw.sites, scales, rank, reach });
            }
        }
        let resources = |indices: &Vec<usize>| indices.iter().map(|&it| &*draws[it].call.fragment.resources).collect();
        let drift = |scenes: &Vec<Vec<usize>>| {
            let recordings: Vec<_> = scenes.iter().map(resources).collect();
            Drift::of(reference.shaders().map(|shader| &shader.interface), &recordings)
        };
        let drifts = alike.iter().map(drift).collect();
        (!draws.is_empty()).then_some(Self {
            draws,
            suspects: Vec::new(),
            drifts,
            knowledge: Knowledge { known: None, is_recorded: true, headroom: HEADROOM, most_far_off: MOST_FAR_OFF },
        })
    }

    /// Adds the fragments in which these draws have given a NaN or an infinity, which may be too few to be sampled.
    pub fn suspect(&mut self, reference: &Pipeline<'m>, sampled: &'m [SampledDraw<'m>]) {
        for draw in sampled {
            let targets = draw.formats.iter().map(|&format| target(format, draw.is_read_later)).collect();
            let (call, scales) = (draw.snapshot.call(reference), Arc::new(Scales { targets, ..Scales::default() }));
            let trial = |sites| Draw { call: call.clone(), sites, scales: scales.clone(), rank: 0, reach: 0.0 };
            self.suspects.extend(draw.not_finite.chunks(SITES).map(trial));
        }
        // The latest are those that no tuning has been held to yet.
        self.suspects.drain(..self.suspects.len().saturating_sub(MOST_SUSPECTS));
    }
}

/// Gives the fragment shader other uniforms, and the vertex shader too unless that would move the primitives.
fn vary(call: &mut Call<'_>, sites: &[Site], change: &mut dyn FnMut(&mut Resources)) {
    let positions = |call: &Call<'_>| {
        let outcomes = call.shade(&sites[..1], Observers::default()).ok()?;
        Some(outcomes.first()?.positions)
    };
    let before = positions(call);
    change(Arc::make_mut(&mut call.fragment.resources));
    let mut both = call.clone();
    both.shader_mut(Stage::Vertex).into_iter().for_each(|shader| shader.resources = call.fragment.resources.clone());
    if positions(&both) == before {
        *call = both;
    }
}

/// A clock may reach the fragment shader through a varying, so both shaders get it. The primitives stay where they were.
fn age(call: &mut Call<'_>, drift: &Drift, dice: &mut Dice) {
    drift.age(Arc::make_mut(&mut call.fragment.resources), dice);
    let aged = call.fragment.resources.clone();
    call.placing = call.shader_mut(Stage::Vertex).map(|shader| std::mem::replace(&mut shader.resources, aged));
}

/// The site with the largest colour, and that colour's sum.
fn brightest(call: &Call<'_>, sites: &[Site]) -> Option<(f64, Site)> {
    let brightness = |outcome: &Outcome| Some(outcome.colours.as_ref()?.first()?.1.floats().take(3).sum::<f64>());
    let outcomes = call.shade(sites, Observers::default()).ok()?;
    let each = outcomes.iter().zip(sites).filter_map(|(outcome, &site)| Some((brightness(outcome)?, site)));
    each.filter(|it| it.0.is_finite()).max_by(|a, b| a.0.total_cmp(&b.0))
}

fn choose(sites: &[Site], dice: &mut Dice) -> Vec<Site> {
    (0..SITES).filter_map(|_| dice.pick(sites).copied()).collect()
}

impl<'m> Draw<'m> {
    /// A highlight magnifies errors like nothing else, and on a flat surface it may be in none of the frames. So this
    /// moves the lights and the eye about, and gathers around the brightest fragment that it finds.
    fn highlight(&self, drift: &Drift, dice: &mut Dice) -> Option<(Call<'m>, Vec<Site>)> {
        let view = |_| {
            let (mut call, sites) = (self.call.clone(), choose(self.sites, dice));
            vary(&mut call, &sites, &mut |resources| drift.roam(resources, dice));
            Some((brightest(&call, &sites)?, call))
        };
        let ((_, site), call) = (0..VIEWS).filter_map(view).max_by(|a, b| a.0.0.total_cmp(&b.0.0))?;
        let mut around = |centre: Site| {
            let apart = |site: &Site, axis: usize| u64::from(site.pixel[axis].abs_diff(centre.pixel[axis])).pow(2);
            let mut near = self.sites.to_vec();
            near.sort_unstable_by_key(|site| (apart(site, 0) + apart(site, 1), *site));
            choose(&near[..near.len().min(NEIGHBOURS)], dice)
        };
        let (_, site) = brightest(&call, &around(site))?;
        let sites = around(site);
        Some((call, sites))
    }
}

/// The same places on the largest screen, where coordinates are larger and derivatives smaller.
fn enlarge(call: &mut Call<'_>, sites: &mut [Site]) {
    let [.., width, height] = call.view.viewport;
    let factor = (f64::from(LARGEST_SCREEN) / width.max(height).max(1.0)).max(1.0) as u32;
    if call.mesh.topology == Topology::Triangles {
        call.view.viewport = call.view.viewport.map(|side| side * f64::from(factor));
        sites.iter_mut().for_each(|site| site.pixel = site.pixel.map(|at| at * factor + factor / 2));
    }
}

impl<'m> Samples<'m> for RecordedSamples<'m> {
    fn trial(&self, index: usize) -> Trial<'m> {
        if let Some(Draw { call, sites, scales, .. }) = self.suspects.get(index / PHONES.len()) {
            let run = Run::Draw(call.clone(), sites.to_vec());
            return Trial { run, scales: scales.clone(), is_guess: true, is_as_given: false };
        }
        let dice = &mut Dice::new(index as u64);
        let wanted = (index as f64 * GOLDEN_SHARE).fract() * self.draws[self.draws.len() - 1].reach;
        let draw = &self.draws[self.draws.partition_point(|draw| draw.reach < wanted)];
        let (mut call, drift) = (draw.call.clone(), &self.drifts[draw.rank]);
        let mut sites = choose(draw.sites, dice);
        let kind = index / PHONES.len() % 4;
        let seeks_highlight = index / PHONES.len() % TRIALS_TO_A_HIGHLIGHT == 7;
        match kind {
            _ if seeks_highlight => (call, sites) = draw.highlight(drift, dice).unwrap_or((call, sites)),
            0 => {}
            1 => enlarge(&mut call, &mut sites),
            2 => vary(&mut call, &sites, &mut |resources| {
                drift.wander(resources, dice);
                drift.jitter(resources, dice);
            }),
            _ if drift.has_clock() => age(&mut call, drift, dice),
            _ => vary(&mut call, &sites, &mut |resources| drift.wander(resources, dice)),
        }
        Trial { run: Run::Draw(call, sites), scales: draw.scales.clone(), is_guess: kind >= 2, is_as_given: false }
    }

    fn knowledge(&self) -> &Knowledge {
        &self.knowledge
    }
}
