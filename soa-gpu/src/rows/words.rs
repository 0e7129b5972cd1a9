//! The arguments of a launch, as the words that a device gets.

#![allow(missing_docs)]

use soa_core::__private::kernel::RawView;
use soa_core::PodRow;
use soa_core::tiled::RawTiles;

use super::feed::Plain;
use super::translate::ty::Ty;
use super::translate::{HEAD, Variant};
use crate::backend::Memory;
use crate::borrows::RawSlice;

/// The parameter of a launch.
pub struct Words {
    pub words: Vec<u64>,
    pub variant: Variant,
    pub argument: u32,
    /// The words that each get the address of a record, for a [`Problem`](crate::vec::Problem).
    pub checks: Vec<usize>,
    /// Copies of the host's slices, which must last until the kernel is queued.
    pub uploads: Vec<Memory>,
}

impl Words {
    pub fn new() -> Self {
        let mut words = Vec::with_capacity(32);
        words.resize(HEAD, 0);
        Self {
            words,
            variant: Variant::default(),
            argument: 0,
            checks: Vec::new(),
            uploads: Vec::new(),
        }
    }

    /// Adds a word for the address of a record.
    pub fn check(&mut self) {
        self.checks.push(self.words.len());
        self.words.push(0);
    }

    pub fn columns<T: PodRow>(&mut self, rows: &RawView<T>) {
        self.words.extend(rows.starts().iter().map(|start| start.addr().get() as u64));
    }

    pub fn view<T: PodRow>(&mut self, rows: &RawView<T>) {
        self.columns(rows);
        self.words.push(rows.rows() as u64);
    }

    pub fn structs<T>(&mut self, rows: &RawSlice<T>) {
        self.variant.structs |= 1 << self.argument;
        self.words.push(rows.address());
    }

    /// Only tiles of a power of two rows can lie on a device.
    pub fn tiles<T, const N: usize>(&mut self, rows: &RawTiles<T, N>) {
        self.variant.tiled |= 1 << self.argument;
        self.words.extend([rows.start.addr().get() as u64, N.ilog2().into()]);
    }
}

/// Adds bytes to a parameter, as at least one word.
pub fn push_bytes(words: &mut Vec<u64>, bytes: &[u8]) {
    let start = words.len();
    words.resize(start + bytes.len().div_ceil(8).max(1), 0);
    bytemuck::cast_slice_mut(&mut words[start..])[..bytes.len()].copy_from_slice(bytes);
}

/// The bytes of `values` as they lie in memory, with zeros for their padding.
pub fn padded_bytes<T: Plain>(values: &[T]) -> std::borrow::Cow<'_, [u8]> {
    let mut leaves = Vec::new();
    Ty::for_each_leaf(T::TYPE, 0, &mut |offset, size| leaves.push((offset, size)));
    // Neighbours are copied together.
    leaves.sort_unstable();
    leaves.dedup_by(|next, run| {
        let touches = run.0 + run.1 == next.0;
        run.1 += if touches { next.1 } else { 0 };
        touches
    });
    let start = values.as_ptr().cast::<u8>();
    // SAFETY: each range lies within the values, and holds only leaves, which have no padding.
    let bytes = |offset, size| unsafe { std::slice::from_raw_parts(start.add(offset), size) };
    if leaves.iter().map(|(_, size)| size).sum::<usize>() == size_of::<T>() {
        return bytes(0, size_of_val(values)).into();
    }
    let mut copy = vec![0; size_of_val(values)];
    for row in (0..copy.len()).step_by(size_of::<T>()) {
        leaves.iter().for_each(|&(offset, size)| {
            copy[row + offset..][..size].copy_from_slice(bytes(row + offset, size))
        });
    }
    copy.into()
}

/// The same for one `pod` row, which need not be a type that kernels know.
pub fn leaf_bytes<T: PodRow>(row: &T) -> Vec<u8> {
    let (start, mut bytes) = (std::ptr::from_ref(row).cast::<u8>(), vec![0; size_of::<T>()]);
    for column in soa_core::shape::columns::<T>() {
        // SAFETY: the leaf lies within the row, and has no padding.
        let leaf = unsafe { std::slice::from_raw_parts(start.add(column.offset), column.size) };
        bytes[column.offset..][..column.size].copy_from_slice(leaf);
    }
    bytes
}
