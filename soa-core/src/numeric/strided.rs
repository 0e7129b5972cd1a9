//! A member of a container as one array with strides.

use alloc::string::{String, ToString};
use alloc::vec::Vec;

use allocator_api2::alloc::Allocator;

use crate::kernel::RawView;
use crate::row::cursor::Pointer;
use crate::shape::{Kind, LeafType, Shape, placed_fields};
use crate::{Collection, Leaf, PodRow, ScalarsOf, SoaSlice, SoaVec};

mod sealed {
    pub trait Sealed {}
}

/// A [`Collection`], or a [`SoaVec`] of `pod` rows.
///
/// Its columns lie evenly in one allocation, so several of them make one array with strides. Those
/// of a view need not.
pub trait OneBuffer: sealed::Sealed + core::ops::DerefMut<Target = SoaSlice<Self::Row>> {
    /// The struct.
    type Row: PodRow;
}

impl<T: PodRow, S: ScalarsOf<T>> sealed::Sealed for Collection<T, S> {}
impl<T: PodRow, A: Allocator> sealed::Sealed for SoaVec<T, A> {}

impl<T: PodRow, S: ScalarsOf<T>> OneBuffer for Collection<T, S> {
    type Row = T;
}

impl<T: PodRow, A: Allocator> OneBuffer for SoaVec<T, A> {
    type Row = T;
}

/// Why a member is not the array that was asked for.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)] // Each message says what its fields are.
pub enum MemberError {
    #[error("`{row}` has no member `{path}`")]
    Missing { row: &'static str, path: String },
    #[error("member `{path}` is not one array: its parts differ in type, or it has none")]
    Irregular { path: String },
    #[error("member `{path}` holds `{found}`, not {expected}")]
    Type { path: String, found: &'static str, expected: &'static str },
}

/// The elements of a member. The first axis is the row, and each other is a level of the member.
///
/// Each index within `sizes` gives a distinct, valid element in the container's allocation.
pub struct Strided {
    pub start: Pointer,
    pub sizes: Vec<usize>,
    /// In elements.
    pub strides: Vec<usize>,
    pub element: Element,
}

/// The innermost type of a leaf.
#[derive(Clone, Copy, PartialEq)]
pub struct Element {
    pub ty: &'static LeafType,
    pub name: &'static str,
}

impl Element {
    /// The name tells apart opaque types of one size.
    #[cfg_attr(not(feature = "ndarray"), allow(dead_code))]
    pub fn is<E: Leaf>(self) -> bool {
        self == Self { ty: E::TYPE, name: core::any::type_name::<E>() }
    }
}

/// The levels of a member, from the outside in.
struct Levels {
    /// Those that are flattened into columns.
    outer: Vec<usize>,
    /// Those of an array that is stored whole.
    inner: Vec<usize>,
    element: Element,
}

impl PartialEq for Levels {
    /// `==` of empty lists gives `memcmp` a dangling pointer, which costs it about 100 ns with AVX-512.
    fn eq(&self, other: &Self) -> bool {
        self.outer.iter().eq(&other.outer)
            && self.inner.iter().eq(&other.inner)
            && self.element == other.element
    }
}

impl Strided {
    /// The rows lie in one allocation, which may be a device's.
    pub fn of<T: PodRow>(rows: RawView<T>, path: &str) -> Result<Self, MemberError> {
        let row = T::SHAPE;
        let missing = || MemberError::Missing { row: row.type_name(), path: path.to_string() };
        let irregular = || MemberError::Irregular { path: path.to_string() };
        let (first, shape) = follow(row, path).ok_or_else(missing)?;
        let Levels { outer, inner, element } = levels(shape).ok_or_else(irregular)?;

        let starts = &rows.starts()[first..][..shape.column_count()];
        let distance = |pair: &[Pointer]| pair[1].addr().get().wrapping_sub(pair[0].addr().get());
        let (pitch, size) = (starts.windows(2).next().map_or(0, distance), element.ty.size());
        if size == 0 || pitch % size != 0 || starts.windows(2).any(|it| distance(it) != pitch) {
            return Err(irregular());
        }

        let dense = |sizes: &[usize], unit: usize| -> Vec<usize> {
            (1..=sizes.len()).map(|next| unit * sizes[next..].iter().product::<usize>()).collect()
        };
        let row_stride = inner.iter().product();
        let strides = [&[row_stride][..], &dense(&outer, pitch / size), &dense(&inner, 1)].concat();
        let sizes = [&[rows.rows()][..], &outer, &inner].concat();
        Ok(Self { start: starts[0], sizes, strides, element })
    }

    pub fn wrong_type(&self, path: &str, expected: &'static str) -> MemberError {
        MemberError::Type { path: path.to_string(), found: self.element.name, expected }
    }
}

/// The first column and the shape of the member at a path such as `pos.x` or `cov[1]`.
fn follow(mut shape: &'static Shape, path: &str) -> Option<(usize, &'static Shape)> {
    let mut column = 0;
    for step in path.split(['.', '[']).filter(|step| !step.is_empty()) {
        let skipped;
        (skipped, shape) = match (shape.kind(), step.strip_suffix(']')) {
            (Kind::Array { element, len }, Some(index)) => {
                let index = index.parse::<usize>().ok().filter(|&index| index < len)?;
                (index * element.column_count(), element)
            }
            _ => {
                placed_fields(shape).find(|(_, it)| it.name == step).map(|(n, it)| (n, it.shape))?
            }
        };
        column += skipped;
    }
    Some((column, shape))
}

/// `None` unless the member has columns, and the parts of each level are alike.
fn levels(shape: &Shape) -> Option<Levels> {
    let (len, mut below) = match shape.kind() {
        Kind::Leaf(ty) => {
            let (mut ty, mut name, mut inner) = (ty?, shape.type_name(), Vec::new());
            while let LeafType::Array { element, len } = *ty {
                (ty, name) = (element, name.strip_prefix('[')?.rsplit_once(';')?.0);
                inner.push(len);
            }
            return Some(Levels { outer: Vec::new(), inner, element: Element { ty, name } });
        }
        Kind::Array { element, len } => (len, levels(element).filter(|_| len > 0)?),
        Kind::Struct { fields, .. } => {
            let mut parts = fields.iter().map(|field| levels(field.shape));
            let first = parts.next()??;
            parts.all(|part| part.as_ref() == Some(&first)).then_some((fields.len(), first))?
        }
    };
    below.outer.insert(0, len);
    Some(below)
}
