//! The `layout(...) in;` and `layout(...) out;` declarations, which describe a whole stage.

use crate::{BlendEquations, named_enum};

named_enum! {
    /// What a geometry or tessellation stage takes or makes.
    pub enum Primitive {
        Points = "points",
        Lines = "lines",
        LinesAdjacency = "lines_adjacency",
        Triangles = "triangles",
        TrianglesAdjacency = "triangles_adjacency",
        LineStrip = "line_strip",
        TriangleStrip = "triangle_strip",
        Quads = "quads",
        Isolines = "isolines",
    }
}

named_enum! {
    /// How the tessellator divides an edge.
    pub enum Spacing {
        Equal = "equal_spacing",
        FractionalEven = "fractional_even_spacing",
        FractionalOdd = "fractional_odd_spacing",
    }
}

named_enum! {
    /// The order of the vertices that the tessellator makes.
    pub enum Winding {
        Clockwise = "cw",
        CounterClockwise = "ccw",
    }
}

named_enum! {
    /// How a fragment shader promises to move the depth.
    pub enum DepthChange {
        Any = "depth_any",
        Greater = "depth_greater",
        Less = "depth_less",
        Unchanged = "depth_unchanged",
    }
}

/// The `layout` declarations that describe a whole stage. What the source leaves out is `None`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct StageLayout {
    /// The local size of a compute shader.
    pub workgroup_size: Option<[u32; 3]>,
    /// The specialisation constants that override `workgroup_size`.
    pub workgroup_size_ids: [Option<u32>; 3],
    /// Whether depth and stencil tests come before a fragment shader.
    pub early_fragment_tests: bool,
    /// The layout of a redeclared `gl_FragDepth`.
    pub depth_change: Option<DepthChange>,
    /// What a geometry shader reads, or what the tessellator makes.
    pub input_primitive: Option<Primitive>,
    /// What a geometry shader makes.
    pub output_primitive: Option<Primitive>,
    /// `max_vertices` of a geometry shader, or `vertices` of a tessellation control shader.
    pub output_vertices: Option<u32>,
    /// How often a geometry shader runs for each primitive.
    pub invocations: Option<u32>,
    /// Of a tessellation evaluation shader.
    pub spacing: Option<Spacing>,
    /// Of a tessellation evaluation shader.
    pub winding: Option<Winding>,
    /// Whether the tessellator makes points.
    pub point_mode: bool,
    /// Those that a fragment shader declares support for.
    pub blend_equations: BlendEquations,
    /// Whether the one colour output is `layout(yuv)`.
    pub yuv_output: bool,
    /// `num_views` of `GL_OVR_multiview`.
    pub views: Option<u32>,
}
