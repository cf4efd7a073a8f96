//! Where a piece of decoded text lies in the bytes that the user saved.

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
