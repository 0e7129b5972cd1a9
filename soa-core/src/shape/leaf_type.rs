//! What the bytes of a leaf mean.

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
}
