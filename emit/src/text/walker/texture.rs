//! Gathers the operands of a texture or image operation. Every target takes them, and gives the result, at 32 bits.

use base::{
    Dimension, ImageFormat, MemoryAccess, Opaque, OpaqueKind, Precision, Scalar, TextureKind, TextureOp,
    TextureOperand as Operand, Value, VectorType,
};
use nir::Op;

use super::Walker;
use crate::text::draft::Draft;
use crate::text::expr::Expr;

/// A texture or image operation, with its operands spelled.
pub struct Call {
    pub kind: TextureKind,
    pub opaque: Opaque,
    pub format: Option<ImageFormat>,
    /// The result, at 32 bits.
    pub ty: VectorType,
    /// A combined image sampler that has been split gives the `Sampler` too.
    operands: [Option<Expr>; Operand::ALL.len()],
    /// The level is a constant 0, or both gradients are.
    pub is_base_level: bool,
    /// The offset is a constant from -8 to 7, which every target takes.
    pub has_small_offset: bool,
    pub component: usize,
    /// It is not `writeonly`.
    pub is_readable: bool,
    /// It is a `volatile` image that the shader writes.
    pub is_volatile: bool,
    /// It reads a texture without comparing, and another call compares with that texture.
    pub reads_depth: bool,
}

impl Call {
    pub fn get(&self, operand: Operand) -> Option<Expr> {
        self.operands[operand as usize].clone()
    }

    pub fn set(&mut self, operand: Operand, expr: Option<Expr>) {
        self.operands[operand as usize] = expr;
    }

    pub fn has(&self, operand: Operand) -> bool {
        self.operands[operand as usize].is_some()
    }

    /// Those of these operands that it has.
    pub fn list(&self, operands: &[Operand]) -> Vec<Expr> {
        operands.iter().filter_map(|&operand| self.get(operand)).collect()
    }

    pub fn texture(&self) -> Expr {
        self.get(Operand::Texture).expect("there is always a texture")
    }

    /// A method of the texture.
    pub fn method(&self, name: &str, arguments: &[Expr], ty: VectorType) -> Expr {
        Expr::call(format_args!("{}.{name}", self.texture()), arguments, ty)
    }

    /// `Bias`, `Level`, `Grad` or nothing, as some targets end the name of a sample.
    pub fn level_suffix(&self) -> &'static str {
        let suffixes = [(Operand::Bias, "Bias"), (Operand::Lod, "Level"), (Operand::GradientX, "Grad")];
        suffixes.into_iter().find(|row| self.has(row.0)).map_or("", |row| row.1)
    }

    pub fn is_cube_image(&self) -> bool {
        self.opaque.kind == OpaqueKind::Image && self.opaque.dimension == Dimension::Cube
    }

    /// The lanes of a size without its layers.
    pub fn sides(&self) -> u8 {
        self.ty.lanes - u8::from(self.opaque.arrayed)
    }

    /// Whether it has a bias, gradients or a level that may not be 0.
    pub fn is_off_base_level(&self) -> bool {
        !self.level_suffix().is_empty() && !self.is_base_level
    }

    /// Adds any offset to the coordinate. `size` is that of the texture, if the coordinate is not in texels.
    pub fn move_offset_into_coordinate(&mut self, draft: &mut Draft, size: Option<Expr>) {
        let [coordinate, offset] = &self.list(&[Operand::Coordinate, Operand::Offset])[..] else { return };
        let mut offset = draft.convert(offset.clone(), coordinate.ty.scalar);
        if let Some(size) = size {
            offset = offset.infix("/", &size);
        }
        let layer = self.opaque.arrayed.then(|| draft.number(coordinate.ty.with_lanes(1), 0.0));
        let offset = draft.construct(coordinate.ty, &[offset].into_iter().chain(layer).collect::<Vec<_>>());
        self.set(Operand::Coordinate, Some(coordinate.infix("+", &offset)));
        self.set(Operand::Offset, None);
    }

    /// The coordinate, and apart from it the layer of an array as an integer. `round` must round to the nearest even.
    pub fn coordinate_and_layer(&self, draft: &mut Draft, round: &str, layer_type: Scalar) -> Vec<Expr> {
        let Some(coordinate) = self.get(Operand::Coordinate) else { return Vec::new() };
        if !self.opaque.arrayed && !self.is_cube_image() {
            return vec![coordinate];
        }
        let coordinate = draft.repeatable(coordinate);
        let last = self.opaque.coordinate_lanes() - 1;
        let mut layer = coordinate.lane(last);
        if layer.ty.scalar.is_float() {
            let nearest = Expr::call(round, &[layer], VectorType::F32);
            layer = Expr::call("max", &[nearest, draft.number(VectorType::F32, 0.0)], VectorType::F32);
        }
        vec![coordinate.first_lanes(last), draft.convert(layer, layer_type)]
    }

    /// The count of layers, for a target in which a cube image is an array of its faces.
    pub fn layers_from_faces(&self, draft: &mut Draft, faces: Expr) -> Expr {
        if self.is_cube_image() { faces.infix("/", &draft.number(VectorType::U32, 6.0)) } else { faces }
    }

    /// A size from its sides and its count of layers.
    pub fn size(&self, draft: &Draft, mut sides: Vec<Expr>, layers: Expr) -> Expr {
        sides.extend(self.opaque.arrayed.then_some(layers));
        draft.construct(self.ty.with_scalar(Scalar::U32), &sides)
    }

    /// The whole texel of a texture that has only this one channel.
    pub fn texel_of_one_channel(&self, draft: &mut Draft, red: Expr) -> Expr {
        let [zero, one] = [0.0, 1.0].map(|number| draft.number(self.ty.with_lanes(1), number));
        draft.construct(self.ty, &[red, zero.clone(), zero, one])
    }

    /// For a target with types for textures of depths, whose reads give one channel. `spell` writes the operation.
    pub fn on_depth_texture(mut self, draft: &mut Draft, spell: fn(&mut Draft, &Self) -> Expr) -> Expr {
        if self.component != 0 {
            draft.refuse("a gather of any channel but the first from a texture that is also compared with");
        }
        self.set(Operand::Component, None);
        let result = spell(draft, &self);
        if self.kind == TextureKind::Gather { result } else { self.texel_of_one_channel(draft, result) }
    }

    pub fn refuse_clamping_to_edge(&self, draft: &mut Draft) {
        if self.kind == TextureKind::SampleClampedToEdge {
            draft.refuse("a sample clamped to the edge without its polyfill");
        }
    }

    pub fn refuse_float_atomics(&self, draft: &mut Draft) {
        if matches!(self.kind, TextureKind::Atomic(_)) && self.ty.scalar.is_float() {
            draft.refuse("an atomic exchange in an image of floats");
        }
    }

    pub fn refuse_shadow_levels(&self, draft: &mut Draft) {
        if self.has(Operand::Reference) && self.is_off_base_level() {
            draft.refuse("a shadow sample with a bias, gradients or a level other than 0");
        }
    }
}

impl Walker<'_, '_> {
    pub(super) fn texture(&mut self, value: Value, op: TextureOp) -> Expr {
        let (call, precision) = self.texture_call(value, op);
        self.draft.point_at(self.body.source(value).span);
        let result = self.target.texture(self.draft, call);
        let is_highp = matches!(op.kind, TextureKind::Size | TextureKind::Atomic(_));
        self.draft.convert(result, self.body[value].ty.scalar).at(if is_highp {
            Some(Precision::High)
        } else {
            precision
        })
    }

    /// It also gives the precision with which the texture was declared.
    fn texture_call(&mut self, value: Value, op: TextureOp) -> (Call, Option<Precision>) {
        let body = self.body;
        let values = body.operands(value);
        let constant = |operand| body.as_constant(op.get(operand, values)?);
        let is_zero = |operand| constant(operand).is_some_and(|constant| constant.as_splat() == Some(0.0));
        let mut call = Call {
            kind: op.kind,
            opaque: Opaque::of(OpaqueKind::Combined),
            format: None,
            is_readable: true,
            is_volatile: false,
            reads_depth: false,
            ty: body[value].ty.wide(),
            operands: Default::default(),
            is_base_level: is_zero(Operand::Lod) || is_zero(Operand::GradientX) && is_zero(Operand::GradientY),
            has_small_offset: constant(Operand::Offset).is_some_and(|it| it.floats().all(|x| (-8.0..8.0).contains(&x))),
            component: constant(Operand::Component).map_or(0, |component| component.lanes[0] as usize % 4),
        };
        let mut precision = None;
        for (role, &operand) in op.operands().zip(values) {
            let Op::Handle(variable) = body[operand].op else {
                let mut expr = self.expr_as(operand, body[operand].ty.scalar.wide());
                if expr.precision.is_none() && body.as_constant(operand).is_none() {
                    self.draft.keep_precision(std::slice::from_mut(&mut expr), body[operand].precision);
                }
                call.set(role, Some(expr));
                continue;
            };
            let handle = self.picked(operand, variable);
            if role == Operand::Texture {
                let qualifiers = &self.module.variables[variable].qualifiers;
                let is_plain_read = op.kind != TextureKind::Size && !op.has(Operand::Reference);
                call.set(Operand::Sampler, handle.sampler);
                call.opaque = handle.ty.opaque().expect("a handle is opaque");
                if call.opaque.texel.is_16_bit() && !op.kind.is_query() {
                    call.ty = call.ty.narrow();
                }
                call.format = qualifiers.layout.format;
                call.is_readable = !qualifiers.memory.contains(MemoryAccess::WRITEONLY);
                let uses = &self.draft.usage.variables[variable];
                call.is_volatile = uses.is_written && qualifiers.memory.contains(MemoryAccess::VOLATILE);
                call.reads_depth = is_plain_read && uses.is_compared;
                precision = handle.precision;
            }
            call.set(role, Some(handle.expr));
        }
        (call, precision)
    }
}
