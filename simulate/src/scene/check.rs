//! Checks the references, sizes and limits of a description.

use super::Files;
use super::description::{
    Attachment, Attribute, Blit, Command, Description, Draw, Frame, Image, Kind, Pass, Step, Texture, Upload,
};

const MOST_SIDE: u32 = 16384;
/// In all levels of all textures. Each takes 16 bytes.
const MOST_TEXELS: u64 = 1 << 27;
const MOST_PIXELS_SHOWN: u64 = 1 << 25;
const MOST_PROGRAMS: usize = 4096;
const MOST_COLORS: usize = 16;
const MOST_VERTICES_IN_INSTANCE: u32 = 1 << 23;
const MOST_VERTICES_IN_DRAW: u64 = 1 << 27;

type Checked = Result<(), String>;

macro_rules! require {
    ($holds:expr, $($problem:tt)+) => {
        let holds: bool = $holds;
        if !holds {
            return Err(format!($($problem)+));
        }
    };
}

/// Checks each item of a list, and starts an error with the item's path.
fn each<T>(list: &str, items: &[T], check: impl Fn(&T) -> Checked) -> Checked {
    items
        .iter()
        .enumerate()
        .try_for_each(|(at, item)| check(item).map_err(|problem| format!("{list}[{at}]: {problem}")))
}

fn volume(size: [u32; 3]) -> u64 {
    size.into_iter().map(u64::from).product()
}

pub fn check(description: &Description, files: &Files) -> Checked {
    let Description { programs, textures, frames, .. } = description;
    let checker = Checker { description, files };
    require!(programs.len() <= MOST_PROGRAMS, "it has more than {MOST_PROGRAMS} programs");
    each("programs", programs, |it| checker.file(&it.vertex).and(checker.file(&it.fragment)).map(drop))?;
    each("textures", textures, |texture| checker.texture(texture))?;
    let levels = textures.iter().flat_map(|it| (0..it.levels.len()).map(|level| volume(it.level_size(level))));
    require!(levels.fold(0, u64::saturating_add) <= MOST_TEXELS, "its textures have more than {MOST_TEXELS} texels");
    require!(!frames.is_empty(), "it has no frame");
    each("frames", frames, |frame| checker.frame(frame))
}

struct Checker<'c> {
    description: &'c Description,
    files: &'c Files,
}

impl Checker<'_> {
    /// Gives its length.
    fn file(&self, name: &str) -> Result<u64, String> {
        self.files.get(name).map(|bytes| bytes.len() as u64).ok_or_else(|| format!("the archive has no file `{name}`"))
    }

    fn texture_at(&self, index: usize) -> Result<&Texture, String> {
        self.description.textures.get(index).ok_or_else(|| format!("there is no texture {index}"))
    }

    /// Gives its size.
    fn level(&self, index: usize, level: usize) -> Result<[u32; 3], String> {
        let texture = self.texture_at(index)?;
        require!(level < texture.levels.len(), "texture {index} has no level {level}");
        Ok(texture.level_size(level))
    }

    fn image(&self, image: &Image, texture: &Texture, size: [u32; 3]) -> Checked {
        let format = image.format.unwrap_or(texture.format);
        let (needed, found) = (volume(size) * format.bytes() as u64, self.file(&image.file)?);
        require!(found == needed, "`{}` has {found} bytes, and texels of size {size:?} take {needed}", image.file);
        let are_alike = format.scalar().is_float() == texture.format.scalar().is_float();
        require!(are_alike, "only one of `{}` and its texture has an integer format", image.file);
        Ok(())
    }

    fn texture(&self, texture: &Texture) -> Checked {
        let [width, height, depth] = texture.size;
        require!(
            texture.size.iter().all(|side| (1..=MOST_SIDE).contains(side)),
            "each side must be from 1 to {MOST_SIDE}"
        );
        let (fits, shape) = match texture.kind {
            Kind::Flat => (depth == 1, "[W, H, 1]"),
            Kind::Cube => (depth == 6 && width == height, "[N, N, 6]"),
            Kind::CubeArray => (depth % 6 == 0 && width == height, "[N, N, a multiple of 6]"),
            Kind::Array | Kind::Volume => (true, ""),
        };
        require!(fits, "the size of this kind of texture is {shape}");
        let most_levels = width.max(height).max(if texture.kind == Kind::Volume { depth } else { 1 }).ilog2() + 1;
        require!(
            (1..=most_levels as usize).contains(&texture.levels.len()),
            "it must have from 1 to {most_levels} levels"
        );
        let mut images = texture.levels.iter().enumerate().filter_map(|(level, image)| Some((level, image.as_ref()?)));
        images.try_for_each(|(level, image)| self.image(image, texture, texture.level_size(level)))
    }

    fn frame(&self, frame: &Frame) -> Checked {
        let picture = self.texture_at(frame.picture)?;
        require!(picture.kind == Kind::Flat, "its picture is not a 2D texture");
        require!(volume(picture.size) <= MOST_PIXELS_SHOWN, "its picture has more than {MOST_PIXELS_SHOWN} pixels");
        frame.recorded.iter().try_for_each(|image| self.image(image, picture, picture.size))?;
        each("steps", &frame.steps, |step| match step {
            Step::Pass(pass) => self.pass(pass),
            Step::Upload(upload) => self.upload(upload),
            Step::Copy(blit) => self.blit(blit),
            Step::Mipmaps(index) => {
                require!(self.texture_at(*index)?.format.scalar().is_float(), "integer texels cannot be averaged");
                Ok(())
            }
        })
    }

    fn attachment(&self, &Attachment { texture, level, layer }: &Attachment) -> Result<&Texture, String> {
        require!(layer < self.level(texture, level)?[2], "texture {texture} has no layer {layer}");
        self.texture_at(texture)
    }

    fn upload(&self, Upload { texture, level, offset, size, image }: &Upload) -> Checked {
        let room = self.level(*texture, *level)?;
        let fits = (0..3).all(|axis| size[axis] > 0 && offset[axis].saturating_add(size[axis]) <= room[axis]);
        require!(fits, "texels of size {size:?} at {offset:?} are not inside a level of size {room:?}");
        self.image(image, self.texture_at(*texture)?, *size)
    }

    fn blit(&self, blit: &Blit) -> Checked {
        let (from, to) = (self.attachment(&blit.from)?, self.attachment(&blit.to)?);
        require!(from.format.scalar() == to.format.scalar(), "its textures hold different kinds of number");
        Ok(())
    }

    fn pass(&self, pass: &Pass) -> Checked {
        require!(pass.colors.len() <= MOST_COLORS, "it has more than {MOST_COLORS} colors");
        require!(pass.attachments().next().is_some(), "it has no attachment");
        for (at, attachment) in pass.attachments().enumerate() {
            let format = self.attachment(attachment)?.format;
            require!(pass.attachments().take(at).all(|it| it != attachment), "it has the same attachment twice");
            let roles = [pass.depth, pass.stencil].map(|it| it.as_ref() == Some(attachment));
            let fits = roles == [format.is_depth(), format.is_stencil()];
            require!(fits, "the format of texture {} does not suit the way that it is attached", attachment.texture);
        }
        each("commands", &pass.commands, |command| match command {
            Command::Clear(_) => Ok(()),
            Command::Draw(draw) => self.draw(draw),
        })
    }

    fn draw(&self, draw: &Draw) -> Checked {
        require!(draw.program < self.description.programs.len(), "there is no program {}", draw.program);
        require!(draw.count <= MOST_VERTICES_IN_INSTANCE, "it has more than {MOST_VERTICES_IN_INSTANCE} vertices");
        let in_all = u64::from(draw.count) * u64::from(draw.instances);
        require!(in_all <= MOST_VERTICES_IN_DRAW, "its instances have more than {MOST_VERTICES_IN_DRAW} vertices");
        if let Some(indices) = &draw.indices {
            require!([1, 2, 4].contains(&indices.bytes), "an index has 1, 2 or 4 bytes");
            let end = u64::from(indices.offset) + u64::from(draw.count) * u64::from(indices.bytes);
            require!(end <= self.file(&indices.file)?, "its indices end at byte {end}, past `{}`", indices.file);
        }
        for attribute in draw.attributes.values() {
            if let Attribute::Array(array) = attribute {
                self.file(&array.file)?;
            }
        }
        for (name, block) in &draw.blocks {
            require!(u64::from(block.offset) <= self.file(&block.file)?, "`{name}` starts past `{}`", block.file);
        }
        draw.textures.values().try_for_each(|sampler| self.texture_at(sampler.texture).map(drop))
    }
}
