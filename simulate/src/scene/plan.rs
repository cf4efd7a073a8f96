//! Works back from the frames that are wanted to the steps that they depend on.

use std::ops::Range;

use super::description::{Attachment, Clear, Command, Description, Pass, Step};

/// What becomes of a texture's present contents, or of what a command writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    Nothing,
    /// Each pixel matters only to the same pixel of a picture.
    Shown,
    /// A shader or a copy may read any of it.
    Read,
}

/// For each frame and each step, the need for each of its commands. A step that is not a pass has one.
pub type Plan = Vec<Vec<Vec<Need>>>;

pub fn plan(description: &Description, wanted: &Range<usize>) -> Plan {
    let mut planner = Planner { description, needs: vec![Need::Nothing; description.textures.len()] };
    let plan_frame = |index| {
        let frame = &description.frames[index];
        if wanted.contains(&index) {
            planner.raise(frame.picture, Need::Shown);
        }
        reversed(frame.steps.iter().rev().map(|step| planner.step(step)).collect())
    };
    reversed((0..wanted.end).rev().map(plan_frame).collect())
}

fn reversed<T>(mut items: Vec<T>) -> Vec<T> {
    items.reverse();
    items
}

struct Planner<'d> {
    description: &'d Description,
    /// For each texture.
    needs: Vec<Need>,
}

impl Planner<'_> {
    fn raise(&mut self, texture: usize, need: Need) {
        self.needs[texture] = self.needs[texture].max(need);
    }

    fn step(&mut self, step: &Step) -> Vec<Need> {
        let (from, to) = match step {
            Step::Pass(pass) => return reversed(pass.commands.iter().rev().map(|it| self.command(pass, it)).collect()),
            Step::Upload(upload) => return vec![self.needs[upload.texture]],
            Step::Copy(blit) => (blit.from.texture, blit.to.texture),
            Step::Mipmaps(texture) => (*texture, *texture),
        };
        let need = self.needs[to];
        let keeps_places = matches!(step, Step::Copy(blit) if blit.from_corners == blit.to_corners);
        self.raise(from, if keeps_places || need == Need::Nothing { need } else { Need::Read });
        vec![need]
    }

    fn command(&mut self, pass: &Pass, command: &Command) -> Need {
        let need = pass.attachments().map(|it| self.needs[it.texture]).max().unwrap_or(Need::Nothing);
        match command {
            _ if need == Need::Nothing => {}
            Command::Clear(clear) => self.clear(pass, clear),
            Command::Draw(draw) => {
                let tested =
                    [pass.depth.filter(|_| draw.depth.is_some()), pass.stencil.filter(|_| draw.stencil.is_some())];
                tested.into_iter().flatten().for_each(|it| self.raise(it.texture, need));
                draw.textures.values().for_each(|sampler| self.raise(sampler.texture, Need::Read));
            }
        }
        need
    }

    /// Nothing needs what was in a texture that is cleared whole.
    fn clear(&mut self, pass: &Pass, clear: &Clear) {
        let textures = &self.description.textures;
        let [width, height] = pass.size(textures);
        let is_whole = |attachment: &Attachment| {
            let texture = &textures[attachment.texture];
            clear.scissor.is_none() && texture.levels.len() == 1 && texture.size == [width, height, 1]
        };
        let colors = pass.colors.iter().zip(&clear.colors);
        let colors =
            colors.map(|(attachment, color)| attachment.filter(|_| color.is_some() && clear.color_mask == [true; 4]));
        let depth = pass.depth.filter(|_| clear.depth.is_some());
        let stencil = pass.stencil.filter(|_| clear.stencil.is_some() && clear.stencil_mask == u8::MAX);
        for attachment in colors.chain([depth, stencil]).flatten().filter(is_whole) {
            self.needs[attachment.texture] = Need::Nothing;
        }
    }
}
