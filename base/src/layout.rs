//! Where data lies in a buffer, by the std140, std430 and scalar rules, and how many locations it takes in an interface.
//!
//! Sizes saturate, so an absurd explicit offset gives `u32::MAX` and never wraps.

use std::borrow::BorrowMut;

use rustc_hash::FxHashMap;

use crate::{Member, Packing, Qualifiers, Shape, Stage, Storage, StructId, SystemValue, Type, Types};

/// The room that a value takes, in bytes. A runtime array takes none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extent {
    pub size: u32,
    pub align: u32,
}

impl Extent {
    /// The first offset at or after `end` where the value may start.
    pub fn place_after(self, end: u32) -> u32 {
        round_up(end, self.align)
    }
}

fn round_up(bytes: u32, align: u32) -> u32 {
    bytes.checked_next_multiple_of(align).unwrap_or(u32::MAX)
}

/// The large structs that one walk has measured. Without it, each level of nesting could double the work.
type Measured = FxHashMap<(StructId, BufferRules), Extent>;

/// A struct with no more scalars than this is quicker to measure again than to remember.
const SMALL_STRUCT: u64 = 256;

/// One member of a struct in a buffer.
#[derive(Clone, Copy, Debug)]
pub struct PlacedMember<'t> {
    pub member: &'t Member,
    /// From the start of the struct.
    pub offset: u32,
    pub extent: Extent,
    /// What holds inside the member.
    pub rules: BufferRules,
}

/// The rules in force at some point inside a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BufferRules {
    pub std430: bool,
    /// Everything is aligned only as its scalars are. It implies `std430`.
    pub scalar: bool,
    pub row_major: bool,
}

impl BufferRules {
    pub const STD140: Self = Self { std430: false, scalar: false, row_major: false };

    /// The rules for a block, an array of blocks, or (std140) a loose uniform.
    ///
    /// `shared` and `packed` leave the choice to the compiler. As in glslc, a storage block is then std430.
    pub fn of(types: &Types, ty: Type, storage: Storage) -> Self {
        let packing = if let Type::Struct(id) = types.innermost(ty) { types[id].block } else { None };
        let std430 = packing == Some(Packing::Std430) || storage == Storage::Buffer && packing != Some(Packing::Std140);
        let scalar = packing == Some(Packing::Scalar);
        Self { std430: std430 || scalar, scalar, row_major: false }
    }

    pub fn inside(self, member: &Member) -> Self {
        Self { row_major: self.row_major || member.qualifiers.layout.row_major, ..self }
    }

    pub fn extent(self, types: &Types, ty: Type) -> Extent {
        self.measure(types, ty, &mut Measured::default())
    }

    fn measure(self, types: &Types, ty: Type, measured: &mut Measured) -> Extent {
        match ty {
            Type::Numeric(shape) if shape.is_matrix() => {
                let stride = self.matrix_stride(shape);
                let vectors = if self.row_major { shape.rows } else { shape.columns };
                Extent {
                    size: stride * u32::from(vectors),
                    align: if self.scalar { shape.scalar.bits() / 8 } else { stride },
                }
            }
            Type::Numeric(shape) => self.vector_extent(shape, shape.rows),
            Type::Array(id) => {
                let bare = self.measure(types, types[id].element, measured);
                let (element, count) = (self.padded(bare), types[id].length.count().unwrap_or(0));
                let spare = if self.scalar { element.size - bare.size } else { 0 };
                Extent { size: element.size.saturating_mul(count).saturating_sub(spare), ..element }
            }
            Type::Struct(_) if types.is_64_bit(ty) => Extent { size: 8, align: 8 },
            Type::Struct(_) if let Some(lanes) = types.long_lanes(ty).map(u32::from) => {
                Extent { size: 8 * lanes, align: if self.scalar { 8 } else { 8 * lanes.next_power_of_two() } }
            }
            Type::Struct(id) if let Some(&extent) = measured.get(&(id, self)) => extent,
            Type::Struct(id) => {
                let bare = self.unpadded_struct(types, id, measured);
                let extent = if self.scalar { bare } else { self.padded(bare) };
                if types.scalar_count(ty) > SMALL_STRUCT {
                    measured.insert((id, self), extent);
                }
                extent
            }
            // Of these only an atomic counter is ever in a buffer.
            Type::Opaque(_) | Type::Void | Type::Error => Extent { size: 4, align: 4 },
        }
    }

    /// The bytes that a buffer needs to back a block: up to the end of its last member.
    pub fn block_size(self, types: &Types, block: StructId) -> u32 {
        self.unpadded_struct(types, block, &mut Measured::default()).size
    }

    /// The distance between the elements of an array of `element`.
    pub fn array_stride(self, types: &Types, element: Type) -> u32 {
        self.padded(self.extent(types, element)).size
    }

    /// The distance between the columns of a matrix, or between its rows if it is row-major.
    pub fn matrix_stride(self, matrix: Shape) -> u32 {
        self.padded(self.vector_extent(matrix, if self.row_major { matrix.columns } else { matrix.rows })).size
    }

    /// The members in order of declaration, with explicit `offset` and `align` honoured.
    pub fn members(self, types: &Types, id: StructId) -> impl Iterator<Item = PlacedMember<'_>> {
        self.place_members(types, id, Measured::default())
    }

    fn place_members(
        self,
        types: &Types,
        id: StructId,
        mut measured: impl BorrowMut<Measured>,
    ) -> impl Iterator<Item = PlacedMember<'_>> {
        let mut end = 0;
        types[id].members.iter().map(move |member| {
            let (rules, explicit) = (self.inside(member), &member.qualifiers.layout);
            let extent = rules.measure(types, member.ty, measured.borrow_mut());
            // The checker has seen to it that an explicit offset suits the type.
            let offset = round_up(explicit.offset.unwrap_or(round_up(end, extent.align)), explicit.align.unwrap_or(1));
            end = offset.saturating_add(extent.size);
            PlacedMember { member, offset, extent, rules }
        })
    }

    fn unpadded_struct(self, types: &Types, id: StructId, measured: &mut Measured) -> Extent {
        self.place_members(types, id, measured).fold(Extent { size: 0, align: 1 }, |whole, placed| Extent {
            size: whole.size.max(placed.offset.saturating_add(placed.extent.size)),
            align: whole.align.max(placed.extent.align),
        })
    }

    /// As an array element or a whole struct, which std140 aligns like a `vec4`.
    fn padded(self, extent: Extent) -> Extent {
        let align = if self.std430 { extent.align } else { extent.align.max(16) };
        Extent { size: round_up(extent.size, align), align }
    }

    fn vector_extent(self, shape: Shape, lanes: u8) -> Extent {
        let (bytes, aligned_lanes) = (shape.scalar.bits() / 8, if self.scalar { 1 } else { lanes.next_power_of_two() });
        Extent { size: bytes * u32::from(lanes), align: bytes * u32::from(aligned_lanes) }
    }
}

/// Whether an input or output is an array with one element for each vertex of a patch or primitive.
pub fn is_per_vertex(stage: Stage, storage: Storage, qualifiers: &Qualifiers) -> bool {
    use SystemValue::{ClipDistance, CullDistance, PointSize, Position};
    let arrayed = matches!(
        (stage, storage),
        (Stage::TessControl, Storage::Input | Storage::Output)
            | (Stage::TessEvaluation | Stage::Geometry, Storage::Input)
    );
    let of_a_vertex = matches!(qualifiers.system, None | Some(Position | PointSize | ClipDistance | CullDistance));
    arrayed && of_a_vertex && !qualifiers.patch
}

/// The locations that an input or output takes: one for each scalar, vector and matrix column.
pub fn location_count(types: &Types, ty: Type) -> u32 {
    u32::try_from(types.leaf_count(ty)).unwrap_or(u32::MAX)
}

#[cfg(test)]
mod tests {
    use pretty_assertions::assert_eq;

    use super::*;
    use crate::{ArrayLength, Layout, Scalar, Span, StructType};

    const STD430: BufferRules = BufferRules { std430: true, ..BufferRules::STD140 };
    const VEC3: Type = Type::vector(Scalar::F32, 3);

    fn structure(types: &mut Types, members: &[(Type, Layout)]) -> StructId {
        let member = |&(ty, layout)| {
            let qualifiers = Qualifiers { layout, ..Qualifiers::default() };
            Member { name: "m".into(), ty, qualifiers, span: Span::NONE }
        };
        let members = members.iter().map(member).collect();
        types.add_struct(StructType { name: "S".into(), members, block: None, span: Span::NONE })
    }

    fn offsets(rules: BufferRules, types: &Types, id: StructId) -> Vec<u32> {
        rules.members(types, id).map(|placed| placed.offset).collect()
    }

    #[test]
    fn std140_pads_arrays_and_structs_and_std430_does_not() {
        let mut types = Types::default();
        let plain = Layout::default();
        let inner = Type::Struct(structure(&mut types, &[(Type::vector(Scalar::F32, 2), plain)]));
        let floats = types.array(Type::FLOAT, ArrayLength::Fixed(3));
        let members = [Type::FLOAT, VEC3, Type::BOOL, floats, inner, Type::matrix(Scalar::F32, 2, 2), Type::INT];
        let id = structure(&mut types, &members.map(|ty| (ty, plain)));
        assert_eq!(offsets(BufferRules::STD140, &types, id), [0, 16, 28, 32, 80, 96, 128]);
        assert_eq!(offsets(STD430, &types, id), [0, 16, 28, 32, 48, 56, 72]);
        assert_eq!(STD430.block_size(&types, id), 76);
        assert_eq!(STD430.array_stride(&types, Type::Struct(id)), 80);
    }

    #[test]
    fn a_row_major_matrix_is_an_array_of_rows_even_inside_a_struct() {
        let mut types = Types::default();
        let inner = Type::Struct(structure(&mut types, &[(Type::matrix(Scalar::F32, 2, 3), Layout::default())]));
        let row_major = Layout { row_major: true, ..Layout::default() };
        let id = structure(&mut types, &[(inner, row_major), (inner, Layout::default()), (Type::INT, row_major)]);
        assert_eq!(offsets(STD430, &types, id), [0, 32, 64]);
        assert_eq!(offsets(BufferRules::STD140, &types, id), [0, 48, 80]);
    }

    #[test]
    fn a_struct_is_measured_once_for_each_matrix_order_however_often_it_is_nested() {
        let mut types = Types::default();
        let (plain, row_major) = (Layout::default(), Layout { row_major: true, ..Layout::default() });
        let mut nest = |ty| Type::Struct(structure(&mut types, &[(ty, plain), (ty, plain)]));
        let large = (0..10).fold(Type::matrix(Scalar::F32, 2, 4), |ty, _| nest(ty));
        let endless = (0..50).fold(large, |ty, _| nest(ty));
        let id = structure(&mut types, &[(large, plain), (large, row_major), (endless, plain)]);
        assert_eq!(offsets(BufferRules::STD140, &types, id), [0, 32 << 10, 96 << 10]);
        assert_eq!(BufferRules::STD140.block_size(&types, id), u32::MAX);
    }

    #[test]
    fn sixteen_bit_members_take_half_the_room() {
        let mut types = Types::default();
        let half = |lanes| Type::vector(Scalar::F16, lanes);
        let members = [half(1), half(2), half(3), half(1), Type::matrix(Scalar::F16, 3, 3), half(1)];
        let id = structure(&mut types, &members.map(|ty| (ty, Layout::default())));
        assert_eq!(offsets(STD430, &types, id), [0, 4, 8, 14, 16, 40]);
        assert_eq!(offsets(BufferRules::STD140, &types, id), [0, 4, 8, 14, 16, 64]);
    }

    #[test]
    fn explicit_offsets_and_alignments_move_later_members_and_never_wrap() {
        let mut types = Types::default();
        let layout = |offset, align| (Type::FLOAT, Layout { offset, align, ..Layout::default() });
        let members = [layout(Some(8), None), layout(None, None), layout(None, Some(64)), layout(Some(72), Some(16))];
        let id = structure(&mut types, &members);
        assert_eq!(offsets(STD430, &types, id), [8, 12, 64, 80]);
        let far = structure(&mut types, &[layout(Some(u32::MAX - 3), None), (VEC3, Layout::default())]);
        assert_eq!(STD430.block_size(&types, far), u32::MAX);
    }
}
