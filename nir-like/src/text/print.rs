//! Writes a module as text. It also writes a malformed one, so that the fault can be seen.

use std::fmt::Write;

use base::{ArrayLength, Id, OriginId, OriginKind, Precision, Scalar, Type, Types, Value, VectorType};
use rustc_hash::FxHashMap;

use super::spelling::{LANE_LETTERS, ORIGIN_KINDS, lane_text, op_name, quoted, shape_name};
use super::{FORMAT_VERSION, fields};
use crate::{Module, Op, VariableId};

macro_rules! put {
    ($printer:expr, $($format:tt)*) => {{
        let _ = write!($printer.out, $($format)*);
    }};
}

pub fn print(module: &Module) -> String {
    let mut printer = Printer {
        module,
        out: String::new(),
        structs: Labels::new('$', module.types.structs().map(|(_, definition)| &*definition.name)),
        variables: Labels::new('@', module.variables.iter().map(|variable| &*variable.name)),
        origins: Labels::new('#', module.origins.iter().map(|origin| &*origin.name)),
    };
    printer.header();
    printer.declarations();
    printer.body();
    printer.out
}

/// The scalar type of each lane of a flattened constant.
pub(super) fn lane_scalars(types: &Types, ty: Type) -> Vec<Scalar> {
    let mut scalars = Vec::new();
    types.for_each_leaf(ty, &Default::default(), &mut |leaf, _| {
        scalars.extend(std::iter::repeat_n(leaf.scalar, leaf.lanes.into()));
    });
    scalars
}

/// Names behind a sigil. Those that repeat end in their index.
struct Labels(Vec<String>);

impl Labels {
    fn new<'n>(sigil: char, names: impl Iterator<Item = &'n str>) -> Self {
        let names: Vec<&str> = names.collect();
        let mut counts: FxHashMap<&str, usize> = FxHashMap::default();
        names.iter().for_each(|name| *counts.entry(name).or_default() += 1);
        let label = |(index, name): (usize, &&str)| match counts[name] {
            1 => format!("{sigil}{}", quoted(name)),
            _ => format!("{sigil}{}.{index}", quoted(name)),
        };
        Self(names.iter().enumerate().map(label).collect())
    }

    fn get(&self, id: impl Id) -> &str {
        self.0.get(id.index()).map_or("?", String::as_str)
    }
}

struct Printer<'m> {
    module: &'m Module,
    out: String,
    structs: Labels,
    variables: Labels,
    origins: Labels,
}

impl Printer<'_> {
    fn header(&mut self) {
        let Module { mut language, mut layout, mut has_precise, default_block, .. } = *self.module;
        put!(self, "nir {FORMAT_VERSION}\nshader");
        fields::write(fields::of_language(&mut language), &mut self.out);
        fields::write(fields::of_stage_layout(&mut layout), &mut self.out);
        fields::write(vec![("precise", &mut has_precise)], &mut self.out);
        if let Some(mut block) = default_block {
            put!(self, "\ndefault_block");
            fields::write(fields::of_default_block(&mut block), &mut self.out);
        }
        put!(self, "\n");
    }

    fn declarations(&mut self) {
        let module = self.module;
        for (id, definition) in module.types.structs() {
            put!(self, "struct {}", self.structs.get(id));
            fields::write(vec![("", &mut { definition.block })], &mut self.out);
            put!(self, " {{\n");
            for member in &definition.members {
                put!(self, "  {}: ", quoted(&member.name));
                self.ty(member.ty);
                fields::write(fields::of_qualifiers(&mut { member.qualifiers }), &mut self.out);
                put!(self, "\n");
            }
            put!(self, "}}\n");
        }
        for (id, variable) in module.variables.entries() {
            put!(self, "{} {}: ", variable.storage, self.variables.get(id));
            self.ty(variable.ty);
            fields::write(fields::of_qualifiers(&mut { variable.qualifiers }), &mut self.out);
            fields::write(vec![("unused", &mut !variable.is_used)], &mut self.out);
            if let Some(lanes) = &variable.initializer {
                put!(self, " =");
                let scalars = lane_scalars(&module.types, variable.ty);
                self.list(scalars.iter().zip(lanes).map(|(&scalar, &lane)| lane_text(scalar, lane)));
            }
            put!(self, "\n");
        }
        for (id, declaration) in &module.flattened {
            put!(self, "flattened {} {}\n", self.variables.get(*id), quoted(declaration));
        }
        for (id, origin) in module.origins.entries() {
            // The text form does not say whose default it was.
            let kind = if origin.kind.is_default() { OriginKind::Defaulted } else { origin.kind };
            let kind = ORIGIN_KINDS.iter().find(|(known, _)| *known == kind).map_or("", |(_, word)| word);
            put!(self, "origin {} {} {kind}\n", self.origins.get(id), origin.precision);
        }
    }

    fn ty(&mut self, mut ty: Type) {
        let types = &self.module.types;
        match types.innermost(ty) {
            Type::Numeric(shape) => put!(self, "{}", shape_name(shape)),
            Type::Struct(id) => put!(self, "{}", self.structs.get(id)),
            other => put!(self, "{}", types.display(other)),
        }
        while let Type::Array(id) = ty {
            match types[id].length {
                ArrayLength::Fixed(count) => put!(self, "[{count}]"),
                ArrayLength::Specialized { constant_id, default } => {
                    put!(self, "[{default} constant_id={constant_id}]")
                }
                ArrayLength::Computed { formula, .. } => put!(self, "[\"{}\"]", types[formula]),
                ArrayLength::Runtime => put!(self, "[]"),
            }
            ty = types[id].element;
        }
    }

    fn list(&mut self, items: impl IntoIterator<Item = String>) {
        for (index, item) in items.into_iter().enumerate() {
            put!(self, "{} {item}", if index == 0 { "" } else { "," });
        }
    }

    fn body(&mut self) {
        /// Deeper nesting is not shown, so that the text grows no faster than the module.
        const DEEPEST_INDENT: usize = 32;
        put!(self, "\n");
        let mut depth = 0_usize;
        for (value, inst) in self.module.body.insts() {
            depth = depth.saturating_sub(matches!(inst.op, Op::Else | Op::EndIf | Op::EndLoop).into());
            put!(self, "{:1$}", "", 2 * depth.min(DEEPEST_INDENT));
            match inst.op {
                _ if inst.ty != VectorType::NONE => put!(self, "%{}: {} = ", value.0, inst.ty),
                Op::Handle(_) => put!(self, "%{} = ", value.0),
                _ => {}
            }
            put!(self, "{}", op_name(inst.op));
            self.operands(value);
            if matches!(inst.op, Op::If | Op::Else | Op::Loop) {
                put!(self, " {{");
                depth += 1;
            }
            self.attributes(value);
            put!(self, "\n");
        }
    }

    fn operands(&mut self, value: Value) {
        let body = &self.module.body;
        let (op, operands) = (body[value].op, body.operands(value));
        let names = operands.iter().map(|operand| format!("%{}", operand.0));
        if let Some(constant) = body.as_constant(value) {
            let shown = if constant.as_splat().is_some() { 1 } else { constant.ty.lanes.into() };
            self.list(constant.lanes[..shown].iter().map(|&lane| lane_text(constant.ty.scalar, lane)));
        } else if let Some((variable, before_path)) = op.access() {
            let (others, path) = operands.split_at(before_path.min(operands.len()));
            self.place(variable, path);
            others.iter().for_each(|operand| put!(self, ", %{}", operand.0));
        } else if let Op::Texture(texture) = op {
            self.list(texture.operands().zip(names).map(|(role, name)| format!("{role} {name}")));
        } else if let Op::Shuffle(shuffle) = op {
            let lanes: Vec<(usize, u8)> =
                (0..body[value].ty.lanes.min(4)).map(|lane| shuffle.get(lane.into())).collect();
            let names: Vec<String> = names.collect();
            self.list(lanes.chunk_by(|a, b| a.0 == b.0).map(|run| {
                let letters: String = run.iter().map(|&(_, lane)| LANE_LETTERS[usize::from(lane)]).collect();
                format!("{}.{letters}", names.get(run[0].0).map_or("?", String::as_str))
            }));
        } else {
            self.list(names);
        }
    }

    fn place(&mut self, variable: VariableId, path: &[Value]) {
        put!(self, " {}", self.variables.get(variable));
        path.iter().for_each(|step| put!(self, "[%{}]", step.0));
    }

    fn attributes(&mut self, value: Value) {
        let (inst, source) = (&self.module.body[value], self.module.body.source(value));
        let precision = (inst.precision != Precision::High).then(|| inst.precision.to_string());
        let flags = inst.flags.iter_names().map(|(name, _)| name.to_lowercase());
        let origin = |word: &str, origin: Option<OriginId>| Some(format!("{word} {}", self.origins.get(origin?)));
        let reason = origin(if source.reason.is_through_consumer() { "for" } else { "from" }, source.reason.origin());
        let words: Vec<String> =
            precision.into_iter().chain(flags).chain(reason).chain(origin("as", source.variable)).collect();
        if !words.is_empty() {
            put!(self, " ({})", words.join(" "));
        }
    }
}
