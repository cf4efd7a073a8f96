//! Changing bytes at random nearly always gives a syntax error. Changing whole tokens reaches the later phases.

use std::ops::Range;

use fastrand::Rng;

use crate::OPTION_WORDS;

/// Words that can often take each other's place.
const FAMILIES: &[&str] = &[
    "float int uint bool vec2 vec3 vec4 ivec2 ivec3 uvec2 uvec4 bvec2 bvec4 mat2 mat3 mat4 mat2x3 mat4x2 \
     float16_t f16vec2 int16_t",
    "lowp mediump highp",
    "in out inout const uniform buffer shared flat centroid sample patch invariant precise readonly writeonly coherent",
    "+ - * / % << >> & | ^",
    "< > <= >= == != && || ^^ ,",
    "= += -= *= /= %= <<= >>= &= |= ^=",
    "0 1 2 3 4 7 31 32 65536 2147483647 0x80000000 1u 0u 0xffffffffu",
    "0.0 1.0 0.5 2.0 1e5 1e-8 65504.0 1e38 1e39",
    "true false",
    "break continue return discard",
    "if while switch",
    "x y z w xy yx zw xx xyz zyx xyzw wzyx",
    "sin cos tan asin acos atan sinh tanh asinh exp log exp2 log2 sqrt inversesqrt abs sign floor ceil fract trunc \
     round roundEven normalize length radians dFdx dFdy fwidth transpose inverse determinant isnan isinf findMSB \
     findLSB bitCount bitfieldReverse floatBitsToInt intBitsToFloat packHalf2x16 unpackHalf2x16 any all not",
    "min max mod pow step dot cross distance reflect ldexp frexp modf lessThan equal outerProduct matrixCompMult",
    "mix clamp smoothstep fma refract faceforward bitfieldExtract uaddCarry",
    "texture textureLod textureProj texelFetch textureGather textureSize textureGrad textureOffset imageLoad imageSize",
    "sampler2D sampler3D samplerCube sampler2DArray sampler2DShadow isampler2D usampler2D sampler2DMS samplerBuffer",
    "atomicAdd atomicMin atomicMax atomicAnd atomicXor atomicExchange",
    "std140 std430 packed row_major column_major",
    "100 300 310 320",
];

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

fn tokens(text: &[u8]) -> Vec<Range<usize>> {
    let is_operator = |byte: u8| b"+-*/%<>=!&|^".contains(&byte);
    let mut tokens = Vec::new();
    let mut start = 0;
    while let Some(&first) = text.get(start) {
        let continues = |&&byte: &&u8| match first {
            b'0'..=b'9' => is_word(byte) || byte == b'.',
            _ => is_word(first) && is_word(byte) || is_operator(first) && is_operator(byte),
        };
        let end = start + 1 + text[start + 1..].iter().take_while(continues).count();
        if !first.is_ascii_whitespace() {
            tokens.push(start..end);
        }
        start = end;
    }
    tokens
}

/// The statement, or the bracketed group with any name before it, that is around token `at`.
fn phrase(text: &[u8], tokens: &[Range<usize>], at: usize, is_statement: bool) -> Option<Range<usize>> {
    let first_byte = |index: usize| text[tokens[index].start];
    let mut first = at;
    if is_statement {
        first = (0..at).rfind(|&index| b";{}".contains(&first_byte(index))).map_or(0, |index| index + 1);
    }
    let mut depth = 0;
    for index in first..tokens.len() {
        let byte = first_byte(index);
        depth += i32::from(b"([{".contains(&byte)) - i32::from(b")]}".contains(&byte));
        let is_followed = tokens.get(index + 1).is_some_and(|next| b"([".contains(&text[next.start]));
        if depth <= 0 && if is_statement { b";}".contains(&byte) } else { !is_followed } {
            return (depth == 0).then(|| tokens[first].start..tokens[index].end);
        }
    }
    None
}

/// What to replace, and with what.
fn edit(text: &[u8], rng: &mut Rng) -> Option<(Range<usize>, Vec<u8>)> {
    let tokens = tokens(text);
    let (here, there) = (rng.choice(0..tokens.len())?, rng.choice(0..tokens.len())?);
    let word_after = |start: usize| (start..tokens.len()).find(|&index| is_word(text[tokens[index].start]));
    let statement = |at| phrase(text, &tokens, at, true);
    match rng.u8(..16) {
        0 => Some((0..0, format!("{} ", rng.choice(OPTION_WORDS)?).into())),
        1 => Some((statement(here)?, Vec::new())),
        2..=4 => statement(here).zip(statement(there)).map(|(at, copied)| (at.start..at.start, text[copied].to_vec())),
        5 => {
            let (at, opening) = (
                statement(here)?,
                rng.choice(["if (true) {", "for (int i = 0; i < 3; i++) {", "switch (1) { default:"])?,
            );
            Some((at.clone(), [opening.as_bytes(), &text[at], b"}"].concat()))
        }
        6..=9 => {
            let operand = |start| phrase(text, &tokens, word_after(start)?, false);
            Some((operand(here)?, text[operand(there)?].to_vec()))
        }
        _ => tokens[here..].iter().find_map(|token| {
            let has_token =
                |family: &&&str| family.split_whitespace().any(|word| word.as_bytes() == &text[token.clone()]);
            let words: Vec<&str> = FAMILIES.iter().find(has_token)?.split_whitespace().collect();
            Some((token.clone(), rng.choice(words)?.into()))
        }),
    }
}

/// The body of a `fuzz_mutator!`. A quarter of the time it leaves the job to libFuzzer.
pub fn mutate(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let mut rng = Rng::with_seed(seed.into());
    if let Some((range, replacement)) = (rng.u8(..4) != 0).then(|| edit(&data[..size], &mut rng)).flatten() {
        let text = [&data[..range.start], &replacement, &data[range.end..size]].concat();
        if text.len() <= max_size {
            data[..text.len()].copy_from_slice(&text);
            return text.len();
        }
    }
    libfuzzer_sys::fuzzer_mutate(data, size, max_size)
}
