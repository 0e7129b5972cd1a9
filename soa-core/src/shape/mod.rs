//! The description of a struct that everything else is written against.
//!
//! A [`Shape`] is a constant tree. Its inner nodes are flattened structs and arrays, and each of
//! its leaves is stored as one column.

mod columns;
mod leaf;
mod leaf_type;
pub(crate) mod probe;

use core::fmt;

use crate::row::cursor::Cursor;
pub use columns::{Column, MAX_COLUMNS, columns};
pub use leaf::Leaf;
pub use leaf_type::{LeafType, Number, Variant};

/// How a type divides into columns.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    kind: Kind,
    type_name: fn() -> &'static str,
    size: usize,
    columns: usize,
    column_align: usize,
    pod: bool,
    zeroable: bool,
    any_bytes: bool,
}

/// The three kinds of node in a [`Shape`].
#[derive(Clone, Copy, Debug)]
pub enum Kind {
    /// One column. Its type is described if it is `pod`.
    Leaf(Option<&'static LeafType>),
    /// A flattened array.
    Array {
        /// The shape of each element.
        element: &'static Shape,
        /// The number of elements.
        len: usize,
    },
    /// A struct.
    Struct {
        /// Its name, with no path or generic arguments.
        name: &'static str,
        /// Its fields, in declaration order.
        fields: &'static [Field],
    },
}

/// A field of a struct.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Field {
    /// The name, or the position in a tuple struct.
    pub name: &'static str,
    /// The byte offset in the struct.
    pub offset: usize,
    /// How the field divides into columns.
    pub shape: &'static Shape,
    /// For a scalar, the field of the row that it is stored in front of.
    pub before: Option<&'static str>,
    /// The names that it had in data stored earlier.
    pub formerly: &'static [&'static str],
    /// Writes its default value to the row at the cursor, which is at the field's first column.
    #[doc(hidden)]
    pub default: Option<unsafe fn(&mut Cursor)>,
}

#[doc(hidden)]
impl Field {
    pub const fn new(name: &'static str, offset: usize, shape: &'static Shape) -> Self {
        Self { name, offset, shape, before: None, formerly: &[], default: None }
    }

    pub const fn placed_before(self, field: &'static str, _offset: usize) -> Self {
        Self { before: Some(field), ..self }
    }

    pub const fn with_history(
        self,
        formerly: &'static [&'static str],
        default: Option<unsafe fn(&mut Cursor)>,
    ) -> Self {
        Self { formerly, default, ..self }
    }
}

#[doc(hidden)]
impl Shape {
    pub const fn of_any<T>() -> Self {
        Self {
            kind: Kind::Leaf(None),
            type_name: core::any::type_name::<T>,
            size: size_of::<T>(),
            columns: 1,
            column_align: align_of::<T>(),
            pod: false,
            zeroable: false,
            any_bytes: false,
        }
    }

    pub const fn of_leaf<T>(ty: &'static LeafType) -> Self {
        Self {
            kind: Kind::Leaf(Some(ty)),
            pod: true,
            zeroable: ty.is_zeroable(),
            any_bytes: ty.takes_any_bytes(),
            ..Self::of_any::<T>()
        }
    }

    pub const fn of_array<T, const N: usize>(element: &'static Shape) -> Self {
        Self {
            kind: Kind::Array { element, len: N },
            type_name: core::any::type_name::<[T; N]>,
            size: size_of::<[T; N]>(),
            columns: columns::within_limit(element.columns.saturating_mul(N)),
            zeroable: element.zeroable || N == 0,
            any_bytes: element.any_bytes || N == 0,
            ..*element
        }
    }

    pub const fn of_struct<T>(name: &'static str, pod: bool, fields: &'static [Field]) -> Self {
        let kind = Kind::Struct { name, fields };
        let mut shape = Self {
            kind,
            columns: 0,
            column_align: 1,
            pod,
            zeroable: pod,
            any_bytes: pod,
            ..Self::of_any::<T>()
        };
        let mut rest = fields;
        while let [Field { shape: field, .. }, tail @ ..] = rest {
            shape.columns = columns::within_limit(shape.columns + field.columns);
            shape.zeroable &= field.zeroable;
            shape.any_bytes &= field.any_bytes;
            if field.column_align > shape.column_align {
                shape.column_align = field.column_align;
            }
            rest = tail;
        }
        shape
    }
}

impl Shape {
    /// Whether this is a leaf, an array or a struct.
    pub const fn kind(&self) -> Kind {
        self.kind
    }

    /// The Rust type, as [`core::any::type_name`] gives it.
    pub fn type_name(&self) -> &'static str {
        (self.type_name)()
    }

    /// The size of the Rust type.
    pub const fn size(&self) -> usize {
        self.size
    }

    /// The number of columns.
    pub const fn column_count(&self) -> usize {
        self.columns
    }

    /// The largest alignment that the type of any column has.
    pub const fn column_align(&self) -> usize {
        self.column_align
    }

    /// Whether the type is [`PodRow`](crate::PodRow), or a leaf of one.
    pub const fn is_pod(&self) -> bool {
        self.pod
    }

    /// Whether the type is `pod`, and all-zero bytes are a valid value of each column.
    pub const fn is_zeroable(&self) -> bool {
        self.zeroable
    }

    /// Whether the type is `pod` and has no `bool` or enum, so that its bytes need no check.
    pub const fn takes_any_bytes(&self) -> bool {
        self.any_bytes
    }

    /// The fields, if this is a struct.
    pub const fn fields(&self) -> &'static [Field] {
        match self.kind {
            Kind::Struct { fields, .. } => fields,
            _ => &[],
        }
    }
}

/// Each field of a struct, with the position of its first column among the struct's.
#[cfg(any(feature = "arrow", feature = "dlpack", feature = "ndarray"))]
pub(crate) fn placed_fields(shape: &Shape) -> impl Iterator<Item = (usize, &'static Field)> {
    shape.fields().iter().scan(0, |next, field| {
        let first = *next;
        *next += field.shape.column_count();
        Some((first, field))
    })
}

/// The path from a struct to one of its columns. It prints as `pos.x` or `cov[0][1]`.
#[derive(Clone, Copy)]
pub struct ColumnName {
    shape: &'static Shape,
    column: usize,
}

impl ColumnName {
    #[inline]
    pub(crate) fn new(shape: &'static Shape, column: usize) -> Self {
        Self { shape, column }
    }
}

impl fmt::Display for ColumnName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { mut shape, mut column } = *self;
        if let Kind::Leaf(_) = shape.kind {
            return f.write_str("value");
        }
        let mut dot = "";
        loop {
            match shape.kind {
                Kind::Leaf(_) => return Ok(()),
                Kind::Array { element, .. } => {
                    write!(f, "[{}]", column / element.columns)?;
                    (shape, column) = (element, column % element.columns);
                }
                Kind::Struct { mut fields, .. } => {
                    while column >= fields[0].shape.columns {
                        column -= fields[0].shape.columns;
                        fields = &fields[1..];
                    }
                    write!(f, "{dot}{}", fields[0].name)?;
                    shape = fields[0].shape;
                }
            }
            dot = ".";
        }
    }
}

impl fmt::Debug for ColumnName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{self}`")
    }
}
