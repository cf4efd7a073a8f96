//! The kinds of problem that a diagnostic can name. Their spellings are stable: users see them in brackets and in JSON.

use crate::named_enum;

macro_rules! codes {
    (errors { $($error:ident = $error_name:literal,)* } warnings { $($warning:ident = $warning_name:literal,)* }) => {
        named_enum! {
            /// The kind of problem that a diagnostic reports.
            pub enum Code { $($error = $error_name,)* $($warning = $warning_name,)* }
        }

        impl Code {
            /// Those that a warning can have, and so those that `-W` takes. `docs/warnings.md` lists each.
            pub const WARNINGS: &[Self] = &[$(Self::$warning,)*];
            /// The spelling of each of [`Self::WARNINGS`].
            pub const WARNING_NAMES: &[&str] = &[$($warning_name,)*];
        }
    };
}

codes! {
    errors {
        // Files.
        Encoding = "encoding",
        Include = "include",
        Io = "io",
        UnknownStage = "unknown-stage",
        // The preprocessor and the parser.
        ErrorDirective = "error-directive",
        InvalidCharacter = "invalid-character",
        InvalidNumber = "invalid-number",
        Preprocessor = "preprocessor",
        ReservedWord = "reserved-word",
        Syntax = "syntax",
        Version = "version",
        // The checker.
        Array = "array",
        Block = "block",
        Call = "call",
        Constructor = "constructor",
        ControlFlow = "control-flow",
        Function = "function",
        Index = "index",
        Initializer = "initializer",
        Interface = "interface",
        Layout = "layout",
        Member = "member",
        NotConstant = "not-constant",
        NotReadable = "not-readable",
        NotWritable = "not-writable",
        Operator = "operator",
        Overlap = "overlap",
        Precision = "precision",
        Qualifier = "qualifier",
        Recursion = "recursion",
        Redeclared = "redeclared",
        ReservedName = "reserved-name",
        Struct = "struct",
        TypeMismatch = "type-mismatch",
        Unavailable = "unavailable",
        Undeclared = "undeclared",
        VulkanOnly = "vulkan-only",
        // The linker.
        Incomplete = "incomplete",
        Link = "link",
        LinkMismatch = "link-mismatch",
        LinkOverlap = "link-overlap",
        LinkStages = "link-stages",
        LinkUnmatched = "link-unmatched",
        // Code generation.
        Internal = "internal",
        NoMain = "no-main",
        NotAssignable = "not-assignable",
        NotInMemory = "not-in-memory",
        StaleTuning = "stale-tuning",
        UndefinedFunction = "undefined-function",
        Unsupported = "unsupported",
        UnsupportedInSpirv = "unsupported-in-spirv",
        UnsupportedInTarget = "unsupported-in-target",
        // Limits: our own, and the target's.
        Limit = "limit",
        ResourceLimit = "resource-limit",
    }
    warnings {
        // What `permissive` accepts.
        ExtraSemicolon = "extra-semicolon",
        ExtraTokens = "extra-tokens",
        GlobalInitializer = "global-initializer",
        HidesBuiltin = "hides-builtin",
        LateExtension = "late-extension",
        LateVersion = "late-version",
        LayoutExpression = "layout-expression",
        LineContinuation = "line-continuation",
        MissingLocation = "missing-location",
        NoPrecision = "no-precision",
        QualifierOrder = "qualifier-order",
        SplitLocalSize = "split-local-size",
        TokenPaste = "token-paste",
        UndefinedMacro = "undefined-macro",
        // The source.
        BindingCollision = "binding-collision",
        DeviceLimit = "device-limit",
        ExtensionUse = "extension-use",
        IncompleteStage = "incomplete-stage",
        MalformedPragma = "malformed-pragma",
        NoLocalSize = "no-local-size",
        PrecisionMismatch = "precision-mismatch",
        UnsupportedExtension = "unsupported-extension",
        // Hazards at 16 bits.
        HalfOverflow = "half-overflow",
        HalfUnderflow = "half-underflow",
        FractionLoss = "fraction-loss",
        LoopStep = "loop-step",
        IntRange = "int-range",
        BitCast = "bit-cast",
        LowpSampler = "lowp-sampler",
    }
}
