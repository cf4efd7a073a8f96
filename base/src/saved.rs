//! The bytes that the user saved: their text, and where a piece of that lies in them.

use std::borrow::Cow;

/// Reads UTF-8, unless a byte-order mark says UTF-16, and drops that mark. What is malformed becomes U+FFFD, which is
/// harmless in a comment.
pub fn decode(saved: &[u8]) -> Cow<'_, str> {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let (pairs, odd_byte) = bytes.as_chunks();
        let units: Vec<_> = pairs.iter().copied().map(unit).chain(odd_byte.iter().map(|_| 0xfffd)).collect();
        String::from_utf16_lossy(&units).into()
    };
    match saved {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        // The strict check is several times as fast as the lossy one.
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => {
            str::from_utf8(rest).map_or_else(|_| String::from_utf8_lossy(rest), Cow::Borrowed)
        }
    }
}

/// For each byte of `text` and for its end, the offset in `saved` of the character that holds it. `text` is `saved`
/// decoded, without its byte-order marks.
pub fn offsets_in(saved: &[u8], text: &str) -> Vec<u32> {
    let mark: &[u8] = match saved {
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => &saved[..2],
        _ => "\u{feff}".as_bytes(),
    };
    // Decoding drops one mark, and the preprocessor a second.
    let start = saved.chunks(mark.len()).take(2).take_while(|&it| it == mark).count() * mark.len();
    let (mut offsets, mut at) = (Vec::with_capacity(text.len() + 1), start as u32);
    let mut add = |character: char, saved_length: usize| {
        offsets.extend(std::iter::repeat_n(at, character.len_utf8()));
        at += saved_length as u32;
    };
    if mark.len() == 2 {
        text.chars().for_each(|character| add(character, 2 * character.len_utf16()));
    } else {
        for chunk in saved[start..].utf8_chunks() {
            chunk.valid().chars().for_each(|character| add(character, character.len_utf8()));
            if !chunk.invalid().is_empty() {
                add(char::REPLACEMENT_CHARACTER, chunk.invalid().len());
            }
        }
    }
    offsets.push(at);
    offsets
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mark_chooses_the_encoding_and_damage_is_replaced() {
        let cases: [(&[u8], &str); 5] = [
            (b"a\xc3\xa9", "a\u{e9}"),
            (b"\xef\xbb\xbfa\xe9b", "a\u{fffd}b"),
            (b"\xff\xfea\0\x3d\xd8\x00\xde", "a\u{1f600}"),
            (b"\xfe\xff\0a\xd8\x3d\0b", "a\u{fffd}b"),
            (b"\xff\xfea\0b", "a\u{fffd}"),
        ];
        for (saved, text) in cases {
            assert_eq!(decode(saved), text);
        }
    }
}
