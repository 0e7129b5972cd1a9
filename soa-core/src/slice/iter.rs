//! Iterators over borrowed rows.

use core::marker::PhantomData;
use core::ops::Range;

use super::table::Table;
use super::{SoaSlice, View, ViewMut};
use crate::{CloneRow, DebugRow, Mut, Ref, Soa};

/// An iterator over shared rows.
#[must_use = "iterators are lazy"]
pub struct Iter<'a, T: Soa> {
    /// Holds the live rows `rest`, shared for `'a`.
    table: Table<T>,
    rest: Range<usize>,
    borrows: PhantomData<&'a T>,
}

/// An iterator over mutable rows.
#[must_use = "iterators are lazy"]
pub struct IterMut<'a, T: Soa> {
    /// Holds the live rows `rest`, which nothing else uses during `'a`.
    table: Table<T>,
    rest: Range<usize>,
    borrows: PhantomData<&'a mut T>,
}

macro_rules! iterator {
    ($name:ident of $view:ident, $item:ident, $row:ident) => {
        impl<'a, T: Soa> IntoIterator for $view<'a, T> {
            type Item = $item<'a, T>;
            type IntoIter = $name<'a, T>;

            #[inline]
            fn into_iter(self) -> $name<'a, T> {
                $name { table: *self.table(), rest: 0..self.len(), borrows: PhantomData }
            }
        }

        impl<T: Soa> Default for $name<'_, T> {
            fn default() -> Self {
                $view::default().into_iter()
            }
        }

        forward_iterator!(['a, T: Soa] $name<'a, T> => rest: $item<'a, T>, |this, i| {
            // SAFETY: `i` has just left `rest`, so its borrow passes to the proxy.
            unsafe { this.table.$row(i) }
        });
    };
}

iterator!(Iter of View, Ref, row);
iterator!(IterMut of ViewMut, Mut, row_mut);
debug_as!([T: DebugRow] Iter<'_, T>, "Iter", |this| this.as_slice());
debug_as!([T: DebugRow] IterMut<'_, T>, "IterMut", |this| this.as_slice());

impl<'a, T: Soa> Iter<'a, T> {
    /// The rows that are left. The view stays as it is when the iterator moves on.
    #[inline]
    pub fn as_slice(&self) -> View<'a, T> {
        // SAFETY: the rows `rest` are shared for `'a`.
        unsafe { View::from_range(self.table, self.rest.clone()) }
    }
}

impl<'a, T: CloneRow> Iter<'a, T> {
    /// An iterator over owned clones of the rows. [`Iterator::cloned`] takes only references.
    #[inline]
    pub fn cloned(self) -> Cloned<'a, T> {
        Cloned(self)
    }

    /// The same as [`cloned`](Self::cloned).
    #[inline]
    pub fn copied(self) -> Cloned<'a, T> {
        self.cloned()
    }
}

/// An iterator over clones of shared rows. See [`Iter::cloned`].
#[must_use = "iterators are lazy"]
pub struct Cloned<'a, T: Soa>(Iter<'a, T>);

forward_iterator!([T: CloneRow] Cloned<'_, T> => 0: T, |_this, row| T::clone_row(row));
debug_as!([T: DebugRow] Cloned<'_, T>, "Cloned", |this| this.0);

impl<T: Soa> Clone for Cloned<'_, T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<'a, T: Soa> IterMut<'a, T> {
    /// The rows that are left.
    #[inline]
    pub fn as_slice(&self) -> View<'_, T> {
        // SAFETY: `self` holds the rows `rest`, and is shared for that lifetime.
        unsafe { View::from_range(self.table, self.rest.clone()) }
    }

    /// The rows that are left, mutably.
    #[inline]
    pub fn into_slice(self) -> ViewMut<'a, T> {
        // SAFETY: the exclusive borrow of the rows `rest` passes to the view.
        unsafe { ViewMut::from_range(self.table, self.rest) }
    }
}

impl<T: Soa> Clone for Iter<'_, T> {
    fn clone(&self) -> Self {
        Self { rest: self.rest.clone(), ..*self }
    }
}

impl<'a, T: Soa> IntoIterator for &'a SoaSlice<T> {
    type Item = Ref<'a, T>;
    type IntoIter = Iter<'a, T>;

    #[inline]
    fn into_iter(self) -> Iter<'a, T> {
        self.iter()
    }
}

impl<'a, T: Soa> IntoIterator for &'a mut SoaSlice<T> {
    type Item = Mut<'a, T>;
    type IntoIter = IterMut<'a, T>;

    #[inline]
    fn into_iter(self) -> IterMut<'a, T> {
        self.iter_mut()
    }
}
