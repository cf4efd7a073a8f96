//! The programs that build on what they drew in earlier frames, as a simulation, a trail or a running average does.
//!
//! A recording has a few of their steps, and the error of each stays in the state for thousands more.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use simulate::scene::description::{Attachment, Command, Description, Draw, Pass, Step};

/// To read an earlier frame once is no feedback: a material may reflect a cube that it has helped to draw.
const GENERATIONS_OF_STATE: u32 = 2;

/// How a texture's contents descend from one program.
#[derive(Clone, Copy)]
struct Descent {
    /// How often on the way that program has read what it drew in an earlier frame.
    generations: u32,
    /// When it last had a part.
    frame: usize,
}

/// By program.
type Ancestry = FxHashMap<usize, Descent>;

fn inherit(ancestry: &mut Ancestry, other: &Ancestry) {
    for (&program, &descent) in other {
        let known = ancestry.entry(program).or_insert(descent);
        if (descent.generations, known.frame) > (known.generations, descent.frame) {
            *known = descent;
        }
    }
}

struct Tracer<'t> {
    description: &'t Description,
    fragments_of: &'t dyn Fn(&Draw) -> u64,
    /// For each texture.
    ancestries: Vec<Ancestry>,
    with_state: BTreeSet<usize>,
}

/// `fragments_of` tells how many a draw has shaded.
pub fn programs_with_state(description: &Description, fragments_of: &dyn Fn(&Draw) -> u64) -> BTreeSet<usize> {
    let ancestries = vec![Ancestry::default(); description.textures.len()];
    let mut tracer = Tracer { description, fragments_of, ancestries, with_state: BTreeSet::new() };
    // The application is taken to go on as it was recorded.
    let count = description.frames.len() * (GENERATIONS_OF_STATE as usize + 1);
    for (number, frame) in description.frames.iter().cycle().take(count).enumerate() {
        frame.steps.iter().for_each(|step| tracer.step(step, number));
    }
    tracer.with_state
}

impl Tracer<'_> {
    fn step(&mut self, step: &Step, frame: usize) {
        match step {
            Step::Pass(pass) => pass.commands.iter().for_each(|command| self.command(pass, command, frame)),
            Step::Copy(blit) => {
                let [left, bottom, right, top] = blit.to_corners;
                let area = u64::from(left.abs_diff(right)) * u64::from(bottom.abs_diff(top));
                let ancestry = self.ancestries[blit.from.texture].clone();
                self.write(blit.to, &ancestry, if blit.scissor.is_none() { area } else { 0 });
            }
            Step::Upload(_) | Step::Mipmaps(_) => {}
        }
    }

    fn command(&mut self, pass: &Pass, command: &Command, frame: usize) {
        let targets = pass.colors.iter().enumerate().filter_map(|(location, target)| Some((location, (*target)?)));
        match command {
            Command::Clear(clear) if clear.scissor.is_none() && clear.color_mask == [true; 4] => {
                let cleared = targets.filter(|&(location, _)| matches!(clear.colors.get(location), Some(Some(_))));
                cleared.for_each(|(_, target)| self.write(target, &Ancestry::default(), u64::MAX));
            }
            Command::Clear(_) => {}
            Command::Draw(draw) => {
                let ancestry = self.ancestry_of(draw, frame);
                let is_opaque = draw.blend.is_none() && draw.color_mask == [true; 4];
                let replaced = if is_opaque { (self.fragments_of)(draw) } else { 0 };
                targets.for_each(|(_, target)| self.write(target, &ancestry, replaced));
            }
        }
    }

    fn ancestry_of(&mut self, draw: &Draw, frame: usize) -> Ancestry {
        let mut ancestry = Ancestry::default();
        draw.textures.values().for_each(|sampler| inherit(&mut ancestry, &self.ancestries[sampler.texture]));
        let own = ancestry.entry(draw.program).or_insert(Descent { generations: 0, frame });
        *own = Descent { generations: own.generations + u32::from(own.frame < frame), frame };
        self.with_state.extend((own.generations >= GENERATIONS_OF_STATE).then_some(draw.program));
        ancestry
    }

    /// `replaced` is the number of texels that lose what they had.
    fn write(&mut self, target: Attachment, ancestry: &Ancestry, replaced: u64) {
        let texture = &self.description.textures[target.texture];
        let [width, height, layers] = texture.size.map(u64::from);
        // The other levels of a texture are mostly made from its first.
        if target.level == 0 && layers == 1 && replaced >= width * height {
            self.ancestries[target.texture].clear();
        }
        inherit(&mut self.ancestries[target.texture], ancestry);
    }
}
