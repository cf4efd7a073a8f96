//! Pixel local storage for a target that has none. Word N of it is the `r32ui` attachment N + 1, which framebuffer
//! fetch reads. So shaders that give the same word different formats see the same bits, as they do in OpenGL ES.

use base::{
    Alu, Arithmetic, Code, Diagnostic, IdVec, ImageFormat, Layout, Precision, Qualifiers, Scalar, Storage, SystemValue,
    Type, Value, Vector, VectorType,
};
use smallvec::SmallVec;

use super::located;
use crate::{Builder, Module, Op, Variable, VariableId, Workspace, rewrite};

/// The channels of a format within its word.
struct Channels {
    format: ImageFormat,
    bits: SmallVec<[u32; 4]>,
}

impl Channels {
    fn of(format: ImageFormat) -> Self {
        Self { format, bits: format.channel_bits().into_iter().filter(|&bits| bits > 0).collect() }
    }

    /// A constant with what `number` makes of each channel's first bit and width.
    fn each(&self, builder: &mut Builder, scalar: Scalar, number: impl Fn(u32, u32) -> u32) -> Value {
        let lane = |at: usize| scalar.lane_from_int(number(self.bits[..at].iter().sum(), self.bits[at]).into());
        builder.constant(Vector::from_fn(VectorType::new(scalar, self.bits.len() as u8), lane))
    }

    fn greatest(&self, builder: &mut Builder, scalar: Scalar) -> Value {
        self.each(builder, scalar, |_, bits| (1 << bits) - 1)
    }

    /// A float of 10 or 11 bits is a half without its sign and without this many of its last bits.
    fn dropped_bits(&self, builder: &mut Builder) -> Value {
        self.each(builder, Scalar::U32, |_, bits| 15 - bits)
    }

    fn pack(&self, builder: &mut Builder, texel: Value) -> Value {
        let fields = match self.format {
            ImageFormat::R32f | ImageFormat::R32ui => return builder.bitcast(texel, Scalar::U32),
            ImageFormat::Rg16f => return builder.alu(Alu::PackHalf2x16, &[texel]),
            ImageFormat::R11fG11fB10f => {
                let zero = builder.number_like(texel, 0.0);
                let positive = builder.alu(Alu::Max, &[texel, zero]);
                let halves = [0, 1, 2].map(|lane| {
                    let pair = builder.shuffle(&[(positive, lane), (zero, 0)]);
                    builder.alu(Alu::PackHalf2x16, &[pair])
                });
                let operands = [builder.compose(&halves), self.dropped_bits(builder)];
                builder.alu(Alu::ShiftRight, &operands)
            }
            format if format.scalar().is_int() => builder.convert(texel, Scalar::U32),
            _ => {
                let [zero, one] = [0.0, 1.0].map(|bound| builder.number_like(texel, bound));
                let operands = [builder.alu(Alu::Clamp, &[texel, zero, one]), self.greatest(builder, Scalar::F32)];
                let scaled = builder.alu(Alu::Mul, &operands);
                let steps = builder.alu(Alu::RoundEven, &[scaled]);
                builder.convert(steps, Scalar::U32)
            }
        };
        let mask = self.greatest(builder, Scalar::U32);
        let operands = [builder.alu(Alu::And, &[fields, mask]), self.each(builder, Scalar::U32, |first, _| first)];
        let placed = builder.alu(Alu::ShiftLeft, &operands);
        let first = builder.lane(placed, 0);
        (1..self.bits.len() as u8).fold(first, |word, lane| {
            let field = builder.lane(placed, lane);
            builder.alu(Alu::Or, &[word, field])
        })
    }

    fn unpack(&self, builder: &mut Builder, word: Value) -> Value {
        let scalar = self.format.scalar();
        match self.format {
            ImageFormat::R32f | ImageFormat::R32ui => return builder.bitcast(word, scalar),
            ImageFormat::Rg16f => return builder.alu(Alu::UnpackHalf2x16, &[word]),
            _ => {}
        }
        // Each channel goes to the top and back, which extends its sign if it has one.
        let integer = if scalar.is_int() { scalar } else { Scalar::U32 };
        let operands = [builder.convert(word, integer), self.each(builder, integer, |first, bits| 32 - first - bits)];
        let operands = [builder.alu(Alu::ShiftLeft, &operands), self.each(builder, integer, |_, bits| 32 - bits)];
        let fields = builder.alu(Alu::ShiftRight, &operands);
        match self.format {
            _ if scalar.is_int() => fields,
            ImageFormat::R11fG11fB10f => {
                let dropped = self.dropped_bits(builder);
                let halves = builder.alu(Alu::ShiftLeft, &[fields, dropped]);
                let floats = [0, 1, 2].map(|lane| {
                    let half = builder.lane(halves, lane);
                    (builder.alu(Alu::UnpackHalf2x16, &[half]), 0)
                });
                builder.shuffle(&floats)
            }
            _ => {
                let operands = [builder.convert(fields, scalar), self.greatest(builder, scalar)];
                builder.alu(Alu::Div, &operands)
            }
        }
    }
}

/// An access to one member.
struct Access {
    word: usize,
    format: ImageFormat,
}

fn access(module: &Module, value: Value) -> Option<Access> {
    let variable = &module.variables[module.body[value].op.access()?.0];
    variable.qualifiers.is_pixel_local(variable.storage).then_some(())?;
    let word = module.body.as_constant(module.body.path(value)[0])?.lanes[0] as usize;
    Some(Access { word, format: module.qualifiers_of_access(value)?.layout.format? })
}

fn declare_word(module: &mut Module, word: u32, is_written: bool, span: base::Span) -> VariableId {
    let mut qualifiers = Qualifiers { precision: Some(Precision::High), ..Qualifiers::default() };
    qualifiers.layout.input_attachment = Some(word + 1);
    match is_written {
        true => qualifiers.layout.location = Some(word + 1),
        false => qualifiers.system = Some(SystemValue::LastFragColor),
    }
    let storage = if is_written { Storage::Output } else { Storage::Input };
    module.variables.add(Variable::new(&format!("pixel_local_{word}"), Type::UINT, storage, qualifiers, span))
}

pub fn keep_in_attachments(module: &mut Module, workspace: &mut Workspace) -> Result<(), Diagnostic> {
    let is_block = |variable: &Variable| variable.qualifiers.is_pixel_local(variable.storage);
    let Some(span) = module.variables.iter().find(|it| is_block(it)).map(|it| it.span) else { return Ok(()) };
    let accesses: IdVec<Value, _> = module.body.values().map(|value| access(module, value)).collect();
    let count = accesses.iter().flatten().map(|it| it.word + 1).max().unwrap_or(0);
    let is_past_first = |(_, output): (_, &Variable)| output.qualifiers.layout.location > Some(0);
    let colours: u64 = located(module, Storage::Output).map(|(_, output)| module.types.leaf_count(output.ty)).sum();
    if count >= Layout::DEPTH_ATTACHMENT as usize || colours > 1 || located(module, Storage::Output).any(is_past_first)
    {
        let message =
            "pixel local storage takes the attachments from 1 to 7, so it can have 7 members, and colour only at 0";
        return Err(Diagnostic::error(Code::UnsupportedInTarget, span, message));
    }
    // For each word that is used, whether it is written.
    let mut uses = vec![None; count];
    for (value, access) in accesses.entries() {
        if let Some(access) = access {
            uses[access.word] = uses[access.word].max(Some(matches!(module.body[value].op, Op::Store(_))));
        }
    }
    let words: Vec<_> = (0..).zip(uses).map(|(word, it)| Some(declare_word(module, word, it?, span))).collect();
    rewrite(module, workspace, |rewriter, value| {
        let Access { word, format } = *accesses[value].as_ref()?;
        let (variable, channels, operands) = (words[word]?, Channels::of(format), rewriter.mapped_operands(value));
        let builder = &mut *rewriter.builder;
        builder.attributes.precision = Precision::High;
        let read = |builder: &mut Builder| {
            let word = builder.instruction(Op::Load(variable), VectorType::U32, &[]);
            channels.unpack(builder, word)
        };
        let texel = match (rewriter.old[value].op, &operands[..]) {
            (Op::Store(_), &[texel, _]) => texel,
            (Op::Store(_), &[number, _, lane]) => {
                let (is_chosen, old) = (is_lane(builder, lane, channels.bits.len()), read(builder));
                builder.alu(Alu::Select, &[is_chosen, number, old])
            }
            (_, &[_, lane]) => {
                let (is_chosen, texel) = (is_lane(builder, lane, channels.bits.len()), read(builder));
                let first = builder.lane(texel, 0);
                return Some((1..channels.bits.len() as u8).fold(first, |so_far, at| {
                    let operands = [builder.lane(is_chosen, at), builder.lane(texel, at), so_far];
                    builder.alu(Alu::Select, &operands)
                }));
            }
            _ => return Some(read(builder)),
        };
        let word = channels.pack(builder, texel);
        Some(builder.instruction(Op::Store(variable), VectorType::NONE, &[word]))
    });
    let is_removed = module.variables.iter().map(is_block).collect();
    module.remove_variables(&is_removed);
    Ok(())
}

/// For each of `count` lanes, whether it is the one at `index`.
fn is_lane(builder: &mut Builder, index: Value, count: usize) -> Value {
    let numbers = builder.constant(Vector::from_fn(builder.type_of(index).with_lanes(count as u8), |lane| lane as u32));
    builder.alu(Alu::Equal, &[index, numbers])
}
