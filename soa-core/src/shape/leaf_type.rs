//! What the bytes of a leaf mean, and which of them are valid.

use super::Leaf;

/// A kind of number, with its size in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Number {
    /// `u8` to `u128`.
    Unsigned(usize),
    /// `i8` to `i128`.
    Signed(usize),
    /// `f32`, `f64`, or the `f16` of the feature `half`.
    Float(usize),
    /// The `bf16` of the feature `half`.
    BrainFloat(usize),
}

/// A variant of a fieldless enum.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Variant {
    /// Its name.
    pub name: &'static str,
    /// Its discriminant.
    pub value: i128,
}

/// The type of a column of a `pod` struct.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LeafType {
    /// An integer or a float.
    Number(Number),
    /// One byte, 0 or 1.
    Bool,
    /// A 64-bit device address of the given type.
    Pointer(&'static LeafType),
    /// An array stored whole.
    Array {
        /// The type of each element.
        element: &'static LeafType,
        /// The number of elements.
        len: usize,
    },
    /// An integer that holds one of the listed values.
    Enum {
        /// The enum's name.
        name: &'static str,
        /// The integer.
        repr: Number,
        /// The valid values.
        variants: &'static [Variant],
    },
    /// A `bytemuck::Pod` type: any bytes.
    Opaque {
        /// Its size.
        size: usize,
        /// Its alignment.
        align: usize,
    },
}

impl Number {
    /// The size in bytes.
    pub const fn size(self) -> usize {
        let (Self::Unsigned(size)
        | Self::Signed(size)
        | Self::Float(size)
        | Self::BrainFloat(size)) = self;
        size
    }
}

impl LeafType {
    #[doc(hidden)]
    pub const fn of_enum<E, Repr: Leaf>(name: &'static str, variants: &'static [Variant]) -> Self {
        match *Repr::TYPE {
            Self::Number(repr) if size_of::<E>() == repr.size() => {
                Self::Enum { name, repr, variants }
            }
            _ => panic!("a `Leaf` enum must have the size of its `repr`"),
        }
    }

    /// The size of one value in bytes.
    pub const fn size(&self) -> usize {
        match *self {
            Self::Number(number) | Self::Enum { repr: number, .. } => number.size(),
            Self::Bool => 1,
            Self::Pointer(_) => 8,
            Self::Array { element, len } => element.size() * len,
            Self::Opaque { size, .. } => size,
        }
    }

    pub(super) const fn is_zeroable(&self) -> bool {
        match *self {
            Self::Array { element, len } => len == 0 || element.is_zeroable(),
            Self::Enum { mut variants, .. } => loop {
                match variants {
                    [] => return false,
                    [Variant { value: 0, .. }, ..] => return true,
                    [_, rest @ ..] => variants = rest,
                }
            },
            _ => true,
        }
    }

    pub(super) const fn takes_any_bytes(&self) -> bool {
        match self {
            Self::Array { element, .. } => element.takes_any_bytes(),
            Self::Bool | Self::Enum { .. } => false,
            Self::Number(_) | Self::Pointer(_) | Self::Opaque { .. } => true,
        }
    }

    /// The row and the value of the first invalid `bool` or enum in a column of this type.
    pub(crate) fn find_invalid(&self, bytes: Spaced<'_>) -> Option<(usize, i128)> {
        match *self {
            Self::Array { element, .. } => element.find_invalid(bytes),
            Self::Bool => find(bytes, |value: u8| value <= 1),
            Self::Enum { repr, variants, .. } => match repr {
                Number::Signed(1) => find_stranger::<i8>(bytes, variants),
                Number::Signed(2) => find_stranger::<i16>(bytes, variants),
                Number::Signed(4) => find_stranger::<i32>(bytes, variants),
                Number::Signed(8) => find_stranger::<i64>(bytes, variants),
                Number::Unsigned(1) => find_stranger::<u8>(bytes, variants),
                Number::Unsigned(2) => find_stranger::<u16>(bytes, variants),
                Number::Unsigned(4) => find_stranger::<u32>(bytes, variants),
                Number::Unsigned(8) => find_stranger::<u64>(bytes, variants),
                _ => panic!("the `repr` of an enum is an integer of at most 64 bits"),
            },
            Self::Number(_) | Self::Pointer(_) | Self::Opaque { .. } => None,
        }
    }
}

/// Finds an integer that is no variant's discriminant.
fn find_stranger<I>(bytes: Spaced<'_>, variants: &[Variant]) -> Option<(usize, i128)>
where
    I: bytemuck::Pod + Ord + Into<i128> + TryFrom<i128>,
{
    let consecutive = variants.windows(2).all(|pair| pair[0].value + 1 == pair[1].value);
    let narrow = |variant: Option<&Variant>| I::try_from(variant?.value).ok();
    match (narrow(variants.first()), narrow(variants.last())) {
        (Some(first), Some(last)) if consecutive => {
            find(bytes, |value: I| (first <= value) & (value <= last))
        }
        _ if variants.is_sorted_by_key(|variant| variant.value) => find(bytes, |value: I| {
            variants.binary_search_by_key(&value.into(), |v| v.value).is_ok()
        }),
        _ => find(bytes, |value: I| variants.iter().any(|variant| variant.value == value.into())),
    }
}

/// The values of a column: the first `size` of each `step` bytes.
#[derive(Clone, Copy)]
pub(crate) struct Spaced<'a> {
    pub bytes: &'a [u8],
    pub size: usize,
    pub step: usize,
}

fn find<I: bytemuck::Pod + Into<i128>>(
    Spaced { bytes, size, step }: Spaced<'_>,
    valid: impl Fn(I) -> bool,
) -> Option<(usize, i128)> {
    let read = |bytes: &[u8]| bytemuck::pod_read_unaligned::<I>(&bytes[..size_of::<I>()]);
    // With no early exit, the pass over valid data is vectorised.
    let all_valid = |bytes: &[u8]| {
        bytes.chunks_exact(size_of::<I>()).fold(true, |all, it| all & valid(read(it)))
    };
    let rows = || bytes.chunks(step);
    let passes = if size == step {
        all_valid(bytes)
    } else if size == size_of::<I>() {
        rows().all(|row| valid(read(row)))
    } else {
        rows().all(|row| all_valid(&row[..size]))
    };
    if passes {
        return None;
    }
    rows().enumerate().find_map(|(index, row)| {
        let mut values = row[..size].chunks_exact(size_of::<I>()).map(read);
        Some((index, values.find(|&value| !valid(value))?.into()))
    })
}
