//! The scalars, vectors and matrices inside a variable, and their bytes in a buffer.

use base::{Scalar, Shape};
use nir::interface::Field;

/// The elements that are given to an array whose buffer decides its length.
pub const RUNTIME_ELEMENTS: u32 = 64;
/// Elements and descriptors past this many stay zero.
pub const MOST_ELEMENTS: u32 = 4096;
pub const MOST_BUFFER_BYTES: usize = 1 << 24;

/// One scalar, vector or matrix.
pub struct Leaf<'f> {
    pub field: &'f Field,
    pub shape: Shape,
    /// Such as `lights[1].colour`.
    pub path: String,
    /// Bytes from the start of its buffer.
    pub offset: u32,
}

/// Visits each leaf of a field that starts `base` bytes into its buffer, and whose path starts with `parent`.
pub fn for_each_leaf<E>(
    field: &Field,
    parent: &str,
    base: u32,
    visit: &mut dyn FnMut(Leaf<'_>) -> Result<(), E>,
) -> Result<(), E> {
    let mut elements = vec![(format!("{parent}{}", field.name), base + field.offset.unwrap_or(0))];
    for dimension in &field.array {
        let inner = |(path, offset): (String, u32)| {
            let indices = 0..dimension.length.unwrap_or(RUNTIME_ELEMENTS);
            indices.map(move |index| {
                (format!("{path}[{index}]"), offset.saturating_add(index.saturating_mul(dimension.stride)))
            })
        };
        elements = elements.into_iter().flat_map(inner).take(MOST_ELEMENTS as usize).collect();
    }
    for (path, offset) in elements.into_iter().filter(|&(_, offset)| (offset as usize) < MOST_BUFFER_BYTES) {
        match field.shape {
            Some(shape) => visit(Leaf { field, shape, path, offset })?,
            None => {
                let parent = format!("{path}.");
                field.members.iter().try_for_each(|member| for_each_leaf(member, &parent, offset, visit))?;
            }
        }
    }
    Ok(())
}

impl Leaf<'_> {
    /// Whether it is in the first element of every array around it.
    pub(crate) fn is_first(&self) -> bool {
        self.path.matches('[').count() == self.path.matches("[0]").count()
    }

    /// Where each of its scalars lies, column by column.
    pub fn offsets(&self) -> impl Iterator<Item = usize> {
        let (size, rows) = (self.shape.scalar.bits() as usize / 8, usize::from(self.shape.rows));
        let matrix_stride = self.field.matrix_stride.unwrap_or(0) as usize;
        (0..self.shape.scalar_count()).map(move |index| {
            let (column, row) = (index / rows, index % rows);
            let (vector, lane) = if self.field.row_major { (row, column) } else { (column, row) };
            self.offset as usize + vector * matrix_stride + lane * size
        })
    }

    /// Stores its scalars, given column by column.
    pub fn write(&self, numbers: &[f64], bytes: &mut Vec<u8>) {
        self.offsets().zip(numbers).for_each(|(at, &number)| write_scalar(self.shape.scalar, number, at, bytes));
    }
}

/// The buffer grows to hold it.
pub fn write_scalar(scalar: Scalar, number: f64, at: usize, bytes: &mut Vec<u8>) {
    let size = scalar.bits() as usize / 8;
    let bits = scalar.lane_to_memory(scalar.lane_from_float(number));
    bytes.resize(bytes.len().max(at + size), 0);
    bytes[at..at + size].copy_from_slice(&bits.to_le_bytes()[..size]);
}
