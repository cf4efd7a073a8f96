//! What the name of a uniform, input or sampler says about its values.

use smallvec::SmallVec;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    /// It grows for as long as the program runs.
    Clock,
    /// It may be a clock, or else a phase that goes from 0 to 1.
    PerhapsClock,
    /// The size of the screen in pixels.
    Resolution,
    TextureCoordinate,
    Colour,
    Direction,
    /// A place in a scene.
    Position,
    /// Depths or distances in a texture.
    Depth,
    /// Other numbers in a texture that are not colours.
    Data,
}

/// Words that make a time or a size something else, as in `deltaTime` and `invResolution`.
const MODIFIERS: &str = "\
    delta dt step scale duration speed rate life fade period offset norm normalized normalised sin cos wrapped wrap \
    phase frac fract fraction mod day max min start end factor mult multiplier per inv inverse rcp recip reciprocal \
    over ratio aspect cycle loop delay interval progress transition blend exposure texel left remaining 01";

/// The words of a name in any common style, in lower case: `u_worldPos2` has `u`, `world`, `pos` and `2`.
fn for_each_word(name: &str, mut visit: impl FnMut(&[u8])) {
    let (bytes, mut word) = (name.as_bytes(), SmallVec::<[u8; 32]>::new());
    for (at, &byte) in bytes.iter().enumerate() {
        let next = bytes.get(at + 1).copied().unwrap_or(b'_');
        if byte != b'_' {
            word.push(byte.to_ascii_lowercase());
        }
        let starts_word = next.is_ascii_uppercase()
            && (byte.is_ascii_lowercase() || bytes.get(at + 2).is_some_and(u8::is_ascii_lowercase));
        if !word.is_empty() && (next == b'_' || starts_word || next.is_ascii_digit() != byte.is_ascii_digit()) {
            visit(&word);
            word.clear();
        }
    }
}

/// The last word that has a meaning decides, as in `worldNormal` and `depthUv`.
pub fn meaning_of(name: &str) -> Option<Meaning> {
    let (mut meaning, mut previous) = (None, Word::Other);
    for_each_word(name, |word| {
        let kind = match word {
            b"frame" | b"frames" => Word::Frame,
            b"screen" | b"viewport" | b"window" | b"canvas" => Word::Screen,
            b"tex" | b"texture" => Word::Texture,
            b"u" | b"i" | b"g" | b"f" | b"m" | b"in" => Word::Prefix,
            _ => Word::Other,
        };
        meaning = match (previous, word) {
            (Word::Frame, b"time") => None,
            (Word::Frame, b"count" | b"counter" | b"number" | b"num" | b"no") => Some(Meaning::Clock),
            (_, b"time" | b"seconds" | b"secs" | b"elapsed" | b"clock" | b"timer" | b"ticks" | b"millis") => {
                Some(Meaning::Clock)
            }
            (_, b"milliseconds" | b"uptime" | b"runtime" | b"timestamp" | b"framecount" | b"globaltime") => {
                Some(Meaning::Clock)
            }
            (_, b"utime" | b"itime" | b"gametime" | b"totaltime" | b"curtime" | b"realtime") => Some(Meaning::Clock),
            (Word::Frame, b"index" | b"id") | (Word::Prefix, b"frame") => Some(Meaning::PerhapsClock),
            (_, b"now" | b"tick" | b"sec" | b"ms" | b"msec") => meaning.or(Some(Meaning::PerhapsClock)),
            (_, b"t") if name.len() <= 3 => Some(Meaning::PerhapsClock),
            (_, b"resolution") | (Word::Screen, b"size" | b"width" | b"height" | b"res") => Some(Meaning::Resolution),
            (_, b"uv" | b"uvs" | b"st" | b"tc" | b"texcoord" | b"texcoords")
            | (Word::Texture, b"coord" | b"coords") => Some(Meaning::TextureCoordinate),
            (_, b"color" | b"colour" | b"col" | b"tint" | b"albedo" | b"rgb" | b"rgba") => Some(Meaning::Colour),
            (_, b"normal" | b"tangent" | b"bitangent" | b"binormal" | b"dir" | b"direction" | b"axis" | b"ndc") => {
                Some(Meaning::Direction)
            }
            (_, b"pos" | b"position" | b"positions" | b"world" | b"eye" | b"dist") => Some(Meaning::Position),
            (_, b"depth" | b"shadow" | b"shadowmap" | b"depthmap" | b"zbuffer" | b"distance") => Some(Meaning::Depth),
            (_, b"height" | b"heightmap" | b"elevation" | b"velocity" | b"data" | b"hdr") => Some(Meaning::Data),
            _ => meaning,
        };
        previous = kind;
    });
    let mut is_modified = false;
    if matches!(meaning, Some(Meaning::Clock | Meaning::PerhapsClock | Meaning::Resolution)) {
        for_each_word(name, |word| {
            is_modified |= MODIFIERS.as_bytes().split(|&byte| byte == b' ').any(|it| it == word)
        });
    }
    meaning.filter(|_| !is_modified)
}

/// Whether any of `parts`, which are in lower case, occurs anywhere in a name. It is too weak a sign to warn on.
pub(super) fn mentions(name: &str, parts: &[&str]) -> bool {
    let name = name.to_ascii_lowercase();
    parts.iter().any(|part| name.contains(part))
}

/// A word that changes the meaning of the next.
#[derive(Clone, Copy)]
enum Word {
    Frame,
    Screen,
    Texture,
    Prefix,
    Other,
}

#[cfg(test)]
mod tests {
    use super::{Meaning::*, meaning_of};

    #[test]
    fn names_in_every_style_are_understood() {
        let cases = [
            (Some(Clock), "time u_time iGlobalTime TIME _Time elapsedSeconds FrameCount uTime2 time_ms GLTime"),
            (Some(PerhapsClock), "t u_t uT iFrame now"),
            (Some(Resolution), "iResolution u_screenSize viewport_width"),
            (Some(TextureCoordinate), "uv v_texCoord vTextureCoord TEXCOORD0 depthUV"),
            (Some(Direction), "worldNormal"),
            (Some(Depth), "sceneDepth u_shadowMap"),
            (None, "deltaTime frameTime timeScale lifetime timeOfDay invResolution sometimes frame tiles weight_t"),
        ];
        for (meaning, names) in cases {
            names.split(' ').for_each(|name| assert_eq!(meaning_of(name), meaning, "{name}"));
        }
    }
}
