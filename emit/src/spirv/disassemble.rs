//! Prints what the writer makes as text that `spirv-as` turns back into the same module.

use std::fmt::{Debug, Write};

use base::Scalar;
use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{Decoration, Op};

use super::Id;

const HEADER_WORDS: usize = 5;
/// The column at which opcodes start.
const INDENT: usize = 15;
const LONGEST_NAME: usize = 64;

#[derive(Clone, Copy)]
enum Kind {
    /// The id that the instruction defines.
    Defined,
    Ref,
    Number,
    Text,
    /// A literal of the instruction's type.
    Typed,
    Decoration,
    ImageOperands,
    /// A memory access mask, in which the writer sets only this.
    Aligned,
    /// An instruction of the set that the word before it names.
    Extended,
    /// A control mask, which the writer leaves empty.
    NoControl,
    /// An enumerant, with what spells it.
    Enum(fn(u32) -> Option<String>),
}

fn spell(enumerant: Option<impl Debug>) -> Option<String> {
    enumerant.map(|enumerant| format!("{enumerant:?}"))
}

macro_rules! enums {
    ($($constant:ident $name:ident,)*) => {
        $(const $constant: Kind = Kind::Enum(|word| spell(spirv::$name::from_u32(word)));)*
    };
}

enums! {
    CAPABILITY Capability,
    ADDRESSING AddressingModel,
    MEMORY_MODEL MemoryModel,
    EXECUTION_MODEL ExecutionModel,
    EXECUTION_MODE ExecutionMode,
    LANGUAGE SourceLanguage,
    CLASS StorageClass,
    FORMAT ImageFormat,
    GLSL_STD GlslStd450Op,
    BUILTIN BuiltIn,
    OPCODE Op,
    GROUP_OPERATION GroupOperation,
}

const DIM: Kind = Kind::Enum(|word| Some(spell(spirv::Dim::from_u32(word))?.replace("Dim", "")));

/// The kinds of an instruction's words. The last kind serves all that remain.
fn kinds(op: Op) -> &'static [Kind] {
    use Kind::{Defined, ImageOperands, NoControl, Number, Ref, Text};
    match op {
        Op::Capability => &[CAPABILITY],
        Op::Extension | Op::SourceContinued => &[Text],
        Op::ExtInstImport | Op::String => &[Defined, Text],
        Op::MemoryModel => &[ADDRESSING, MEMORY_MODEL],
        Op::EntryPoint => &[EXECUTION_MODEL, Ref, Text, Ref],
        Op::ExecutionMode => &[Ref, EXECUTION_MODE, Number],
        Op::Source => &[LANGUAGE, Number, Ref, Text],
        Op::Name => &[Ref, Text],
        Op::MemberName => &[Ref, Number, Text],
        Op::Line => &[Ref, Number],
        Op::Decorate => &[Ref, Kind::Decoration, Number],
        Op::MemberDecorate => &[Ref, Number, Kind::Decoration, Number],
        Op::TypeInt | Op::TypeFloat => &[Defined, Number],
        Op::TypeVector | Op::TypeMatrix => &[Defined, Ref, Number],
        Op::TypeImage => &[Defined, Ref, DIM, Number, Number, Number, Number, FORMAT],
        Op::TypePointer => &[Defined, CLASS, Ref],
        Op::TypeVoid | Op::TypeBool | Op::TypeSampler | Op::TypeSampledImage | Op::TypeArray => &[Defined, Ref],
        Op::TypeRuntimeArray | Op::TypeStruct | Op::TypeFunction | Op::Label => &[Defined, Ref],
        Op::Constant | Op::SpecConstant => &[Ref, Defined, Kind::Typed],
        Op::SpecConstantOp => &[Ref, Defined, OPCODE, Ref],
        Op::Variable => &[Ref, Defined, CLASS, Ref],
        Op::Function => &[Ref, Defined, NoControl, Ref],
        Op::ExtInst => &[Ref, Defined, Ref, Kind::Extended, Ref],
        Op::Load => &[Ref, Defined, Ref, Kind::Aligned, Number],
        Op::Store => &[Ref, Ref, Kind::Aligned, Number],
        Op::GroupNonUniformBallotBitCount => &[Ref, Defined, Ref, GROUP_OPERATION, Ref],
        _ if (Op::GroupNonUniformIAdd as u32..=Op::GroupNonUniformLogicalXor as u32).contains(&(op as u32)) => {
            &[Ref, Defined, Ref, GROUP_OPERATION, Ref]
        }
        Op::CompositeExtract | Op::ArrayLength => &[Ref, Defined, Ref, Number],
        Op::VectorShuffle => &[Ref, Defined, Ref, Ref, Number],
        Op::ImageSampleImplicitLod | Op::ImageSampleExplicitLod | Op::ImageFetch | Op::ImageRead => {
            &[Ref, Defined, Ref, Ref, ImageOperands, Ref]
        }
        Op::ImageSampleDrefImplicitLod | Op::ImageSampleDrefExplicitLod | Op::ImageGather | Op::ImageDrefGather => {
            &[Ref, Defined, Ref, Ref, Ref, ImageOperands, Ref]
        }
        Op::ImageWrite => &[Ref, Ref, Ref, ImageOperands, Ref],
        Op::SelectionMerge => &[Ref, NoControl],
        Op::LoopMerge => &[Ref, Ref, NoControl],
        Op::Branch | Op::BranchConditional | Op::ControlBarrier | Op::MemoryBarrier => &[Ref],
        _ => &[Ref, Defined, Ref],
    }
}

/// The string at the start of `words`, and how many words it takes.
fn text(words: &[u32]) -> (String, usize) {
    let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0).collect();
    (String::from_utf8_lossy(&bytes).into_owned(), bytes.len() / 4 + 1)
}

fn literal(scalar: Scalar, word: u32) -> String {
    let lane = if scalar == Scalar::F16 { scalar.lane_from_memory(word) } else { word };
    let float = f32::from_bits(lane);
    match scalar {
        _ if !scalar.is_float() => scalar.lane_to_int(lane).to_string(),
        // The assembler rounds 16-bit decimals towards zero, so they are written in full.
        Scalar::F16 if float.is_finite() => f64::from(float).to_string(),
        _ if float.is_normal() || float == 0.0 => format!("{float:?}").trim_end_matches(".0").into(),
        _ if float.is_finite() => format!("{:e}", f64::from(float)),
        _ => {
            let sign = if float.is_sign_negative() { "-" } else { "" };
            let fraction = if float.is_nan() { format!(".{:06x}", (lane & 0x7f_ffff) << 1) } else { String::new() };
            format!("{sign}0x1{fraction}p+{}", if scalar == Scalar::F16 { 16 } else { 128 })
        }
    }
}

#[derive(Default)]
struct Names {
    by_id: FxHashMap<Id, String>,
    taken: FxHashSet<String>,
    scalars: FxHashMap<Id, Scalar>,
}

impl Names {
    fn get(&self, id: Id) -> String {
        self.by_id.get(&id).cloned().unwrap_or_else(|| id.to_string())
    }

    /// The first name for an id wins.
    fn suggest(&mut self, id: Id, name: &str) {
        if name.is_empty() || name.starts_with(|c: char| c.is_ascii_digit()) || self.by_id.contains_key(&id) {
            return;
        }
        let spell = |c: char| if c.is_ascii_alphanumeric() { c } else { '_' };
        let mut name: String = name.replace('-', "n").chars().map(spell).take(LONGEST_NAME).collect();
        while !self.taken.insert(name.clone()) {
            name = format!("{name}_{id}");
        }
        self.by_id.insert(id, name);
    }

    fn learn(&mut self, op: Op, words: &[u32]) {
        let (id, name) = match (op, words) {
            (Op::Name, &[id, ref name @ ..]) => (id, text(name).0),
            (Op::ExtInstImport, &[id, ref name @ ..]) => {
                (id, if text(name).0.starts_with("GLSL") { "glsl" } else { "debug" }.into())
            }
            (Op::TypeVoid, &[id]) => (id, "void".into()),
            (Op::TypeBool, &[id]) => (id, "bool".into()),
            (Op::TypeFloat | Op::TypeInt, &[id, bits, ref signed @ ..]) => {
                let (scalar, names) = match signed {
                    [] => (Scalar::F32, ["", "half", "float", ""]),
                    [0] => (Scalar::U32, ["uchar", "ushort", "uint", "ulong"]),
                    _ => (Scalar::I32, ["char", "short", "int", "long"]),
                };
                self.scalars.insert(id, if bits == 16 { scalar.narrow() } else { scalar });
                (id, names[(bits / 8).clamp(1, 8).ilog2() as usize].into())
            }
            (Op::TypeVector, &[id, lane, count]) => (id, format!("v{count}{}", self.get(lane))),
            (Op::TypeMatrix, &[id, column, count]) => (id, format!("mat{count}{}", self.get(column))),
            (Op::TypeArray, &[id, element, length]) => (id, format!("_arr_{}_{}", self.get(element), self.get(length))),
            (Op::TypeRuntimeArray, &[id, element]) => (id, format!("_runtimearr_{}", self.get(element))),
            (Op::TypePointer, &[id, class, pointee]) => (
                id,
                format!(
                    "_ptr_{}_{}",
                    spell(spirv::StorageClass::from_u32(class)).unwrap_or_default(),
                    self.get(pointee)
                ),
            ),
            (Op::ConstantTrue, &[_, id]) => (id, "true".into()),
            (Op::ConstantFalse, &[_, id]) => (id, "false".into()),
            (Op::Constant, &[ty, id, word]) => (id, format!("{}_{}", self.get(ty), self.literal(ty, word))),
            _ => return,
        };
        self.suggest(id, &name);
    }

    fn literal(&self, ty: Id, word: u32) -> String {
        literal(self.scalars.get(&ty).copied().unwrap_or(Scalar::U32), word)
    }

    /// The defined id, and the operands with a space before each.
    fn operands(&self, op: Op, words: &[u32]) -> (Option<Id>, String) {
        let (kinds, mut defined, mut line) = (kinds(op), None, String::new());
        let (mut at, mut is_builtin) = (0, false);
        for &kind in kinds.iter().chain(std::iter::repeat(&kinds[kinds.len() - 1])) {
            let Some(&word) = words.get(at) else { break };
            at += 1;
            let kind = match kind {
                _ if is_builtin => BUILTIN,
                Kind::Extended if words[at - 2] == super::assembler::GLSL_STD => GLSL_STD,
                _ => kind,
            };
            let spelled = match kind {
                Kind::Defined => {
                    defined = Some(word);
                    continue;
                }
                Kind::Ref => Some(format!("%{}", self.get(word))),
                Kind::Number | Kind::Extended => None,
                Kind::Aligned => Some("Aligned".into()),
                Kind::Text => {
                    let (text, length) = text(&words[at - 1..]);
                    at += length - 1;
                    Some(format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"")))
                }
                Kind::Typed => Some(self.literal(words[0], word)),
                Kind::Decoration => {
                    is_builtin = word == Decoration::BuiltIn as u32;
                    spell(Decoration::from_u32(word))
                }
                Kind::ImageOperands => {
                    let names = ["Bias", "Lod", "Grad", "ConstOffset", "Offset", "ConstOffsets", "Sample"];
                    let present = names.iter().enumerate().filter(|(bit, _)| word >> bit & 1 != 0);
                    Some(present.map(|(_, &name)| name).collect::<Vec<_>>().join("|"))
                }
                Kind::NoControl => Some("None".into()),
                Kind::Enum(name_of) => name_of(word),
            };
            line.push(' ');
            line += &spelled.unwrap_or_else(|| word.to_string());
        }
        (defined, line)
    }
}

/// The instructions of a module, up to the first that is malformed.
fn instructions(module: &[u32]) -> impl Iterator<Item = (Op, &[u32])> {
    let mut rest = module.get(HEADER_WORDS..).unwrap_or_default();
    std::iter::from_fn(move || {
        let (&header, operands) = rest.split_off(..(rest.first()? >> 16) as usize)?.split_first()?;
        Some((Op::from_u32(header & 0xffff)?, operands))
    })
}

/// The assembly text of a module from [`super::write`], with ids named as `spirv-dis` names them.
pub fn disassemble(module: &[u32]) -> String {
    let mut names = Names::default();
    instructions(module).for_each(|(op, words)| names.learn(op, words));
    let [_, major, minor, _] = module.get(1).map_or([0; 4], |version| version.to_be_bytes());
    let mut text = format!("; SPIR-V\n; Version: {major}.{minor}\n");
    for (op, words) in instructions(module) {
        let (defined, operands) = names.operands(op, words);
        let result = defined.map(|id| format!("%{} = ", names.get(id))).unwrap_or_default();
        _ = writeln!(text, "{result:>INDENT$}Op{op:?}{operands}");
    }
    text
}
