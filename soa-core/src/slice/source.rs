//! Lists of rows in either layout, as arguments.

#[cfg(feature = "alloc")]
use alloc::{boxed::Box, vec::Vec};

use super::{SoaSlice, View};
use crate::{CloneRow, Ref, Soa};

/// A list of rows in either layout: a slice, array or `Vec` of structs, or any container or view of
/// this crate. Methods take one where those of `Vec` take `&[T]`.
#[diagnostic::on_unimplemented(message = "`{Self}` is not a list of rows")]
pub trait RowSource {
    /// The struct.
    type Row: Soa;

    /// The number of rows.
    fn row_count(&self) -> usize;

    /// Row `index`. It panics if that is out of bounds.
    fn row_at(&self, index: usize) -> Ref<'_, Self::Row>;

    /// The rows as a view, if they are stored as columns.
    #[inline]
    fn as_view(&self) -> Option<View<'_, Self::Row>> {
        None
    }

    /// The rows as a slice, if they are stored as structs.
    #[inline]
    fn as_structs(&self) -> Option<&[Self::Row]> {
        None
    }
}

/// A [`RowSource`] whose rows can be cloned: structs that are `Clone`, or stored rows that are
/// [`CloneRow`].
#[diagnostic::on_unimplemented(
    message = "the rows of `{Self}` cannot be cloned",
    note = "structs need `Clone`; stored rows need `#[soa(derive(Clone))]` or `#[soa(pod)]`"
)]
pub trait CloneSource: RowSource {
    /// A clone of row `index`. It panics if that is out of bounds.
    fn clone_at(&self, index: usize) -> Self::Row;
}

impl<T: Soa> RowSource for [T] {
    type Row = T;

    #[inline]
    fn row_count(&self) -> usize {
        self.len()
    }

    #[inline]
    fn row_at(&self, index: usize) -> Ref<'_, T> {
        crate::proxy::borrow_fields(&self[index])
    }

    #[inline]
    fn as_structs(&self) -> Option<&[T]> {
        Some(self)
    }
}

impl<T: Soa + Clone> CloneSource for [T] {
    #[inline]
    fn clone_at(&self, index: usize) -> T {
        self[index].clone()
    }
}

impl<T: Soa> RowSource for SoaSlice<T> {
    type Row = T;

    #[inline]
    fn row_count(&self) -> usize {
        self.len()
    }

    #[inline]
    fn row_at(&self, index: usize) -> Ref<'_, T> {
        self.at(index)
    }

    #[inline]
    fn as_view(&self) -> Option<View<'_, T>> {
        Some(self.view())
    }
}

impl<T: CloneRow> CloneSource for SoaSlice<T> {
    #[inline]
    fn clone_at(&self, index: usize) -> T {
        T::clone_row(self.at(index))
    }
}

/// Makes `$ty` the same source as the `$target` that a reference to it coerces to.
macro_rules! same_source {
    ([$($generics:tt)*] $ty:ty => $target:ty, $row:ty) => {
        impl<$($generics)*> $crate::RowSource for $ty {
            type Row = $row;

            #[inline]
            fn row_count(&self) -> usize {
                <$target as $crate::RowSource>::row_count(self)
            }

            #[inline]
            fn row_at(&self, index: usize) -> $crate::Ref<'_, Self::Row> {
                <$target as $crate::RowSource>::row_at(self, index)
            }

            #[inline]
            fn as_view(&self) -> Option<$crate::View<'_, Self::Row>> {
                <$target as $crate::RowSource>::as_view(self)
            }

            #[inline]
            fn as_structs(&self) -> Option<&[Self::Row]> {
                <$target as $crate::RowSource>::as_structs(self)
            }
        }

        impl<$($generics)*> $crate::CloneSource for $ty where $target: $crate::CloneSource<Row = $row> {
            #[inline]
            fn clone_at(&self, index: usize) -> Self::Row {
                <$target as $crate::CloneSource>::clone_at(self, index)
            }
        }
    };
}
pub(crate) use same_source;

same_source!([T: Soa, const N: usize] [T; N] => [T], T);
#[cfg(feature = "alloc")]
same_source!([T: Soa] Vec<T> => [T], T);
#[cfg(feature = "alloc")]
same_source!([T: Soa] Box<[T]> => [T], T);
same_source!([T: Soa, S: RowSource<Row = T> + ?Sized] &S => S, T);
same_source!([T: Soa, S: RowSource<Row = T> + ?Sized] &mut S => S, T);
