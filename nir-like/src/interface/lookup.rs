//! Finds a uniform by the name that OpenGL's `glGetUniformLocation` and `glGetUniformIndices` take.

use super::reflection::{BufferPlace, Field, Reflection, Resource};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Step<'n> {
    Name(&'n str),
    Index(u32),
}

/// `a[1].b` as `a`, `1`, `b`.
pub(super) fn steps(name: &str) -> Option<Vec<Step<'_>>> {
    let step = |part| match str::strip_suffix(part, ']') {
        Some(index) => index.parse().ok().map(Step::Index),
        None => Some(Step::Name(part)),
    };
    name.split(['.', '[']).map(step).collect()
}

/// Matches the start of `path` with a declaration such as `a[2].b[3]`, whose trailing indices `path` may leave out.
/// It gives the descriptor and the rest of the path.
fn descriptor<'p, 'n>(declared: &[Step], mut path: &'p [Step<'n>]) -> Option<(u32, &'p [Step<'n>])> {
    let mut descriptor = 0;
    for &step in declared {
        match (step, path.first().copied()) {
            (Step::Index(length), Some(Step::Index(index))) if index < length => {
                descriptor = descriptor * length + index
            }
            (Step::Index(length), None) => descriptor *= length,
            (Step::Name(declared), Some(Step::Name(given))) if declared == given => {}
            _ => return None,
        }
        path = path.get(1..).unwrap_or_default();
    }
    Some((descriptor, path))
}

fn find_member<'r>(resource: &'r Resource, descriptor: u32, path: &[Step]) -> Option<BufferPlace<'r>> {
    let (mut members, mut array): (&[Field], &[_]) = (&resource.members, &[]);
    let (mut field, mut offset) = (None, 0u32);
    for &step in path {
        match (step, array) {
            (Step::Name(name), []) => {
                let member = members.iter().find(|member| member.name == name)?;
                (field, members, array) = (Some(member), &member.members, &member.array);
                offset = offset.checked_add(member.offset?)?;
            }
            (Step::Index(index), [outer, inner @ ..]) if outer.length.is_none_or(|length| index < length) => {
                offset = offset.checked_add(index.checked_mul(outer.stride)?)?;
                array = inner;
            }
            _ => return None,
        }
    }
    Some(BufferPlace { resource, descriptor, field: field?, offset, array })
}

impl Reflection {
    /// Finds plain data: a loose uniform such as `lights[1].colour`, an atomic counter, or a member of a block.
    /// A block with an instance name is named first, by its block name: `Lights.colour`, `Lights[2].colour`.
    pub fn find_data(&self, name: &str) -> Option<BufferPlace<'_>> {
        let path = steps(name)?;
        self.resources.iter().find_map(|resource| {
            let (descriptor, path) = match resource.instance_name {
                Some(_) => descriptor(&steps(&resource.declared_as)?, &path)?,
                None => (0, &path[..]),
            };
            find_member(resource, descriptor, path)
        })
    }

    /// Finds an opaque uniform such as `lights[1].shadow`, or a block by its block name, and its place among the
    /// binding's descriptors.
    pub fn find_resource(&self, name: &str) -> Option<(&Resource, u32)> {
        let path = steps(name)?;
        self.resources.iter().find_map(|resource| {
            let (descriptor, rest) = descriptor(&steps(&resource.declared_as)?, &path)?;
            rest.is_empty().then_some((resource, descriptor))
        })
    }
}

impl BufferPlace<'_> {
    /// The offset in the buffer of one scalar of a scalar, vector or matrix, or of an array of them. `element` counts
    /// through all the dimensions in `array`. `None` for a struct.
    pub fn scalar_offset(&self, element: u32, column: u32, row: u32) -> Option<u32> {
        let bytes = self.field.shape?.scalar.bits() / 8;
        let (vector, lane) = if self.field.row_major { (row, column) } else { (column, row) };
        let array_stride = self.array.last().map_or(0, |innermost| innermost.stride);
        [(element, array_stride), (vector, self.field.matrix_stride.unwrap_or(0)), (lane, bytes)]
            .into_iter()
            .try_fold(self.offset, |offset, (index, stride)| offset.checked_add(index.checked_mul(stride)?))
    }
}
