//! The enums of the SSA view. Each mirrors an internal one, which can then stay exhaustive while these may grow.

macro_rules! mirrors {
    ($($(#[$doc:meta])* $public:ident = $inner:ident { $($variant:ident,)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        #[allow(missing_docs, reason = "the variants have the names that GLSL gives them")]
        pub enum $public { $($variant,)* }

        impl $public {
            pub(super) fn of(inner: base::$inner) -> Self {
                match inner { $(base::$inner::$variant => Self::$variant,)* }
            }

            pub(super) fn inner(self) -> base::$inner {
                match self { $(Self::$variant => base::$inner::$variant,)* }
            }

            /// Its spelling in the text form.
            pub fn name(self) -> &'static str {
                self.inner().name()
            }
        }
    )*};
}

mirrors! {
    /// A pure operation. The types of its operands say which form is meant. Most are the GLSL operator or function of that
    /// name, lane by lane, with the operands in GLSL's order. [`Target::polyfills`](crate::Target::polyfills) replaces many.
    ///
    /// | Opcode | Meaning |
    /// |---|---|
    /// | `Rem`, `Mod` | The remainder with the sign of the dividend; with that of the divisor |
    /// | `Saturate` | Clamps to 0..1 |
    /// | `Select` | `condition, if_true, if_false` |
    /// | `Not`, `And`, `Or`, `Xor` | Logical for bools, and bitwise for integers |
    /// | `MulHigh` | The high half of the full product |
    /// | `Convert`, `Bitcast` | The same number, or the same bits, in the result's type |
    /// | `Narrow`, `Widen` | Like `Convert`, but added for mediump, so that a pair may be dropped |
    /// | `Relax` | Its operand, which may be rounded to mediump. It is left only in a module for GLSL ES |
    Arithmetic = Alu {
        Neg, Abs, Sign, Add, Sub, Mul, Div, Rem, Mod, Fma, Min, Max, Clamp, Saturate, Floor, Ceil, Trunc, RoundEven,
        Fract, Mix, Step, SmoothStep, Sqrt, InverseSqrt, Exp, Exp2, Log, Log2, Pow, Sin, Cos, Tan, Asin, Acos, Atan,
        Atan2, Sinh, Cosh, Tanh, Asinh, Acosh, Atanh, Ldexp, FrexpFraction, FrexpExponent, Equal, NotEqual, Less,
        LessEqual, IsNan, IsInf, Select, Not, And, Or, Xor, ShiftLeft, ShiftRight, MulHigh, BitReverse, BitCount,
        FindLsb, FindMsb, LeadingZeros, TrailingZeros, ExtractBits, InsertBits, Convert, Bitcast, Narrow, Widen,
        Relax, Dot, Length, Normalize, Cross, Any, All, PackUnorm2x16, PackSnorm2x16, PackHalf2x16, PackUnorm4x8,
        PackSnorm4x8, UnpackUnorm2x16, UnpackSnorm2x16, UnpackHalf2x16, UnpackUnorm4x8, UnpackSnorm4x8,
    }

    /// `dFdx`, `dFdy`, `fwidth`, or a fine or coarse form of one.
    Derivative = Derivative {
        X, Y, Width, XFine, YFine, WidthFine, XCoarse, YCoarse, WidthCoarse,
    }

    /// What an atomic operation does. Each gives the old value.
    AtomicOp = AtomicOp {
        Add, Min, Max, And, Or, Xor, Exchange, CompareExchange,
    }

    /// Where an input is evaluated.
    InterpolateAt = InterpolateAt {
        Centroid, Sample, Offset,
    }

    /// The two kinds of `Execution` wait for other invocations. The others name the memory that they order.
    Barrier = Barrier {
        Execution, Memory, AtomicCounter, Buffer, Image, Shared, Group, SubgroupExecution, SubgroupMemory,
        SubgroupBuffer, SubgroupImage, SubgroupShared,
    }

    /// The role of an operand of a texture operation. A `Coordinate` has any layer in its last lane, and is already divided
    /// if it is projective.
    TextureOperand = TextureOperand {
        Texture, Sampler, Coordinate, Reference, Bias, Lod, GradientX, GradientY, Offset, Sample, Component,
        Comparand, Data,
    }

    /// Where a variable lives. A `Uniform` that is not opaque is a member of the default block.
    StorageClass = Storage {
        Local, Private, Input, Output, Uniform, UniformBlock, Buffer, PushConstant, Shared, SpecConstant,
    }

    /// The meaning of a builtin input or output.
    Builtin = SystemValue {
        Position, PointSize, ClipDistance, CullDistance, VertexIndex, InstanceIndex, InstanceId, ViewIndex,
        PrimitiveId, InvocationId, Layer, PatchVertices, TessCoord, TessLevelOuter, TessLevelInner, BoundingBox,
        FragCoord, FrontFacing, PointCoord, FragDepth, HelperInvocation, SampleId, SamplePosition, SampleMask,
        FragSize, FragInvocationCount, NumWorkgroups, WorkgroupId, LocalInvocationId, GlobalInvocationId,
        LocalInvocationIndex, LastFragColor, BaseVertex, BaseInstance, DrawIndex, ViewportIndex, FragStencilRef, ShadingRate,
        PrimitiveShadingRate, SubgroupSize, SubgroupInvocationId, SubgroupId, NumSubgroups, SubgroupEqMask,
        SubgroupGeMask, SubgroupGtMask, SubgroupLeMask, SubgroupLtMask,
    }

    /// How a varying changes across a primitive.
    Interpolation = Interpolation {
        Smooth, Flat, NoPerspective,
    }

    /// Where in the pixel a varying is evaluated.
    Sampling = Sampling {
        Center, Centroid, Sample,
    }

    /// The family of an opaque type. `Combined` is a texture with its sampler, such as `sampler2D`.
    OpaqueKind = OpaqueKind {
        Combined, Texture, Sampler, Image, SubpassInput, AtomicCounter,
    }

    /// The shape of a texture or image.
    Dimension = Dimension {
        D2, D3, Cube, Buffer, External, D1, ExternalYuv,
    }

    /// The format qualifier of an image.
    ImageFormat = ImageFormat {
        Rgba32f, Rgba16f, R32f, Rgba8, Rgba8Snorm, Rgba32i, Rgba16i, Rgba8i, R32i, Rgba32ui, Rgba16ui, Rgba8ui, R32ui,
        Rg32f, Rg16f, R11fG11fB10f, R16f, Rgba16, Rgb10A2, Rg16, Rg8, R16, R8, Rgba16Snorm, Rg16Snorm, Rg8Snorm,
        R16Snorm, R8Snorm, Rg32i, Rg16i, Rg8i, R16i, R8i, Rg32ui, Rg16ui, Rg8ui, R16ui, R8ui, Rgb10A2ui,
    }

    /// An operation across a subgroup, with the operands of its GLSL function.
    SubgroupKind = SubgroupKind {
        Elect, All, Any, AllEqual, Broadcast, BroadcastFirst, Ballot, InverseBallot, BallotBit, BallotCount,
        BallotLsb, BallotMsb, Shuffle, ShuffleXor, ShuffleUp, ShuffleDown, Rotate, QuadBroadcast, QuadSwapHorizontal,
        QuadSwapVertical, QuadSwapDiagonal, Add, Mul, Min, Max, And, Or, Xor,
    }

    /// Which invocations take part in each one's result. The size of a cluster is one more operand.
    SubgroupSpan = SubgroupSpan {
        Whole, Inclusive, Exclusive, Clustered,
    }
}
