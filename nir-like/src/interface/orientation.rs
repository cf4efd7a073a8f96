//! Lets a draw flip or turn the picture while its shaders still see OpenGL's coordinates.
//!
//! Every flip and quarter turn is an exchange of the two axes followed by a mirroring of either. Those are selects and
//! negations, which round nothing, so the turned picture has exactly the pixels of the plain one.

use base::{
    Alu, Arithmetic, Derivative, InterpolateAt, Precision, Qualifiers, Scalar, Span, Storage, SystemValue, Type, Value,
    VectorType,
};

use crate::{Builder, Module, Op, Variable, VariableId, Workspace, rewrite};

/// A `bvec3`: whether to exchange x and y, then whether to mirror x, and whether to mirror y.
const ORIENTATION: &str = "gl_SurfaceOrientation";
/// A `vec2`: the framebuffer's own width and height.
const SIZE: &str = "gl_SurfaceSize";

/// The derivatives along x and along y, of each fineness.
const AXES: [[Derivative; 2]; 3] = [
    [Derivative::X, Derivative::Y],
    [Derivative::XFine, Derivative::YFine],
    [Derivative::XCoarse, Derivative::YCoarse],
];

const BVEC3: VectorType = VectorType::new(Scalar::Bool, 3);
const VEC2: VectorType = VectorType::new(Scalar::F32, 2);

/// The uniforms by which a draw says how its picture lies on the framebuffer.
#[derive(Clone, Copy)]
pub(super) struct Surface {
    orientation: VariableId,
    size: VariableId,
}

impl Surface {
    /// Both are declared whether or not the code needs them, so that the layout never depends on the code.
    pub fn declare(module: &mut Module) -> Self {
        let mut add = |name: &str, ty: VectorType, precision| {
            let qualifiers = Qualifiers { precision, ..Qualifiers::default() };
            module.variables.add(Variable::new(name, Type::from(ty), Storage::Uniform, qualifiers, Span::NONE))
        };
        Self { orientation: add(ORIENTATION, BVEC3, None), size: add(SIZE, VEC2, Some(Precision::High)) }
    }

    /// Whether the axes are exchanged, and whether each is mirrored.
    fn flags(self, builder: &mut Builder) -> (Value, Value) {
        let flags = builder.instruction(Op::Load(self.orientation), BVEC3, &[]);
        (builder.lane(flags, 0), builder.swizzle(flags, &[1, 2]))
    }

    fn exchanged(self, builder: &mut Builder, xy: Value) -> Value {
        let (exchanges, yx) = (self.flags(builder).0, builder.swizzle(xy, &[1, 0]));
        builder.alu(Alu::Select, &[exchanges, yx, xy])
    }

    /// Takes a position in clip space, or an offset, from OpenGL's axes to the framebuffer's.
    pub fn to_framebuffer(self, builder: &mut Builder, xy: Value) -> Value {
        let (mirrors, exchanged) = (self.flags(builder).1, self.exchanged(builder, xy));
        let negated = builder.alu(Alu::Neg, &[exchanged]);
        builder.alu(Alu::Select, &[mirrors, negated, exchanged])
    }

    /// Takes a place between 0 and `extent` from the framebuffer's axes to OpenGL's.
    fn to_opengl(self, builder: &mut Builder, xy: Value, extent: Value) -> Value {
        let (mirrors, mirrored) = (self.flags(builder).1, builder.alu(Alu::Sub, &[extent, xy]));
        let unmirrored = builder.alu(Alu::Select, &[mirrors, mirrored, xy]);
        self.exchanged(builder, unmirrored)
    }

    fn derivative(self, builder: &mut Builder, wanted: Derivative, operand: Value) -> Value {
        let ((exchanges, mirrors), ty) = (self.flags(builder), builder.type_of(operand));
        let axes = AXES.into_iter().find(|axes| axes.contains(&wanted)).expect("a derivative along one axis");
        let [x, y] = [(axes[0], 0), (axes[1], 1)].map(|(axis, lane)| {
            let slope = builder.instruction(Op::Derivative(axis), ty, &[operand]);
            let operands = [builder.lane(mirrors, lane), builder.alu(Alu::Neg, &[slope]), slope];
            builder.alu(Alu::Select, &operands)
        });
        builder.alu(Alu::Select, &if wanted == axes[0] { [exchanges, y, x] } else { [exchanges, x, y] })
    }

    /// What OpenGL would give for a builtin input that has been `loaded` whole.
    fn builtin(self, builder: &mut Builder, system: SystemValue, loaded: Value) -> Value {
        match system {
            SystemValue::FragCoord => {
                let (xy, size) =
                    (builder.swizzle(loaded, &[0, 1]), builder.instruction(Op::Load(self.size), VEC2, &[]));
                let xy = self.to_opengl(builder, xy, size);
                builder.shuffle(&[(xy, 0), (xy, 1), (loaded, 2), (loaded, 3)])
            }
            SystemValue::FragSize => self.exchanged(builder, loaded),
            _ => {
                let one = builder.number_like(loaded, 1.0);
                self.to_opengl(builder, loaded, one)
            }
        }
    }

    /// Turns back all that a fragment shader can learn of the framebuffer's axes. `fwidth` is the same either way.
    pub fn turn_back(self, module: &mut Module, workspace: &mut Workspace) {
        use SystemValue::{FragCoord, FragSize, PointCoord, SamplePosition};
        let turned = |variable: &Variable| {
            variable.qualifiers.system.filter(|it| matches!(it, FragCoord | PointCoord | SamplePosition | FragSize))
        };
        let systems: base::IdVec<VariableId, _> = module.variables.iter().map(turned).collect();
        rewrite(module, workspace, |rewriter, value| {
            let inst = rewriter.old[value];
            match inst.op {
                Op::Load(id) if let Some(system) = systems[id] => {
                    let loaded = rewriter.copy(value);
                    Some(self.builtin(rewriter.builder, system, loaded))
                }
                Op::Derivative(wanted) if wanted.plain() != Derivative::Width => {
                    let operand = rewriter.mapped_operands(value)[0];
                    Some(self.derivative(rewriter.builder, wanted, operand))
                }
                Op::Interpolate(_, InterpolateAt::Offset) => {
                    let mut operands = rewriter.mapped_operands(value);
                    operands[0] = self.to_framebuffer(rewriter.builder, operands[0]);
                    Some(rewriter.builder.instruction(inst.op, inst.ty, &operands))
                }
                _ => None,
            }
        });
    }
}
