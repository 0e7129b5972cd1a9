//! The leaves of a shape as a flat constant table.

use core::marker::PhantomData;

use super::{Kind, Shape};
use crate::Soa;

/// The most columns that a struct can have, counting those of flattened members.
pub const MAX_COLUMNS: usize = 1024;

/// A table of this size serves most structs, and keeps the full-size one out of their binaries.
const FEW_COLUMNS: usize = 32;

/// One column of a struct.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Column {
    /// The size of one value.
    pub size: usize,
    /// The byte offset of the value in the struct.
    pub offset: usize,
    /// The leaf that it stores.
    pub shape: &'static Shape,
}

/// The columns of `T`, in declaration order.
#[inline(always)]
pub const fn columns<T: Soa>() -> &'static [Column] {
    const {
        let count = T::SHAPE.columns;
        let table: &[Column] = if count <= FEW_COLUMNS {
            Flat::<T, FEW_COLUMNS>::TABLE
        } else {
            Flat::<T, MAX_COLUMNS>::TABLE
        };
        table.split_at(count).0
    }
}

pub(super) const fn within_limit(count: usize) -> usize {
    assert!(
        count <= MAX_COLUMNS,
        "a struct can have at most 1024 columns; store some arrays or structs whole, without `flatten`"
    );
    count
}

struct Flat<T, const N: usize>(PhantomData<T>);

impl<T: Soa, const N: usize> Flat<T, N> {
    const TABLE: &'static [Column; N] = &{
        let mut table = [Column { size: 0, offset: 0, shape: T::SHAPE }; N];
        if T::SHAPE.columns <= N {
            flatten(T::SHAPE, 0, &mut table, 0);
        }
        table
    };
}

const fn flatten(shape: &'static Shape, offset: usize, table: &mut [Column], mut next: usize) {
    let mut i = 0;
    match shape.kind {
        Kind::Leaf(_) => table[next] = Column { size: shape.size, offset, shape },
        Kind::Array { element, .. } => {
            while i * element.columns < shape.columns {
                flatten(element, offset + i * element.size, table, next + i * element.columns);
                i += 1;
            }
        }
        Kind::Struct { fields, .. } => {
            while i < fields.len() {
                flatten(fields[i].shape, offset + fields[i].offset, table, next);
                next += fields[i].shape.columns;
                i += 1;
            }
        }
    }
}
