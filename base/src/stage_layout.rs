//! The `layout(...) in;` and `layout(...) out;` declarations, which describe a whole stage.

use crate::named_enum;

named_enum! {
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
    pub enum Spacing {
        Equal = "equal_spacing",
        FractionalEven = "fractional_even_spacing",
        FractionalOdd = "fractional_odd_spacing",
    }
}

named_enum! {
    pub enum Winding {
        Clockwise = "cw",
        CounterClockwise = "ccw",
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct StageLayout {
    pub workgroup_size: Option<[u32; 3]>,
    /// The specialisation constants that override `workgroup_size`.
    pub workgroup_size_ids: [Option<u32>; 3],
    pub early_fragment_tests: bool,
    /// What a geometry shader reads, or what the tessellator makes.
    pub input_primitive: Option<Primitive>,
    pub output_primitive: Option<Primitive>,
    /// `max_vertices` of a geometry shader, or `vertices` of a tessellation control shader.
    pub output_vertices: Option<u32>,
    pub invocations: Option<u32>,
    pub spacing: Option<Spacing>,
    pub winding: Option<Winding>,
    pub point_mode: bool,
    pub views: Option<u32>,
}
