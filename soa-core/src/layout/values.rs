//! Whether stored bytes are valid `bool`s and enums.

use crate::shape::{Column, ColumnName, Kind, LeafType, Number, Variant, columns};
use crate::{Error, PodRow};

const BOOLS: &[Variant] =
    &[Variant { name: "false", value: 0 }, Variant { name: "true", value: 1 }];

/// Checks each `bool` and enum in the bytes of an array of structs.
pub fn check_structs<T: PodRow>(bytes: &[u8]) -> Result<(), Error> {
    for (index, column) in columns::<T>().iter().enumerate() {
        let values = bytes.get(column.offset..).unwrap_or_default();
        if let Some((row, value)) = find_invalid(column, values, size_of::<T>()) {
            let (column, type_name) = (ColumnName::new(T::SHAPE, index), column.shape.type_name());
            return Err(Error::InvalidValue { column, row, value, type_name });
        }
    }
    Ok(())
}

/// The row and the value of the first invalid `bool` or enum, among rows `step` bytes apart.
#[inline]
pub(super) fn find_invalid(column: &Column, bytes: &[u8], step: usize) -> Option<(usize, i128)> {
    match column.shape.kind() {
        _ if column.shape.takes_any_bytes() || column.size == 0 => None,
        Kind::Leaf(Some(ty)) => Values { bytes, size: column.size, step }.find_invalid(ty),
        _ => unreachable!("each column of a `pod` struct has a type"),
    }
}

/// The values of a column: the first `size` of each `step` bytes.
#[derive(Clone, Copy)]
struct Values<'a> {
    bytes: &'a [u8],
    size: usize,
    step: usize,
}

impl Values<'_> {
    fn find_invalid(self, ty: &LeafType) -> Option<(usize, i128)> {
        let (repr, variants) = match *ty {
            LeafType::Array { element, .. } => return self.find_invalid(element),
            LeafType::Bool => (Number::Unsigned(1), BOOLS),
            LeafType::Enum { repr, variants, .. } => (repr, variants),
            LeafType::Number(_) | LeafType::Pointer(_) | LeafType::Opaque { .. } => return None,
        };
        if self.pass_quickly(repr.size(), variants) {
            return None;
        }
        let sorted = variants.is_sorted_by_key(|variant| variant.value);
        let valid = |value| match sorted {
            true => variants.binary_search_by_key(&value, |variant| variant.value).is_ok(),
            false => variants.iter().any(|variant| variant.value == value),
        };
        self.bytes.chunks(self.step).enumerate().find_map(|(index, row)| {
            let mut values = row[..self.size].chunks(repr.size()).map(|it| integer(it, repr));
            Some((index, values.find(|&value| !valid(value))?))
        })
    }

    /// Whether the variants are consecutive integers of `size` bytes, and each value is one.
    fn pass_quickly(self, size: usize, variants: &[Variant]) -> bool {
        let [Variant { value: first, .. }, rest @ ..] = variants else { return false };
        macro_rules! within {
            ($bits:ty) => {
                self.all(|it: $bits| it.wrapping_sub(*first as $bits) <= rest.len() as $bits)
            };
        }
        rest.iter().zip(first + 1..).all(|(variant, value)| variant.value == value)
            && match size {
                1 => within!(u8),
                2 => within!(u16),
                4 => within!(u32),
                _ => within!(u64),
            }
    }

    /// It gives `false` for an array in a struct, which is too rare for a loop of its own.
    fn all<I: bytemuck::Pod>(self, valid: impl Fn(I) -> bool) -> bool {
        let valid = |bytes: &[u8]| valid(bytemuck::pod_read_unaligned(&bytes[..size_of::<I>()]));
        if self.size == self.step {
            // With no early exit, the pass is vectorised.
            self.bytes.chunks_exact(size_of::<I>()).fold(true, |all, it| all & valid(it))
        } else {
            self.size == size_of::<I>() && self.bytes.chunks(self.step).all(valid)
        }
    }
}

fn integer(bytes: &[u8], repr: Number) -> i128 {
    use bytemuck::pod_read_unaligned as read;
    match repr {
        Number::Signed(1) => read::<i8>(bytes).into(),
        Number::Signed(2) => read::<i16>(bytes).into(),
        Number::Signed(4) => read::<i32>(bytes).into(),
        Number::Signed(8) => read::<i64>(bytes).into(),
        Number::Unsigned(1) => read::<u8>(bytes).into(),
        Number::Unsigned(2) => read::<u16>(bytes).into(),
        Number::Unsigned(4) => read::<u32>(bytes).into(),
        Number::Unsigned(8) => read::<u64>(bytes).into(),
        _ => panic!("the `repr` of an enum is an integer of at most 64 bits"),
    }
}
